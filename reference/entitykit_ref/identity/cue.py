"""The one sentence that tells an entity how its identity last changed."""

from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

from entitykit_ref.identity.biography import BIOGRAPHY_FILENAME, identity_rows
from entitykit_ref.identity.reading import read_identity, stored_record
from entitykit_ref.identity.record import DigitalIdentity, IdentityInvalid, VoiceChoice, in_utc
from entitykit_ref.times import parse_time

_MONTHS = "January February March April May June July August September October November December"


def identity_change_cue(home_dir: Path | str, *, since: str | None, now: datetime | None = None) -> str | None:
    """The change that made the current identity, if it came after `since`."""
    last_summon = None if since is None else parse_time(since)
    if since is not None and last_summon is None:
        raise IdentityInvalid("since", "must be a time with an offset, such as 2026-11-04T09:00:00+00:00")
    today = in_utc(now).date()
    current = read_identity(home_dir)
    row = current and next((row for row in identity_rows(home_dir) if row.rev == current.rev), None)
    if not current or not row:
        return None
    at = parse_time(row.at)
    if at is None or at.utcoffset():
        raise IdentityInvalid("at", f"the row of rev {row.rev} has no UTC time")
    if last_summon and at <= last_summon:
        return None
    when = _when(at.date(), today)
    if isinstance(row.before, dict):
        before = stored_record(row.before, f"`from` of rev {row.rev} in {Path(home_dir, BIOGRAPHY_FILENAME)}")
        return _change(before, current, when + _by(current.set_by))
    if current.voice:
        return f"You were given your look and voice {when}."
    return f"You were given your look {when}; you have no voice yet."


def _change(before: DigitalIdentity, after: DigitalIdentity, when: str) -> str:
    new_look = (before.avatar.style, before.avatar.color) != (after.avatar.style, after.avatar.color)
    new_voice = _sound(before.voice) != _sound(after.voice)
    look = f"{after.avatar.style} in {after.avatar.color}"
    voice = after.voice.voice if after.voice else "no voice"
    if new_look and new_voice:
        return f"Your look and voice changed {when}: now {look}, voice {voice}."
    if new_look:
        return f"Your look changed {when}: now {look}."
    if new_voice:
        return f"Your voice changed {when}: now {voice}."
    return f"Your identity was recorded again {when}; your look and voice are unchanged."


def _sound(voice: VoiceChoice | None) -> VoiceChoice | None:
    """A voice without its source, which nobody can hear."""
    return voice and replace(voice, source="")


def _when(day: date, today: date) -> str:
    if day == today:
        return "today"
    year = "" if day.year == today.year else f" {day.year}"
    return f"on {day.day} {_MONTHS.split()[day.month - 1]}{year}"


def _by(set_by: str) -> str:
    if set_by == "default":
        return ""
    return " (by the operator)" if set_by == "operator" else f" (by {set_by.partition(':')[2]})"
