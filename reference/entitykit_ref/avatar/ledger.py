"""The parent's record of its launches, and which of them still live."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from entitykit_ref import jsonl
from entitykit_ref.avatar.boot import HEARTBEAT_FILE
from entitykit_ref.avatar.documents import read_document
from entitykit_ref.avatar.validation import is_valid_name

LEDGER_FILE = "delegates/ledger.jsonl"
AGENT_FILE = ".agent.json"
LIVE_SECONDS = 2.0


class _Launch(msgspec.Struct):
    name: str
    working_dir: str


_LAUNCHES = msgspec.json.Decoder(_Launch)


def record(parent: Path, event: str, **members: Any) -> None:
    path = parent / LEDGER_FILE
    path.parent.mkdir(exist_ok=True)
    jsonl.append(path, {"ts": time.time(), "event": event, **members})


def live_address(parent: Path, name: str) -> str | None:
    """The directory, in the network root, of a live avatar that the parent launched under this name."""
    for launch in jsonl.newest_first(parent / LEDGER_FILE, _LAUNCHES):
        if launch.name == name and is_valid_name(launch.working_dir) and _is_live(parent.parent / launch.working_dir):
            return launch.working_dir
    return None


def _is_live(directory: Path) -> bool:
    with suppress(OSError, ValueError):
        if read_document(directory / AGENT_FILE).get("admin") is None:
            return True  # A human's directory, which has no heartbeat.
    try:
        return time.time() - float((directory / HEARTBEAT_FILE).read_bytes()) < LIVE_SECONDS
    except (OSError, ValueError):
        return False
