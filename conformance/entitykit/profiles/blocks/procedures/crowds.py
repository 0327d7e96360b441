"""More writers than a pool has connections, and a writer that the machine pauses."""

import os
import signal
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from random import Random

from entitykit.cases.matching import has, one_of
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Peer, Trial, expect
from entitykit.profiles.blocks.procedures.audit import INVARIANTS, audit
from entitykit.profiles.blocks.procedures.contest import Contest, Race, on_processes, on_threads
from entitykit.profiles.blocks.scope import TIER_1, TIER_2, Scope, write

_LANES = 12
_PROCESSES = 8
_BURST = 12
_PAUSES = 12
_REQUIREMENTS = ["BL-RACE", *INVARIANTS]
_LOST = {"error": has({"code": "conflict", "events": []})}


def _hold_all(trial: Trial, race: Race, lanes: int) -> None:
    def proposals(peer: Peer, scope: Scope) -> Sequence[Call]:
        base = write(peer, scope.seed())
        return [scope.propose(f"v{lane}") if lane % 4 else scope.rollback(base) for lane in range(lanes)]

    def consents(peer: Peer, scope: Scope) -> Sequence[Call]:
        return [scope.consent(write(peer, scope.propose(f"v{lane}"))) for lane in range(lanes)]

    rounds = 10 if trial.thorough else 1
    Contest(f"{lanes} changes", proposals, partial(Scope.new, block_key=TIER_2), False, ()).hold(trial, race, rounds)
    Contest(f"{lanes} consents", consents, partial(Scope.new, block_key=TIER_1), True, ()).hold(trial, race, rounds)
    for _ in range(rounds):
        agents = [Scope.new(trial, TIER_2) for _ in range(lanes // 2)]
        scopes = [*agents, *(replace(scope, block_key="self_improvement") for scope in agents)]
        outcomes = race([scope.propose(f"v{lane}") for lane, scope in enumerate(scopes)])
        for lane, (scope, outcome) in enumerate(zip(scopes, outcomes, strict=True)):
            own = {"agent_id": scope.agent_id, "block_key": scope.block_key}
            version = has({**own, "content": f"v{lane}"})
            applied = {"result": has({"version": version, "events": [has({"data": has(own)})]})}
            expect(outcome, one_of(applied, _LOST), "a write beside those to other scopes was answered wrongly")
            stored = [version] * ("result" in outcome)
            expect(trial.adapter.call(*scope.history()), stored, "a write beside those to other scopes was lost")


@procedure("blocks/race-many-threads", "Twelve threads take turns", _REQUIREMENTS, added="1.2", needs=["threads"])
def race_many_threads(trial: Trial) -> None:
    """They change one block, consent to siblings, and write to a scope each."""
    _hold_all(trial, partial(on_threads, trial.adapter), _LANES)


@procedure("blocks/race-many-processes", "Eight processes take turns", _REQUIREMENTS, added="1.2", thorough=True)
def race_many_processes(trial: Trial) -> None:
    """They change one block, consent to siblings, and write to a scope each."""
    _hold_all(trial, partial(on_processes, [trial.adapter, *trial.processes(_PROCESSES - 1)]), _PROCESSES)


@procedure(
    "blocks/paused-writer",
    "A writer waits for one that is paused, or gives up cleanly",
    _REQUIREMENTS,
    added="1.2",
    waits=True,
    hint="A wait for the lock that runs out is a `conflict`. It is no crash, and no leave to write without the lock.",
)
def paused_writer(trial: Trial) -> None:
    """A process is stopped in the middle of a write, for 1.5 s or with `--thorough` 35 s, while another writes."""
    random, scope = Random(1), Scope.new(trial, TIER_2)
    paused, other = trial.processes(2)
    answered = [write(paused, scope.seed()), write(other, scope.propose("first"))]
    for turn in range(_PAUSES):
        for number in range(_BURST):
            paused.send(*scope.propose(f"v{turn}-{number}"))
        paused.has_reply(paused.connection.timeout)
        time.sleep(random.random() / 300)
        os.killpg(paused.connection.pid, signal.SIGSTOP)
        try:
            other.send(*scope.propose(f"w{turn}"))
            if is_waiting := not other.has_reply(0.15):
                is_waiting = not other.has_reply(0.35)
                other.has_reply(35 if trial.thorough else 1)
        finally:
            os.killpg(paused.connection.pid, signal.SIGCONT)
        outcomes = [*(paused.outcome() for _ in range(_BURST)), other.outcome()]
        applied = {"result": has({"version": has({"status": "active"})})}
        expect(outcomes, [one_of(applied, _LOST)] * len(outcomes), "a write ended in a way that is not allowed")
        answered += [outcome["result"]["version"] for outcome in outcomes if "result" in outcome]
        if is_waiting:
            break
    audit(other.call(*scope.history()), answered, "after a writer was paused")
