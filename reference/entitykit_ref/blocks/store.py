"""A SQLite file of versions, which any number of threads and processes may share."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from entitykit_ref.blocks.table import SCHEMA, Table
from entitykit_ref.blocks.version import Holder, Version

LOCK_WAIT_SECONDS = 60


class VersionStore:
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._connect() as connection:
            connection.executescript(SCHEMA)

    def resolve_active(self, holder: Holder, block_key: str) -> Version | None:
        with self._connect() as connection:
            return Table(connection).active(holder, block_key)

    def find_versions_for_block(self, holder: Holder, block_key: str) -> list[Version]:
        """Versions of every status, newest first."""
        with self._connect() as connection:
            return Table(connection).history(holder, block_key)

    def find_pending(self, agent_id: str, user_id: str | None) -> list[Version]:
        """The proposals that await this user, for every block and customer, oldest first."""
        with self._connect() as connection:
            return Table(connection).pending(agent_id, user_id)

    @contextmanager
    def transaction(self) -> Iterator[Table]:
        """All or nothing. The write lock is taken first, so what was read still holds at the commit."""
        with self._connect() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield Table(connection)
            connection.commit()

    def _connect(self) -> closing[sqlite3.Connection]:
        """Each call has its own connection, and closing it undoes whatever was not committed."""
        return closing(sqlite3.connect(self._path, timeout=LOCK_WAIT_SECONDS))
