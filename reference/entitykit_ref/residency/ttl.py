"""A load may ask for a time to live. These say when that was not applied."""

from collections.abc import Mapping
from typing import Any

from entitykit_ref.residency.engine import IdleEngine
from entitykit_ref.residency.pairs import Pair

_OPTIONS = ("ttl_s", "keep_alive")


def unapplied(engine: IdleEngine, pair: Pair, options: Mapping[str, Any], loaded_new: bool) -> dict[str, list[str]]:
    """`unsupported_options` and `warnings` for a load's answer, or nothing."""
    names = [name for name in _OPTIONS if options.get(name) is not None]
    if not names:
        return {}
    listed = ", ".join(names)
    if engine.in_process(pair):
        instead = _what_applies(engine.idle_unload_s)
        warning = f"{pair.provider} has no per-load TTL: {listed} not applied to {pair.model}; {instead}"
    elif loaded_new:
        return {}  # The server got them with the load.
    else:
        warning = f"{pair.model} was already loaded, so this load did not apply {listed}"
    return {"unsupported_options": names, "warnings": [warning]}


def _what_applies(idle_unload_s: float | None) -> str:
    if idle_unload_s is None:
        return "the idle unload is off, so it stays loaded until it is unloaded"
    return f"the idle unload setting applies ({idle_unload_s / 60:g} min unused, never while it is kept loaded)"
