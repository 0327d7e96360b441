"""A ledger on SQLite: each run's step records, numbered 1, 2, 3… in the order of their appends."""

import json
import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from entitykit_ref.run_store.database import SqliteDatabase
from entitykit_ref.run_store.models import StepRecord, mapping_at, members_of, to_json
from entitykit_ref.run_store.tokens import effect_type, record_tokens

Record = dict[str, Any]
Records = list[Record]
Hasher = Callable[[Record, str | None], str]

_SCHEMA = """
CREATE TABLE IF NOT EXISTS steps (
    run_id TEXT NOT NULL, seq INTEGER NOT NULL, status TEXT NOT NULL, idempotency_key TEXT, document TEXT NOT NULL,
    PRIMARY KEY (run_id, seq)
);
CREATE INDEX IF NOT EXISTS steps_by_key ON steps (run_id, idempotency_key, seq);
"""


class SqliteLedgerStore:
    def __init__(self, db: SqliteDatabase) -> None:
        self._db = db
        db.set_up(f"BEGIN; {_SCHEMA} COMMIT;")

    def append(self, record: StepRecord) -> None:
        # One statement takes the number and uses it, so no two appends can share one.
        self._db.write(
            "INSERT INTO steps SELECT :run_id, coalesce(max(seq), 0) + 1, :status, :idempotency_key, :document"
            " FROM steps WHERE run_id = :run_id",
            {**members_of(record), "document": to_json(record)},
        )

    def append_chained(self, record: StepRecord, compute_hash: Hasher) -> None:
        """Link `record` to the run's last and append it, with no other append between the read and the write."""
        with self._db.transaction():
            record.prev_hash = (self.last_record(record.run_id) or {}).get("record_hash")
            record.record_hash = compute_hash(members_of(record), record.prev_hash)
            self.append(record)

    def list(self, run_id: str) -> Records:
        return self._select("run_id = ? ORDER BY seq", run_id)

    def list_after(self, *, run_id: str, after: int, limit: int = 1000) -> tuple[Records, int]:
        """The next records past number `after`, and the cursor from which to go on."""
        query = "SELECT seq, document FROM steps WHERE run_id = ? AND seq > ? ORDER BY seq LIMIT ?"
        rows = self._db.read(query, (run_id, after, limit))
        return [json.loads(document) for _, document in rows], rows[-1][0] if rows else after

    def last_record(self, run_id: str) -> Record | None:
        return next(iter(self._select("run_id = ? ORDER BY seq DESC LIMIT 1", run_id)), None)

    def find_completed_result(self, run_id: str, idempotency_key: str) -> Record | None:
        """The result of the oldest completed record with this key."""
        condition = "run_id = ? AND idempotency_key = ? AND status = 'completed' ORDER BY seq LIMIT 1"
        return next((record["result"] for record in self._select(condition, run_id, idempotency_key)), None)

    def count(self, run_id: str) -> int:
        return int(self._db.read("SELECT count(*) FROM steps WHERE run_id = ?", (run_id,))[0][0])

    def count_many(self, run_ids: Iterable[str]) -> dict[str, int]:
        """Runs with no record are left out."""
        return {run_id: count for run_id in run_ids if (count := self.count(run_id))}

    def metrics_many(self, run_ids: Iterable[str]) -> dict[str, dict[str, int]]:
        """Totals over each run's completed records. Runs with none are left out."""
        completed = ((run_id, self._select("run_id = ? AND status = 'completed'", run_id)) for run_id in run_ids)
        return {run_id: _metrics(records) for run_id, records in completed if records}

    def delete(self, run_id: str) -> int:
        return self._db.write("DELETE FROM steps WHERE run_id = ?", (run_id,))

    def _select(self, condition: str, *arguments: object) -> Records:
        rows = self._db.read(f"SELECT document FROM steps WHERE {condition}", arguments)
        return [json.loads(document) for (document,) in rows]


class ObservableLedgerStore:
    """Any ledger, with subscribers that hear of each append made through this object."""

    def __init__(self, inner: Any) -> None:
        self._inner = inner
        self._subscribers: dict[object, tuple[Callable[[Record], object], str | None]] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)

    def append(self, record: StepRecord) -> None:
        self._inner.append(record)
        self._announce(record)

    @property
    def append_chained(self) -> Callable[[StepRecord, Hasher], None]:
        """There only when the inner ledger has it."""
        inner = self._inner.append_chained

        def append_chained(record: StepRecord, compute_hash: Hasher) -> None:
            inner(record, compute_hash)
            self._announce(record)

        return append_chained

    def subscribe(self, callback: Callable[[Record], object], *, run_id: str | None = None) -> Callable[[], object]:
        """Returns the function that unsubscribes."""
        key = object()
        self._subscribers[key] = callback, run_id
        return lambda: self._subscribers.pop(key, None)

    def _announce(self, record: StepRecord) -> None:
        """Works on a copy of the subscribers, so there is no lock for a callback or a fork to meet."""
        for callback, run_id in self._subscribers.copy().values():
            if run_id in (None, record.run_id):
                try:
                    callback(json.loads(to_json(record)))
                except Exception:  # The record is stored, and the others must still hear of it.
                    logging.getLogger(__name__).exception("A subscriber failed")


def _metrics(completed: Records) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for record in completed:
        tokens = record_tokens(record)
        calls = (mapping_at(record, "effect", "payload") or {}).get("tool_calls")
        totals.update(
            steps=1,
            llm_calls=int(effect_type(record) == "llm_call"),
            tool_calls=len(calls) if effect_type(record) == "tool_calls" and isinstance(calls, list) else 0,
            tokens_total=tokens.total,
            tokens_input=tokens.input,
            tokens_output=tokens.output,
        )
    return dict(totals)


def open_ledger(directory: str | os.PathLike[str]) -> SqliteLedgerStore:
    """The ledger that `directory` holds: a factory for `entitykit check-store --ledger`."""
    return SqliteLedgerStore(SqliteDatabase(Path(directory, "ledger.sqlite3")))
