"""One look at some runs: each against its row, and each session against what the runtime would make of it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from operator import attrgetter, itemgetter
from typing import Any

from entitykit.profiles.run_store.audit.model import Code, Problem, Row
from entitykit.profiles.run_store.audit.reader import Reader
from entitykit.profiles.run_store.audit.sessions import Member, Session
from entitykit.serve.server import describe
from entitykit_ref.run_store import automation_index_fields, index_row

_PROGRESS = ("status", "wait_reason", "wait_until", "updated_at")
"""The columns that change as a run goes on."""

_COPIED = ("run_id", "workflow_id", "status", "parent_run_id", "actor_id", "session_id", "created_at", "updated_at")
_copied_columns, _copied_fields = itemgetter(*_COPIED), attrgetter(*_COPIED)
_other_columns = itemgetter("wait_reason", "wait_until", "run_lifecycle", "workspace_root")
_attribution = itemgetter("role", "session_kind", "automation_id", "occurrence_index")
_CHAT = _attribution(automation_index_fields({}))
_RUN_ID = re.compile("[A-Za-z0-9_-]+")


class Look:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.problems: list[Problem] = []
        self.sessions: defaultdict[Any, Session] = defaultdict(Session)
        self.seen: set[str] = set()
        self.named: set[Any] = set()
        """The ids of the parents, automations and roots that the runs name."""
        self.rows: dict[str, Row] = {}
        self.right_rows: dict[str, Row] = {}
        """Of each run with a problem, its row and what that should be, where they are known."""

    def at_row(self, row: Row) -> Any:
        """Gives the run, if it loads."""
        run_id = row["run_id"]
        if run_id in self.seen:
            self._note("two-rows", run_id, row, None)
            return None
        session = self.sessions[row.get("session_id")]
        session.row_kinds.add(row.get("session_kind"))
        if row.get("role") == "discussion":
            session.listed_members.append(run_id)
        self.seen.add(run_id)
        try:
            run = self._reader.load(run_id)
            right = None if run is None else row if _is_plainly_right(row, run) else index_row(run)
        except Exception as error:
            self._note("unreadable", run_id, row, None, detail=describe(error))
            session.kinds.add(row.get("session_kind"))
            return None
        if right is None:
            self._note("no-run", run_id, row, None)
            return None
        self._enter(run, right)
        if right is not row:
            self._compare(row, right)
        return run

    def at_unlisted(self, run_id: Any) -> None:
        """An id that the index does not have. Nothing is wrong if the run is gone too."""
        if run_id in self.seen or not isinstance(run_id, str) or not _RUN_ID.fullmatch(run_id):
            return
        try:
            if (run := self._reader.load(run_id)) is None:
                return
            right = index_row(run)
        except Exception as error:
            self._note("unreadable", run_id, None, None, detail=describe(error))
        else:
            self._enter(run, right)
            if not self._reader.cap:
                self._note("no-row", run_id, None, right)
        self.seen.add(run_id)

    def _enter(self, run: Any, right: Row) -> None:
        session = self.sessions[run.session_id]
        session.kinds.add(right["session_kind"])
        session.updated_at = session.updated_at or str(run.updated_at)
        self.named.add(run.parent_run_id)
        self.named.add(right["automation_id"])
        if right["role"] == "discussion":
            member = session.members[run.run_id] = Member.of(run)
            self.named.add(member.root_id)

    def _compare(self, row: Row, right: Row) -> None:
        wrong = [name for name, value in right.items() if name not in row or not _agree(name, row[name], value, right)]
        codes: dict[Code, list[str]] = {
            "wrong-row": [name for name in wrong if name not in _PROGRESS],
            "stale-row": [name for name in wrong if name in _PROGRESS],
        }
        for code, columns in codes.items():
            if columns:
                found = {name: row[name] for name in columns if name in row}
                self._note(code, row["run_id"], row, right, found=found, right={name: right[name] for name in columns})

    def _note(self, code: Code, run_id: str, row: Row | None, right_row: Row | None, **details: Any) -> None:
        self.problems.append(Problem(code, run_id, (right_row or row or {}).get("session_id"), **details))
        if row:
            self.rows[run_id] = row
        if right_row:
            self.right_rows[run_id] = right_row


def _is_plainly_right(row: Row, run: Any) -> bool:
    """A shortcut for most runs, at half the cost of deriving the row. Any doubt is left to `index_row`."""
    wait, vars = run.waiting, run.vars
    try:
        return bool(
            _copied_columns(row) == _copied_fields(run)
            and _other_columns(row)
            == (wait and wait.reason, wait and wait.until, vars.get("_run_lifecycle"), vars.get("workspace_root"))
            and _attribution(row)
            == (_attribution(automation_index_fields(vars, run_id=run.run_id)) if "_meta" in vars else _CHAT)
        )
    except KeyError:
        return False


def _agree(column: str, found: Any, wanted: Any, right: Row) -> bool:
    """Equal, or different in a way that the spec leaves open and upstream's stores make use of."""
    if found == wanted:
        return True
    match column:
        case "created_at":
            return isinstance(found, str)
        case "wait_until":
            return not (wanted and right["status"] == "waiting" and right["wait_reason"] in ("until", "event"))
        case "run_lifecycle":
            return _is_draft(found) == _is_draft(wanted)
        case "session_id" | "parent_run_id" | "workflow_id" | "actor_id":
            return isinstance(wanted, str) and (found or "") == wanted.strip()
    return False


def _is_draft(lifecycle: object) -> bool:
    return isinstance(lifecycle, Mapping) and str(lifecycle.get("purpose")).strip() == "draft_test"
