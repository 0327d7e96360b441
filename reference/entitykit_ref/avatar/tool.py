"""The tool's entry point: the closed envelope of a call, and the two actions that only read."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec

from entitykit_ref.avatar.spawn import Answer, Host, Refused, error, spawn
from entitykit_ref.text import is_unicode

MAX_RESPONSE_BYTES = 65_536

_Label = Annotated[str, msgspec.Meta(min_length=1, max_length=1024)]

# The keys that a call and each action's input may have, with their types. `object` is judged later.
_ROOT = {"action": object, "input": Mapping, "reasoning": str, "summarize": bool}
_SPAWN = {"name": object, "type": object, "comment": str | None, "dry_run": bool | None, "confirm": bool | None}
_INPUTS: Mapping[str, Mapping[str, Any]] = {"spawn": _SPAWN, "settings": {}, "manual": {}}
_TEXTS = ("reasoning", "comment")


def handle(host: Host, call: Mapping[str, Any]) -> Answer:
    """Answer one call of the model's. A failure is an answer like any other."""
    try:
        check_envelope(call)
        if call["action"] == "manual":
            return show_manual(host.manual)
        if call["action"] == "settings":
            return show_settings(host.settings)
        return spawn(host, call["input"], call["reasoning"])
    except Refused as refused:
        return refused.answer
    except Exception as problem:  # The disk, or the host's own `admit` failed.
        return error("spawn_failed", f"the spawn failed: {problem}")


def check_envelope(call: Mapping[str, Any]) -> None:
    action = call.get("action")
    if not isinstance(action, str) or action not in _INPUTS:
        raise Refused(error("unknown_action", f"unknown action {action!r}; the actions are {list(_INPUTS)}"))
    _check_members(call, _ROOT)
    if "reasoning" not in call or "input" not in call:
        raise _invalid("a call needs `reasoning` and `input`")
    _check_members(call["input"], _INPUTS[action])


def _check_members(given: Mapping[str, Any], members: Mapping[str, Any]) -> None:
    for key, value in given.items():
        if key not in members:
            raise _invalid(f"unknown key {key!r}; the keys allowed there are {list(members)}")
        if not isinstance(value, members[key]) or (key in _TEXTS and value and not is_unicode(value)):
            raise _invalid(f"the value of `{key}` has the wrong type, or is not valid Unicode")


def _invalid(message: str) -> Refused:
    return Refused(failed("INVALID_ARGUMENT", message))


def failed(error_code: str, message: str, **details: Any) -> Answer:
    return {"status": "failed", "error_code": error_code, "message": message, **details}


def show_manual(path: Path) -> Answer:
    answer = {"action": "manual", "manual_path": str(path.absolute())}
    try:
        return {"status": "ok", **answer, "manual": path.read_bytes().decode()}
    except (OSError, UnicodeDecodeError) as problem:
        return {"status": "degraded", **answer, "manual": "", "error": f"the manual cannot be read: {problem}"}


class _Setting(msgspec.Struct, forbid_unknown_fields=True):
    key: _Label
    current: Any
    default: Any
    configurable: bool
    comment: _Label


def show_settings(provider: Callable[[], Iterable[Any]]) -> Answer:
    try:
        rows = list(provider())
        msgspec.convert(rows, list[_Setting])
        encoded = json.dumps({"settings": rows}, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
    except Exception:  # Its text may hold a secret, so none of it is passed on.
        return failed("SETTINGS_UNAVAILABLE", "the settings cannot be read")
    if len(encoded) > MAX_RESPONSE_BYTES:
        return failed("SETTINGS_RESPONSE_TOO_LARGE", "the settings are too large", max_bytes=MAX_RESPONSE_BYTES)
    return dict(json.loads(encoded))  # A fresh copy, which the caller may change.
