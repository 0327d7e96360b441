"""Inspects a whole home. Where the reference would refuse, this notes the damage and goes on without it."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from entitykit.errors import CannotRun
from entitykit.inspection.biography import read_life
from entitykit.inspection.damage import Damage
from entitykit.inspection.database import DATABASES, Database, read_database
from entitykit.inspection.model import Inspection, Problem, Problems
from entitykit.inspection.work_files import read_archive, read_inbox
from entitykit_ref.identity import BIOGRAPHY_FILENAME, IDENTITY_FILENAME, DigitalIdentity
from entitykit_ref.track_record import Acquaintances, TrackRecord, TrackRecordError, compute_reputation, read_manifest
from entitykit_ref.track_record.acquaintances import acquaintances, meeting_in, meeting_over
from entitykit_ref.track_record.files import TASK_INBOX_FILENAME, WORK_ORDER_ARCHIVE_FILENAME, Event, Verdict
from entitykit_ref.track_record.occurrences import Decisions, attempts_by_occurrence, decisions_in, occurrence
from entitykit_ref.track_record.record import track_record
from entitykit_ref.track_record.subject import MANIFEST_FILENAME, Subject, entity_subject, fingerprinted
from entitykit_ref.track_record.work import done_task, plain_run, tasks_in, work_order

_MARKS_OF_A_HOME = (MANIFEST_FILENAME, IDENTITY_FILENAME, BIOGRAPHY_FILENAME)


def inspect_home(home: Path) -> Inspection:
    life, damage = read_life(home), Damage()
    subject = _subject(home, life.identity, damage)
    events, odd_events = read_inbox(home, damage)
    verdicts, near_verdicts = read_archive(home, damage)
    found = read_database(home, subject.name.removeprefix("entity:"))
    database = found or Database(Problems(""))
    with ThreadPoolExecutor(1) as meanwhile:
        corruption = meanwhile.submit(database.corruption)
        record = _track_record(subject, database, events, verdicts, damage)
        met = _acquaintances(subject, database, events, damage)
    problems = [
        *life.problems,
        *database.problems.found,
        *corruption.result(),
        *(
            Problem("violation", error.file or database.problems.file, error.line, error.cause)
            for error in damage.found
        ),
        *odd_events,
        *near_verdicts,
    ]
    return Inspection(
        home=str(home),
        database=found.problems.file if found else None,
        identity=life.identity,
        history=life.history,
        cue=life.cue,
        track_record=record if subject.fingerprint else None,
        reputation=compute_reputation(record) if subject.fingerprint else None,
        acquaintances=met if subject.name else None,
        problems=_worst_first(problems),
    )


def require_home(home: Path) -> None:
    try:
        names = set(os.listdir(home))  # noqa: PTH208 (the error is wanted now, not on first use)
    except OSError as error:
        raise CannotRun(f"{home} is no entity home: {error.strerror}") from None
    if not os.access(home, os.X_OK):
        raise CannotRun(f"cannot read the files in {home}: permission denied")
    if names.isdisjoint(_MARKS_OF_A_HOME) and not any(home.glob(DATABASES)):
        inner = next((path.parent for path in sorted(home.glob(f"*/{MANIFEST_FILENAME}"))), None)
        advice = f"; did you mean {inner}?" if inner else ""
        raise CannotRun(f"{home} is no entity home: it has no {MANIFEST_FILENAME}{advice}")
    for name in (*_MARKS_OF_A_HOME, TASK_INBOX_FILENAME, WORK_ORDER_ARCHIVE_FILENAME):
        try:
            if (home / name).is_file():
                (home / name).open("rb").close()
        except OSError as error:  # A file that this user may not read can be sound.
            raise CannotRun(f"cannot read {home / name}: {error.strerror}") from None


def _subject(home: Path, identity: DigitalIdentity | None, damage: Damage) -> Subject:
    """As much as the manifest gives. With no name there is no answer, but the rules still find the other faults."""
    subject = Subject("")
    try:
        manifest = read_manifest(home)
        subject = entity_subject(manifest, identity)
        return fingerprinted(subject, manifest, book_head=None)  # The diary is private, and is not opened.
    except TrackRecordError as error:
        damage.note(error)
        return subject


def _track_record(
    subject: Subject, database: Database, events: list[Event], verdicts: list[Verdict], damage: Damage
) -> TrackRecord:
    runs, ledger = database.runs, database.ledger

    @cache
    def decisions_of(automation_id: str) -> Decisions:
        sound = damage.sift(lambda record: decisions_in(automation_id, [record]), ledger.decisions_of(automation_id))
        return {index: decision for each in sound for index, decision in each.items()}

    work = [
        *damage.sift(plain_run, runs),
        *damage.sift(lambda attempts: occurrence(attempts, decisions_of), attempts_by_occurrence(runs)),
        *damage.sift(lambda task: done_task(*task, subject.own_ids), tasks_in(events)),
        *damage.sift(work_order, verdicts),
    ]
    return track_record(subject, work, runs, events, ledger.tokens_of, since=None)


def _acquaintances(subject: Subject, database: Database, events: list[Event], damage: Damage) -> Acquaintances:
    meetings = [
        *damage.sift(lambda run: meeting_in(run, subject.own_ids), database.runs),
        *damage.sift(lambda event: meeting_over(event, subject.own_ids), events),
    ]
    return acquaintances(subject, meetings, database.runs, events)


def _worst_first(problems: Iterable[Problem]) -> list[Problem]:
    """Each once, and no warning about a line that has a violation."""
    ordered = sorted(dict.fromkeys(problems), key=lambda each: (each.severity, each.file, each.line or 0))
    broken = {(each.file, each.line) for each in ordered if each.severity == "violation" and each.line}
    return [each for each in ordered if each.severity == "violation" or (each.file, each.line) not in broken]
