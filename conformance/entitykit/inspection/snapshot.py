"""Reads a SQLite database as it was at one moment, while leaving its directory as it is.

Even a read-only connection creates `-wal` and `-shm` files beside a closed WAL database, which fails in a read-only
directory, and it cannot roll a hot journal back. So the way in depends on the files that are there.
"""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

_SUFFIXES = ("", "-wal", "-shm", "-journal")
_WAL_HEADER_BYTES = 32
_CLOCK_TICK = 0.02
"""After this long, another write gives a file another modification time."""

Files = dict[str, tuple[int, int]]
"""The size and the modification time of the database and of each file beside it, by suffix."""
T = TypeVar("T")


def read_snapshot(path: Path, read: Callable[[str], T], read_in_one_transaction: Callable[[str], T]) -> T:
    """Each reader gets a URI. What `read` finds stands if the files stayed the same; else the owner is at work."""
    path = path.resolve()
    before = _files(path)
    time.sleep(_CLOCK_TICK)
    try:
        with _untouched(path, before) as uri:
            found = read(uri)
        if _files(path) == before:
            return found
    except OSError:
        if _files(path) == before:
            raise
    return read_in_one_transaction(f"{path.as_uri()}?mode=ro")


@contextmanager
def _untouched(path: Path, files: Files) -> Iterator[str]:
    # A log with nothing after its header adds nothing, and a read-only `-shm` would make SQLite retry it in vain.
    logged = "-wal" in files and files["-wal"][0] > _WAL_HEADER_BYTES
    if logged and "-shm" in files:
        yield f"{path.as_uri()}?mode=ro&readonly_shm=1"
        return
    if not logged and "-journal" not in files:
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
