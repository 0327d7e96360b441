"""The spec's terms. Python's own `len`, `sorted`, `str.strip` and `str.lower` already follow them."""

import json
import re
from datetime import datetime, timezone

_NOT_PRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\xa0\xad\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\u1680\u180e\u2000-\u200f\u2028-\u202f"
    r"\u205f-\u2064\u2066-\u206f\u3000\ud800-\uf8ff\ufdd0-\ufdef\ufeff\ufff9-\ufffb\U000110bd\U000110cd"
    r"\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0001\U000e0020-\U000e007f"
    r"\U000f0000-\U0010ffff]"
)
_TIME = re.compile(r"(\d{4}-\d\d-\d\dT(?!24)\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:[0-5]\d)", re.ASCII)


def is_integer(value):
    """Neither `2.0` nor `True` is one."""
    return type(value) is int


def is_number(value):
    return type(value) in (int, float)


def is_printable(text):
    return not _NOT_PRINTABLE.search(text) and all(ord(character) & 0xFFFE != 0xFFFE for character in text)


def parse_time(value):
    """An aware datetime, or None for what is no time."""
    if not (match := isinstance(value, str) and _TIME.fullmatch(value)):
        return None
    clock, fraction, zone = match.groups("")
    try:
        return datetime.fromisoformat(f"{clock}.{fraction:0<6.6}{zone.replace('Z', '+00:00')}")
    except ValueError:
        return None


def parse_utc_time(value):
    return parse_time(value) if isinstance(value, str) and value.endswith(("Z", "+00:00")) else None


def utc_now():
    return datetime.now(timezone.utc).isoformat(timespec="microseconds")


def decode(data):
    """The value in these bytes. Anything but JSON in UTF-8 with no repeated key is a ValueError."""
    try:
        return json.loads(data.decode(), parse_constant=_refuse, object_pairs_hook=_object)
    except RecursionError:
        raise ValueError("nested too deep") from None


def encode(value):
    """Compact JSON in UTF-8, with only the escapes that JSON needs."""
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()


def _refuse(constant):
    raise ValueError(f"{constant} is not JSON")


def _object(members):
    if len(found := dict(members)) < len(members):
        raise ValueError("a key is repeated")
    return found
