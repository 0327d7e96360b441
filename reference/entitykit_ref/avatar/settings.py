"""The `settings` action: the fixed policy, shown whole or not at all."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from entitykit_ref.avatar import policy
from entitykit_ref.avatar.answers import Answer, failed

MAX_RESPONSE_BYTES = 65_536
_MAX_LABEL_LENGTH = 1024
_ROW_KEYS = {"key", "current", "default", "configurable", "comment"}

_DEFAULTS = "avatar-manual#spawn-call-defaults"
_VALIDATION = "avatar-manual#spawn-validation-policy"
_LIFECYCLE = "avatar-manual#spawn-lifecycle-policy"
_POLICY = (
    ("spawn.type.default", policy.DEFAULTS["type"], _DEFAULTS),
    ("spawn.type.allowed", policy.TYPES, _VALIDATION),
    ("spawn.comment.default", policy.DEFAULTS["comment"], _DEFAULTS),
    ("spawn.dry_run.default", policy.DEFAULTS["dry_run"], _DEFAULTS),
    ("spawn.confirm.default", policy.DEFAULTS["confirm"], _DEFAULTS),
    ("spawn.name.minimum_characters", policy.NAME_MIN_LENGTH, _VALIDATION),
    ("spawn.name.maximum_characters", policy.NAME_MAX_LENGTH, _VALIDATION),
    ("spawn.mission.minimum_characters", policy.MISSION_MIN_LENGTH, _VALIDATION),
    ("spawn.mission.placeholder_prefixes", policy.PLACEHOLDERS, _VALIDATION),
    ("spawn.boot.wait_seconds", policy.BOOT_WAIT_SECONDS, _LIFECYCLE),
    ("spawn.boot.poll_interval_seconds", policy.BOOT_POLL_SECONDS, _LIFECYCLE),
    ("spawn.boot.stderr_tail_bytes", policy.STDERR_TAIL_BYTES, _LIFECYCLE),
    ("spawn.preset_policy", "parent-default", _LIFECYCLE),
    ("spawn.environment_policy", "inherit-launcher-process", _LIFECYCLE),
    ("spawn.lifecycle_policy", "detached-independent", _LIFECYCLE),
    ("spawn.admin_inheritance", "none", _LIFECYCLE),
)


def policy_rows() -> list[dict[str, Any]]:
    return [
        {"key": key, "current": value, "default": value, "configurable": False, "comment": anchor}
        for key, value, anchor in _POLICY
    ]


def show_settings(provider: Callable[[], Iterable[Any]]) -> Answer:
    try:
        rows = [_checked(row) for row in provider()]
        encoded = json.dumps({"settings": rows}, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
    except Exception:  # Its text may hold a secret, so none of it is passed on.
        return failed("SETTINGS_UNAVAILABLE", "the settings cannot be read")
    if len(encoded) > MAX_RESPONSE_BYTES:
        return failed("SETTINGS_RESPONSE_TOO_LARGE", "the settings are too large", max_bytes=MAX_RESPONSE_BYTES)
    return dict(json.loads(encoded))  # A fresh copy, which the caller may change.


def _checked(row: Any) -> Any:
    labelled = _is_label(row["key"]) and _is_label(row["comment"])
    if row.keys() != _ROW_KEYS or not labelled or not isinstance(row["configurable"], bool):
        raise ValueError("a malformed row")
    return row


def _is_label(value: object) -> bool:
    return isinstance(value, str) and 0 < len(value) <= _MAX_LABEL_LENGTH
