"""The pairs of writes that are raced, between processes and between threads."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from entitykit.cases.matching import has, one_of
from entitykit.cases.model import Case, procedure
from entitykit.cases.trial import Peer, Trial, expect
from entitykit.profiles.blocks.procedures.audit import INVARIANTS
from entitykit.profiles.blocks.procedures.contest import Contest, Pair, Prepare, on_processes, on_threads
from entitykit.profiles.blocks.scope import TIER_1, TIER_2, Scope, write

_ROUNDS = 20
_THREAD_ROUNDS = 4
_NEW_STORES = 5
_REQUIREMENTS = ["BL-RACE", *INVARIANTS]
_CONTESTS: list[Contest] = []


def _race(
    racers: str, block_key: str, *, one_winner: bool, needs: Sequence[str] = (), **ids: None
) -> Callable[[Prepare], Case]:
    """Make a case of a function that prepares a race, and enter it for the race of threads too."""

    def enter(prepare: Prepare) -> Case:
        contest = Contest(racers, prepare, lambda trial: Scope.new(trial, block_key, **ids), one_winner, needs)
        _CONTESTS.append(contest)

        def run(trial: Trial) -> None:
            """Two processes each get one write to the same scope at the same moment, on a new scope in each round."""
            contest.hold(trial, partial(on_processes, [trial.adapter, trial.process()]), _ROUNDS)

        case_id = f"blocks/race/{prepare.__name__.replace('_', '-')}"
        return procedure(case_id, f"Two processes race {racers}", _REQUIREMENTS, added="1.0", needs=needs)(run)

    return enter


@_race("two seeds with a null customer_id", TIER_1, one_winner=True, customer_id=None)
def seeds_null_customer(peer: Peer, scope: Scope) -> Pair:
    return scope.seed("a"), scope.seed("b")


@_race("a seed and a tier-2 proposal", TIER_2, one_winner=False)
def seed_and_proposal(peer: Peer, scope: Scope) -> Pair:
    return scope.seed(), scope.propose("a")


@_race("two tier-2 proposals", TIER_2, one_winner=False)
def proposals(peer: Peer, scope: Scope) -> Pair:
    write(peer, scope.seed())
    return scope.propose("a"), scope.propose("b")


@_race("two first tier-2 proposals with a null user_id", TIER_2, one_winner=False, user_id=None)
def proposals_null_user(peer: Peer, scope: Scope) -> Pair:
    return scope.propose("a"), scope.propose("b")


@_race("two tier-2 proposals of one text", TIER_2, one_winner=True)
def equal_proposals(peer: Peer, scope: Scope) -> Pair:
    return scope.propose("a"), scope.propose("a")


@_race("consents to two siblings", TIER_1, one_winner=True)
def sibling_consents(peer: Peer, scope: Scope) -> Pair:
    write(peer, scope.seed())
    return scope.consent(write(peer, scope.propose("a"))), scope.consent(write(peer, scope.propose("b")))


@_race("two consents to one proposal", TIER_1, one_winner=True)
def equal_consents(peer: Peer, scope: Scope) -> Pair:
    proposal = write(peer, scope.propose("a"))
    return scope.consent(proposal), scope.consent(proposal)


@_race("a consent and a reject", TIER_1, one_winner=True)
def consent_and_reject(peer: Peer, scope: Scope) -> Pair:
    write(peer, scope.seed())
    proposal = write(peer, scope.propose("a"))
    return scope.consent(proposal), scope.reject(proposal)


@_race("a rollback and a tier-2 proposal", TIER_2, one_winner=False)
def rollback_and_proposal(peer: Peer, scope: Scope) -> Pair:
    return scope.rollback(write(peer, scope.seed())), scope.propose("a")


@_race("two vetoes", TIER_2, one_winner=True, needs=["veto"])
def vetoes(peer: Peer, scope: Scope) -> Pair:
    write(peer, scope.seed())
    applied = write(peer, scope.propose("a"))
    return scope.veto(applied), scope.veto(applied)


@procedure("blocks/race-first-use", "Processes may find a new store together", ["BL-RACE"], added="1.2")
def race_first_use(trial: Trial) -> None:
    """Two processes each seed a scope of their own, at the same moment, in a store that neither has opened."""
    peers = trial.processes(2)
    for number in range(_NEW_STORES):
        trial.home.write({f"store-{number}": {"dir": []}})
        scopes = [replace(Scope.new(trial, TIER_1), home=str(trial.home.path / f"store-{number}")) for _ in peers]
        outcomes = on_processes(peers, [scope.seed() for scope in scopes])
        seeded = has({"content": "base"})
        allowed = one_of({"result": has({"version": seeded})}, {"error": has({"code": "conflict"})})
        expect(outcomes, [allowed] * len(peers), "the first write to a new store failed")
        for scope, outcome, other in zip(scopes, outcomes, reversed(peers), strict=True):
            expected = seeded if "result" in outcome else None
            expect(other.call(*scope.active()), expected, "the two processes did not open the same store")


@procedure("blocks/race-threads", "Racing threads take turns", _REQUIREMENTS, added="1.0", needs=["threads"])
def race_threads(trial: Trial) -> None:
    """Each race of `blocks/race` is held again, between two threads of one process."""
    for contest in _CONTESTS:
        if trial.capabilities.issuperset(contest.needs):
            contest.hold(trial, partial(on_threads, trial.adapter), _THREAD_ROUNDS)
