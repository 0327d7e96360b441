"""The `blocks` profile over the reference."""

import threading
from collections.abc import Callable
from copy import deepcopy
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from entitykit.serve.server import Offer, Refusal
from entitykit_ref import blocks
from entitykit_ref.blocks import Holder, Lifecycle, Version
from entitykit_ref.times import parse_time, utc_now

Write = Callable[..., dict[str, Any]]
"""Takes a lifecycle, a holder and the other params, and gives the result but for its events."""

_call = threading.local()
"""The write that this thread is making."""


def reference() -> Offer:
    writes: dict[str, Write] = {
        "blocks.seed_active": _answering(Lifecycle.seed_active),
        "blocks.propose": _answering(lambda *bound, **params: Lifecycle.propose(*bound, **params).version),
        "blocks.consent": _answering(Lifecycle.consent),
        "blocks.reject": _answering(Lifecycle.reject),
        "blocks.rollback": _answering(Lifecycle.rollback),
        "blocks.veto": _answering(Lifecycle.veto),
        "identity_propose": lambda *bound, **params: {"text": blocks.identity_propose(*bound, **params)},
    }
    methods: dict[str, Callable[..., Any]] = {
        "blocks.content_hash": blocks.content_hash,
        "blocks.resolve_active": _resolve_active,
        "blocks.find_versions_for_block": _find_versions_for_block,
        "blocks.find_pending": _find_pending,
        "load_identity_propose_tool": lambda: [blocks.TOOL],
    }
    methods |= {name: partial(_write, write) for name, write in writes.items()}
    return Offer({"blocks": ["clock", "threads", "tool", "veto"]}, methods)


@lru_cache(maxsize=8)
def _store(home: str) -> blocks.VersionStore:
    return blocks.VersionStore(Path(home, "blocks.sqlite3"))


@lru_cache(maxsize=8)
def _lifecycle(home: str) -> Lifecycle:
    """One serves all the calls and threads of a store, as in a host."""
    return Lifecycle(_store(home), _listen, lambda: parse_time(_call.now) or utc_now())


def _listen(event: blocks.Event) -> None:
    _call.events.append(deepcopy(event._asdict()))
    event.data.clear()  # A listener may do as it likes with what it gets.
    if _call.stall:
        Path(_call.stall).touch()
        threading.Event().wait()


def _plain(version: Version | None) -> dict[str, Any] | None:
    return version._asdict() if version else None


def _taken(versions: list[Version]) -> list[Any]:
    """The list is the caller's, so it is emptied."""
    return [_plain(versions.pop()) for _ in range(len(versions))][::-1]


def _resolve_active(home: str, block_key: str, **ids: Any) -> Any:
    return _plain(_store(home).resolve_active(Holder(**ids), block_key))


def _find_versions_for_block(home: str, block_key: str, **ids: Any) -> Any:
    return _taken(_store(home).find_versions_for_block(Holder(**ids), block_key))


def _find_pending(home: str, **ids: Any) -> Any:
    return _taken(_store(home).find_pending(**ids))


def _answering(operation: Callable[..., Version | None]) -> Write:
    return lambda *bound, **params: {"version": _plain(operation(*bound, **params))}


def _write(write: Write, home: str, now: str | None = None, stall: str | None = None, **params: Any) -> Any:
    events: list[dict[str, Any]] = []
    _call.events, _call.now, _call.stall = events, now, stall
    holder = Holder(*(params.pop(name) for name in Holder._fields))
    try:
        return {**write(_lifecycle(home), holder, **params), "events": events}
    except blocks.BlockRefused as refused:
        raise Refusal(refused.code, refused, events=events) from None
