"""An automation's occurrence counts once, however many attempts it took, and as its controller decided."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from entitykit_ref.run_store.models import mapping_at
from entitykit_ref.run_store.tokens import effect_type
from entitykit_ref.text import is_integer
from entitykit_ref.track_record.errors import OnFault, TrackRecordError
from entitykit_ref.track_record.moments import moment
from entitykit_ref.track_record.runs import Run
from entitykit_ref.track_record.values import trimmed
from entitykit_ref.track_record.work import CANCELLED, ENDINGS, IN_PROGRESS, Scope, Work

Record = Mapping[str, Any]
RecordsOf = Callable[[str], Iterable[Record]]
"""Gives a run's ledger records in append order. It may leave out those that are no decision."""

_FROM_INSIDE = ("agent", "system")


def occurrences(runs: Iterable[Run], records_of: RecordsOf, scope: Scope) -> Iterator[Work]:
    groups: dict[object, list[Run]] = defaultdict(list)
    for run in runs:
        if run.marks and run.role == "occurrence":
            key = run.run_id if run.occurrence_index is None else (run.automation_id, run.occurrence_index)
            groups[key].append(run)

    @cache
    def decisions(automation_id: str | None) -> dict[int | None, Record]:
        return _decisions(automation_id, records_of(automation_id), scope.on_fault) if automation_id else {}

    for attempts in groups.values():
        if any(run.marks and run.marks.origin in _FROM_INSIDE for run in attempts):
            continue
        try:
            attempts.sort(key=Run.order)
            first = attempts[0]
            if scope.includes(first.span()[0]):
                yield _occurrence(attempts, decisions(first.automation_id).get(first.occurrence_index))
        except TrackRecordError as error:
            scope.on_fault(error)


def is_decision(record: Record) -> bool:
    payload = effect_type(record) == "emit_event" and mapping_at(record, "effect", "payload")
    return bool(payload and payload.get("name") == "automation.completed")


def _decisions(automation_id: str, records: Iterable[Record], on_fault: OnFault) -> dict[int | None, Record]:
    """The last decision for each index."""
    found: dict[int | None, Record] = {}
    for record in filter(is_decision, records):
        decision = record["effect"]["payload"].get("payload")
        if not isinstance(decision, Mapping):
            on_fault(TrackRecordError(f"run {automation_id}: a decision is not an object", "decision_not_object"))
        elif is_integer(decision.get("index")):
            found[decision["index"]] = decision
    return found


def _occurrence(attempts: list[Run], decision: Record | None) -> Work:
    shown, status, state, finished = attempts[-1], None, IN_PROGRESS, None
    if decision:
        shown = _named_attempt(attempts, decision.get("run_id"))
        status, finished = decision.get("status"), moment(decision.get("finished_at"))
        if not isinstance(status, str) or status not in ENDINGS:
            raise shown.fault(f"its decision has the unknown status `{trimmed(status)}`", "unknown_status")
        state = ENDINGS[status]
        if not finished and state != CANCELLED:
            raise shown.fault("the finished_at of its decision is no time with an offset", "invalid_time")
    shown.identity_ref()  # As for a plain run.
    start, last = attempts[0].span()[0], max(run.span()[1] for run in attempts)
    return Work(shown.task_kind(), state, f"occurrence_{status}", start, last, finished, shown, attempts)


def _named_attempt(attempts: list[Run], run_id: object) -> Run:
    if not run_id:
        return attempts[-1]
    for run in attempts:
        if run.run_id == run_id:
            return run
    cause = f"its decision names run {trimmed(run_id)}, which is no attempt at the same occurrence"
    raise attempts[-1].fault(cause, "decision_foreign_run")
