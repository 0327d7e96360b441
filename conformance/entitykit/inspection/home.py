"""Inspects a whole home. Where the reference would refuse, this notes the damage and goes on without it."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from entitykit.errors import CannotRun
from entitykit.inspection.biography import read_life
from entitykit.inspection.database import DATABASES, Database, read_database
from entitykit.inspection.model import Inspection, Problem, Problems, Severity
from entitykit.inspection.work_files import near_verdicts, odd_events
from entitykit_ref.identity import BIOGRAPHY_FILENAME, IDENTITY_FILENAME, DigitalIdentity, IdentityFingerprint
from entitykit_ref.track_record import TrackRecordError, compute_reputation, read_manifest
from entitykit_ref.track_record.acquaintances import acquaintances
from entitykit_ref.track_record.errors import OnFault
from entitykit_ref.track_record.inbox import inbox_events
from entitykit_ref.track_record.record import Sources, track_record
from entitykit_ref.track_record.subject import MANIFEST_FILENAME, Subject, entity_subject, fingerprint
from entitykit_ref.track_record.work_orders import archived_verdicts


def inspect_home(home: Path) -> Inspection:
    life = read_life(home)
    faults: list[TrackRecordError] = []
    torn: list[TrackRecordError] = []
    named, individual = _subject(home, life.identity, faults.append)
    subject = named or Subject("")  # With no name there is no answer, but the rules still find the other faults.
    events, verdicts = inbox_events(home, faults.append, torn.append), archived_verdicts(home, faults.append)
    found = read_database(home, subject.name.removeprefix("entity:"))
    database = found or Database(Problems(""))
    sources = Sources(database.runs, database.ledger.tokens_of, database.ledger.decisions_of, events, verdicts)
    with ThreadPoolExecutor(1) as meanwhile:
        corruption = meanwhile.submit(database.corruption)
        record = track_record(subject, sources, individual, on_fault=faults.append)
        met = acquaintances(subject, database.runs, events, faults.append)
    problems = [
        *life.problems,
        *database.problems.found,
        *corruption.result(),
        *(_problem("violation", error, error.cause, database) for error in faults),
        *(_problem("warning", error, "the last line is torn, and is ignored", database) for error in torn),
        *odd_events(events),
        *near_verdicts(home),
    ]
    return Inspection(
        home=str(home),
        database=found.problems.file if found else None,
        identity=life.identity,
        history=life.history,
        cue=life.cue,
        track_record=record if individual else None,
        reputation=compute_reputation(record) if individual else None,
        acquaintances=met if named else None,
        problems=_worst_first(problems),
    )


def require_home(home: Path) -> None:
    try:
        names = set(os.listdir(home))  # noqa: PTH208 (the error is wanted now, not on first use)
    except OSError as error:
        raise CannotRun(f"{home} is no entity home: {error.strerror}") from None
    if not os.access(home, os.X_OK):
        raise CannotRun(f"cannot read the files in {home}: permission denied")
    if names.isdisjoint({MANIFEST_FILENAME, IDENTITY_FILENAME, BIOGRAPHY_FILENAME}) and not any(home.glob(DATABASES)):
        inner = next((path.parent for path in sorted(home.glob(f"*/{MANIFEST_FILENAME}"))), None)
        advice = f"; did you mean {inner}?" if inner else ""
        raise CannotRun(f"{home} is no entity home: it has no {MANIFEST_FILENAME}{advice}")


def _subject(
    home: Path, identity: DigitalIdentity | None, on_fault: OnFault
) -> tuple[Subject | None, IdentityFingerprint | None]:
    """As much as the manifest gives. The diary is private and is not opened, so `book_head` is null."""
    subject = None
    try:
        manifest = read_manifest(home)
        subject = entity_subject(manifest, identity)
        return subject, fingerprint(manifest, book_head=None)
    except TrackRecordError as error:
        on_fault(error)
        return subject, None


def _problem(severity: Severity, error: TrackRecordError, cause: str, database: Database) -> Problem:
    return Problem(severity, error.file or database.problems.file, error.line, cause)


def _worst_first(problems: Iterable[Problem]) -> list[Problem]:
    """Each once, and no warning about a line that has a violation."""
    ordered = sorted(dict.fromkeys(problems), key=lambda each: (each.severity, each.file, each.line or 0))
    broken = {(each.file, each.line) for each in ordered if each.severity == "violation" and each.line}
    return [each for each in ordered if each.severity == "violation" or (each.file, each.line) not in broken]
