"""A child as a process: its launch, its boot, and the ledger by which its parent finds it alive."""

import os
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from entitykit_ref import jsonl
from entitykit_ref.avatar.files import create_like, read_document
from entitykit_ref.avatar.inheritance import INIT_FILE
from entitykit_ref.avatar.policy import BOOT_POLL_SECONDS, BOOT_WAIT_SECONDS, STDERR_TAIL_BYTES, is_valid_name
from entitykit_ref.files import keep_private
from entitykit_ref.text import trim

HEARTBEAT_FILE = ".agent.heartbeat"
AGENT_FILE = ".agent.json"
STDERR_FILE = "logs/spawn.stderr"
LEDGER_FILE = "delegates/ledger.jsonl"
TRUNCATED = "...[truncated]...\n"
LIVE_SECONDS = 2.0

# Any other error leaves it unknown whether an avatar lives, and so stops the spawn.
_NO_SIGN_OF_LIFE = (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError)


class Boot(NamedTuple):
    status: Literal["ok", "slow", "failed"]
    error: str = ""


def launch(command: Sequence[str], child: Path) -> subprocess.Popen[bytes]:
    with (child / STDERR_FILE).open("wb") as stderr:
        null = subprocess.DEVNULL
        return subprocess.Popen([*command, child], stdin=null, stdout=null, stderr=stderr, start_new_session=True)


def observe(process: subprocess.Popen[bytes], child: Path) -> Boot:
    deadline = time.monotonic() + BOOT_WAIT_SECONDS
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            process.wait(BOOT_POLL_SECONDS)
        if (child / HEARTBEAT_FILE).is_file():
            return Boot("ok")
        if process.returncode is not None:
            return Boot("failed", f"it exited with code {process.returncode}. {_tail(child / STDERR_FILE)}")
    return Boot("slow")


def _tail(log: Path) -> str:
    with suppress(OSError), log.open("rb") as file:
        skipped = file.seek(max(file.seek(0, os.SEEK_END) - STDERR_TAIL_BYTES, 0))
        text = file.read(STDERR_TAIL_BYTES).decode(errors="replace")
        return trim(TRUNCATED + text if skipped else text)
    return "Its stderr cannot be read."


class _Launch(msgspec.Struct):
    name: str
    working_dir: str


def record(parent: Path, event: str, **members: Any) -> None:
    path = parent / LEDGER_FILE
    with suppress(FileExistsError):
        create_like(path, parent / INIT_FILE, parent)
    keep_private(path, like=parent / INIT_FILE)
    jsonl.append(path, {"ts": time.time(), "event": event, **members})


def live_address(parent: Path, name: str) -> str | None:
    """The directory, in the network root, of a live avatar that the parent launched under this name."""
    for launch in jsonl.newest_first(parent / LEDGER_FILE, msgspec.json.Decoder(_Launch)):
        if launch.name == name and is_valid_name(launch.working_dir) and _is_live(parent.parent / launch.working_dir):
            return launch.working_dir
    return None


def _is_live(directory: Path) -> bool:
    with suppress(*_NO_SIGN_OF_LIFE):
        if read_document(directory / AGENT_FILE).get("admin") is None:
            return True  # A human's directory, which has no heartbeat.
    with suppress(*_NO_SIGN_OF_LIFE):
        return time.time() - float((directory / HEARTBEAT_FILE).read_bytes()) < LIVE_SECONDS
    return False
