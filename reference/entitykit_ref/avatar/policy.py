"""The tool's fixed values, which `settings` shows, with the name rule and the mission gate."""

import unicodedata
from typing import Any, TypeGuard

from entitykit_ref.text import trim

SHALLOW, DEEP = "shallow", "deep"
TYPES = (SHALLOW, DEEP)
DEFAULTS: dict[str, Any] = {"type": SHALLOW, "comment": "", "dry_run": False, "confirm": False}

NAME_MIN_LENGTH = 1
NAME_MAX_LENGTH = 64
NAME_MAX_BYTES = 255  # The longest file name on common file systems.
MISSION_MIN_LENGTH = 20
PLACEHOLDERS = ("bar", "check", "debug", "foo", "temp", "test", "tmp")

BOOT_WAIT_SECONDS = 5.0
BOOT_POLL_SECONDS = 0.1
STDERR_TAIL_BYTES = 2000

_DEFAULTS = "avatar-manual#spawn-call-defaults"
_VALIDATION = "avatar-manual#spawn-validation-policy"
_LIFECYCLE = "avatar-manual#spawn-lifecycle-policy"
_POLICY = (
    ("spawn.type.default", DEFAULTS["type"], _DEFAULTS),
    ("spawn.type.allowed", TYPES, _VALIDATION),
    ("spawn.comment.default", DEFAULTS["comment"], _DEFAULTS),
    ("spawn.dry_run.default", DEFAULTS["dry_run"], _DEFAULTS),
    ("spawn.confirm.default", DEFAULTS["confirm"], _DEFAULTS),
    ("spawn.name.minimum_characters", NAME_MIN_LENGTH, _VALIDATION),
    ("spawn.name.maximum_characters", NAME_MAX_LENGTH, _VALIDATION),
    ("spawn.mission.minimum_characters", MISSION_MIN_LENGTH, _VALIDATION),
    ("spawn.mission.placeholder_prefixes", PLACEHOLDERS, _VALIDATION),
    ("spawn.boot.wait_seconds", BOOT_WAIT_SECONDS, _LIFECYCLE),
    ("spawn.boot.poll_interval_seconds", BOOT_POLL_SECONDS, _LIFECYCLE),
    ("spawn.boot.stderr_tail_bytes", STDERR_TAIL_BYTES, _LIFECYCLE),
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


def is_valid_name(name: object) -> TypeGuard[str]:
    return (
        isinstance(name, str)
        and NAME_MIN_LENGTH <= len(name) <= NAME_MAX_LENGTH
        and all(char in ("_", "-") or unicodedata.category(char).startswith(("L", "N")) for char in name)
        and len(name.encode()) <= NAME_MAX_BYTES
    )


def mission_problem(mission: str) -> str:
    """Why the mission needs `confirm`; empty if it does not."""
    mission = trim(mission)
    if len(mission) < MISSION_MIN_LENGTH:
        return f"the mission is very short: {len(mission)} characters, of at least {MISSION_MIN_LENGTH}"
    first_word = mission.partition(" ")[0].lower()
    return f"the mission opens with the placeholder {first_word!r}" if first_word in PLACEHOLDERS else ""
