"""The track record, and how pieces of work add up to it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from entitykit_ref.identity import IdentityFingerprint, IdentityRef
from entitykit_ref.times import utc_now
from entitykit_ref.track_record.files import Event
from entitykit_ref.track_record.runs import Run
from entitykit_ref.track_record.subject import Subject
from entitykit_ref.track_record.tokens import TokenCounts, TokensOf, children_by_parent, tree_tokens
from entitykit_ref.track_record.values import Moment, latest
from entitykit_ref.track_record.work import CANCELLED, FAILURE, IN_PROGRESS, SUCCESS, Work

EVIDENCE_WINDOW = 20
COMPLETION_RATE_ONLY = "completion-rate only"
FEEDBACK_SIGNALS = ("feedback_user", "feedback_agent")
SIGNALS = (
    "run_completed",
    "run_failed",
    "occurrence_completed",
    "occurrence_failed",
    "task_done",
    "work_order_done",
    "work_order_blocked",
    *FEEDBACK_SIGNALS,
)


@dataclass(frozen=True)
class OutcomeEvidence:
    run_id: str | None
    task_kind: str
    outcome: str
    at: str
    signal: str
    by: str | None = None


@dataclass(frozen=True)
class TaskKindRecord:
    runs: int = 0
    successes: int = 0
    failures: int = 0
    cancelled: int = 0
    tokens_total: int = 0
    first_at: str | None = None
    last_at: str | None = None
    last_outcome_at: str | None = None


@dataclass(frozen=True)
class TrackRecord:
    subject: str
    identity_ref: IdentityRef | None
    fingerprint: IdentityFingerprint | None
    computed_at: str
    as_of: str | None
    since: str | None
    sessions: int
    runs: int
    successes: int
    failures: int
    cancelled: int
    in_progress: int
    assessed: int
    tokens: TokenCounts
    by_task_kind: dict[str, TaskKindRecord]
    recent_outcomes: tuple[OutcomeEvidence, ...]
    basis: str = COMPLETION_RATE_ONLY

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {
            "fingerprint": self.fingerprint and self.fingerprint.to_dict(),
            "recent_outcomes": [asdict(outcome) for outcome in self.recent_outcomes],
        }


def track_record(
    subject: Subject, work: list[Work], runs: list[Run], events: Sequence[Event], tokens_of: TokensOf, since: str | None
) -> TrackRecord:
    """Adds up the counted `work`. `runs` and `events` are all that were read, counted or not."""
    by_kind: dict[str, list[Work]] = defaultdict(list)
    for piece in work:
        by_kind[piece.kind].append(piece)
    children = children_by_parent(runs, counted=set(_attempt_ids(work)))
    kinds, tokens = {}, TokenCounts()
    for kind in sorted(by_kind):
        spent = tree_tokens(_attempt_ids(by_kind[kind]), children, tokens_of)
        kinds[kind], tokens = _kind_record(by_kind[kind], spent), tokens.plus(spent)
    shown = [piece.run for piece in work if piece.run]
    states = Counter(piece.state for piece in work)
    return TrackRecord(
        subject=subject.name,
        identity_ref=subject.ref(shown),
        fingerprint=subject.fingerprint,
        computed_at=utc_now().isoformat(),
        as_of=latest([*(r.updated for r in runs), *(e.at for e in events), *(w.ended for w in work)]),
        since=since,
        sessions=len({run.session_id for run in shown if run.session_id}),
        runs=len(shown),
        successes=states[SUCCESS],
        failures=states[FAILURE],
        cancelled=states[CANCELLED],
        in_progress=states[IN_PROGRESS],
        assessed=0,
        tokens=tokens,
        by_task_kind=kinds,
        recent_outcomes=_recent_outcomes(work),
    )


def _attempt_ids(work: list[Work]) -> list[str]:
    return [run.run_id for piece in work for run in piece.attempts]


def _outcomes(work: list[Work]) -> list[tuple[Moment, Work]]:
    return [(piece.ended, piece) for piece in work if piece.ended and piece.state in (SUCCESS, FAILURE)]


def _kind_record(work: list[Work], tokens: TokenCounts) -> TaskKindRecord:
    states = Counter(piece.state for piece in work)
    return TaskKindRecord(
        runs=sum(piece.run is not None for piece in work),
        successes=states[SUCCESS],
        failures=states[FAILURE],
        cancelled=states[CANCELLED],
        tokens_total=tokens.total,
        first_at=min(piece.start for piece in work).text,
        last_at=latest(piece.last for piece in work),
        last_outcome_at=latest(at for at, _ in _outcomes(work)),
    )


def _recent_outcomes(work: list[Work]) -> tuple[OutcomeEvidence, ...]:
    # A signal comes from runs or from the home, never both, so a null run id is compared only with another.
    ranked = sorted(
        (at.instant, piece.signal, piece.run.run_id if piece.run else None, at.text, piece.kind, piece.state)
        for at, piece in _outcomes(work)
    )
    newest = ranked[-EVIDENCE_WINDOW:]
    return tuple(OutcomeEvidence(run_id, kind, state, at, signal) for _, signal, run_id, at, kind, state in newest)
