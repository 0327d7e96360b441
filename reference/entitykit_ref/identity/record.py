"""The identity record, its bounds, and the two ways in which one is refused."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any, TypeGuard

from entitykit_ref.text import MAX_INTEGER, is_integer, is_number, is_printable
from entitykit_ref.times import parse_time, utc_now

IDENTITY_SCHEMA_VERSION = 1
AVATAR_SOURCES = ("default", "chosen")

_STYLE = re.compile(r"[a-z][a-z0-9-]{0,63}")
_COLOR = re.compile(r"#[0-9a-f]{6}")
_AUTHOR = re.compile(r"operator|default|[^ :]+:[^ :]+")


class IdentityInvalid(ValueError):
    """A value is out of bounds. `field` names it, as in `voice.speed`."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(field, message)
        self.field = field

    def __str__(self) -> str:
        return ": ".join(self.args)


class IdentityUnreadable(ValueError):
    """A stored identity cannot be read in full. When a field is at fault, `__cause__` names it."""


@dataclass(frozen=True)
class AvatarChoice:
    style: str
    color: str
    source: str

    def to_dict(self) -> dict[str, Any]:
        return {"style": self.style, "color": self.color, "source": self.source}


@dataclass(frozen=True)
class VoiceChoice:
    provider: str
    model: str
    voice: str
    source: str
    speed: float | None = None
    quality_preset: str | None = None

    def to_dict(self) -> dict[str, Any]:
        optional = {"speed": self.speed, "quality_preset": self.quality_preset}
        given = {key: value for key, value in optional.items() if value is not None}
        return {"provider": self.provider, "model": self.model, "voice": self.voice, **given, "source": self.source}


@dataclass(frozen=True)
class DigitalIdentity:
    rev: int
    avatar: AvatarChoice
    voice: VoiceChoice | None
    set_at: str
    set_by: str
    schema_version: int = IDENTITY_SCHEMA_VERSION

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema_version": self.schema_version,
            "rev": self.rev,
            "avatar": self.avatar.to_dict(),
            "voice": None if self.voice is None else self.voice.to_dict(),
            "set_at": self.set_at,
            "set_by": self.set_by,
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def from_dict(cls, data: Any) -> "DigitalIdentity":
        """The record, if it meets every bound. `IdentityInvalid` names the first field that does not."""
        _require(isinstance(data, Mapping), "identity", "must be an object")
        _check_version(data.get("schema_version"))
        _check_keys(data, "", ("schema_version", "rev", "avatar", "voice", "set_at", "set_by"))
        avatar = _avatar(data["avatar"])
        voice = None if data["voice"] is None else voice_from_dict(data["voice"])
        rev, set_at, set_by = data["rev"], data["set_at"], data["set_by"]
        _require(is_rev(rev), "rev", f"must be an integer from 1 to {MAX_INTEGER}")
        time = parse_time(set_at)
        _require(time and not time.utcoffset(), "set_at", "must be a UTC time such as 2026-11-04T09:00:00+00:00")
        _check_text(set_by, "set_by", 128)
        _require(_AUTHOR.fullmatch(set_by), "set_by", "must be operator, default, or namespace:name with no space")
        _require(voice or set_by == avatar.source == "default", "voice", "may be null only on a recorded default")
        return cls(rev, avatar, voice, set_at, set_by)


def is_rev(value: object) -> TypeGuard[int]:
    return is_integer(value) and 1 <= value <= MAX_INTEGER


def in_utc(now: datetime | None) -> datetime:
    """The `now=` argument of the writers and the cue in UTC, or the real clock for None."""
    now = utc_now() if now is None else now
    _require(isinstance(now, datetime) and now.utcoffset() is not None, "now", "must be a datetime with an offset")
    return now.astimezone(timezone.utc)


def voice_from_dict(data: Any) -> VoiceChoice:
    _require(isinstance(data, Mapping), "voice", "must be an object or null")
    _check_keys(data, "voice.", ("provider", "model", "voice", "source"), ("speed", "quality_preset"))
    voice = VoiceChoice(**data)
    for key in ("provider", "model", "voice"):
        _check_text(data[key], f"voice.{key}", 128)
    if voice.speed is not None:
        _require(is_number(voice.speed) and 0 < voice.speed <= 4, "voice.speed", "must be above 0 and at most 4")
    if voice.quality_preset is not None:
        _check_text(voice.quality_preset, "voice.quality_preset", 32)
    _require(voice.source in AVATAR_SOURCES, "voice.source", "must be default or chosen")
    return voice


def _avatar(data: Any) -> AvatarChoice:
    _require(isinstance(data, Mapping), "avatar", "must be an object")
    _check_keys(data, "avatar.", ("style", "color", "source"))
    for key, pattern in (("style", _STYLE), ("color", _COLOR)):
        matches = isinstance(data[key], str) and pattern.fullmatch(data[key])
        _require(matches, f"avatar.{key}", f"must match {pattern.pattern}")
    _require(data["source"] in AVATAR_SOURCES, "avatar.source", "must be default or chosen")
    return AvatarChoice(**data)


def _check_version(version: object) -> None:
    message = f"must be the integer {IDENTITY_SCHEMA_VERSION}"
    if is_integer(version) and version > IDENTITY_SCHEMA_VERSION:
        message = f"{version} is newer than this runtime knows - upgrade AbstractRuntime or entitykit"
    _require(is_integer(version) and version == IDENTITY_SCHEMA_VERSION, "schema_version", message)


def _check_keys(
    data: Mapping[str, Any], prefix: str, required: tuple[str, ...], optional: tuple[str, ...] = ()
) -> None:
    for key in data:
        if key not in required and key not in optional:
            raise IdentityInvalid(f"{prefix}{key}", "is not a known field")
    for key in required:
        _require(key in data, prefix + key, "is missing")


def _check_text(value: object, field: str, limit: int) -> None:
    fits = isinstance(value, str) and 1 <= len(value) <= limit and is_printable(value) and value == value.strip(" ")
    _require(fits, field, f"must be 1 to {limit} printable characters, with no space at either end")


def _require(condition: object, field: str, message: str) -> None:
    if not condition:
        raise IdentityInvalid(field, message)
