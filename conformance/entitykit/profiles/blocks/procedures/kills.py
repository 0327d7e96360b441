"""Writers killed with SIGKILL."""

import time

from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Failure, Peer, Trial, expect, result_of
from entitykit.machine import crashes
from entitykit.profiles.blocks.procedures.audit import INVARIANTS, audit
from entitykit.profiles.blocks.procedures.machine import FirstUse, LaterUse
from entitykit.profiles.blocks.scope import TIER_1, TIER_2, Scope, Version, version_in, write
from entitykit.wire.messages import AdapterTimeout

_KILLS = 6
_QUEUE = 20


@procedure(
    "blocks/kill-in-listener", "An event is sent only after its commit", ["BL-AFTER-COMMIT"], added="1.0", eased="1.2"
)
def kill_in_listener(trial: Trial) -> None:
    """A writer is killed while its listener handles the first event. Another process must then find the change."""
    survivor = trial.adapter
    queued, applied, consented, restored = (Scope.new(trial, key) for key in (TIER_1, TIER_2, TIER_1, TIER_2))
    writes = [
        (queued, queued.propose("a"), ["proposed"]),
        (applied, applied.propose("a"), ["active"]),
        (consented, consented.consent(write(survivor, consented.propose("a"))), ["active"]),
        (restored, restored.rollback(write(survivor, restored.seed())), ["active", "superseded"]),
    ]
    for scope, call, statuses in writes:
        _kill_at_first_event(trial, call, scope.agent_id)
        history = [has({"status": status}) for status in statuses]
        expect(survivor.call(*scope.history()), history, f"`{call[0]}` sent an event for a change that was then lost")


def _kill_at_first_event(trial: Trial, call: Call, name: str) -> None:
    method, params = call
    writer, stall = trial.process(), trial.home.path / f"stalled-{name}"
    writer.send(method, {**params, "stall": str(stall)})
    trial.wait_until(lambda: stall.exists() or writer.has_reply(), f"the first event of `{method}`")
    if not stall.exists():
        writer.result()
        try:  # A listener that is not awaited gets its event after the answer.
            trial.wait_until(stall.exists, "the listener")
        except AdapterTimeout:
            raise Failure(f"`{method}` answered, and its listener never created the `stall` file") from None
    writer.kill()


@procedure("blocks/kill-anywhere", "A writer killed at any moment loses nothing", ["BL-KILL", *INVARIANTS], added="1.0")
def kill_anywhere(trial: Trial) -> None:
    """Writers are killed, one after another, at different points of a series of tier-2 proposals and rollbacks."""
    survivor = trial.adapter
    for kill in range(crashes.random_kills(trial, _KILLS, LaterUse, FirstUse)):
        scope = Scope.new(trial, TIER_2)
        answered = _write_until_killed(trial.process(), scope, kill / _KILLS)
        audit(survivor.call(*scope.history()), answered, "after its writer was killed")
        answered.append(_write_when_free(trial, survivor, scope.propose("after")))
        audit(survivor.call(*scope.history()), answered, "after the write that followed a kill")


def _write_until_killed(writer: Peer, scope: Scope, phase: float) -> list[Version]:
    """The versions that were answered. The kill comes `phase` of the way through a write, as near as can be."""
    base = write(writer, scope.seed())
    started = time.monotonic()
    answered = [base, write(writer, scope.propose("first"))]
    duration = min(time.monotonic() - started, 0.1)
    for number in range(_QUEUE):
        writer.send(*(scope.rollback(base) if number % 2 else scope.propose(f"v{number}")))
    answered.append(version_in(writer.result()))
    time.sleep(duration * phase)
    return answered + [version_in(result_of(outcome, "a write")) for outcome in writer.kill()]


def _write_when_free(trial: Trial, peer: Peer, call: Call) -> Version:
    """A database server may still be finishing the dead writer's last statement, so a conflict is tried again."""
    outcomes = []

    def settled() -> bool:
        outcomes.append(peer.ask(*call))
        return bool(outcomes[-1].get("error", {}).get("code") != "conflict")

    trial.wait_until(settled, "a write after a kill to end in anything but `conflict`")
    return version_in(result_of(outcomes[-1], call[0]))
