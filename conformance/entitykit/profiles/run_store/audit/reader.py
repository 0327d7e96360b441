"""Every call that an audit makes of a store. They all only read."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from entitykit.errors import CannotRun
from entitykit.profiles.run_store.audit.model import Row
from entitykit.profiles.run_store.binding.loading import installed_models
from entitykit.profiles.run_store.binding.objects import has_method
from entitykit.serve.server import describe

EVERYTHING = 1_000_000
"""The limit with which the runtime asks for all rows."""

_PROBES: list[Row] = [{"oldest_first": True}, {"role": "discussion"}, {"role": "controller"}]
_PROBE_ROWS = 100
_STATUSES = ("running", "waiting", "completed", "failed", "cancelled")
_ROLES = ("controller", "occurrence", "descendant", "discussion", "legacy_schedule")


class Reader:
    def __init__(self, store: Any) -> None:
        self._store = store
        self._limit = EVERYTHING
        self.load = store.load
        self.has_index = has_method(store, "list_run_index")
        self.has_runs = has_method(store, "list_runs")
        self.has_kinds = has_method(store, "session_kinds")
        self.cap = ""
        """How the index shows that it will not answer all of its rows at once, if it does."""
        self.could_see_a_cap = False

    def kinds(self, session_id: str) -> set[Any]:
        return set(self._store.session_kinds(session_id))

    def newest_runs(self, limit: int) -> list[Any]:
        return list(self._store.list_runs(limit=limit))

    def rows(self, **filters: Any) -> list[Row]:
        return list(self._store.list_run_index(**{"limit": self._limit, **filters})) if self.has_index else []

    def all_rows(self) -> list[Row]:
        """The whole index, or as much of it as its filters can reach."""
        for _ in range(3):  # A row that is there before and after a listing may have been in the middle of a write.
            before = self._probed() if not self.cap else set()
            rows = self._listing()
            left_out = before - {row["run_id"] for row in rows}
            if not left_out or left_out.isdisjoint(self._probed()):
                break
        else:
            self.cap = f"it answered {len(rows):,} rows when asked for {self._limit:,}, and has more"
        return self._beyond_the_cap(rows) if self.cap else rows

    def _listing(self) -> list[Row]:
        refusal = None
        while self._limit >= _PROBE_ROWS:
            try:
                rows = self.rows()
            except CannotRun:
                raise
            except Exception as error:
                refusal = refusal or f"asked for {self._limit:,} rows, it raised {describe(error)}"
                self._limit //= 10
                continue
            if refusal and self._fails_again():
                self.cap = refusal
            elif refusal or (len(rows) >= self._limit and not self.cap):
                self._limit, refusal = self._limit * 10, None
                continue
            return rows
        raise CannotRun(f"the store's list_run_index fails: {refusal}")

    def _fails_again(self) -> bool:
        """Tells a cap from a connection that failed once."""
        with suppress(Exception):
            self.rows(limit=self._limit * 10)
            return False
        return True

    def _probed(self) -> set[str]:
        """Rows that a listing which is cut short leaves out first. An old store may lack any of these keywords."""
        ids = set()
        for filters in _PROBES:
            with suppress(Exception):
                ids |= {row["run_id"] for row in self.rows(**filters, limit=_PROBE_ROWS)}
                self.could_see_a_cap |= "oldest_first" in filters
        return ids

    def _beyond_the_cap(self, rows: list[Row]) -> list[Row]:
        found = {row["run_id"]: row for row in rows}
        for filters in self._slices(found):
            for order in ({}, {"oldest_first": True}):
                with suppress(Exception):
                    found |= {row["run_id"]: row for row in self.rows(**filters, **order)}
        return list(found.values())

    @staticmethod
    def _slices(found: dict[str, Row]) -> Iterator[Row]:
        """Each kind of filter goes by the rows that the earlier ones have found."""
        yield {}
        yield from (installed_models().arguments({"status": status}) for status in _STATUSES)
        yield from ({"role": role} for role in _ROLES)
        for column in ("workflow_id", "automation_id", "session_id"):
            yield from ({column: value} for value in {row.get(column) for row in found.values()} - {None})
