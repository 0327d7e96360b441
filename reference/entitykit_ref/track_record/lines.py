"""The lines of a home's text files, however an editor saved them."""

import os
from collections.abc import Iterator
from pathlib import Path

from entitykit_ref.track_record.errors import OnFault, TrackRecordError


def numbered_lines(home_dir: Path | str, name: str, on_fault: OnFault) -> Iterator[tuple[int, str]]:
    """Each line without its end; none when the file is missing. Bytes that are not UTF-8 become lone surrogates."""
    path = Path(home_dir, name)
    if not os.path.lexists(path):
        return
    try:
        if not path.is_file():
            raise OSError("it is not a regular file")
        with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            for number, line in enumerate(file, 1):
                yield number, line.removesuffix("\n")
    except OSError as error:
        on_fault(TrackRecordError(f"cannot be read: {error.strerror or error}", "file_unreadable", name))
