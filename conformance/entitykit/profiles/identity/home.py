"""A home as the runner itself makes and locks it."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

RECORD = "identity.json"
BIOGRAPHY = "state_history.jsonl"
LOCK = ".identity.lock"
ODD_FOLDER = "[Rene\u0301] 100%20 $HOME"
"""A name that does not survive globbing, normalising, unquoting or expanding."""

AVATAR = {"style": "watch-vortex", "color": "#3a7bd5", "source": "chosen"}
VOICE = {"provider": "abstractvoice", "model": "qwen3-tts", "voice": "fr-male-rene", "source": "chosen"}


def record_at(rev: int) -> dict[str, Any]:
    stamp = {"set_at": "2026-11-04T09:00:00+00:00", "set_by": "operator"}
    return {"schema_version": 1, "rev": rev, "avatar": AVATAR, "voice": VOICE, **stamp}


def files_at(rev: int) -> dict[str, Any]:
    """The files of a home whose one record has this rev."""
    record = record_at(rev)
    row = {"marker": "identity_changed", "rev": rev, "from": None, "to": record, "at": record["set_at"]}
    row |= {"written_by": "operator", "cause": "chosen", "provenance": "runner"}
    return {RECORD: {"json": record}, BIOGRAPHY: {"jsonl": [row]}}


@contextmanager
def try_lock(home: Path, mode: int = fcntl.LOCK_EX) -> Iterator[bool]:
    """Whether the runner got the writers' lock. It never waits for it."""
    with (home / LOCK).open("a") as lock:
        try:
            fcntl.flock(lock, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            yield False
            return
        try:
            yield True
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)  # A child being started may share the descriptor for a moment.
