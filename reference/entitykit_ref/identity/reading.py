"""Reads `identity.json`: in full, or not at all."""

import json
from pathlib import Path
from typing import Any, NoReturn

from entitykit_ref.files import open_if_there
from entitykit_ref.identity.record import DigitalIdentity, IdentityInvalid, IdentityUnreadable

IDENTITY_FILENAME = "identity.json"
IDENTITY_MAX_BYTES = 4096


def read_identity(home_dir: Path | str) -> DigitalIdentity | None:
    """The home's identity, or None when it has no `identity.json`."""
    path = Path(home_dir, IDENTITY_FILENAME)
    try:
        if not (file := open_if_there(path)):
            return None
        with file:
            data = _parse(file.read(IDENTITY_MAX_BYTES + 1))
    except (OSError, ValueError, RecursionError) as error:
        raise IdentityUnreadable(f"{path} cannot be read: {error}") from error
    return stored_record(data, path)


def stored_record(data: Any, where: object) -> DigitalIdentity:
    """A record from disk, where a field out of bounds makes the whole unreadable."""
    try:
        return DigitalIdentity.from_dict(data)
    except IdentityInvalid as error:
        raise IdentityUnreadable(f"{where} cannot be read: {error}") from error


def _parse(content: bytes) -> Any:
    if len(content) > IDENTITY_MAX_BYTES:
        raise ValueError(f"it is larger than {IDENTITY_MAX_BYTES} bytes")
    if content.startswith(b"\xef\xbb\xbf"):
        raise ValueError("it starts with a byte order mark; save it as UTF-8 without one")
    return _DECODER.decode(content.decode())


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
