"""Copies the parent's durable files to a deep child."""

import os
import shutil
from pathlib import Path

PAYLOAD = ("system", "knowledge", "exports", "combo.json")
BRIEF_FILE = "system/brief.md"


def copy_payload(parent: Path, child: Path) -> None:
    """Links become plain copies. What leads out of the parent, nowhere or in a circle is left out."""
    home = parent.resolve()

    def copy(entry: Path, ancestors: tuple[Path, ...]) -> None:
        source = Path(os.path.realpath(home / entry))
        if entry == Path(BRIEF_FILE) or not source.is_relative_to(home) or source in ancestors:
            return
        if source.is_file():
            shutil.copy(source, child / entry)
        elif source.is_dir():
            (child / entry).mkdir()
            for member in source.iterdir():
                copy(entry / member.name, (*ancestors, source))
            shutil.copymode(source, child / entry)

    for name in PAYLOAD:
        copy(Path(name), (home,))
