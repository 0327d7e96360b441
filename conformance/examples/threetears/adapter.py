"""The `blocks` profile over the installed `3tears-agent-identity`: `python adapter.py DSN`."""

import asyncio
import sys
import threading
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from datetime import datetime
from functools import partial
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import Any
from uuid import UUID

import asyncpg
from langchain_core.callbacks import AsyncCallbackHandler
from langchain_core.runnables import RunnableLambda
from pydantic import ValidationError
from pydantic_core import to_jsonable_python
from storage import Storage, owner_only
from threetears.agent.identity import IdentityAccessDenied, lifecycle, load_identity_propose_tool
from threetears.core.exceptions import ConcurrentModificationError

from entitykit.serve.server import Offer, Refusal, serve

PACKAGE = "3tears-agent-identity"
FIELDS = (
    *("version_id", "agent_id", "customer_id", "user_id", "block_key", "content", "content_hash", "rationale"),
    *("parent_version_id", "status", "proposer_agent_id", "consenter_user_id", "date_created", "date_updated"),
)
READS = ("resolve_active", "find_versions_for_block", "find_pending")
WRITES = ("seed_active", "propose", "consent", "reject", "rollback")


def refusal_code(error: Exception) -> str | None:
    match error:
        case IdentityAccessDenied():
            return "access_denied"
        case ConcurrentModificationError() | asyncpg.UniqueViolationError():
            return "conflict"
        case ValidationError():
            return "bad_arguments"
        case UnicodeEncodeError() | asyncpg.DataError():
            return "bad_text"
        case ValueError() if type(error).__name__ == "IdentityProposalOutOfDate":  # 0.16.0 has no such class.
            return "out_of_date"
        case ValueError() if "at least one of" in str(error):  # The authoriser was given no caller.
            return "access_denied"
        case ValueError() if "block_key" in str(error):
            return "unknown_block"
    return None


def typed(params: dict[str, Any]) -> dict[str, Any]:
    ids = {name: UUID(value) for name, value in params.items() if name.endswith("_id") and value}
    return params | ids | ({"now": datetime.fromisoformat(params["now"])} if "now" in params else {})


def plain(answer: Any) -> Any:
    """A version, a list of them or None, as JSON."""
    if isinstance(answer, list):
        return [plain(version) for version in answer]
    if answer is None:
        return None
    return to_jsonable_python({name: getattr(answer, name) for name in FIELDS}, fallback=str)


class Listener(AsyncCallbackHandler):
    def __init__(self, stall: str | None) -> None:
        self.events: list[dict[str, Any]] = []
        self._stall = stall

    async def on_custom_event(self, name: str, data: Any, **_: Any) -> None:
        self.events.append({"name": name, "data": data})
        if self._stall:
            Path(self._stall).touch()
            await asyncio.Event().wait()


class Adapter:
    def __init__(self, dsn: str) -> None:
        self._storage = Storage(dsn)
        self._authorizer = owner_only()

    async def read(self, name: str, home: str, **params: Any) -> Any:
        collection = await self._storage.collection(home)
        return plain(await getattr(collection, name)(**typed(params)))

    async def write(self, name: str, home: str, stall: str | None = None, **params: Any) -> Any:
        """No `conn` is passed, as the package's own tool passes none."""

        async def call(collection: Any) -> dict[str, Any]:
            return {"version": plain(await getattr(lifecycle, name)(collection, self._authorizer, **typed(params)))}

        return await self._with_events(call, home, stall)

    async def veto(self, consenter_user_id: str | None, **params: Any) -> Any:
        """Upstream has no function of this name. Its adoption guide gives `reject` for the purpose."""
        return await self.write("reject", **params)

    async def tools(self) -> Any:
        tools = await load_identity_propose_tool(None, None, None, self._authorizer, None)
        return [
            {"name": tool.name, "description": tool.description, "input_schema": tool.get_input_jsonschema()}
            for tool in tools
        ]

    async def use_tool(self, home: str, arguments: dict[str, Any], **ids: Any) -> Any:
        async def call(collection: Any) -> dict[str, Any]:
            (tool,) = await load_identity_propose_tool(**typed(ids), authorizer=self._authorizer, collection=collection)
            return {"text": await tool.ainvoke(arguments)}

        return await self._with_events(call, home, None)

    async def _with_events(self, call: Callable[[Any], Awaitable[dict[str, Any]]], home: str, stall: str | None) -> Any:
        """Upstream drops its events outside a LangChain run, so each write is one."""
        listener = Listener(stall)
        collection = await self._storage.collection(home)
        try:
            result = await RunnableLambda(call).ainvoke(collection, {"callbacks": [listener]})
        except Exception as error:
            if code := refusal_code(error):
                raise Refusal(code, error, events=listener.events) from None
            raise
        return {**result, "events": listener.events}


def offer(dsn: str, profiles: Sequence[str]) -> Offer:
    """Calls from every thread run on one event loop, as they would in a host."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()

    def blocking(method: Callable[..., Coroutine[Any, Any, Any]], *bound: str) -> Callable[..., Any]:
        return lambda **params: asyncio.run_coroutine_threadsafe(method(*bound, **params), loop).result()

    adapter = Adapter(dsn)
    methods = {
        "blocks.content_hash": lifecycle.content_hash,
        **{f"blocks.{name}": blocking(adapter.read, name) for name in READS},
        **{f"blocks.{name}": blocking(adapter.write, name) for name in WRITES},
        "blocks.veto": blocking(adapter.veto),
        "load_identity_propose_tool": blocking(adapter.tools),
        "identity_propose": blocking(adapter.use_tool),
    }
    return Offer({"blocks": ["clock", "threads", "tool", "veto"]}, methods)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    serve(PACKAGE, installed_version(PACKAGE), partial(offer, sys.argv[1]))
