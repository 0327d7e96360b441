"""Trust per task kind, from a track record alone."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any

from entitykit_ref.identity import IdentityRef
from entitykit_ref.track_record.record import OutcomeEvidence, TrackRecord
from entitykit_ref.track_record.values import latest, moment


@dataclass(frozen=True)
class TrustCell:
    trust: float
    support: int
    successes: int
    failures: int
    last_outcome_at: str | None

    def describe(self) -> str:
        if not self.support:
            return "no experience yet"
        return f"trust {self.trust:.2f} over {self.support} {'outcome' if self.support == 1 else 'outcomes'}"

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "text": self.describe()}


@dataclass(frozen=True)
class Reputation:
    subject: str
    identity_ref: IdentityRef | None
    computed_at: str
    overall: TrustCell
    by_task_kind: dict[str, TrustCell]
    evidence: tuple[OutcomeEvidence, ...]
    basis: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {
            "overall": self.overall.to_dict(),
            "by_task_kind": {kind: cell.to_dict() for kind, cell in self.by_task_kind.items()},
            "evidence": [asdict(outcome) for outcome in self.evidence],
        }


def trust_of(successes: int, failures: int) -> float:
    return float(_exact_trust(successes, failures))


def compute_reputation(record: TrackRecord) -> Reputation:
    cells = {}
    for kind, counts in record.by_task_kind.items():
        good, bad = counts.successes, counts.failures
        cells[kind] = TrustCell(trust_of(good, bad), good + bad, good, bad, counts.last_outcome_at)
    return Reputation(
        subject=record.subject,
        identity_ref=record.identity_ref,
        computed_at=record.computed_at,
        overall=_overall(cells.values()),
        by_task_kind=cells,
        evidence=record.recent_outcomes,
        basis=record.basis,
    )


def _exact_trust(successes: int, failures: int) -> Fraction:
    return Fraction(successes + 1, successes + failures + 2)


def _overall(cells: Collection[TrustCell]) -> TrustCell:
    """The mean by support, rounded once: a sum of doubles would depend on its order and on the interpreter."""
    support = sum(cell.support for cell in cells)
    weighted = sum(_exact_trust(cell.successes, cell.failures) * cell.support for cell in cells)
    return TrustCell(
        trust=float(weighted / support) if support else trust_of(0, 0),
        support=support,
        successes=sum(cell.successes for cell in cells),
        failures=sum(cell.failures for cell in cells),
        last_outcome_at=latest(moment(cell.last_outcome_at) for cell in cells),
    )
