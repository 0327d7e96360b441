"""Reads a SQLite database as it was at one moment, while leaving its directory as it is.

Even a read-only connection creates `-wal` and `-shm` files beside a closed WAL database, which fails in a read-only
directory, and it cannot roll a hot journal back. So the way in depends on the files that are there.
"""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol, TypeVar

_SUFFIXES = ("", "-wal", "-shm", "-journal")
_CLOCK_TICK = 0.02
"""After this long, another write gives a file another modification time."""

Files = dict[str, tuple[int, int]]
"""The size and the modification time of the database and of each file beside it, by suffix."""


class Reading(Protocol):
    error: sqlite3.Error | None


R = TypeVar("R", bound=Reading)


def read_snapshot(path: Path, read: Callable[[str], R]) -> R:
    """`read` gets a URI, and reads in one transaction. It is called again when the owner came or went meanwhile."""
    path = path.resolve()
    before = _files(path)
    if "-wal" in before and "-shm" in before:
        reading = read(f"{path.as_uri()}?mode=ro&readonly_shm=1")  # The owner may be writing: use SQLite's locks.
        if not reading.error:
            return reading
    else:
        time.sleep(_CLOCK_TICK)
        with _at_rest(path, before) as uri:
            reading = read(uri)
    return reading if _files(path) == before else read(f"{path.as_uri()}?mode=ro")


@contextmanager
def _at_rest(path: Path, files: Files) -> Iterator[str]:
    """A way in that takes no lock, and so holds only if the files do not change."""
    if "-wal" not in files and "-journal" not in files:
        yield f"{path.as_uri()}?immutable=1"
        return
    with tempfile.TemporaryDirectory(prefix="entitykit-") as directory:
        copy = Path(directory, "copy")
        for suffix in files:
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
        yield copy.as_uri()  # SQLite recovers the copy.


def _files(path: Path) -> Files:
    files = {}
    for suffix in _SUFFIXES:
        with suppress(FileNotFoundError):
            status = Path(f"{path}{suffix}").stat()
            files[suffix] = status.st_size, status.st_mtime_ns
    return files
