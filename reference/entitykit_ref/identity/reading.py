"""Reads `identity.json`: in full, or not at all."""

import json
import stat
from pathlib import Path
from typing import Any, NoReturn

from entitykit_ref.identity.errors import IdentityInvalid, IdentityUnreadable
from entitykit_ref.identity.record import DigitalIdentity

IDENTITY_FILENAME = "identity.json"
IDENTITY_MAX_BYTES = 4096


def read_identity(home_dir: Path | str) -> DigitalIdentity | None:
    """The home's identity, or None when it has no `identity.json`."""
    path = Path(home_dir, IDENTITY_FILENAME)
    try:
        try:
            path.lstat()  # A link that leads nowhere is there, and so is unreadable.
        except FileNotFoundError:
            return None
        data = _DECODER.decode(_content(path).decode())
    except (OSError, ValueError, RecursionError) as error:
        raise IdentityUnreadable(f"{path} cannot be read: {error}") from error
    return stored_record(data, path)


def stored_record(data: Any, where: object) -> DigitalIdentity:
    """A record from disk, where a field out of bounds makes the whole unreadable."""
    try:
        return DigitalIdentity.from_dict(data)
    except IdentityInvalid as error:
        raise IdentityUnreadable(f"{where} cannot be read: {error}") from error


def _content(path: Path) -> bytes:
    if not stat.S_ISREG(path.stat().st_mode):
        raise ValueError("it is not a regular file")
    with path.open("rb") as file:
        content = file.read(IDENTITY_MAX_BYTES + 1)
    if len(content) > IDENTITY_MAX_BYTES:
        raise ValueError(f"it is larger than {IDENTITY_MAX_BYTES} bytes")
    if content.startswith(b"\xef\xbb\xbf"):
        raise ValueError("it starts with a byte order mark; save it as UTF-8 without one")
    return content


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"the key {key!r} appears twice")
        members[key] = value
    return members


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


_DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys, parse_constant=_refuse_constant)
