"""Launches a child, detached, and watches it boot."""

import os
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from entitykit_ref.avatar.policy import BOOT_POLL_SECONDS, BOOT_WAIT_SECONDS, STDERR_TAIL_BYTES
from entitykit_ref.text import trim

HEARTBEAT_FILE = ".agent.heartbeat"
STDERR_FILE = "logs/spawn.stderr"
TRUNCATED = "...[truncated]...\n"


class Boot(NamedTuple):
    status: Literal["ok", "slow", "failed"]
    error: str | None = None


def launch(command: Sequence[str], child: Path) -> subprocess.Popen[bytes]:
    log = child / STDERR_FILE
    log.parent.mkdir()
    with log.open("wb") as stderr:
        return subprocess.Popen(
            [*command, child],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            start_new_session=True,
        )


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


def release(process: subprocess.Popen[bytes]) -> None:
    """Let the child run on, and leave no zombie when it ends."""
    threading.Thread(target=process.wait, daemon=True).start()


def _tail(log: Path) -> str:
    with suppress(OSError), log.open("rb") as file:
        skipped = file.seek(max(file.seek(0, os.SEEK_END) - STDERR_TAIL_BYTES, 0))
        text = file.read(STDERR_TAIL_BYTES).decode(errors="replace")
        return trim(TRUNCATED + text if skipped else text)
    return "Its stderr cannot be read."
