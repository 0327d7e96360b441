"""How many tokens a ledger record stands for."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from entitykit_ref.run_store.models import mapping_at


class Tokens(NamedTuple):
    input: int
    output: int
    total: int


def usage_tokens(usage: Mapping[str, Any]) -> Tokens:
    """The counts in a `usage` mapping. The total is never derived from the other two."""
    return Tokens(
        _first_count(usage, "input_tokens", "prompt_tokens"),
        _first_count(usage, "output_tokens", "completion_tokens"),
        _first_count(usage, "total_tokens"),
    )


def record_tokens(record: Mapping[str, Any]) -> Tokens:
    """The counts of a completed `llm_call` record; zeros for any other."""
    counted = record.get("status") == "completed" and effect_type(record) == "llm_call"
    usage = mapping_at(record, "result", "usage") if counted else None
    return usage_tokens(usage or {})


def effect_type(record: Mapping[str, Any]) -> object:
    return (mapping_at(record, "effect") or {}).get("type")


def _first_count(usage: Mapping[str, Any], *keys: str) -> int:
    """A count is a whole number, 0 included. Anything else is passed over."""
    for key in keys:
        value = usage.get(key)
        if type(value) is int or (isinstance(value, float) and value.is_integer()):
            return int(value)
    return 0
