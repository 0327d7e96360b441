"""An automation's occurrence counts once, however many attempts it took, and as its controller decided."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from entitykit_ref.run_store.models import mapping_at
from entitykit_ref.run_store.tokens import effect_type
from entitykit_ref.text import is_integer
from entitykit_ref.track_record.runs import Run
from entitykit_ref.track_record.values import Moment, TrackRecordError, moment, trimmed
from entitykit_ref.track_record.work import CANCELLED, ENDINGS, IN_PROGRESS, Work

Record = Mapping[str, Any]
Decisions = dict[int | None, Record]

_FROM_INSIDE = ("agent", "system")


def attempts_by_occurrence(runs: Iterable[Run]) -> Iterable[list[Run]]:
    groups: dict[object, list[Run]] = defaultdict(list)
    for run in runs:
        if run.marks and run.role == "occurrence":
            key = run.run_id if run.occurrence_index is None else (run.automation_id, run.occurrence_index)
            groups[key].append(run)
    return groups.values()


def is_decision(record: Record) -> bool:
    payload = effect_type(record) == "emit_event" and mapping_at(record, "effect", "payload")
    return bool(payload and payload.get("name") == "automation.completed")


def decisions_in(automation_id: str, records: Iterable[Record]) -> Decisions:
    """The last decision for each index."""
    found: Decisions = {}
    for record in filter(is_decision, records):
        decision = record["effect"]["payload"].get("payload")
        if not isinstance(decision, Mapping):
            raise TrackRecordError(f"run {automation_id}: a decision is not an object", "decision_not_object")
        if is_integer(decision.get("index")):
            found[decision["index"]] = decision
    return found


def occurrence(runs: list[Run], decisions_of: Callable[[str], Decisions], since: Moment | None = None) -> Work | None:
    if any(run.marks and run.marks.origin in _FROM_INSIDE for run in runs):
        return None
    attempts = sorted(runs, key=Run.order)
    first, shown, status, state, finished = attempts[0], attempts[-1], None, IN_PROGRESS, None
    start, last = first.span()[0], max(run.span()[1] for run in attempts)
    if start.precedes(since):
        return None
    if first.automation_id and (decision := decisions_of(first.automation_id).get(first.occurrence_index)):
        shown = _named_attempt(attempts, decision.get("run_id"))
        status, finished = decision.get("status"), moment(decision.get("finished_at"))
        if not isinstance(status, str) or status not in ENDINGS:
            raise shown.fault(f"its decision has the unknown status `{trimmed(status)}`", "unknown_status")
        state = ENDINGS[status]
        if not finished and state != CANCELLED:
            raise shown.fault("the finished_at of its decision is no time with an offset", "invalid_time")
    shown.identity_ref()  # As for a plain run.
    return Work(shown.task_kind(), state, f"occurrence_{status}", start, last, finished, shown, attempts)


def _named_attempt(attempts: list[Run], run_id: object) -> Run:
    for run in reversed(attempts):
        if not run_id or run.run_id == run_id:
            return run
    cause = f"its decision names run {trimmed(run_id)}, which is no attempt at the same occurrence"
    raise attempts[-1].fault(cause, "decision_foreign_run")
