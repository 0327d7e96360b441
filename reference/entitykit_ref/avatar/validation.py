"""The name rule and the mission gate."""

import unicodedata
from typing import TypeGuard

from entitykit_ref.avatar.policy import MISSION_MIN_LENGTH, NAME_MAX_LENGTH, NAME_MIN_LENGTH, PLACEHOLDERS
from entitykit_ref.text import trim

NAME_MAX_BYTES = 255
"""The longest file name on common file systems."""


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
