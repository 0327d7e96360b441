"""Writes an identity: under the lock, the row first and then the file."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from entitykit_ref import files, jsonl
from entitykit_ref.identity.biography import BIOGRAPHY_FILENAME, IDENTITY_CHANGED_MARKER, highest_rev
from entitykit_ref.identity.default import default_identity
from entitykit_ref.identity.reading import IDENTITY_FILENAME, read_identity
from entitykit_ref.identity.record import AvatarChoice, DigitalIdentity, IdentityInvalid, VoiceChoice, in_utc
from entitykit_ref.text import is_unicode, trim

IDENTITY_LOCK_FILENAME = ".identity.lock"
RECORDED_DEFAULT_CAUSE = "recorded_default"

Check = Callable[[DigitalIdentity], object]


def write_identity(
    home_dir: Path | str,
    *,
    avatar: AvatarChoice,
    voice: VoiceChoice | None,
    set_by: str,
    cause: str,
    provenance: str,
    check: Check | None = None,
    now: datetime | None = None,
) -> DigitalIdentity:
    """Give the home a new rev. `check` may raise to refuse; it runs under the lock, so it must not write."""
    with _locked(home_dir) as home:
        return _write(home, avatar, voice, set_by, cause, provenance, check, now)


def record_default_identity(
    home_dir: Path | str,
    *,
    entity_id: str,
    gateway_default_voice: Mapping[str, Any] | None,
    provenance: str,
    check: Check | None = None,
    now: datetime | None = None,
) -> tuple[DigitalIdentity, bool]:
    """The home's record, and whether this call wrote it. An existing record is never replaced."""
    avatar, voice = default_identity(entity_id, gateway_default_voice)
    with _locked(home_dir) as home:
        if existing := read_identity(home):
            return existing, False
        return _write(home, avatar, voice, "default", RECORDED_DEFAULT_CAUSE, provenance, check, now), True


def _write(
    home: Path,
    avatar: AvatarChoice,
    voice: VoiceChoice | None,
    set_by: str,
    cause: str,
    provenance: str,
    check: Check | None,
    now: datetime | None,
) -> DigitalIdentity:
    if not isinstance(avatar, AvatarChoice):
        raise IdentityInvalid("avatar", "must be an AvatarChoice")
    if not isinstance(voice, VoiceChoice | None):
        raise IdentityInvalid("voice", "must be a VoiceChoice or None")
    cause, provenance = _note(cause, "cause"), _note(provenance, "provenance")
    current = read_identity(home)
    rev = 1 + max(current.rev if current else 0, highest_rev(home))
    record = DigitalIdentity.from_dict(DigitalIdentity(rev, avatar, voice, in_utc(now).isoformat(), set_by).to_dict())
    if check is not None:
        check(record)
    row = {
        "marker": IDENTITY_CHANGED_MARKER,
        "rev": rev,
        "from": current and current.to_dict(),
        "to": record.to_dict(),
        "written_by": set_by,
        "cause": cause,
        "at": record.set_at,
        "provenance": provenance,
    }
    biography, identity_file = home / BIOGRAPHY_FILENAME, home / IDENTITY_FILENAME
    files.provide(biography, like=identity_file)
    files.keep_private(biography, like=identity_file)
    jsonl.append(biography, row)
    files.replace(identity_file, record.to_json().encode())
    return record


def _note(text: object, field: str) -> str:
    if not is_unicode(text) or not trim(text):
        raise IdentityInvalid(field, "must be text that is not blank and has no lone surrogate")
    return trim(text)


@contextmanager
def _locked(home_dir: Path | str) -> Iterator[Path]:
    home = Path(home_dir)
    if not home.is_dir():
        raise FileNotFoundError(f"{home} is not a directory, and a writer never creates a home")
    files.provide(home / IDENTITY_LOCK_FILENAME, like=home / IDENTITY_FILENAME)
    with files.locked(home / IDENTITY_LOCK_FILENAME):
        yield home
