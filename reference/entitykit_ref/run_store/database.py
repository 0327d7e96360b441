"""One SQLite file, which a run store and a ledger may share."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakSet

import portalocker

BUSY_SECONDS = 60
OLDEST_SQLITE = (3, 32)  # The first to take 32,766 values in one statement.

_databases: "WeakSet[SqliteDatabase]" = WeakSet()
_databases_lock = threading.RLock()
_held_for_fork = ExitStack()


class SqliteDatabase:
    """Threads take turns on one connection. Outside `transaction`, a statement is on the disk when it returns."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise sqlite3.NotSupportedError(f"SQLite 3.32 or newer is needed, and Python has {sqlite3.sqlite_version}")
        self.path = Path(path).resolve()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with _databases_lock:
            _databases.add(self)
        self.set_up("PRAGMA journal_mode = WAL")

    def set_up(self, script: str) -> None:
        """SQLite does not wait its turn to change the journal or the schema, so two first openers would collide."""
        with self._lock, Path(f"{self.path}.lock").open("a") as lock, self.connection() as connection:
            portalocker.lock(lock, portalocker.LOCK_EX)
            connection.executescript(script)

    def connection(self) -> sqlite3.Connection:
        with self._lock:
            if self._connection is None:
                self._connection = sqlite3.connect(
                    self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
                )
                self._connection.execute("PRAGMA synchronous = FULL")
            return self._connection

    def read(self, query: str, arguments: Sequence[object] = ()) -> list[Any]:
        with self._lock:
            return self.connection().execute(query, arguments).fetchall()

    def write(self, statement: str, arguments: Sequence[object] | Mapping[str, object] = ()) -> int:
        """Returns how many rows it changed."""
        with self._lock:
            return self.connection().execute(statement, arguments).rowcount

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make this thread's statements one step. It takes the write lock first, so what it reads stays true."""
        with self._lock, self.connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield

    def close(self) -> None:
        """The next statement opens the file again."""
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    __del__ = close


def _close_for_fork() -> None:
    """A child inherits SQLite's belief that it holds file locks, but not the locks, and so would lose its writes."""
    _held_for_fork.enter_context(_databases_lock)
    for database in list(_databases):
        _held_for_fork.enter_context(database._lock)
        database.close()


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(
        before=_close_for_fork, after_in_parent=_held_for_fork.close, after_in_child=_held_for_fork.close
    )
