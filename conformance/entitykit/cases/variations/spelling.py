"""The ways in which programs write one row of JSON."""

import json
from typing import Any

import msgspec

from entitykit.cases.files import json_bytes


def spelled(row: dict[str, Any], number: int) -> bytes:
    """One line with its end. Most are compact; by `number`, some have spaces, CRLF, escapes or another key order."""
    match number % 11:
        case 1:
            return json_bytes(row) + b"\n"
        case 2:
            return json.dumps(row).encode() + b"\n"
        case 3:
            return msgspec.json.encode(dict(reversed(row.items()))).replace(b"_", rb"\u005f") + b"\n"
        case 4 | 5:
            return msgspec.json.encode(row) + b"\r\n"
    return msgspec.json.encode(row) + b"\n"
