"""One SQLite file, which a run store and a ledger may share."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import portalocker

BUSY_SECONDS = 60


class SqliteDatabase:
    """Gives each thread its own connection. Outside `transaction`, a statement is committed when it returns."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).resolve()
        self._thread = threading.local()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # SQLite does not wait its turn to change the journal mode, so two first openers would collide.
        with Path(f"{self.path}.lock").open("a") as lock:
            portalocker.lock(lock, portalocker.LOCK_EX)
            self.connection().execute("PRAGMA journal_mode = WAL")

    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._thread, "connection"):
            self._thread.connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None)
            self._thread.connection.execute("PRAGMA synchronous = NORMAL")
        connection: sqlite3.Connection = self._thread.connection
        return connection

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make this thread's statements one step. It takes the write lock first, so what it reads stays true."""
        with self.connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield

    def close(self) -> None:
        """Close the calling thread's connection. Its next call opens another."""
        self.connection().close()
        del self._thread.connection
