"""Changes what an implementation was given and gave back, so that one which kept a part of it gives itself away."""

import json
from collections.abc import Callable
from typing import Any


def scribble(value: object) -> None:
    """Spoil every list and object in `value`, as its owner is free to do."""
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            scribble(member)
        value.clear()
    if isinstance(value, list):
        value.append("changed by its owner after the call")


def snapshot(value: Any) -> Any:
    return json.loads(json.dumps(value))


def call_and_scribble(method: Callable[..., Any], /, **params: Any) -> Any:
    """What the method answered, before its caller changed both the params and the answer."""
    answer = method(**params)
    kept = snapshot(answer)
    scribble([params, answer])
    return kept
