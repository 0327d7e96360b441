"""What counts: plain runs, tasks and work orders, each turned into one piece of work."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from msgspec import Struct

from entitykit_ref.track_record.errors import OnFault, TrackRecordError
from entitykit_ref.track_record.inbox import TASK_INBOX_KIND, Event
from entitykit_ref.track_record.moments import Moment
from entitykit_ref.track_record.runs import COUNTED_ORIGIN_KINDS, Run
from entitykit_ref.track_record.values import trimmed
from entitykit_ref.track_record.work_orders import WORK_ORDER_KIND, Verdict

SUCCESS, FAILURE, CANCELLED, IN_PROGRESS = "success", "failure", "cancelled", "in progress"
ENDINGS = {"completed": SUCCESS, "failed": FAILURE, "cancelled": CANCELLED}
_STATUSES = {**ENDINGS, "running": IN_PROGRESS, "waiting": IN_PROGRESS}


class Work(Struct, frozen=True):
    kind: str
    state: str
    signal: str
    """Says where a success or a failure comes from."""
    start: Moment
    last: Moment
    ended: Moment | None
    """The time of a success, a failure or a decision."""
    run: Run | None = None
    """The run that stands for it; None for a task or a work order."""
    attempts: Sequence[Run] = ()


@dataclass(frozen=True)
class Scope:
    """Which work is wanted, and who hears of what is damaged."""

    since: datetime | None
    on_fault: OnFault

    def includes(self, start: Moment) -> bool:
        return self.since is None or start.instant >= self.since


def plain_runs(runs: Iterable[Run], scope: Scope) -> Iterator[Work]:
    for run in runs:
        if run.marks and run.role != "occurrence" and run.marks.origin in COUNTED_ORIGIN_KINDS:
            try:
                start, last = run.span()
                if scope.includes(start):
                    run.identity_ref()  # A malformed ref is damage, even where the answer has no use for it.
                    yield Work(run.task_kind(), _state(run), f"run_{run.status}", start, last, last, run, (run,))
            except TrackRecordError as error:
                scope.on_fault(error)


def done_tasks(events: Iterable[Event], own_ids: frozenset[str], scope: Scope) -> Iterator[Work]:
    """File order decides: a task's first `added`, and the last `status` after that."""
    added: dict[str, Event] = {}
    statuses: dict[str, Event] = {}
    for event in events:
        if event.event == "added":
            added.setdefault(event.task_id, event)
        elif event.event == "status" and event.task_id in added:
            statuses[event.task_id] = event
    for task_id, last in statuses.items():
        first = added[task_id]
        if last.status == "done" and trimmed(first.by) not in own_ids:
            try:
                done = last.time()
                if scope.includes(start := first.at or done):
                    yield Work(TASK_INBOX_KIND, SUCCESS, "task_done", start, done, done)
            except TrackRecordError as error:
                scope.on_fault(error)


def work_orders(verdicts: Iterable[Verdict], scope: Scope) -> Iterator[Work]:
    for verdict in verdicts:
        if scope.includes(at := verdict.at):
            state = SUCCESS if verdict.word == "done" else FAILURE
            yield Work(WORK_ORDER_KIND, state, f"work_order_{verdict.word}", at, at, at)


def _state(run: Run) -> str:
    if run.status not in _STATUSES:
        raise run.fault(f"it has the unknown status `{run.status}`", "unknown_status")
    return _STATUSES[run.status]
