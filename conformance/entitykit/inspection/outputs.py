"""Where an inspection goes: the terminal, and the files that the user asked for."""

from collections.abc import Sequence
from pathlib import Path

from entitykit.errors import CannotRun
from entitykit.files import writing
from entitykit.files.writing import Output
from entitykit.inspection import terminal
from entitykit.inspection.model import Inspection
from entitykit.inspection.view import view_of


def prepare(home: Path, files: Sequence[Output | None]) -> None:
    """Refuse an output that lies in the home, or is one of its files under another name."""
    own = [path for path in home.glob("*") if path.exists()]
    for file in (output.path for output in files if output):
        if file.resolve().is_relative_to(home.resolve()) or (file.exists() and any(map(file.samefile, own))):
            raise CannotRun(f"{file} belongs to the home, which is only read; name a file outside it")
    writing.prepare(files)


def publish(inspection: Inspection, json_file: Output | None, html_file: Output | None) -> None:
    view = view_of(inspection)
    texts = {json_file: inspection.to_json()} if json_file else {}
    if html_file:
        from entitykit.inspection import page

        texts[html_file] = page.render(view)
    writing.write(texts)
    terminal.show(view)
