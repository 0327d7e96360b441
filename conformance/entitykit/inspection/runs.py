"""Reads a home's runs in one pass, and checks each one's index columns against its document."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from entitykit.inspection.documents import DAMAGE, RunDocument, decode_run
from entitykit.inspection.model import Problems
from entitykit_ref.run_store import automation_index_fields
from entitykit_ref.track_record import is_counted_candidate
from entitykit_ref.track_record.runs import Run, marks_of, run_of

Row = dict[str, Any]

_COLUMNS = ("run_id", "workflow_id", "status", "parent_run_id", "session_id", "created_at", "updated_at")
_CHAT = automation_index_fields({})
"""The attribution of most runs. An older runtime lacks its columns, or leaves them null."""
_ONLY_AN_ORIGIN = {"origin"}


def read_runs(connection: sqlite3.Connection, problems: Problems) -> Iterator[Run]:
    present = {column for _, column, *_ in connection.execute("PRAGMA table_info(runs)")}
    columns = ", ".join([*_COLUMNS, *(name if name in present else "NULL" for name in _CHAT)])
    document = "document" if "document" in present else "run_json"  # The reference's name, or upstream's.
    for content, *indexed in connection.execute(f"SELECT CAST({document} AS BLOB), {columns} FROM runs"):
        try:
            run = decode_run(content)
        except DAMAGE as error:
            problems.violation(f"run {indexed[0]}: its document is damaged: {error}")
            continue
        row = _index_row(run)
        if indexed != [*row.values()]:
            listed = dict(zip(row, indexed, strict=True))
            _compare(listed, row, problems)
            row["created_at"] = listed["created_at"]  # The one that the runtime's rules see.
        yield run_of(row, marks_of(run.vars or {}) if is_counted_candidate(row) else None)


def _index_row(run: RunDocument[Any]) -> Row:
    """The row that the document calls for, in the order of the query."""
    meta = (run.vars or {}).get("_meta")
    chat = meta is None or (isinstance(meta, dict) and meta.keys() == _ONLY_AN_ORIGIN)
    return {
        "run_id": run.run_id,
        "workflow_id": run.workflow_id,
        "status": run.status,
        "parent_run_id": run.parent_run_id,
        "session_id": run.session_id,
        "created_at": run.created_at,
        "updated_at": run.updated_at,
        **(_CHAT if chat else automation_index_fields(run.vars, run_id=run.run_id)),
    }


def _compare(listed: Row, row: Row, problems: Problems) -> None:
    for column in _COLUMNS if listed["session_kind"] is None else row:
        was, due = (None if value == "" else value for value in (listed[column], row[column]))
        if was != due:
            # Upstream keeps the first `created_at` of a run, and once listed a wake as an occurrence's session.
            harmless = column == "created_at" or (column, was, due) == ("session_kind", "occurrence", "chat")
            report = problems.warning if harmless else problems.violation
            report(f"run {listed['run_id']}: the index has {column} {was!r}, but the run has {due!r}")
