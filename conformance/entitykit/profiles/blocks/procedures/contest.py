"""Races writes, and judges the end by the invariants and by what each writer was told."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from entitykit.cases.matching import has, of_type, one_of, unordered
from entitykit.cases.trial import Call, Failure, Peer, Trial, expect
from entitykit.profiles.blocks.procedures.audit import audit
from entitykit.profiles.blocks.scope import Scope, Version
from entitykit.wire.messages import Outcome

Pair = tuple[Call, Call]
Prepare = Callable[[Peer, Scope], Sequence[Call]]
"""Fills a new scope, and gives the calls."""
Race = Callable[[Sequence[Call]], list[Outcome]]
"""Makes the calls at the same moment."""

_ALLOWED = one_of(
    {"result": has({"version": one_of(None, of_type("object")), "events": of_type("array")})},
    {"error": has({"code": one_of("conflict", "out_of_date"), "events": []})},
)


def on_processes(peers: Sequence[Peer], calls: Sequence[Call]) -> list[Outcome]:
    for peer, call in zip(peers, calls, strict=True):
        peer.send(*call)
    return [peer.outcome() for peer in peers]


def on_threads(peer: Peer, calls: Sequence[Call]) -> list[Outcome]:
    return [outcome for (outcome,) in peer.threads([[call] for call in calls])]


@dataclass(frozen=True)
class Contest:
    racers: str
    """As in "two seeds"."""
    prepare: Prepare
    new_scope: Callable[[Trial], Scope]
    one_winner: bool
    """In either order, the first call leaves the second with nothing to do."""
    needs: Sequence[str]

    def hold(self, trial: Trial, race: Race, rounds: int) -> None:
        answers = [self._round(trial, race, swapped=number % 2 == 1) for number in range(rounds)]
        if not any(answers):
            raise Failure(f"in {rounds} races of {self.racers}, no call took effect")

    def _round(self, trial: Trial, race: Race, *, swapped: bool) -> list[Version]:
        """The versions that the racers answered."""
        scope = self.new_scope(trial)
        calls = self.prepare(trial.adapter, scope)
        before = trial.adapter.call(*scope.history())
        outcomes = race(calls[::-1] if swapped else calls)
        after = trial.adapter.call(*scope.history())

        when = f"after a race of {self.racers}"
        expect(outcomes, [_ALLOWED] * len(calls), f"a call had ended in a way that is not allowed {when}")
        results = [outcome["result"] for outcome in outcomes if outcome.get("result", {}).get("version")]
        answered = [result["version"] for result in results]
        audit(after, [*before, *answered], when)
        winners = [result for result in results if result["events"] or result["version"]["status"] == "rejected"]
        if self.one_winner and len(winners) > 1:
            raise Failure(f"both calls had taken effect {when}; the second should have found nothing to do")
        _expect_only([*before, *answered], after, when)
        return answered


def _expect_only(known: Sequence[Version], history: Sequence[Version], when: str) -> None:
    """A call that lost has neither added a version nor decided a proposal."""
    latest = {version["version_id"]: version["status"] for version in known}
    expected = [
        has({"version_id": version_id, "status": one_of(status, "superseded") if status == "active" else status})
        for version_id, status in latest.items()
    ]
    expect(history, unordered(expected), f"a call that answered no version had changed the block {when}")
