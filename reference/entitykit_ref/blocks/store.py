"""A SQLite file of versions, which any number of threads and processes may share. A row is never deleted."""

import os
import sqlite3
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from entitykit_ref.blocks.version import BlockRefused, Holder, Version
from entitykit_ref.text import is_unicode

LOCK_WAIT_SECONDS = 60

# A unique index takes two nulls for different values, so `one_active` puts 0, which equals no text, in their place.
SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS identity_versions (
    serial INTEGER PRIMARY KEY,
    version_id TEXT NOT NULL UNIQUE,
    agent_id TEXT NOT NULL,
    customer_id TEXT,
    user_id TEXT,
    block_key TEXT NOT NULL,
    status TEXT NOT NULL,
    parent_version_id TEXT,
    proposer_agent_id TEXT,
    consenter_user_id TEXT,
    date_created TEXT NOT NULL,
    date_updated TEXT NOT NULL,
    content_hash TEXT NOT NULL,
    rationale TEXT,
    content TEXT NOT NULL
);
CREATE UNIQUE INDEX IF NOT EXISTS one_active
    ON identity_versions (agent_id, ifnull(customer_id, 0), ifnull(user_id, 0), block_key) WHERE status = 'active';
CREATE INDEX IF NOT EXISTS by_scope ON identity_versions (agent_id, customer_id, user_id, block_key, status);
CREATE INDEX IF NOT EXISTS pending ON identity_versions (agent_id, user_id) WHERE status = 'proposed';
COMMIT;
"""

_COLUMNS = ", ".join(Version._fields)
_PLACES = ", ".join("?" for _ in Version._fields)
_HOLDER = "agent_id = ? AND customer_id IS ? AND user_id IS ?"  # Unlike `=`, `IS` matches null to null.


class Table:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def find(self, holder: Holder, version_id: str | None) -> Version | None:
        """Another holder's version is as unknown as one that does not exist."""
        return next(iter(self._select(f"{_HOLDER} AND version_id = ?", *holder, version_id)), None)

    def active(self, holder: Holder, block_key: str) -> Version | None:
        return next(iter(self._select(f"{_HOLDER} AND block_key = ? AND status = 'active'", *holder, block_key)), None)

    def history(self, holder: Holder, block_key: str) -> list[Version]:
        return self._select(f"{_HOLDER} AND block_key = ? ORDER BY serial DESC", *holder, block_key)

    def pending(self, agent_id: str, user_id: str | None) -> list[Version]:
        return self._select("agent_id = ? AND user_id IS ? AND status = 'proposed' ORDER BY serial", agent_id, user_id)

    def insert(self, version: Version) -> None:
        self._execute(f"INSERT INTO identity_versions ({_COLUMNS}) VALUES ({_PLACES})", version)

    def update(self, version: Version) -> None:
        self._execute(
            "UPDATE identity_versions SET status = ?, consenter_user_id = ?, date_updated = ? WHERE version_id = ?",
            (version.status, version.consenter_user_id, version.date_updated, version.version_id),
        )

    def _select(self, condition: str, *values: str | None) -> list[Version]:
        rows = self._execute(f"SELECT {_COLUMNS} FROM identity_versions WHERE {condition}", values)
        return [Version(*row) for row in rows]

    def _execute(self, statement: str, values: tuple[str | None, ...]) -> sqlite3.Cursor:
        """SQLite would give the id 7 back as "7", so only text goes in."""
        if not all(value is None or is_unicode(value) for value in values):
            raise BlockRefused("bad_text", "an id must be text with no lone surrogate")
        return self._connection.execute(statement, values)


class VersionStore:
    def __init__(self, path: Path) -> None:
        self._path = Path(path).absolute()  # A daemon changes its working directory.
        with _connect(self._path) as connection:
            connection.executescript(SCHEMA)

    def resolve_active(self, holder: Holder, block_key: str) -> Version | None:
        with _connect(self._path) as connection:
            return Table(connection).active(holder, block_key)

    def find_versions_for_block(self, holder: Holder, block_key: str) -> list[Version]:
        """Versions of every status, newest first."""
        with _connect(self._path) as connection:
            return Table(connection).history(holder, block_key)

    def find_pending(self, agent_id: str, user_id: str | None) -> list[Version]:
        """The proposals that await this user, for every block and customer, oldest first."""
        with _connect(self._path) as connection:
            return Table(connection).pending(agent_id, user_id)

    @contextmanager
    def transaction(self) -> Iterator[Table]:
        """All or nothing. The write lock is taken first, so what was read still holds at the commit."""
        with _connect(self._path) as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield Table(connection)
            connection.commit()


# A forked process inherits SQLite's notes of the locks that open connections hold, and would wait for them in vain.
# So a fork holds back new connections, and waits until the open ones are closed.
_opening = threading.Lock()
_closings: set[threading.Event] = set()


@contextmanager
def _connect(path: Path) -> Iterator[sqlite3.Connection]:
    """Each call has its own connection, and closing it undoes whatever was not committed."""
    with _opening:
        _closings.add(closed := threading.Event())
    try:
        with closing(sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS)) as connection:
            yield connection
    finally:
        _closings.remove(closed)
        closed.set()


def _before_fork() -> None:
    _opening.acquire()
    for closed in _closings.copy():
        closed.wait()


if sys.platform != "win32":
    os.register_at_fork(before=_before_fork, after_in_parent=_opening.release, after_in_child=_opening.release)
