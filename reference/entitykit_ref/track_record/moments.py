"""Times that compare as instants and are echoed as they were written."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from entitykit_ref.times import parse_time


class Moment(Struct, frozen=True, order=True):
    """Of two spellings of one instant the text decides, so that no answer depends on the order of reading."""

    instant: datetime
    text: str


def moment(text: object) -> Moment | None:
    instant = parse_time(text)
    return Moment(instant, str(text)) if instant else None


def latest(moments: Iterable[Moment | None]) -> str | None:
    newest = max(filter(None, moments), default=None)
    return newest.text if newest else None
