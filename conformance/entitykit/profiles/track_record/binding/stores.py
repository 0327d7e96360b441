"""A run store and a ledger that hold the runs and records of one `track-record` call."""

import sqlite3
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from entitykit_ref import run_store as ref
from entitykit_ref.text import trim

Document = dict[str, Any]

_SQLITE_NAMES = ("SqliteDatabase", "SqliteRunStore", "SqliteLedgerStore", "RunState", "RunStatus")
_ERROR_KINDS = (Exception, OSError, TimeoutError, FileNotFoundError, sqlite3.OperationalError, KeyError, ValueError)


@contextmanager
def filled_stores(
    module_name: str, runs: Sequence[Document], ledger: Sequence[Document] = (), store: str = "plain"
) -> Iterator[tuple[Any, Any]]:
    """`store` is one of the kinds that the profile's chapter lists."""
    kit = _sqlite_kit(module_name) if store == "sqlite" else ref
    states = [_run_state(kit, run) for run in runs]
    models = sys.modules[kit.RunState.__module__]  # Upstream's top package does not export `StepRecord`.
    records = [
        models.StepRecord(**{"step_id": f"step-{number}", "node_id": "node", **record})
        for number, record in enumerate(ledger, 1)
    ]
    if store == "sqlite":
        with _sqlite_stores(kit, states, records) as stores:
            yield stores
        return
    if store == "kept":
        for kept, filled in zip(_KEPT, (_RunStore(states, store), _Ledger(records)), strict=True):
            vars(kept).update(vars(filled))
        yield _KEPT
        return
    run_store = _RunStore(states, store)
    yield SimpleNamespace(load=run_store.load) if store == "no-index" else run_store, _Ledger(records, store)


def _fail_for(kind: str, operation: str, run_id: str) -> None:
    """A `failing` store cannot do this for the run `<operation>-fails-<n>`. The number picks the error's class."""
    if kind == "failing" and run_id.startswith(f"{operation}-fails-"):
        base = _ERROR_KINDS[int(run_id.rpartition("-")[2]) % len(_ERROR_KINDS)]
        raise type("StoreError", (base,), {})(f"the store failed on run {run_id}")


def _sqlite_kit(module_name: str) -> Any:
    """The port's own package if it has SQLite stores, since a port may take its shortcut only for those."""
    package = sys.modules.get(module_name.partition(".")[0])
    return package if all(hasattr(package, name) for name in _SQLITE_NAMES) else ref


def _run_state(kit: Any, document: Document) -> Any:
    """A status that `RunStatus` lacks stays text, as in a newer runtime's store."""
    status = next((known for known in kit.RunStatus if known.value == document["status"]), document["status"])
    return kit.RunState(**{"current_node": "node", **document, "status": status})


@contextmanager
def _sqlite_stores(kit: Any, runs: list[Any], records: list[Any]) -> Iterator[tuple[Any, Any]]:
    with tempfile.TemporaryDirectory() as directory, closing(kit.SqliteDatabase(Path(directory, "stores"))) as db:
        if kit is ref:
            db.connection().execute("PRAGMA synchronous = OFF")
        run_store, ledger = kit.SqliteRunStore(db), kit.SqliteLedgerStore(db)
        for run in runs:
            run_store.save(run)
        for record in records:
            ledger.append(record)
        yield run_store, ledger


class _RunStore:
    """The reading half of upstream's store surface."""

    def __init__(self, runs: list[ref.RunState], kind: str) -> None:
        self._runs = {run.run_id: run for run in runs}
        self._kind = kind

    def load(self, run_id: str) -> ref.RunState | None:
        _fail_for(self._kind, "load", run_id)
        if self._kind == "damaged":
            raise ValueError(f"the document of run {run_id} is damaged")
        return None if self._kind == "no-load" else self._runs.get(run_id)

    def list_runs(self, *, limit: int = 100, **filters: Any) -> list[ref.RunState]:
        return [self._runs[row["run_id"]] for row in self._rows(**filters)[:limit]]

    def list_children(self, **filters: Any) -> list[ref.RunState]:
        return self.list_runs(limit=len(self._runs), **filters)

    def list_run_index(
        self, *, limit: int = 100, root_only: bool = False, oldest_first: bool = False, **filters: Any
    ) -> list[Document]:
        rows = [row for row in self._rows(**filters) if not root_only or _is_turn_root(row)]
        return sorted(rows, key=lambda row: row["updated_at"], reverse=not oldest_first)[:limit]

    def _rows(
        self, automation_id: Any = None, role: Any = None, session_kind: Any = None, **exact: Any
    ) -> list[Document]:
        for run_id in self._runs:
            _fail_for(self._kind, "index", run_id)
        return [
            row
            for row in map(_index_row, self._runs.values())
            if ref.row_matches(row, automation_id=automation_id, role=role, session_kind=session_kind)
            and all(wanted is None or row[column] == wanted for column, wanted in exact.items())
        ]


def _index_row(run: ref.RunState) -> Document:
    return ref.index_row(replace(run, status=ref.RunStatus.RUNNING)) | {"status": _plain(run.status)}


def _is_turn_root(row: Document) -> bool:
    return ref.is_turn_root(parent_run_id=trim(row["parent_run_id"] or ""), role=row["role"])


def _plain(status: Any) -> Any:
    return getattr(status, "value", status)


class _Ledger:
    """Only what every ledger has."""

    def __init__(self, records: list[ref.StepRecord], kind: str = "plain") -> None:
        self._kind = kind
        self._records: dict[str, list[Document]] = defaultdict(list)
        for record in records:
            self._records[record.run_id].append(vars(record))

    def list(self, run_id: str) -> list[Document]:
        _fail_for(self._kind, "ledger", run_id)
        return [*self._records.get(run_id, ())]


_KEPT = _RunStore([], "kept"), _Ledger([])
