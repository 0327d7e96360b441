"""The answers for an entity and for a session, read through any run store and ledger. Nothing is written."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from entitykit_ref.identity import read_identity
from entitykit_ref.run_store import record_tokens
from entitykit_ref.track_record.acquaintances import Acquaintances, acquaintances, meeting_in, meeting_over
from entitykit_ref.track_record.files import Event, Verdict, archived_verdicts, inbox_events
from entitykit_ref.track_record.occurrences import attempts_by_occurrence, decisions_in, occurrence
from entitykit_ref.track_record.record import TrackRecord, track_record
from entitykit_ref.track_record.runs import listed_runs
from entitykit_ref.track_record.subject import Subject, entity_subject, fingerprinted, read_manifest, session_subject
from entitykit_ref.track_record.tokens import TokensOf
from entitykit_ref.track_record.values import TrackRecordError, moment
from entitykit_ref.track_record.work import done_task, plain_run, tasks_in, work_order


def entity_track_record(
    home_dir: Path | str, run_store: Any, ledger_store: Any, *, book_head: str | None, since: str | None = None
) -> TrackRecord:
    manifest = read_manifest(home_dir)
    subject = fingerprinted(entity_subject(manifest, read_identity(home_dir)), manifest, book_head)
    return _record(subject, run_store, ledger_store, since, inbox_events(home_dir), archived_verdicts(home_dir))


def session_track_record(
    session_id: str, run_store: Any, ledger_store: Any, *, since: str | None = None
) -> TrackRecord:
    return _record(session_subject(session_id), run_store, ledger_store, since, (), ())


def entity_acquaintances(home_dir: Path | str, run_store: Any) -> Acquaintances:
    return _met(entity_subject(read_manifest(home_dir), read_identity(home_dir)), run_store, inbox_events(home_dir))


def session_acquaintances(session_id: str, run_store: Any) -> Acquaintances:
    return _met(session_subject(session_id), run_store, ())


def _record(
    subject: Subject, store: Any, ledger: Any, since: str | None, events: Sequence[Event], verdicts: Sequence[Verdict]
) -> TrackRecord:
    start, runs = moment(since), listed_runs(store, subject.session_id)
    if since is not None and not start:
        raise TrackRecordError("`since` must be a time with an offset, such as 2026-11-04T09:00:00Z", "invalid_since")
    decisions_of = cache(lambda automation_id: decisions_in(automation_id, ledger.list(automation_id)))
    work = [
        *(plain_run(run, start) for run in runs),
        *(occurrence(attempts, decisions_of, start) for attempts in attempts_by_occurrence(runs)),
        *(done_task(added, last, subject.own_ids, start) for added, last in tasks_in(events)),
        *(work_order(verdict, start) for verdict in verdicts),
    ]
    return track_record(subject, [piece for piece in work if piece], runs, events, _tokens_in(ledger), since)


def _tokens_in(ledger_store: Any) -> TokensOf:
    return lambda run_id: map(record_tokens, ledger_store.list(run_id))


def _met(subject: Subject, run_store: Any, events: Sequence[Event]) -> Acquaintances:
    runs, own_ids = listed_runs(run_store, subject.session_id), subject.own_ids
    meetings = [*(meeting_in(run, own_ids) for run in runs), *(meeting_over(event, own_ids) for event in events)]
    return acquaintances(subject, filter(None, meetings), runs, events)
