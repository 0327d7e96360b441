"""The tool's fixed values. `settings` shows them, and nothing can change them."""

from typing import Any

SHALLOW, DEEP = "shallow", "deep"
TYPES = (SHALLOW, DEEP)
DEFAULTS: dict[str, Any] = {"type": SHALLOW, "comment": "", "dry_run": False, "confirm": False}

NAME_MIN_LENGTH = 1
NAME_MAX_LENGTH = 64
MISSION_MIN_LENGTH = 20
PLACEHOLDERS = ("bar", "check", "debug", "foo", "temp", "test", "tmp")

BOOT_WAIT_SECONDS = 5.0
BOOT_POLL_SECONDS = 0.1
STDERR_TAIL_BYTES = 2000
