"""Files that hold one JSON object."""

import codecs
from pathlib import Path
from typing import Any

import msgspec

Document = dict[str, Any]


def read_document(path: Path) -> Document:
    """Raises `OSError` or `ValueError` when the file holds no object."""
    try:
        return msgspec.json.decode(path.read_bytes().removeprefix(codecs.BOM_UTF8), type=Document)
    except RecursionError:
        raise ValueError("it nests too deeply") from None


def write_document(path: Path, document: Document) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(msgspec.json.format(msgspec.json.encode(document)))
