"""Finds a home's database and reads it. Damage ends the reading, and what was read until then is kept."""

import os
import signal
import sqlite3
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from entitykit.errors import CannotRun
from entitykit.inspection.ledger import Ledger
from entitykit.inspection.model import Problem, Problems
from entitykit.inspection.runs import read_runs
from entitykit.inspection.snapshot import read_snapshot
from entitykit_ref.track_record.runs import Run

DATABASES = "runtime_*.sqlite3"
BUSY_SECONDS = 10
TWO_PROCESSES_FROM_BYTES = 32 * 2**20


@dataclass
class Database:
    problems: Problems
    runs: list[Run] = field(default_factory=list)
    ledger: Ledger = field(default_factory=Ledger)
    path: Path | None = None
    """None when there is no file that could be opened."""

    def corruption(self) -> list[Problem]:
        """Visits the pages that reading the tables does not, such as those of SQLite's own indexes."""
        if self.path is None:
            return []
        check = partial(_quick_check, self.problems.file)
        with _troubles_of_the_machine(self.path):
            return read_snapshot(self.path, check, check).found


def read_database(home: Path, slug: str) -> Database | None:
    """None when the home has none, as before its first run."""
    due = f"runtime_{home.resolve().name}.sqlite3"
    if os.path.lexists(home / due):
        return _read(home / due)
    others = sorted(home.glob(DATABASES), key=lambda path: (path.name != f"runtime_{slug}.sqlite3", path.name))
    if not others:
        return None
    database = _read(others[0])
    database.problems.warning(f"the runtime looks for {due} and will not find these runs; was the home renamed?")
    return database


def _read(path: Path) -> Database:
    in_one, in_two = partial(_in_one_transaction, path.name), partial(_in_two_processes, path.name)
    with _troubles_of_the_machine(path):
        if not path.is_file():
            database = Database(Problems(path.name))
            database.problems.violation("cannot be read: it is not a regular file")
            return database
        database = read_snapshot(path, in_two if path.stat().st_size >= TWO_PROCESSES_FROM_BYTES else in_one, in_one)
    database.path = path
    for cause in database.ledger.damage:
        database.problems.violation(cause)
    if database.runs and not database.ledger.exists and not database.problems.found:
        database.problems.violation("it has runs, but no table `ledger`")
    return database


def _in_one_transaction(name: str, uri: str) -> Database:
    database = Database(Problems(name))
    with _transaction(uri, database.problems) as connection:
        _add_runs(connection, database)
        database.ledger.read(connection, _tables(connection))
    return database


def _in_two_processes(name: str, uri: str) -> Database:
    """The two halves see the same data only if nobody writes meanwhile."""
    from concurrent.futures import ProcessPoolExecutor

    database = Database(Problems(name))
    with ProcessPoolExecutor(1, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)) as helper:
        other_half = helper.submit(_only_the_ledger, name, uri)
        with _transaction(uri, database.problems) as connection:
            _add_runs(connection, database)
        database.ledger = other_half.result().ledger
        database.problems.found += other_half.result().problems.found
    return database


def _only_the_ledger(name: str, uri: str) -> Database:
    database = Database(Problems(name))
    with _transaction(uri, database.problems) as connection:
        database.ledger.read(connection, _tables(connection))
    return database


def _add_runs(connection: sqlite3.Connection, database: Database) -> None:
    if _tables(connection):
        database.runs += read_runs(connection, database.problems)


def _quick_check(name: str, uri: str) -> Problems:
    problems = Problems(name)
    with _transaction(uri, problems) as connection:
        (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            problems.violation(f"the file is corrupt: {verdict.splitlines()[-1]}")
    return problems


def _tables(connection: sqlite3.Connection) -> set[str]:
    return {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


@contextmanager
def _troubles_of_the_machine(path: Path) -> Iterator[None]:
    """A lock, a permission, a full temporary directory or a killed helper says nothing about the database."""
    try:
        yield
    except (OSError, BrokenExecutor) as error:
        raise CannotRun(f"cannot read {path} now: {error}") from None


@contextmanager
def _transaction(uri: str, problems: Problems) -> Iterator[sqlite3.Connection]:
    """Raises `OSError` when the file cannot be opened or locked. Any later error is damage."""
    try:
        connection = sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None)
    except sqlite3.Error as error:
        raise OSError(error) from None
    with closing(connection):
        _begin(connection)
        try:
            yield connection
        except UnicodeDecodeError:  # SQLite's own message quotes bytes that are not UTF-8.
            problems.violation("the file is corrupt: its schema is not text")
        except sqlite3.Error as error:
            problems.violation(f"cannot be read in full: {error}")


def _begin(connection: sqlite3.Connection) -> None:
    try:
        connection.execute("BEGIN")
        connection.execute("PRAGMA schema_version")  # Takes the read lock, and reads only the header.
    except sqlite3.OperationalError as error:
        raise OSError(error) from None
    except sqlite3.DatabaseError:
        pass  # The header is damaged, which the first query reports.
