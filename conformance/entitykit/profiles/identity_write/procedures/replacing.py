"""How the file is replaced."""

import os
import tempfile
from pathlib import Path

from entitykit.cases import files
from entitykit.cases.matching import has, matches
from entitykit.cases.model import procedure
from entitykit.cases.trial import Inconclusive, Trial, expect, result_of
from entitykit.profiles.identity.home import RECORD, files_at, record_at
from entitykit.profiles.identity_write.procedures.history import write

_SCRATCH_PLACES = (Path("/dev/shm"), Path("/var/tmp"), Path("/tmp"))


def _write_under_a_reader(trial: Trial, home: files.Home) -> None:
    home.write(files_at(1))
    with (home.path / RECORD).open("rb", buffering=0) as opened:
        outcome = trial.adapter.ask(*write(home.path))
        if home is not trial.home and matches({"error": has({"code": "no_home"})}, outcome):
            raise Inconclusive(f"the adapter cannot see {home.path.parent}")
        result_of(outcome, "write_identity")
        expect(files.parse_json(opened.read()), record_at(1), "the write changed the file under an open reader")


@procedure("identity-write/replaced", "The file is replaced, not written in place", ["IW-ATOMIC"], added="1.0")
def replaced(trial: Trial) -> None:
    """A reader that opened the file before a write must still read the old record, whole."""
    _write_under_a_reader(trial, trial.home)


@procedure(
    "identity-write/other-file-system",
    "The file is replaced in one step on any file system",
    ["IW-ATOMIC"],
    added="1.0",
    hint="A rename cannot cross file systems, so the temporary file must not be made in the system's folder for them.",
)
def other_file_system(trial: Trial) -> None:
    """The same, in a home that is not on the file system of the system's temporary folder."""
    usual = trial.home.path.stat().st_dev
    places = [place for place in _SCRATCH_PLACES if os.access(place, os.W_OK) and place.stat().st_dev != usual]
    if not places:
        raise Inconclusive("this machine has no second file system for temporary files")
    with tempfile.TemporaryDirectory(prefix="entitykit-", dir=places[0]) as directory:
        _write_under_a_reader(trial, files.Home(Path(directory).resolve()))
