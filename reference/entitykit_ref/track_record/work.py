"""What counts. Each rule turns one plain run, task or work order into a piece of work, into None, or raises."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from entitykit_ref.track_record.files import TASK_INBOX_KIND, WORK_ORDER_KIND, Event, Verdict
from entitykit_ref.track_record.runs import COUNTED_ORIGIN_KINDS, Run
from entitykit_ref.track_record.values import Moment, trimmed

SUCCESS, FAILURE, CANCELLED, IN_PROGRESS = "success", "failure", "cancelled", "in progress"
ENDINGS = {"completed": SUCCESS, "failed": FAILURE, "cancelled": CANCELLED}
_STATES = {**ENDINGS, "running": IN_PROGRESS, "waiting": IN_PROGRESS}


class Work(Struct, frozen=True):
    kind: str
    state: str
    signal: str
    start: Moment
    last: Moment
    ended: Moment | None
    """The time of a success, a failure or a decision."""
    run: Run | None = None
    """The run that stands for it; None for a task or a work order."""
    attempts: Sequence[Run] = ()


def plain_run(run: Run, since: Moment | None = None) -> Work | None:
    if not run.marks or run.role == "occurrence" or run.marks.origin not in COUNTED_ORIGIN_KINDS:
        return None
    start, last = run.span()
    if start.precedes(since) or run.is_silent_visit():
        return None
    run.identity_ref()  # A malformed ref is damage, even where the answer has no use for it.
    if run.status not in _STATES:
        raise run.fault(f"it has the unknown status `{run.status}`", "unknown_status")
    return Work(run.task_kind(), _STATES[run.status], f"run_{run.status}", start, last, last, run, (run,))


def tasks_in(events: Iterable[Event]) -> list[tuple[Event, Event]]:
    """File order decides: a task's first `added`, and the last `status` after that."""
    added: dict[str, Event] = {}
    statuses: dict[str, Event] = {}
    for event in events:
        if event.event == "added":
            added.setdefault(event.task_id, event)
        elif event.event == "status" and event.task_id in added:
            statuses[event.task_id] = event
    return [(added[task_id], last) for task_id, last in statuses.items()]


def done_task(added: Event, last: Event, own_ids: frozenset[str], since: Moment | None = None) -> Work | None:
    if last.status != "done" or trimmed(added.by) in own_ids:
        return None
    done = last.time()
    start = added.at or done
    return None if start.precedes(since) else Work(TASK_INBOX_KIND, SUCCESS, "task_done", start, done, done)


def work_order(verdict: Verdict, since: Moment | None = None) -> Work | None:
    at, state = verdict.at, SUCCESS if verdict.word == "done" else FAILURE
    return None if at.precedes(since) else Work(WORK_ORDER_KIND, state, f"work_order_{verdict.word}", at, at, at)
