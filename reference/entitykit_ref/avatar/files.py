"""JSON documents, and files that are as private as those they were made from."""

import codecs
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from entitykit_ref.files import sync

Document = dict[str, Any]

_DOCUMENTS = msgspec.json.Decoder(Document, float_hook=msgspec.Raw)  # Numbers keep all their digits.
_OPEN_FOLDER = stat.S_IXGRP | stat.S_IXOTH


def read_document(path: Path) -> Document:
    """Raises `ValueError` when the file holds no object, and `FileNotFoundError` only if it is absent."""
    if path.is_symlink() and not path.exists():
        raise ValueError(f"{path.name} is a link that leads nowhere")
    try:
        return _DOCUMENTS.decode(path.read_bytes().removeprefix(codecs.BOM_UTF8))
    except (RecursionError, ValueError) as problem:
        raise ValueError(f"{path.name} holds no JSON object: {problem}") from None


def create_like(path: Path, model: Path, parent: Path, content: bytes = b"") -> None:
    """Make a new file, which at no moment is open to more people than `model`, a file of the parent's."""
    path.parent.mkdir(exist_ok=True)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
    share_like(path, model, parent.resolve(), owner_bits=0o600)


def sync_all(path: Path) -> None:
    """Put a file on disk, or a folder with all that it holds."""
    if path.is_dir():
        for member in path.iterdir():
            sync_all(member)
        with suppress(OSError):  # Not every system can sync a folder.
            sync(path)
    else:
        sync(path)


def share_like(path: Path, model: Path, mirrored: Path, owner_bits: int = 0) -> None:
    """Give `path` the group, mode and ACL of `model`. The folders above it are as closed as those to `mirrored`."""
    status = model.stat()
    mode = stat.S_IMODE(status.st_mode) & ~stat.S_ISUID | owner_bits
    guards = (folder for folder in model.resolve().parents if not mirrored.is_relative_to(folder))
    is_guarded = any(folder.stat().st_mode & _OPEN_FOLDER != _OPEN_FOLDER for folder in guards)
    with suppress(OSError):
        os.chown(path, -1, status.st_gid)
    if is_guarded or path.stat().st_gid != status.st_gid:
        mode &= stat.S_IRWXU
    else:
        shutil.copystat(model, path)
        os.utime(path)
    path.chmod(mode)
