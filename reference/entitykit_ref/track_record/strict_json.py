"""JSON as the spec's terms define it."""

import json
from typing import Any, NoReturn

from entitykit_ref.text import is_unicode


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is no number")


_DECODER = json.JSONDecoder(parse_constant=_refuse)


def parse(text: str) -> Any:
    """The value of text from `numbered_lines`. `ValueError` says why it has none."""
    if not is_unicode(text):
        raise ValueError("its bytes are not UTF-8")
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise ValueError("it is nested too deep") from None
