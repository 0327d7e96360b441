"""Reads the inbox and the archive, and warns of lines that the rules pass over although they seem meant to count."""

import re
from pathlib import Path

from entitykit.inspection.damage import Damage
from entitykit.inspection.model import Problem, Problems
from entitykit_ref.track_record import files

_STATUSES = ("pending", "taken", "done", "parked")
_STARTS_WITH_A_DATE = re.compile(r"\s*\[\d+[-/.]\d")


def read_inbox(home: Path, damage: Damage) -> tuple[list[files.Event], list[Problem]]:
    problems = Problems(files.TASK_INBOX_FILENAME)

    def read(number: int, line: str, last: bool) -> files.Event | None:
        if not (event := files.event_on(number, line, last)):
            problems.warning("the last line is not JSON; readers take it for torn, and ignore it", number)
        return event

    events = damage.sift(lambda line: read(*line), files.inbox_lines(home))
    _warn_of_odd_events(events, problems)
    return events, problems.found


def _warn_of_odd_events(events: list[files.Event], problems: Problems) -> None:
    added = set()
    for event in events:
        if not isinstance(event.event, str):
            problems.warning("it has no `event`, and is ignored", event.line)
        elif not event.at:
            problems.warning("its `at` is no time with an offset", event.line)
        elif event.event == "status" and event.task_id not in added:
            problems.warning(
                f"no readable line adds task {event.task_id} before this status, which is ignored", event.line
            )
        elif event.event == "status" and event.status not in _STATUSES:
            problems.warning(f"its `status` is none of {', '.join(_STATUSES)}, and is read as not done", event.line)
        if event.event == "added":
            added.add(event.task_id)


def read_archive(home: Path, damage: Damage) -> tuple[list[files.Verdict], list[Problem]]:
    problems = Problems(files.WORK_ORDER_ARCHIVE_FILENAME)

    def read(number: int, line: str, under_rule: bool) -> files.Verdict | None:
        verdict = files.verdict_on(number, line, under_rule)
        if under_rule and not verdict and _STARTS_WITH_A_DATE.match(line):
            problems.warning("it is not counted: a verdict is `[time with an offset] done:` or `blocked:`", number)
        elif not under_rule and files.verdict_on(number, line.lstrip(), under_rule=True):
            problems.warning("it is not counted: a verdict stands under an empty line and exactly `---`", number)
        return verdict

    return damage.sift(lambda line: read(*line), files.archive_lines(home)), problems.found
