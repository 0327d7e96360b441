"""A run store on SQLite. A run and its index row are one table row, so they can never disagree."""

import json
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from itertools import chain
from pathlib import Path
from typing import Any

from entitykit_ref.run_store.database import SqliteDatabase
from entitykit_ref.run_store.index import Filter, Row, filter_values, index_row, is_turn_root
from entitykit_ref.run_store.models import (
    RunState,
    RunStatus,
    WaitReason,
    mapping_at,
    run_from_dict,
    to_json,
    verify_run_identity,
)
from entitykit_ref.times import parse_time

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


class SqliteRunStore:
    def __init__(self, db: SqliteDatabase) -> None:
        self._db = db
        db.set_up(f"BEGIN; {_SCHEMA} COMMIT;")
        # Version 0.2.0 kept deadlines as they were written.
        for deadline in self._select("DISTINCT deadline", "deadline NOT NULL AND deadline NOT LIKE '%T%.______+00:00'"):
            with suppress(ValueError, OverflowError):
                db.write("UPDATE runs SET deadline = ? WHERE deadline = ?", (_in_utc(deadline), deadline))

    def save(self, run: RunState) -> None:
        self._db.write(f"INSERT OR REPLACE INTO runs {_VALUES}", _table_row(run))

    def load(self, run_id: str) -> RunState | None:
        return next(iter(self._runs("run_id = ?", run_id)), None)

    def delete(self, run_id: str) -> bool:
        return self._db.write("DELETE FROM runs WHERE run_id = ?", (run_id,)) > 0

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
        latest = "ORDER BY occurrence_index DESC NULLS LAST, created_at DESC, run_id DESC LIMIT 1"
        return next(iter(self._rows(f"automation_id = ? AND role = 'occurrence' {latest}", automation_id)), None)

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
        return self._runs("deadline <= ? ORDER BY deadline LIMIT ?", _in_utc(now_iso), limit)

    def next_wait_deadline(self) -> str | None:
        return next((row["wait_until"] for row in self._rows("deadline IS NOT NULL ORDER BY deadline LIMIT 1")), None)

    def list_event_waiters(self, *, wait_keys: Collection[str], limit: int = 100) -> list[RunState]:
        condition, arguments = _matching(event_key=frozenset(wait_keys))
        return self._runs(f"{condition} {_NEWEST}", *arguments, limit)

    def list_event_waiters_by_prefix(self, *, prefix: str, limit: int = 100) -> list[RunState]:
        starts_with = "event_key >= ? AND event_key < ? || CAST(x'ff' AS TEXT)"  # No UTF-8 has that byte.
        return self._runs(f"{starts_with} {_NEWEST}", prefix, prefix, limit)

    def list_mailbox_runs(self, *, names: Collection[str], limit: int = 10_000) -> list[RunState]:
        query = "SELECT mailboxes, document FROM runs WHERE status IN ('running', 'waiting') AND mailboxes NOT NULL"
        wanted, active = frozenset(names), self._db.read(f"{query} ORDER BY updated_at DESC")
        found = [text for declared, text in active if not wanted.isdisjoint(_names(json.loads(declared)))]
        return [run_from_dict(json.loads(text)) for text in found[:limit]]

    def probe_control(self, run_id: str) -> tuple[str, bool] | None:
        """The run's status, and whether it is paused."""
        rows = self._db.read("SELECT status, paused FROM runs WHERE run_id = ?", (run_id,))
        return next(((status, bool(paused)) for status, paused in rows), None)

    def _runs(self, condition: str, *arguments: object) -> list[RunState]:
        return [run_from_dict(json.loads(text)) for text in self._select("document", condition, *arguments)]

    def _rows(self, condition: str, *arguments: object) -> list[Row]:
        return [json.loads(text) for text in self._select("index_row", condition, *arguments)]

    def _select(self, column: str, condition: str, *arguments: object) -> list[Any]:
        return [value for (value,) in self._db.read(f"SELECT {column} FROM runs WHERE {condition}", arguments)]


def _table_row(run: RunState) -> Row:
    row = index_row(run)
    wait = run.waiting if run.status == RunStatus.WAITING else None
    until = wait.until if wait and wait.reason in (WaitReason.UNTIL, WaitReason.EVENT) else None
    return {
        **row,
        "turn_root": is_turn_root(parent_run_id=run.parent_run_id, role=row["role"]),
        "deadline": _in_utc(until) if until else None,
        "event_key": wait.wait_key if wait and wait.reason == WaitReason.EVENT else None,
        "mailboxes": json.dumps(names) if (names := _names(run.vars.get("events_mailbox"))) else None,
        "paused": (mapping_at(run.vars, "_runtime", "control") or {}).get("paused") is True,
        "index_row": json.dumps(row),
        "document": to_json(run),
    }


def _names(mailbox: object) -> list[str]:
    return [name for name in (mailbox if isinstance(mailbox, list) else [mailbox]) if isinstance(name, str)]


def _in_utc(time: str) -> str:
    """The one form of an instant whose text sorts as time does. A time with no offset is UTC, as in the runtime."""
    instant = parse_time(time) or datetime.fromisoformat(time)
    return (instant.replace(tzinfo=timezone.utc) - (instant.utcoffset() or timedelta())).isoformat("T", "microseconds")


def _matching(**filters: object) -> tuple[str, Iterable[object]]:
    """A condition with its arguments. A filter is one value, a set of values, or None for any."""
    sets = {name: want if isinstance(want, frozenset) else {want} for name, want in filters.items() if want is not None}
    terms = [f"{column} IN ({', '.join('?' * len(values))})" for column, values in sets.items()]
    return " AND ".join(terms) or "TRUE", chain(*sets.values())


def open_run_store(directory: str | os.PathLike[str]) -> SqliteRunStore:
    """The run store that `directory` holds: a factory for `entitykit check-store`."""
    return SqliteRunStore(SqliteDatabase(Path(directory, "runs.sqlite3")))
