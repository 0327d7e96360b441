"""More versions than a default page or a pruned history would hold."""

from entitykit.cases.model import procedure
from entitykit.cases.trial import Trial, expect
from entitykit.profiles.blocks.procedures.audit import audit
from entitykit.profiles.blocks.scope import TIER_1, TIER_2, Scope, Version, write

_VERSIONS = 105


def _propose_many(trial: Trial, scope: Scope) -> list[Version]:
    return [write(trial.adapter, scope.propose(f"v{number}")) for number in range(_VERSIONS)]


def _contents(versions: list[Version]) -> list[str]:
    return [version["content"] for version in versions]


@procedure("blocks/long-history", "A long history is whole and in order", ["BL-HISTORY", "BL-KEPT"], added="1.0")
def long_history(trial: Trial) -> None:
    """Over a hundred tier-2 proposals are made to one scope, as fast as they are answered."""
    scope = Scope.new(trial, TIER_2)
    answered = _propose_many(trial, scope)
    history = trial.adapter.call(*scope.history())
    audit(history, answered, f"after {_VERSIONS} proposals")
    expect(_contents(history), _contents(answered[::-1]), "the history is not newest first")


@procedure("blocks/long-queue", "A long queue of proposals is whole and in order", ["BL-PENDING"], added="1.0")
def long_queue(trial: Trial) -> None:
    """Over a hundred tier-1 proposals are made to one scope, as fast as they are answered."""
    scope = Scope.new(trial, TIER_1)
    answered = _propose_many(trial, scope)
    expect(_contents(trial.adapter.call(*scope.pending())), _contents(answered), "the queue is not all, oldest first")
