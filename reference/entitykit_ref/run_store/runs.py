"""A run store on SQLite. A run and its index row are one table row, so they can never disagree."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from entitykit_ref.run_store.creation import verify_run_identity
from entitykit_ref.run_store.database import SqliteDatabase
from entitykit_ref.run_store.index import Filter, Row, filter_values, index_row, is_turn_root
from entitykit_ref.run_store.models import RunState, RunStatus, WaitReason, mapping_at, run_from_dict, to_json

# `index_row` is the row as it is listed; the columns before it serve the queries.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS runs (
    run_id TEXT PRIMARY KEY, workflow_id TEXT, status TEXT, session_id TEXT, parent_run_id TEXT,
    created_at TEXT, updated_at TEXT, automation_id TEXT, role TEXT, occurrence_index INTEGER, session_kind TEXT,
    wait_reason TEXT, turn_root INTEGER, deadline TEXT, event_key TEXT, mailboxes TEXT, paused INTEGER,
    index_row TEXT, document TEXT
);
CREATE INDEX IF NOT EXISTS runs_by_time ON runs (updated_at);
CREATE INDEX IF NOT EXISTS runs_by_status ON runs (status, updated_at);
CREATE INDEX IF NOT EXISTS runs_by_session ON runs (session_id, session_kind) WHERE session_id IS NOT NULL;
CREATE INDEX IF NOT EXISTS runs_by_parent ON runs (parent_run_id) WHERE parent_run_id IS NOT NULL;
CREATE INDEX IF NOT EXISTS runs_by_deadline ON runs (deadline) WHERE deadline IS NOT NULL;
CREATE INDEX IF NOT EXISTS runs_by_event ON runs (event_key) WHERE event_key IS NOT NULL;
CREATE INDEX IF NOT EXISTS runs_by_automation ON runs (automation_id, updated_at) WHERE automation_id IS NOT NULL;
CREATE INDEX IF NOT EXISTS runs_by_occurrence ON runs (automation_id, role, occurrence_index, created_at, run_id)
    WHERE automation_id IS NOT NULL;
"""
_VALUES = """VALUES (
    :run_id, :workflow_id, :status, :session_id, :parent_run_id,
    :created_at, :updated_at, :automation_id, :role, :occurrence_index, :session_kind,
    :wait_reason, :turn_root, :deadline, :event_key, :mailboxes, :paused,
    :index_row, :document
)"""
_NEWEST = "ORDER BY updated_at DESC LIMIT ?"
_OLDEST = "ORDER BY updated_at ASC LIMIT ?"
_IN_LIST = "IN (SELECT value FROM json_each(?))"


