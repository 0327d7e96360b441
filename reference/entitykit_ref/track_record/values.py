"""JSON values from outside, which may be of any type, size and depth."""

import json
import reprlib
from typing import Any, NoReturn

from entitykit_ref.text import is_unicode, trim


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is no number")


_DECODER = json.JSONDecoder(parse_constant=_refuse)


def parse_json(text: str) -> Any:
    """The value of text from `numbered_lines`. `ValueError` says why it has none."""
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
