"""Where an inspection goes: the terminal, and the files that the user asked for."""

import json
from collections.abc import Sequence
from pathlib import Path

from entitykit.errors import CannotRun
from entitykit.files import reading as userfiles
from entitykit.inspection import terminal
from entitykit.inspection.model import Inspection
from entitykit.inspection.view import view_of


def prepare(home: Path, files: Sequence[Path | None]) -> None:
    """Refuse an output that lies in the home, or is one of its files under another name."""
    own = [path for path in home.glob("*") if path.exists()]
    for file in filter(None, files):
        if file.resolve().is_relative_to(home.resolve()) or (file.exists() and any(map(file.samefile, own))):
            raise CannotRun(f"{file} belongs to the home, which is only read; name a file outside it")
    userfiles.prepare(files)


def publish(inspection: Inspection, json_file: Path | None, html_file: Path | None) -> None:
    view = view_of(inspection)
    if json_file:
        userfiles.write(json_file, json.dumps(inspection.to_dict(), indent=2) + "\n")
    if html_file:
        from entitykit.inspection import page

        userfiles.write(html_file, page.render(view))
    terminal.show(view)
