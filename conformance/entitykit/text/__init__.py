"""Makes text from outside safe and short enough to show."""

import re
from collections.abc import Sized

# Controls, surrogates, noncharacters, and the invisible characters that reorder or hide text.
_INVISIBLE = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\xa0\xad\u061c\u200b-\u200f\u2028-\u202f\u2060-\u206f\ud800-\uf8ff\ufeff\ufffe\uffff]"
)


def visible(text: str) -> str:
    """Spell out as `\\uXXXX` each character that could steer a terminal, break XML or go unseen."""
    return _INVISIBLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def shorten(text: str, limit: int = 600) -> str:
    if len(text) <= limit:
        return text
    head, tail = limit * 3 // 4, limit // 4
    return f"{text[:head]} … {len(text) - head - tail:,} more characters … {text[-tail:]}"


def plural(things: Sized | int, noun: str) -> str:
    count = things if isinstance(things, int) else len(things)
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
