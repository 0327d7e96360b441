"""The events of `task_inbox.jsonl`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from entitykit_ref.text import trim
from entitykit_ref.track_record.errors import OnFault, TrackRecordError, refuse
from entitykit_ref.track_record.lines import numbered_lines
from entitykit_ref.track_record.moments import Moment, moment
from entitykit_ref.track_record.values import parse_json

TASK_INBOX_FILENAME = "task_inbox.jsonl"
TASK_INBOX_KIND = "work/task_inbox"


class Event(Struct, frozen=True):
    line: int
    task_id: str
    event: object
    status: object
    by: object
    at: Moment | None

    def time(self) -> Moment:
        if not self.at:
            cause = f"the `at` of task {self.task_id} is no time such as 2026-11-04T09:00:00+00:00"
            raise TrackRecordError(cause, "invalid_time", TASK_INBOX_FILENAME, self.line)
        return self.at


def _ignore(error: TrackRecordError) -> None:
    pass


def read_task_events(home_dir: Path | str) -> list[dict[str, Any]]:
    """The inbox's objects, in file order."""
    return [members for _, members in _objects(home_dir, refuse, _ignore)]


def inbox_events(home_dir: Path | str, on_fault: OnFault = refuse, on_torn_tail: OnFault = _ignore) -> list[Event]:
    """What the rules read of each event, in file order."""
    return [
        Event(line, each["task_id"], each.get("event"), each.get("status"), each.get("by"), moment(each.get("at")))
        for line, each in _objects(home_dir, on_fault, on_torn_tail)
    ]


def _objects(home_dir: Path | str, on_fault: OnFault, on_torn_tail: OnFault) -> Iterator[tuple[int, dict[str, Any]]]:
    torn = None  # A line that is not JSON, which is forgiven unless another follows it.
    for number, line in numbered_lines(home_dir, TASK_INBOX_FILENAME, on_fault):
        if not trim(line):
            continue
        if torn:
            on_fault(torn)
            torn = None
        try:
            members = parse_json(line)
        except ValueError as error:
            cause = f"it is not JSON: {getattr(error, 'msg', error)}"
            torn = TrackRecordError(cause, "inbox_line_not_json", TASK_INBOX_FILENAME, number)
            continue
        if isinstance(members, dict) and isinstance(members.get("task_id"), str) and members["task_id"]:
            yield number, members
        else:
            cause = "it is not an object with text in `task_id`"
            on_fault(TrackRecordError(cause, "inbox_line_not_event", TASK_INBOX_FILENAME, number))
    if torn:
        on_torn_tail(torn)
