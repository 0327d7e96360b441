"""The profile's one error, and the values that it reads from outside, which may be of any type, size and depth."""

import json
import reprlib
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NoReturn

from msgspec import Struct

from entitykit_ref.text import is_unicode, trim
from entitykit_ref.times import parse_time


class TrackRecordError(ValueError):
    """A record that the answer depends on is damaged. `reason` is one of the spec's stable reasons.

    `file` names the file of the home that is at fault, and `line` counts from 1. A run's fault has neither.
    """

    reason: str | None = None

    def __init__(self, cause: str, reason: str | None = None, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause, self.reason, self.file, self.line = cause, reason, file, line

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: {self.cause}" if place else self.cause


class Moment(Struct, frozen=True, order=True):
    """A time that compares as an instant, then by its text, so that no answer depends on the order of reading."""

    instant: datetime
    text: str

    def precedes(self, since: "Moment | None") -> bool:
        return since is not None and self.instant < since.instant


def moment(text: object) -> Moment | None:
    instant = parse_time(text)
    return Moment(instant, str(text)) if instant else None


def latest(moments: Iterable[Moment | None]) -> str | None:
    newest = max(filter(None, moments), default=None)
    return newest.text if newest else None


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is no number")


_DECODER = json.JSONDecoder(parse_constant=_refuse)


def parse_json(text: str) -> Any:
    """The value of text that was decoded with `surrogateescape`. `ValueError` says why it has none."""
    if not is_unicode(text):
        raise ValueError("its bytes are not UTF-8")
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise ValueError("it is nested too deep") from None


def trimmed(value: object) -> str:
    """Trimmed text: none for null, and a short spelling for any other value that is no string."""
    if value is None:
        return ""
    return trim(value) if isinstance(value, str) else reprlib.repr(value)
