"""The `now=` argument of the writers and the cue."""

from datetime import datetime, timezone

from entitykit_ref.identity.errors import IdentityInvalid
from entitykit_ref.times import utc_now


def in_utc(now: datetime | None) -> datetime:
    """`now` in UTC, or the real clock for None."""
    if now is None:
        return utc_now()
    if not isinstance(now, datetime) or now.utcoffset() is None:
        raise IdentityInvalid("now", "must be a datetime with an offset")
    return now.astimezone(timezone.utc)
