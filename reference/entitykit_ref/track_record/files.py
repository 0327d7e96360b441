"""The events of `task_inbox.jsonl`, and the verdicts in `work_order.done.md`, the archive of finished work orders."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from msgspec import Struct

from entitykit_ref.text import is_unicode, trim
from entitykit_ref.track_record.values import Moment, TrackRecordError, moment, parse_json

TASK_INBOX_FILENAME = "task_inbox.jsonl"
TASK_INBOX_KIND = "work/task_inbox"
WORK_ORDER_ARCHIVE_FILENAME = "work_order.done.md"
WORK_ORDER_KIND = "work/work_order"

_STAMPED = re.compile(r"\[([^\]]*)\] (.*)")
_WORD = re.compile(r"(done|blocked):", re.IGNORECASE | re.ASCII)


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


class Verdict(Struct, frozen=True):
    at: Moment
    word: str
    line: str


def numbered_lines(home_dir: Path | str, name: str) -> Iterator[tuple[int, str]]:
    """Each line without its end; none when the file is missing. Bytes that are not UTF-8 become lone surrogates."""
    path = Path(home_dir, name)
    try:
        path.lstat()
        if not path.is_file():
            raise OSError("it is not a regular file")
        with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            yield from enumerate((line.removesuffix("\n") for line in file), 1)
    except FileNotFoundError:
        return
    except OSError as error:
        raise TrackRecordError(f"cannot be read: {error.strerror or error}", "file_unreadable", name) from error


def read_task_events(home_dir: Path | str) -> list[dict[str, Any]]:
    """The inbox's objects, in file order."""
    return [parse_json(line) for number, line, last in inbox_lines(home_dir) if event_on(number, line, last)]


def inbox_events(home_dir: Path | str) -> list[Event]:
    return [event for line in inbox_lines(home_dir) if (event := event_on(*line))]


def inbox_lines(home_dir: Path | str) -> Iterator[tuple[int, str, bool]]:
    """Each line that is not blank, with its number and whether it is the last."""
    lines = (each for each in numbered_lines(home_dir, TASK_INBOX_FILENAME) if trim(each[1]))
    return ((*line, following is None) for line, following in pairwise(chain(lines, [None])) if line)


def event_on(number: int, line: str, last: bool) -> Event | None:
    """None for a torn last line."""
    try:
        each = parse_json(line)
    except ValueError as error:
        if last:
            return None
        cause = f"it is not JSON: {getattr(error, 'msg', error)}"
        raise TrackRecordError(cause, "inbox_line_not_json", TASK_INBOX_FILENAME, number) from None
    if not isinstance(each, dict) or not isinstance(each.get("task_id"), str) or not each["task_id"]:
        cause = "it is not an object with text in `task_id`"
        raise TrackRecordError(cause, "inbox_line_not_event", TASK_INBOX_FILENAME, number)
    return Event(number, each["task_id"], each.get("event"), each.get("status"), each.get("by"), moment(each.get("at")))


def read_work_order_verdicts(home_dir: Path | str) -> list[dict[str, str]]:
    """`{at, verdict, line}` for each verdict, in file order."""
    return [{"at": each.at.text, "verdict": each.word, "line": each.line} for each in archived_verdicts(home_dir)]


def archived_verdicts(home_dir: Path | str) -> list[Verdict]:
    return [verdict for line in archive_lines(home_dir) if (verdict := verdict_on(*line))]


def archive_lines(home_dir: Path | str) -> Iterator[tuple[int, str, bool]]:
    """Each line, with its number and whether it stands under an empty line and `---`."""
    above: list[str] = []
    for number, line in numbered_lines(home_dir, WORK_ORDER_ARCHIVE_FILENAME):
        yield number, line, above == ["", "---"]
        above = [*above[-1:], line]


def verdict_on(number: int, line: str, under_rule: bool) -> Verdict | None:
    if not is_unicode(line):
        raise TrackRecordError("its bytes are not UTF-8", "file_unreadable", WORK_ORDER_ARCHIVE_FILENAME, number)
    if not under_rule or not (stamped := _STAMPED.match(line)):
        return None
    at, rest = moment(stamped[1]), trim(stamped[2])
    word = _WORD.match(rest)
    return Verdict(at, word[1].lower(), rest) if at and word else None
