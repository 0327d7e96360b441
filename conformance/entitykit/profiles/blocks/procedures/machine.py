"""A store of blocks on a machine that fails."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from entitykit.cases.matching import has, of_type
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Failure, Peer, Trial, result_of
from entitykit.machine import crashes, faults, interleaving, leaks
from entitykit.machine.workload import Attempt, Race, Step, Workload
from entitykit.profiles.blocks.procedures.audit import audit
from entitykit.profiles.blocks.scope import AGENT, CUSTOMER, TIER_1, TIER_2, USER, Scope, Version, write
from entitykit.wire.messages import Outcome

_APPLIED = has({"version": has({"status": "active"})})
_ADDING = ("blocks.seed_active", "blocks.propose", "blocks.rollback")


def _scope(home: Path, block_key: str) -> Scope:
    return Scope(str(home), AGENT, CUSTOMER, USER, block_key)


def _applied(call: Call) -> Step:
    """When it has failed it may have taken effect, and then it does not apply again."""
    return Step(call, _APPLIED, Step(call))


class FirstUse(Workload):
    """A seed and a proposal that takes effect at once, in an empty directory."""

    block_key = TIER_2
    earlier: Sequence[Version] = ()

    def start(self, peer: Peer, home: Path) -> list[Step]:
        scope = _scope(home, self.block_key)
        return [_applied(scope.seed()), _applied(scope.propose("a"))]

    def audit(self, peer: Peer, home: Path, attempts: Sequence[Attempt]) -> None:
        history = peer.call(*_scope(home, self.block_key).history())
        results = (attempt.result for attempt in attempts if isinstance(attempt.result, dict))
        answered = [result["version"] for result in results if result.get("version")]
        audit(history, [*self.earlier, *answered], "when another process read it")
        if len(history) > len(self.earlier) + sum(attempt.call[0] in _ADDING for attempt in attempts):
            raise Failure("the history held more versions than were written")
        statuses = {version["version_id"]: version["status"] for version in history}
        for method, params in (attempt.call for attempt in attempts if attempt.succeeded):
            if method == "blocks.consent" and statuses[params["version_id"]] == "proposed":
                raise Failure("a consent had been answered, and its proposal still waited")

    def write_again(self, peer: Peer, home: Path) -> None:
        write(peer, _scope(home, self.block_key).propose("later"))


class LaterUse(FirstUse):
    """Reads, a consent and a rollback, in a store that has versions."""

    block_key = TIER_1

    def start(self, peer: Peer, home: Path) -> list[Step]:
        scope = _scope(home, self.block_key)
        self.earlier = base, proposal = write(peer, scope.seed()), write(peer, scope.propose("a"))
        return [
            Step(scope.active(), has({"content": "base"})),
            Step(scope.pending(), [has({"content": "a"})]),
            Step(scope.history(), [of_type("object")] * 2),
            _applied(scope.consent(proposal)),
            _applied(scope.rollback(base)),
        ]


def _winners(outcomes: Sequence[Outcome]) -> list[Version]:
    """The versions that racing writes answered. A write may lose with `conflict`."""
    kept = (outcome for outcome in outcomes if outcome.get("error", {}).get("code") != "conflict")
    return [version for outcome in kept if (version := result_of(outcome, "a write")["version"])]


class TwoProposals(Race):
    most_trials = 16

    def start(self, held: Peer, other: Peer, home: Path) -> tuple[list[Call], list[Call]]:
        scope = _scope(home, TIER_2)
        write(held, scope.seed())
        other.call(*scope.active())
        return [scope.propose("a")], [scope.propose("b")]

    def audit(self, peer: Peer, home: Path, held: Sequence[Outcome], other: Sequence[Outcome]) -> None:
        audit(peer.call(*_scope(home, TIER_2).history()), _winners([*held, *other]), "after the race")


class ConsentAndRejection(Race):
    most_trials = 16

    def start(self, held: Peer, other: Peer, home: Path) -> tuple[list[Call], list[Call]]:
        scope = _scope(home, TIER_1)
        proposal = write(held, scope.propose("a"))
        other.call(*scope.active())
        return [scope.consent(proposal)], [scope.reject(proposal)]

    def audit(self, peer: Peer, home: Path, held: Sequence[Outcome], other: Sequence[Outcome]) -> None:
        if len(winners := _winners([*held, *other])) > 1:
            raise Failure("one proposal was both accepted and rejected")
        audit(peer.call(*_scope(home, TIER_1).history()), winners, "after the race")


class FirstOpens(TwoProposals):
    most_trials = 30

    def start(self, held: Peer, other: Peer, home: Path) -> tuple[list[Call], list[Call]]:
        return [_scope(home, TIER_2).propose("a")], [_scope(home, TIER_2).propose("b")]


@procedure("blocks/failing-disk", "A call on a failing disk fails or is right", ["BL-FAULT"], added="1.2")
def failing_disk(trial: Trial) -> None:
    """Each call that reads and writes make is failed in turn, in an empty directory and in a store with versions."""
    faults.expect_truth(trial, LaterUse, FirstUse)


@procedure("blocks/recovery", "A store works again once its disk or its server does", ["BL-RECOVER"], added="1.2")
def recovery(trial: Trial) -> None:
    """After each failed call, and after its connections are cut, the same process is asked again."""
    faults.expect_recovery(trial, LaterUse, FirstUse)


@procedure("blocks/kill-at-each-call", "A writer killed at any call loses nothing", ["BL-KILL"], added="1.2")
def kill_at_each_call(trial: Trial) -> None:
    """Another process reads, and writes to, what a kill before each call would leave."""
    crashes.expect_to_survive_kills(trial, LaterUse, FirstUse)


@procedure("blocks/power-loss", "A write that was answered survives a power loss", ["BL-POWER"], added="1.2")
def power_loss(trial: Trial) -> None:
    """Another process reads, and writes to, what a power loss before each call may leave."""
    crashes.expect_to_survive_power_loss(trial, LaterUse, FirstUse)


@procedure("blocks/interleaved", "Writers take turns wherever one is held", ["BL-RACE"], added="1.2")
def interleaved(trial: Trial) -> None:
    """A proposal is held at each call while another is made, and a consent while its proposal is rejected."""
    interleaving.expect_every_order(trial, TwoProposals, ConsentAndRejection)


@procedure("blocks/first-opens", "Two processes can be the first to use a store", ["BL-FIRST-OPEN"], added="1.2")
def first_opens(trial: Trial) -> None:
    """The first write to an empty directory is held at each call, while another process writes there too."""
    interleaving.expect_every_order(trial, FirstOpens)


@procedure("blocks/leaks", "A store's calls leave nothing open", ["BL-LEAK"], added="1.2")
def leaking(trial: Trial) -> None:
    """Reads, writes, writes that do not apply, and refusals."""
    scope = Scope.new(trial, TIER_1)
    write(trial.adapter, scope.seed())
    nothing = {"version_id": str(uuid4())}
    calls = [scope.active(), scope.propose("a"), scope.history(), scope.seed(), scope.consent(nothing)]
    calls += [replace(scope, block_key=TIER_2).active(), replace(scope, block_key="none").propose("a")]
    leaks.expect_nothing_left_open(trial, trial.adapter, calls)
