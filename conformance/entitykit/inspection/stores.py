"""Finds a home's database, and reads it."""

import os
from pathlib import Path

from entitykit.errors import CannotRun
from entitykit.inspection.database import BUSY_SECONDS, Database
from entitykit.inspection.snapshot import read_snapshot

DATABASES = "runtime_*.sqlite3"


def read_database(home: Path, slug: str) -> Database | None:
    """None when the home has none, as before its first run."""
    due = f"runtime_{home.resolve().name}.sqlite3"
    found = sorted(path.name for path in home.glob(DATABASES))
    others = [name for name in found if name == f"runtime_{slug}.sqlite3"] or found
    if os.path.lexists(home / due):
        return _read(home / due)
    if not others:
        return None
    database = _read(home / others[0])
    database.problems.warning(
        f"the runtime looks for {due}, after the directory's name, and will not find these runs: "
        "was the home renamed or copied?"
    )
    return database


def _read(path: Path) -> Database:
    try:
        if not path.is_file():
            raise OSError("it is not a regular file")
        database = read_snapshot(path, lambda uri: Database(path.name).read(uri))
    except OSError as error:
        database = Database(path.name)
        database.problems.violation(f"cannot be read: {error.strerror or error}")
    if database.error and "is locked" in str(database.error):
        raise CannotRun(f"{path} stayed locked for {BUSY_SECONDS} s; try again when its owner has committed")
    if database.error:
        database.problems.violation(f"cannot be read in full: {database.error}")
    return database
