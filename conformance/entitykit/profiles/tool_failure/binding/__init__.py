"""The `tool-failure` profile over the reference. Its tools and its caller change whatever is theirs to change."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from entitykit.profiles.tool_failure.binding.tools import scripted_tools
from entitykit.serve.careless import scribble, snapshot
from entitykit.serve.server import Method, Offer
from entitykit_ref import tool_failure
from entitykit_ref.tool_failure import AgentTurn, MappingToolExecutor

_RUN = "run-1"
_CAPABILITIES = ["timeout", "native", "mcp", "bundle", "error-kinds"]


def reference() -> Offer:
    methods: list[Method] = [execute_tool_calls, execute_mcp_tool_calls, append_agent_turn, run_tool_calls]
    return Offer({"tool-failure": _CAPABILITIES}, {each.__name__: each for each in methods})


@contextmanager
def _executor(scripts: Any, **options: Any) -> Iterator[MappingToolExecutor]:
    """Each tool spoils its arguments, and what it returned is spoilt once the batch has ended."""
    returned: list[Any] = []

    def run(tool: Callable[..., object], /, **arguments: Any) -> object:
        value = tool(**arguments)
        scribble(arguments)
        if isinstance(value, dict | list):
            returned.append(value := snapshot(value))
        return value

    yield MappingToolExecutor({name: partial(run, tool) for name, tool in scripted_tools(scripts).items()}, **options)
    scribble(returned)


def execute_tool_calls(tools: Any, tool_calls: Any, timeout_s: float | None = None) -> Any:
    with _executor(tools, timeout_s=timeout_s) as executor:
        return executor.execute(tool_calls=tool_calls)


def execute_mcp_tool_calls(tools: Any, tool_calls: Any) -> Any:
    with _executor(tools, judge=tool_failure.judge_mcp_result) as executor:
        return executor.execute(tool_calls=tool_calls)


def append_agent_turn(messages: Any, limits: Any, **turn: Any) -> Any:
    """The turn goes to another context first, which must not use it up."""
    tool_failure.append_agent_turn([], AgentTurn(**turn), limits)
    tool_failure.append_agent_turn(messages, AgentTurn(**turn), limits)
    return messages


def run_tool_calls(tools: Any, tool_calls: Any, limits: Any) -> Any:
    """The reference's run is this one step, and nothing in it reads `limits`."""
    ledger: list[Any] = []
    with _executor(tools) as executor:
        step = tool_failure.run_tool_calls(executor, tool_calls, run_id=_RUN, ledger=ledger)
    items = tool_failure.export_run_history_bundle(run_id=_RUN, ledger=ledger)["ledgers"][_RUN]["items"]
    bundle = snapshot([item["record"] for item in items])
    scribble([tool_calls, items])
    return {"status": step["status"], "ledger": ledger, "bundle": bundle}
