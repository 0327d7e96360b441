"""The verdicts in `work_order.done.md`, the archive of finished work orders."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from entitykit_ref.text import is_unicode, trim
from entitykit_ref.track_record.errors import OnFault, TrackRecordError, refuse
from entitykit_ref.track_record.lines import numbered_lines
from entitykit_ref.track_record.moments import Moment, moment

WORK_ORDER_ARCHIVE_FILENAME = "work_order.done.md"
WORK_ORDER_KIND = "work/work_order"

_STAMPED = re.compile(r"\[([^\]]*)\] (.*)")
_WORD = re.compile(r"(done|blocked):", re.IGNORECASE | re.ASCII)


class Verdict(Struct, frozen=True):
    at: Moment
    word: str
    line: str


def read_work_order_verdicts(home_dir: Path | str) -> list[dict[str, str]]:
    """`{at, verdict, line}` for each verdict, in file order."""
    return [{"at": each.at.text, "verdict": each.word, "line": each.line} for each in archived_verdicts(home_dir)]


def archived_verdicts(home_dir: Path | str, on_fault: OnFault = refuse) -> list[Verdict]:
    return [verdict for _, line in lines_under_rules(home_dir, on_fault) if (verdict := verdict_of(line))]


def lines_under_rules(home_dir: Path | str, on_fault: OnFault) -> Iterator[tuple[int, str]]:
    """Each line that follows an empty line and `---`, with its number."""
    above: list[str] = []
    for number, line in numbered_lines(home_dir, WORK_ORDER_ARCHIVE_FILENAME, on_fault):
        if not is_unicode(line):
            cause = "its bytes are not UTF-8"
            on_fault(TrackRecordError(cause, "file_unreadable", WORK_ORDER_ARCHIVE_FILENAME, number))
        elif above == ["", "---"]:
            yield number, line
        above = [*above[-1:], line]


def verdict_of(line: str) -> Verdict | None:
    if not (stamped := _STAMPED.match(line)):
        return None
    at, rest = moment(stamped[1]), trim(stamped[2])
    word = _WORD.match(rest)
    return Verdict(at, word[1].lower(), rest) if at and word else None
