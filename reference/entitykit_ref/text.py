"""The spec's terms for text and numbers (`spec/terms.md`), fixed so that no interpreter can shift them."""

import re
from typing import TypeGuard

MAX_INTEGER = 2**53 - 1

WHITESPACE = (
    "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)

_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\xa0\xad\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\u1680\u180e\u2000-\u200f"
    "\u2028-\u202f\u205f-\u2064\u2066-\u206f\u3000\ud800-\uf8ff\ufdd0-\ufdef\ufeff\ufff9-\ufffb"
    "\U000110bd\U000110cd\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    "\U000e0001\U000e0020-\U000e007f\U000f0000-\U0010ffff"
    + "".join(chr(plane + 0xFFFE) + chr(plane + 0xFFFF) for plane in range(0, 0xF0000, 0x10000))
    + "]"
)
_SURROGATE = re.compile("[\ud800-\udfff]")


def trim(text: str) -> str:
    return text.strip(WHITESPACE)


def is_printable(text: str) -> bool:
    return not _UNPRINTABLE.search(text)


def is_unicode(value: object) -> TypeGuard[str]:
    """A string that UTF-8 can encode: one with no lone surrogate."""
    return isinstance(value, str) and not _SURROGATE.search(value)


def is_integer(value: object) -> TypeGuard[int]:
    return isinstance(value, int) and not isinstance(value, bool)


def is_number(value: object) -> TypeGuard[float]:
    return is_integer(value) or isinstance(value, float)
