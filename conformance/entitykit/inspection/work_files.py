"""Warns of lines in the inbox and the archive that the rules pass over, although they seem meant to count."""

import re
from collections.abc import Iterable
from pathlib import Path

from entitykit.inspection.model import Problem, Problems
from entitykit_ref.track_record import WORK_ORDER_ARCHIVE_FILENAME
from entitykit_ref.track_record.inbox import TASK_INBOX_FILENAME, Event
from entitykit_ref.track_record.lines import numbered_lines
from entitykit_ref.track_record.work_orders import lines_under_rules, verdict_of

_STATUSES = ("pending", "taken", "done", "parked")
_STARTS_WITH_A_DATE = re.compile(r"\s*\[\d+[-/.]\d")


def odd_events(events: Iterable[Event]) -> list[Problem]:
    problems, added = Problems(TASK_INBOX_FILENAME), set()
    for event in events:
        if not isinstance(event.event, str):
            problems.warning("it has no `event`, and is ignored", event.line)
        elif not event.at:
            problems.warning("its `at` is no time with an offset", event.line)
        elif event.event == "status" and event.task_id not in added:
            problems.warning(f"task {event.task_id} was not added before this status, which is ignored", event.line)
        elif event.event == "status" and event.status not in _STATUSES:
            problems.warning(f"its `status` is none of {', '.join(_STATUSES)}, so the task is not done", event.line)
        if event.event == "added":
            added.add(event.task_id)
    return problems.found


def near_verdicts(home: Path) -> list[Problem]:
    problems = Problems(WORK_ORDER_ARCHIVE_FILENAME)
    placed = {number for number, _ in lines_under_rules(home, _already_reported)}
    for number, line in numbered_lines(home, WORK_ORDER_ARCHIVE_FILENAME, _already_reported):
        if number in placed and _STARTS_WITH_A_DATE.match(line) and not verdict_of(line):
            problems.warning("it is not counted: a verdict is `[time with an offset] done:` or `blocked:`", number)
        elif number not in placed and verdict_of(line.lstrip()):
            problems.warning("it is not counted: a verdict stands under an empty line and exactly `---`", number)
    return problems.found


def _already_reported(error: Exception) -> None:
    pass
