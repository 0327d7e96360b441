"""The answers for an entity and for a session, read through any run store and ledger. Nothing is written."""

from pathlib import Path
from typing import Any

from entitykit_ref.identity import read_identity
from entitykit_ref.run_store import record_tokens
from entitykit_ref.track_record.acquaintances import Acquaintances, acquaintances
from entitykit_ref.track_record.inbox import inbox_events
from entitykit_ref.track_record.record import Sources, TrackRecord, track_record
from entitykit_ref.track_record.runs import listed_runs
from entitykit_ref.track_record.subject import entity_subject, fingerprint, read_manifest, session_subject
from entitykit_ref.track_record.tokens import TokensOf
from entitykit_ref.track_record.work_orders import archived_verdicts


def entity_track_record(
    home_dir: Path | str, run_store: Any, ledger_store: Any, *, book_head: str | None, since: str | None = None
) -> TrackRecord:
    manifest = read_manifest(home_dir)
    individual = fingerprint(manifest, book_head)
    subject = entity_subject(manifest, read_identity(home_dir))
    runs, events, verdicts = listed_runs(run_store, None), inbox_events(home_dir), archived_verdicts(home_dir)
    sources = Sources(runs, _tokens_in(ledger_store), ledger_store.list, events, verdicts)
    return track_record(subject, sources, individual, since)


def session_track_record(
    session_id: str, run_store: Any, ledger_store: Any, *, since: str | None = None
) -> TrackRecord:
    subject = session_subject(session_id)
    sources = Sources(listed_runs(run_store, subject.session_id), _tokens_in(ledger_store), ledger_store.list)
    return track_record(subject, sources, since=since)


def entity_acquaintances(home_dir: Path | str, run_store: Any) -> Acquaintances:
    subject = entity_subject(read_manifest(home_dir), read_identity(home_dir))
    return acquaintances(subject, listed_runs(run_store, None), inbox_events(home_dir))


def session_acquaintances(session_id: str, run_store: Any) -> Acquaintances:
    subject = session_subject(session_id)
    return acquaintances(subject, listed_runs(run_store, subject.session_id))


def _tokens_in(ledger_store: Any) -> TokensOf:
    return lambda run_id: map(record_tokens, ledger_store.list(run_id))
