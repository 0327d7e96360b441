"""From what a tool hands back to plain JSON values, which any ledger can store."""

import json
import math
from dataclasses import asdict, is_dataclass
from typing import Any

Json = dict[str, Any]


def to_json(value: object) -> Any:
    """A copy of `value` that shares nothing with it. What has no JSON form, NaN included, becomes its text."""
    return json.loads(json.dumps(value, default=_plain), parse_constant=str)


def parse_object(text: str) -> Json | None:
    """The object that `text` is in strict JSON, if it is one."""
    try:
        value = _STRICT.decode(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _plain(value: Any) -> object:
    if is_dataclass(type(value)):
        return asdict(value)
    return value.model_dump() if hasattr(value, "model_dump") else str(value)


def _finite(digits: str) -> float:
    number = float(digits)
    if not math.isfinite(number):
        raise ValueError(f"{digits} is not a finite number")
    return number


_STRICT = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)
