"""The SQL. A row is never deleted, and only its status, its consenter and its `date_updated` ever change."""

import sqlite3

from entitykit_ref.blocks.version import Holder, Version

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
        return self._first(f"{_HOLDER} AND version_id = ?", *holder, version_id)

    def active(self, holder: Holder, block_key: str) -> Version | None:
        return self._first(f"{_HOLDER} AND block_key = ? AND status = 'active'", *holder, block_key)

    def history(self, holder: Holder, block_key: str) -> list[Version]:
        return self._select(f"{_HOLDER} AND block_key = ? ORDER BY serial DESC", *holder, block_key)

    def pending(self, agent_id: str, user_id: str | None) -> list[Version]:
        return self._select("agent_id = ? AND user_id IS ? AND status = 'proposed' ORDER BY serial", agent_id, user_id)

    def insert(self, version: Version) -> None:
        self._connection.execute(f"INSERT INTO identity_versions ({_COLUMNS}) VALUES ({_PLACES})", version)

    def update(self, version: Version) -> None:
        self._connection.execute(
            "UPDATE identity_versions SET status = ?, consenter_user_id = ?, date_updated = ? WHERE version_id = ?",
            (version.status, version.consenter_user_id, version.date_updated, version.version_id),
        )

    def _first(self, condition: str, *values: str | None) -> Version | None:
        return next(iter(self._select(condition, *values)), None)

    def _select(self, condition: str, *values: str | None) -> list[Version]:
        rows = self._connection.execute(f"SELECT {_COLUMNS} FROM identity_versions WHERE {condition}", values)
        return [Version(*row) for row in rows]
