"""Copies files of the kit into a user's folder."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from entitykit.errors import CannotRun


def copy_files(source: Path, folders: Iterable[Path], destination: Path, *, overwrite: bool = False) -> list[Path]:
    """Copy all that is in `folders`, keeping its place below `source`. A clash is found before any is written."""
    files = [path for folder in folders for path in sorted(folder.rglob("*")) if "__pycache__" not in path.parts]
    copies = {path: destination / path.relative_to(source) for path in files if path.is_file()}
    try:
        for original, copy in copies.items():
            if not overwrite and copy.exists() and copy.read_bytes() != original.read_bytes():
                raise CannotRun(f"{copy} is already there, and differs; nothing was written")
        for original, copy in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, copy)
    except OSError as error:
        raise CannotRun(f"cannot write to {destination}: {error.strerror or error}") from None
    return list(copies.values())