class SqliteRunStore:
    def __init__(self, db: SqliteDatabase) -> None:
        self._db = db
        db.connection().executescript(_SCHEMA)

    def save(self, run: RunState) -> None:
        self._db.connection().execute(f"INSERT OR REPLACE INTO runs {_VALUES}", _table_row(run))

    def load(self, run_id: str) -> RunState | None:
        return next(iter(self._runs("run_id = ?", run_id)), None)

    def delete(self, run_id: str) -> bool:
        return self._db.connection().execute("DELETE FROM runs WHERE run_id = ?", (run_id,)).rowcount > 0

    def supports_create_if_absent(self) -> bool:
        return True

    def create_if_absent(self, run: RunState) -> tuple[RunState, bool]:
        """The run that now has this id, and whether this call made it."""
        with self._db.transaction():
            if existing := self.load(run.run_id):
                verify_run_identity(existing, run)
                return existing, False
            self.save(run)
            return run, True

    def list_run_index(
        self,
        *,
        status: RunStatus | None = None,
        workflow_id: str | None = None,
        session_id: str | None = None,
        root_only: bool = False,
        limit: int = 100,
        oldest_first: bool = False,
        automation_id: Filter = None,
        role: Filter = None,
        session_kind: Filter = None,
    ) -> list[Row]:
        condition, arguments = _matching(
            status=status,
            workflow_id=workflow_id,
            session_id=session_id,
            turn_root=root_only or None,
            automation_id=filter_values(automation_id),
            role=filter_values(role),
            session_kind=filter_values(session_kind),
        )
        return self._rows(f"{condition} {_OLDEST if oldest_first else _NEWEST}", *arguments, limit)

    def session_kinds(self, session_id: str) -> frozenset[str]:
        return frozenset(self._select("DISTINCT session_kind", "session_id = ?", session_id))

    def latest_occurrence_row(self, automation_id: str) -> Row | None:
        condition = (
            "automation_id = ? AND role = 'occurrence'"
            " ORDER BY occurrence_index DESC NULLS LAST, created_at DESC, run_id DESC LIMIT 1"
        )
        return next(iter(self._rows(condition, automation_id)), None)

    def list_runs(
        self,
        *,
        status: RunStatus | None = None,
        wait_reason: WaitReason | None = None,
        workflow_id: str | None = None,
        limit: int = 100,
    ) -> list[RunState]:
        condition, arguments = _matching(status=status, wait_reason=wait_reason, workflow_id=workflow_id)
        return self._runs(f"{condition} {_NEWEST}", *arguments, limit)

    def list_children(self, *, parent_run_id: str, status: RunStatus | None = None) -> list[RunState]:
        condition, arguments = _matching(parent_run_id=parent_run_id, status=status)
        return self._runs(condition, *arguments)

    def list_due_wait_until(self, *, now_iso: str, limit: int = 100) -> list[RunState]:
        return self._runs("deadline <= ? ORDER BY deadline LIMIT ?", now_iso, limit)

    def next_wait_deadline(self) -> str | None:
        return next(iter(self._select("deadline", "deadline IS NOT NULL ORDER BY deadline LIMIT 1")), None)

    def list_event_waiters(self, *, wait_keys: Sequence[str], limit: int = 100) -> list[RunState]:
        return self._runs(f"event_key {_IN_LIST} {_NEWEST}", json.dumps(wait_keys), limit)

    def list_event_waiters_by_prefix(self, *, prefix: str, limit: int = 100) -> list[RunState]:
        starts_with = "event_key >= ? AND event_key < ? || CAST(x'ff' AS TEXT)"  # No UTF-8 has that byte.
        return self._runs(f"{starts_with} {_NEWEST}", prefix, prefix, limit)

    def list_mailbox_runs(self, *, names: Sequence[str], limit: int = 10_000) -> list[RunState]:
        declared = f"EXISTS (SELECT 1 FROM json_each(mailboxes) WHERE value {_IN_LIST})"
        return self._runs(f"status IN ('running', 'waiting') AND {declared} {_NEWEST}", json.dumps(names), limit)

    def probe_control(self, run_id: str) -> tuple[str, bool] | None:
        """The run's status, and whether it is paused."""
        query = "SELECT status, paused FROM runs WHERE run_id = ?"
        found = self._db.connection().execute(query, (run_id,)).fetchone()
        return (found[0], bool(found[1])) if found else None

    def _runs(self, condition: str, *arguments: object) -> list[RunState]:
        return [run_from_dict(json.loads(text)) for text in self._select("document", condition, *arguments)]

    def _rows(self, condition: str, *arguments: object) -> list[Row]:
        return [json.loads(text) for text in self._select("index_row", condition, *arguments)]

    def _select(self, column: str, condition: str, *arguments: object) -> list[Any]:
        rows = self._db.connection().execute(f"SELECT {column} FROM runs WHERE {condition}", arguments)
        return [value for (value,) in rows]


def _table_row(run: RunState) -> Row:
    row = index_row(run)
    wait = run.waiting if run.status == RunStatus.WAITING else None
    mailboxes = run.vars.get("events_mailbox")
    return {
        **row,
        "turn_root": is_turn_root(parent_run_id=run.parent_run_id, role=row["role"]),
        "deadline": wait.until if wait and wait.reason in (WaitReason.UNTIL, WaitReason.EVENT) else None,
        "event_key": wait.wait_key if wait and wait.reason == WaitReason.EVENT else None,
        "mailboxes": json.dumps(mailboxes) if isinstance(mailboxes, str | list) else None,
        "paused": (mapping_at(run.vars, "_runtime", "control") or {}).get("paused") is True,
        "index_row": json.dumps(row),
        "document": to_json(run),
    }


def _matching(**filters: object) -> tuple[str, Iterable[object]]:
    """A condition with its arguments. A filter is one value, a set of values, or None for any."""
    terms: dict[str, object] = {}
    for column, value in filters.items():
        if isinstance(value, frozenset) and len(value) == 1:
            (value,) = value  # Lets an index give the order, too.
        if isinstance(value, frozenset):
            terms[f"{column} {_IN_LIST}"] = json.dumps(list(value))
        elif value is not None:
            terms[f"{column} = ?"] = value
    return " AND ".join(terms) or "TRUE", terms.values()


def open_run_store(directory: str | os.PathLike[str]) -> SqliteRunStore:
    """The run store that `directory` holds: a factory for `entitykit check-store`."""
    return SqliteRunStore(SqliteDatabase(Path(directory, "runs.sqlite3")))
