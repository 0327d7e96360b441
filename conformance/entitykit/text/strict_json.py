"""Strict JSON text, for what implementations and users hand to the runner."""

import json
from typing import Any, NoReturn

MAX_DEPTH = 200


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise ValueError(f"the key {key!r} appears twice in one object")
            seen.add(key)
    return members


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant, object_pairs_hook=_unique_keys)


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        level = [item for item in level if isinstance(item, (dict, list))]
        if not level:
            return False
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
    return True


def parse(text: str) -> Any:
    """The value of `text`. `ValueError` for bad syntax, NaN, a repeated key or too deep a nesting."""
    try:
        value = _DECODER.decode(text)
        if text.count("[") + text.count("{") <= MAX_DEPTH or not _too_deep(value):
            return value
    except RecursionError:
        pass
    raise ValueError(f"values are nested more than {MAX_DEPTH} deep")
