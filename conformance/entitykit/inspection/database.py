"""Reads the runs and the ledger of a home's database in one pass over each, keeping no payload."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

from entitykit.inspection.documents import DAMAGE, RunDocument, decode_record, decode_run
from entitykit.inspection.model import Problems
from entitykit_ref.run_store import automation_index_fields, record_tokens
from entitykit_ref.text import MAX_INTEGER
from entitykit_ref.track_record import is_counted_candidate
from entitykit_ref.track_record.occurrences import Record, is_decision
from entitykit_ref.track_record.runs import Run, marks_of, run_of
from entitykit_ref.track_record.tokens import Counts

BUSY_SECONDS = 10

_COLUMNS = ("run_id", "workflow_id", "status", "parent_run_id", "session_id", "created_at", "updated_at")
_ATTRIBUTION = ("automation_id", "role", "occurrence_index", "session_kind")
"""Columns that an older runtime lacks or leaves null, in the order of `automation_index_fields`."""


class Database:
    """What the rules need of it, and what is wrong with it. Reading stops at an `error`."""

    def __init__(self, name: str) -> None:
        self.runs: list[Run] = []
        self.problems = Problems(name)
        self.error: sqlite3.Error | None = None
        self._tokens: dict[str, Counts] = {}
        self._decisions: dict[str, list[tuple[int, Record]]] = defaultdict(list)

    def tokens_of(self, run_id: str) -> Iterable[Counts]:
        return (self._tokens[run_id],) if run_id in self._tokens else ()

    def decisions_of(self, run_id: str) -> Iterable[Record]:
        return [record for _, record in sorted(self._decisions[run_id], key=lambda numbered: numbered[0])]

    def read(self, uri: str) -> "Database":
        try:
            with closing(_connect(uri)) as connection, ThreadPoolExecutor(1) as beside:
                connection.execute("BEGIN")
                tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
                check = beside.submit(_quick_check, uri)
                self._read_tables(connection, tables)
                if (verdict := check.result()) != "ok":
                    raise sqlite3.DatabaseError(f"the file is corrupt: {verdict.splitlines()[-1]}")
        except sqlite3.Error as error:
            self.error = error
        except UnicodeDecodeError:
            self.error = sqlite3.DatabaseError("its schema is corrupt")  # SQLite's own message quotes the bad bytes.
        return self

    def _read_tables(self, connection: sqlite3.Connection, tables: set[str]) -> None:
        """Upstream has `runs.run_json` and `ledger.record_json`. The reference has `document`, and `steps`."""
        if not tables:
            return
        present = {column for _, column, *_ in connection.execute("PRAGMA table_info(runs)")}
        columns = ", ".join([*_COLUMNS, *(name if name in present else "NULL" for name in _ATTRIBUTION)])
        document = "document" if "document" in present else "run_json"
        for content, *indexed in connection.execute(f"SELECT CAST({document} AS BLOB), {columns} FROM runs"):
            self._read_run(content, indexed)
        if self.runs:
            table, document = ("steps", "document") if "steps" in tables else ("ledger", "record_json")
            query = f"SELECT run_id, CAST(seq AS INTEGER), CAST({document} AS BLOB) FROM {table}"
            for run_id, seq, content in connection.execute(query):
                self._read_record(run_id, seq, content)

    def _read_run(self, content: bytes | None, indexed: list[Any]) -> None:
        try:
            run = decode_run(content)
        except DAMAGE as error:
            self.problems.violation(f"run {indexed[0]}: its document is damaged: {error}")
            return
        row = _index_row(run)
        if indexed != list(row.values()):
            self._compare(indexed, row)
        row["created_at"] = indexed[_COLUMNS.index("created_at")]
        self.runs.append(run_of(row, marks_of(run.vars) if is_counted_candidate(row) else None))

    def _compare(self, indexed: Sequence[Any], row: dict[str, Any]) -> None:
        listed = dict(zip(row, indexed, strict=True))
        for column in _COLUMNS if listed["session_kind"] is None else row:
            was, due = (None if value == "" else value for value in (listed[column], row[column]))
            if was != due:
                # Upstream keeps the first `created_at` of a run, and once listed a wake as an occurrence's session.
                harmless = column == "created_at" or (column, was, due) == ("session_kind", "occurrence", "chat")
                report = self.problems.warning if harmless else self.problems.violation
                report(f"run {listed['run_id']}: the index has {column} {was!r}, but the run has {due!r}")

    def _read_record(self, run_id: str, seq: int | None, content: bytes | None) -> None:
        try:
            record = decode_record(content)
            tokens = record_tokens(record)
            if max(tokens) > MAX_INTEGER or min(tokens) < -MAX_INTEGER:
                raise ValueError(f"a token count is beyond {MAX_INTEGER}")
        except DAMAGE as error:
            self.problems.violation(f"run {run_id}: ledger record {seq} is damaged: {error}")
            return
        if any(tokens):
            before = self._tokens.get(run_id, (0, 0, 0))
            self._tokens[run_id] = (before[0] + tokens[0], before[1] + tokens[1], before[2] + tokens[2])
        elif is_decision(record):
            self._decisions[run_id].append((seq or 0, record))


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None)


def _quick_check(uri: str) -> str:
    """Visits the pages that the scans do not, such as those of SQLite's own indexes."""
    with closing(_connect(uri)) as connection:
        return str(connection.execute("PRAGMA quick_check(1)").fetchone()[0])


def _index_row(run: RunDocument[Any]) -> dict[str, Any]:
    """The row that the document calls for, in the order of the query."""
    return {
        "run_id": run.run_id,
        "workflow_id": run.workflow_id,
        "status": run.status,
        "parent_run_id": run.parent_run_id,
        "session_id": run.session_id,
        "created_at": run.created_at,
        "updated_at": run.updated_at,
        **automation_index_fields(run.vars, run_id=run.run_id),
    }
