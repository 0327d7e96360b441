"""Writers killed with SIGKILL, in the middle of a queue of writes."""

import time
from collections.abc import Callable, Sequence

from entitykit.cases.matching import has, one_of
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Inconclusive, Peer, Trial, expect, result_of
from entitykit.machine import crashes
from entitykit.profiles.run_store.procedures import machine, machine_ledgers
from entitykit.profiles.run_store.records import Json, append, index, load, opened, plucked, record, run, save

_KILLS = 10
_LEDGER_KILLS = 3
_QUEUE = 60
_ANSWERED_FIRST = 4


@procedure(
    "run-store/kill",
    "A writer killed at any moment loses nothing",
    ["RS-KILL"],
    added="1.0",
    needs=["runs", "durable"],
    waits=True,
)
def kill(trial: Trial) -> None:
    """Ten writers in turn save and create runs in one store, and are killed. Each checks what the last one left."""
    creates = opened(trial).call("store.supports_create_if_absent", {})
    _kill_writers(trial, lambda tick: _write(tick, creates))


@procedure(
    "run-store/kill-creating",
    "A writer killed while it creates a run leaves all of it or none",
    ["RS-KILL"],
    added="1.2",
    needs=["runs", "durable"],
    waits=True,
)
def kill_creating(trial: Trial) -> None:
    """Ten writers in turn do nothing but create runs, so that each kill meets a creation."""
    if not opened(trial).call("store.supports_create_if_absent", {}):
        raise Inconclusive("the store does not support `create_if_absent`")
    _kill_writers(trial, lambda tick: _write(4 * tick + 3, creates=True))


def _kill_writers(trial: Trial, write: Callable[[int], tuple[Json, Call]]) -> None:
    writer, stored = trial.adapter, dict[str, Json]()
    for turn in range(crashes.random_kills(trial, _KILLS, machine.LaterUse, machine.FirstUse)):
        writes = [write(tick) for tick in range(turn * _QUEUE, (turn + 1) * _QUEUE)]
        done = _kill_during(writer, [call for _, call in writes], turn / _KILLS)
        answered = {each["run_id"]: each for each, _ in writes[:done]}
        stored |= answered
        writer = opened(trial, peer=trial.process())
        for in_flight, _ in writes[done : done + 1]:
            run_id = in_flight["run_id"]
            found = writer.call(*load(run_id))
            expect(
                found, one_of(stored.get(run_id), in_flight), "the write in flight left neither the old run nor the new"
            )
            stored |= {run_id: found} if found else {}
        for run_id in answered:
            expect(writer.call(*load(run_id)), stored[run_id], "a write that had returned was lost in the kill")
        _expect_index(writer, stored)


def _write(tick: int, creates: bool) -> tuple[Json, Call]:
    """In turn: two saves of a run that is there, a save of a new one, and a creation."""
    written = run(f"r{tick}" if tick % 4 > 1 else f"again{tick % 4}", tick, session_id="s", vars={"tick": tick})
    return written, ("store.create_if_absent", {"run": written}) if creates and tick % 4 == 3 else save(written)


def _expect_index(store: Peer, stored: dict[str, Json]) -> None:
    times = {run_id: has({"updated_at": each["updated_at"]}) for run_id, each in stored.items()}
    for filters in ({}, {"session_id": "s"}):
        rows = {row["run_id"]: row for row in store.call(*index(**filters))}
        expect(rows, times, "after the kill, the index and the runs disagree")


@procedure(
    "run-store/kill-ledger",
    "A ledger's writer killed at any moment loses nothing",
    ["RS-LEDGER-DURABLE"],
    added="1.0",
    needs=["ledger", "durable"],
)
def kill_ledger(trial: Trial) -> None:
    """Three writers in turn append to one run, and are killed. Each checks what the last one left."""
    writer, kept = opened(trial, "ledger"), list[str]()
    kills = crashes.random_kills(trial, _LEDGER_KILLS, machine_ledgers.LaterUse, machine_ledgers.FirstUse)
    for turn in range(kills):
        steps = [f"s{turn}-{number}" for number in range(_QUEUE)]
        done = _kill_during(writer, [append(record(step)) for step in steps], turn / _LEDGER_KILLS)
        writer = opened(trial, "ledger", trial.process())
        found = writer.call("ledger.list", {"run_id": "r"})
        allowed = one_of(kept + steps[:done], kept + steps[: done + 1])
        expect(found, plucked("step_id", allowed), "after the kill, the records are not those that were appended")
        kept = [each["step_id"] for each in found]


def _kill_during(writer: Peer, calls: Sequence[Call], phase: float) -> int:
    """Queue the calls, and kill the writer some way into one of them. Returns how many it had answered."""
    started = time.monotonic()
    for call in calls:
        writer.send(*call)
    for _ in range(_ANSWERED_FIRST):
        writer.result()
    one_call = (time.monotonic() - started) / _ANSWERED_FIRST
    time.sleep(min(one_call, 0.05) * (0.2 + phase))
    return _ANSWERED_FIRST + len([result_of(outcome, "a write") for outcome in writer.kill()])
