"""A whole audit. It looks at every run once, and again at what seems wrong, since a writer may be at work."""

import gc
import pickle
import time
from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from entitykit.profiles.run_store.audit.look import Look
from entitykit.profiles.run_store.audit.model import RISKS, Audit, Problem, Row, SessionAtRisk
from entitykit.profiles.run_store.audit.opening import NoStore
from entitykit.profiles.run_store.audit.reader import EVERYTHING, Reader
from entitykit.profiles.run_store.audit.sessions import Session
from entitykit.serve.server import describe
from entitykit.text import plural

PAUSE = 0.2
_SIGHTINGS, _MOST_LOOKS = 4, 8
"""A problem counts once so many looks in a row have seen it unchanged."""

_STATES = {"no-row": "has no row", "no-run": "is only a row", "unreadable": "does not load", "two-rows": "has two rows"}
_MANY = 200
_PAGE_BYTES, _RUN_BYTES = 8 * 2**20, 500
"""`list_runs` has no offset, so all that it answers is in memory at once. Each weighs more than its payload."""


class Auditor:
    def __init__(self, store: Any, *, thorough: bool = False) -> None:
        self._reader = Reader(store)
        self._thorough = thorough
        self._first = Look(self._reader)
        self._total: int | None = None
        self._doing = "listing the index"
        self._not_checked: list[str] = []

    def progress(self) -> tuple[int, int | None, str]:
        done = len(self._first.seen)
        return done, self._total, self._doing or f"{done:,} of {self._total:,} runs"

    def run(self, name: str, directory: str | None) -> Audit:
        first, reader = self._first, self._reader
        fitting = self._look_at_rows()
        self._doing = "looking for runs without a row"
        self._look_for_unlisted(fitting)
        if not first.seen:
            raise NoStore(" ".join([f"{name} shows no run, so nothing was audited.", *self._not_checked]))
        self._doing = "asking for each session's kind"
        sessions = {each: session for each, session in first.sessions.items() if _is_session_id(each)}
        for session_id, session in sessions.items():
            first.problems += session.examine(session_id, reader)
        self._doing = "looking again at what seems wrong"
        problems = self._confirmed()
        if reader.cap:
            problems.insert(0, Problem("capped", detail=reader.cap))
            self._not_checked.append("Runs beyond the cap that no filter reaches, and whether every run has a row.")
        elif not reader.could_see_a_cap:
            self._not_checked.append("Whether list_run_index leaves out its oldest rows: it has no oldest_first.")
        return Audit(
            store=name,
            directory=directory,
            runs=len(first.seen),
            sessions=len(sessions),
            not_checked=self._not_checked,
            sessions_at_risk=self._at_risk(problems),
            problems=problems,
        )

    def right_rows(self, audit: Audit) -> list[Row]:
        """What a backfill should write, for each run whose row is wrong or missing."""
        wrong = (each.run_id for each in audit.problems if each.code in ("wrong-row", "stale-row", "no-row"))
        return [self._first.right_rows[str(run_id)] for run_id in dict.fromkeys(wrong)]

    def _look_at_rows(self) -> int:
        """Gives how many of the newest runs fit in a page."""
        gc.disable()  # The rows stay to the end, and looking for cycles among them would only take time.
        rows = self._reader.all_rows()
        gc.freeze()
        gc.set_threshold(5_000, 10, 10**6)
        gc.enable()
        self._total, self._doing = len(rows), ""
        could_all_fit = len(rows) * _RUN_BYTES < _PAGE_BYTES
        room, fitting = _PAGE_BYTES if could_all_fit else _PAGE_BYTES // 16, 0
        for row in rows:
            run = self._first.at_row(row)
            if room > 0:
                room -= _weight(run)
                fitting += 1
        gc.freeze()
        return fitting

    def _look_for_unlisted(self, fitting: int) -> None:
        look, limit = self._first, EVERYTHING + len(self._first.seen) if self._thorough else fitting + 1
        try:
            while True:
                page = self._reader.newest_runs(limit)
                for run in page:
                    look.at_unlisted(run.run_id)
                if len(page) < limit or limit <= (self._total or 0) or sum(map(_weight, page)) > _PAGE_BYTES:
                    break
                limit, page = limit * 2, []
            lacks = ""
            if len(page) >= limit:
                lacks = (
                    f"list_runs was asked for the newest {limit:,}; --thorough asks for all, and holds them in memory"
                )
            elif len(page) < (self._total or 0) - len(look.problems):
                lacks = f"list_runs answered only {len(page):,}"
        except Exception as error:
            lacks = f"list_runs raised {describe(error)}" if self._reader.has_runs else "the store has no list_runs"
        if lacks:
            self._not_checked.append(f"Whether every run that no other names has a row: {lacks}.")
        while look.named:
            look.at_unlisted(look.named.pop())

    def _confirmed(self) -> list[Problem]:
        """Each look takes the place of the first one's account of the runs and sessions that it sees."""
        first, problems = self._first, self._first.problems
        certain: list[Problem] = []
        if len(problems) > _MANY:  # No writer explains so many rows that differ from the very run they were made from.
            unsure = {each.session_id or each.run_id for each in problems if not self._is_of_one_version(each)}
            certain = [each for each in problems if (each.session_id or each.run_id) not in unsure]
            problems = [each for each in problems if (each.session_id or each.run_id) in unsure]
        streaks = Counter(self._identity(each, first) for each in problems)
        for _ in range(_MOST_LOOKS):
            if all(count >= _SIGHTINGS for count in streaks.values()):
                break
            time.sleep(PAUSE)
            look = self._look_again(problems)
            problems = look.problems
            streaks = Counter({key: streaks[key] + 1 for key in (self._identity(each, look) for each in problems)})
            first.rows |= look.rows
            first.right_rows |= look.right_rows
        lasting = [each for each in problems if streaks[self._identity(each, first)] >= _SIGHTINGS]
        if busy := len(problems) - len(lasting):
            self._not_checked.append(f"{plural(busy, 'difference')} that kept changing, as under a writer.")
        return certain + lasting

    def _is_of_one_version(self, problem: Problem) -> bool:
        row, right = (rows.get(str(problem.run_id)) for rows in (self._first.rows, self._first.right_rows))
        return bool(row and right and row.get("updated_at") == right["updated_at"])

    @staticmethod
    def _identity(problem: Problem, look: Look) -> Hashable:
        """A row that is behind its run is at fault only if it stays where it is."""
        version = look.rows[str(problem.run_id)].get("updated_at") if problem.code == "stale-row" else None
        detail = "" if problem.code == "unreadable" else problem.detail
        return problem.code, problem.run_id, problem.session_id, repr(problem.found), detail, str(version)

    def _look_again(self, problems: list[Problem]) -> Look:
        first, look = self._first, Look(self._reader)
        run_ids = dict.fromkeys(each.run_id for each in problems if each.run_id)
        known = [rows[run_id] for run_id in run_ids for rows in (first.rows, first.right_rows) if run_id in rows]
        session_ids = {each.session_id for each in problems} | {row.get("session_id") for row in known}
        session_ids = set(filter(_is_session_id, session_ids))
        workflow_ids = {row.get("workflow_id") for row in known if not _is_session_id(row.get("session_id"))}
        for row in self._rows_of(session_ids, workflow_ids):
            if row["run_id"] in run_ids or row.get("session_id") in session_ids:
                look.at_row(row)
        for run_id in [*run_ids, *(member for each in session_ids for member in first.sessions[each].members)]:
            look.at_unlisted(run_id)
        for session_id in session_ids:
            session = first.sessions[session_id] = look.sessions[session_id]
            look.problems += session.examine(str(session_id), self._reader)
        return look

    def _rows_of(self, session_ids: set[Any], workflow_ids: set[Any]) -> list[Row]:
        """At least the rows of these sessions, and those of these workflows that have none."""
        scopes = [*({"session_id": each} for each in session_ids), *({"workflow_id": each} for each in workflow_ids)]
        if len(scopes) <= _MANY:
            with suppress(Exception):  # An old store may lack either keyword.
                rows: list[Row] = []
                for scope in scopes:
                    listed = {row["run_id"] for row in rows}
                    rows += [row for row in self._reader.rows(**scope) if row["run_id"] not in listed]
                return rows
        return self._reader.all_rows()

    def _at_risk(self, problems: list[Problem]) -> list[SessionAtRisk]:
        """The worst risk first. Within it, chats come last, and the session that was used last comes first."""
        causes: dict[str, str] = {}
        for problem in problems:
            for session_id in filter(_is_session_id, (problem.session_id, problem.found.get("session_id"))):
                causes[str(session_id)] = causes.get(str(session_id)) or _harm(problem)
        at_risk = []
        for session_id, harm in causes.items():
            session: Session = self._first.sessions[session_id]
            if risk := session.risk(session_id, self._reader) or (harm and ("wrong history", harm)):
                at_risk.append(SessionAtRisk(session_id, risk[0], session.kind, risk[1], session.updated_at))
        at_risk.sort(key=lambda each: each.updated_at, reverse=True)
        return sorted(at_risk, key=lambda each: (list(RISKS).index(each.risk), each.kind == "chat"))


def _harm(problem: Problem) -> str:
    """What the problem does to a history, which does not go by `session_kind` and takes a missing column for null."""
    if not problem.right:
        return f"run {problem.run_id} {_STATES[problem.code]}" if problem.run_id else problem.detail
    columns = [name for name, value in problem.right.items() if problem.found.get(name) != value]
    columns = [name for name in columns if name not in ("session_kind", "workspace_root")]
    return f"the row of run {problem.run_id} has a wrong {', '.join(columns)}" if columns else ""


def _is_session_id(value: object) -> bool:
    """The spec leaves blank and padded ids open."""
    return isinstance(value, str) and value == value.strip() != ""


def _weight(run: Any) -> int:
    with suppress(Exception):
        return _RUN_BYTES + len(pickle.dumps((run.vars, run.output, run.error, run.waiting and run.waiting.details)))
    return _RUN_BYTES
