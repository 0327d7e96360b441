"""Ledgers on a machine that fails."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from entitykit.cases.matching import has, one_of
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Peer, Trial, expect, result_of
from entitykit.machine import crashes, faults, interleaving, leaks
from entitykit.machine.workload import Attempt, Race, Step, Workload
from entitykit.profiles.run_store.records import Json, append, opened, plucked, record
from entitykit.wire.messages import Outcome

_NEEDS = ["ledger", "durable"]
_LIST: Call = "ledger.list", {"run_id": "r"}


def _open(home: Path) -> Call:
    return "ledger.open", {"home": str(home)}


def _appending(step_id: str) -> Step:
    """A record that failed may be there all the same, so it is followed by one that can be told from it."""
    return Step(append(record(step_id)), again=Step(append(record(f"{step_id}-again"))))


def _expect_steps(peer: Peer, home: Path, *allowed: list[str]) -> None:
    peer.call(*_open(home))
    expected = plucked("step_id", one_of(*allowed) if len(allowed) > 1 else allowed[0])
    expect(peer.call(*_LIST), expected, "the records that another process listed were not those that were appended")


class FirstUse(Workload):
    """The first open of an empty directory, and two appends."""

    earlier: Sequence[str] = ()

    def start(self, peer: Peer, home: Path) -> list[Step]:
        return [Step(_open(home)), _appending("s1"), _appending("s2")]

    def audit(self, peer: Peer, home: Path, attempts: Sequence[Attempt]) -> None:
        allowed = [list(self.earlier)]
        for attempt in attempts:
            for each in attempt.call[1].get("records", ()):
                allowed = [[*steps, each["step_id"]] for steps in allowed] + ([] if attempt.succeeded else allowed)
        _expect_steps(peer, home, *allowed)

    def write_again(self, peer: Peer, home: Path) -> None:
        before = [each["step_id"] for each in peer.call(*_LIST)]
        peer.call(*append(record("later")))
        expect(peer.call(*_LIST), plucked("step_id", [*before, "later"]), "the next append was not listed last")


class LaterUse(FirstUse):
    """A ledger that has a record is opened anew, read in each way, and appended to."""

    earlier = ("s0",)

    def start(self, peer: Peer, home: Path) -> list[Step]:
        peer.call(*_open(home))
        peer.call(*append(record("s0", idempotency_key="k", result={"n": 1})))
        optional: dict[str, tuple[Json, Any]] = {
            "find_completed_result": ({"idempotency_key": "k"}, {"n": 1}),
            "count": ({}, 1),
            "last_record": ({}, has({"step_id": "s0"})),
            "list_after": ({"after": 0}, has({"records": plucked("step_id", ["s0"])})),
        }
        reads = [
            Step((f"ledger.{name}", {"run_id": "r", **params}), expected)
            for name, (params, expected) in optional.items()
            if f"ledger_{name}" in self.capabilities
        ]
        return [Step(_open(home)), Step(_LIST, plucked("step_id", ["s0"])), *reads, _appending("s1")]


class HeldAppend(Race):
    most_trials = 16

    def start(self, held: Peer, other: Peer, home: Path) -> tuple[list[Call], list[Call]]:
        held.call(*_open(home))
        held.call(*append(record("s0")))
        other.call(*_open(home))
        return [append(record("s1"))], [_LIST]

    def audit(self, peer: Peer, home: Path, held: Sequence[Outcome], other: Sequence[Outcome]) -> None:
        listed = result_of(other[0], "ledger.list")
        expect(listed, plucked("step_id", one_of(["s0"], ["s0", "s1"])), "the reader did not list what was appended")
        _expect_steps(peer, home, ["s0", "s1"])


class FirstOpens(Race):
    def start(self, held: Peer, other: Peer, home: Path) -> tuple[list[Call], list[Call]]:
        return [_open(home), _LIST], [_open(home), append(record("s1"))]

    def audit(self, peer: Peer, home: Path, held: Sequence[Outcome], other: Sequence[Outcome]) -> None:
        _expect_steps(peer, home, ["s1"])


@procedure(
    "run-store/failing-disk-ledger",
    "A ledger's call on a failing disk fails or is right",
    ["RS-LEDGER-FAULT"],
    added="1.2",
    needs=_NEEDS,
)
def failing_disk(trial: Trial) -> None:
    """Each call that opening, appending and reading make is failed in turn."""
    faults.expect_truth(trial, LaterUse, FirstUse)


@procedure(
    "run-store/recovery-ledger",
    "A ledger works again once its disk or its server does",
    ["RS-LEDGER-RECOVER"],
    added="1.2",
    needs=_NEEDS,
)
def recovery(trial: Trial) -> None:
    """After each failed call, and after its connections are cut, the same ledger object is asked again."""
    faults.expect_recovery(trial, LaterUse, FirstUse)


@procedure(
    "run-store/kill-at-each-call-ledger",
    "A ledger's writer killed at any call loses nothing",
    ["RS-LEDGER-DURABLE"],
    added="1.2",
    needs=_NEEDS,
)
def kill_at_each_call(trial: Trial) -> None:
    """Another process lists, and appends to, what a kill before each call would leave."""
    crashes.expect_to_survive_kills(trial, LaterUse, FirstUse)


@procedure(
    "run-store/power-loss-ledger",
    "An append that returned survives a power loss",
    ["RS-LEDGER-POWER"],
    added="1.2",
    needs=_NEEDS,
)
def power_loss(trial: Trial) -> None:
    """Another process lists, and appends to, what a power loss before each call may leave."""
    crashes.expect_to_survive_power_loss(trial, LaterUse, FirstUse)


@procedure(
    "run-store/first-opens-ledger",
    "Two processes can open and read a ledger at any moment",
    ["RS-LEDGER-FIRST-OPEN"],
    added="1.2",
    needs=_NEEDS,
)
def first_opens(trial: Trial) -> None:
    """A first open is held at each call while another process opens and appends, and an append while another lists."""
    interleaving.expect_every_order(trial, FirstOpens, HeldAppend)


@procedure(
    "run-store/leaks-ledger", "A ledger's calls leave nothing open", ["RS-LEDGER-LEAK"], added="1.2", needs=["ledger"]
)
def leaking(trial: Trial) -> None:
    """Appends, to one run and to ever new ones, listings and misses."""
    runs = (f"r{number}" for number in count())
    ledger = opened(trial, "ledger")
    ledger.call(*append(record("s")))
    calls = [append(record("s", "long")), _LIST, ("ledger.list", {"run_id": "nobody"})]
    leaks.expect_nothing_left_open(trial, ledger, [*calls, lambda: append(record("s", next(runs)))])
