"""Checks the closed envelope of a call, before any action sees it."""

from collections.abc import Callable, Mapping
from typing import Any

from entitykit_ref.avatar.answers import Refused, error, failed
from entitykit_ref.text import is_unicode

Members = Mapping[str, Callable[[Any], bool]]
"""The keys that an object may have, each with the test of its value."""


def _judged_later(value: object) -> bool:
    return True


_ROOT: Members = {
    "action": _judged_later,
    "input": _judged_later,
    "reasoning": is_unicode,
    "summarize": lambda value: isinstance(value, bool),
}
_INPUTS: Mapping[str, Members] = {
    "spawn": {
        "name": _judged_later,
        "type": _judged_later,
        "comment": lambda value: value is None or is_unicode(value),
        "dry_run": lambda value: isinstance(value, bool | None),
        "confirm": lambda value: isinstance(value, bool | None),
    },
    "settings": {},
    "manual": {},
}


def check_envelope(call: Mapping[str, Any]) -> None:
    action = call.get("action")
    if not isinstance(action, str) or action not in _INPUTS:
        raise Refused(error("unknown_action", f"unknown action {action!r}; the actions are {list(_INPUTS)}"))
    _check_members(call, _ROOT)
    if "reasoning" not in call or not isinstance(call.get("input"), Mapping):
        raise _invalid("a call needs `reasoning`, and an object as its `input`")
    _check_members(call["input"], _INPUTS[action])


def _check_members(given: Mapping[str, Any], members: Members) -> None:
    for key, value in given.items():
        if key not in members:
            raise _invalid(f"unknown key {key!r}; the keys allowed there are {list(members)}")
        if not members[key](value):
            raise _invalid(f"the value of `{key}` has the wrong type, or is not valid Unicode")


def _invalid(message: str) -> Refused:
    return Refused(failed("INVALID_ARGUMENT", message))
