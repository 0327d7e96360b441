"""The spec's time grammar (`spec/terms.md`)."""

import re
from datetime import datetime, timezone

_TIME = re.compile(r"(\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):\d\d:\d\d)(?:\.(\d{1,9}))?(?:Z|([+-]\d\d:[0-5]\d))", re.ASCII)


def parse_time(text: object) -> datetime | None:
    """The instant, cut to microseconds and with its own offset; None when `text` is no time."""
    if not isinstance(text, str) or not (match := _TIME.fullmatch(text)):
        return None
    clock, fraction, offset = match.groups("")
    if len(fraction) not in (0, 6) or not offset:  # Python 3.10 reads no other form.
        text = f"{clock}.{fraction[:6]:0<6}{offset or '+00:00'}"
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def utc_now() -> datetime:
    return datetime.now(timezone.utc)
