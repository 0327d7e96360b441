"""Run stores on a machine that fails."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from entitykit.cases.matching import has, one_of, unordered
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Peer, Trial, expect, result_of
from entitykit.machine import crashes, faults, interleaving, leaks
from entitykit.machine.workload import Attempt, Race, Step, Workload
from entitykit.profiles.run_store.records import Json, index, load, moment, opened, plucked, run, save, wait
from entitykit.wire.messages import Outcome

_NEEDS = ["runs", "durable"]
_A, _B, _C = (run(run_id, tick, session_id="s") for tick, run_id in enumerate("abc"))
_NEW_A = {**_A, "status": "completed", "updated_at": moment(5), "output": {"text": "done " * 200}}


def _open(home: Path) -> Call:
    return "store.open", {"home": str(home)}


def _create(new: Json) -> Call:
    return "store.create_if_absent", {"run": new}


def _expect_runs(peer: Peer, home: Path, allowed: dict[str, list[Any]]) -> None:
    """Each run is one of those allowed for its id, where None is no run, and the index agrees."""
    peer.call(*_open(home))
    rows = []
    for run_id, choices in allowed.items():
        found = peer.call(*load(run_id))
        expected = one_of(*choices) if len(choices) > 1 else choices[0]
        lost = f"the run `{run_id}` was {'not as it had been stored' if found else 'gone'}"
        expect(found, expected, f"{lost} when another process loaded it")
        rows += [has({name: found[name] for name in ("run_id", "status", "updated_at")})] if found else []
    expect(peer.call(*index(session_id="s")), unordered(rows), "the index and the runs disagreed")


class FirstUse(Workload):
    """The first open of an empty directory, a new run, and that run saved again."""

    earlier: Sequence[Json] = ()

    def start(self, peer: Peer, home: Path) -> list[Step]:
        return [Step(_open(home)), Step(save(_A)), Step(save(_NEW_A))]

    def audit(self, peer: Peer, home: Path, attempts: Sequence[Attempt]) -> None:
        allowed: dict[str, list[Any]] = {"a": [None]} | {each["run_id"]: [each] for each in self.earlier}
        for attempt in attempts:
            for run_id, value in self._effects(*attempt.call).items():
                allowed[run_id] = [value] if attempt.succeeded else [*allowed.get(run_id, [None]), value]
        _expect_runs(peer, home, allowed)

    def write_again(self, peer: Peer, home: Path) -> None:
        later = {**_NEW_A, "updated_at": moment(9)}
        peer.call(*save(later))
        expect(peer.call(*load("a")), later, "the next save was lost")

    def _effects(self, method: str, params: Json) -> dict[str, Any]:
        match method:
            case "store.save":
                return {each["run_id"]: each for each in params["runs"]}
            case "store.create_if_absent" if params["run"] == _C:
                return {"c": _C}
            case "store.delete":
                return {params["run_id"]: None}
        return {}


class LaterUse(FirstUse):
    """A store that has runs is opened anew. Runs are created, saved and deleted."""

    earlier = (_A, _B)

    def start(self, peer: Peer, home: Path) -> list[Step]:
        peer.call(*_open(home))
        peer.call(*save(*self.earlier))
        steps = [Step(_open(home))]
        if peer.call("store.supports_create_if_absent", {}):
            steps += [Step(_create({**_B, "current_node": "other"}), {"run": _B, "created": False})]
            steps += [Step(_create(_C), {"run": _C, "created": True}, Step(_create(_C), has({"run": _C})))]
        delete = "store.delete", {"run_id": "b"}
        return [*steps, Step(save(_NEW_A)), *[Step(delete, True, Step(delete))] * ("delete" in self.capabilities)]


class Queries(Workload):
    """A store that has runs is opened anew, and asked each question that it can answer."""

    def start(self, peer: Peer, home: Path) -> list[Step]:
        due = run("due", 1, status="waiting", waiting=wait("until", until=moment(2)), parent_run_id="a")
        waiter = run("waiter", 2, status="waiting", waiting=wait("event", wait_key="k"))
        peer.call(*_open(home))
        peer.call(*save(_A, due, waiter))
        optional: dict[str, tuple[Json, Any]] = {
            "session_kinds": ({"session_id": "s"}, ["chat"]),
            "list_runs": ({"status": "running"}, [_A]),
            "list_due_wait_until": ({"now_iso": moment(3)}, [due]),
            "list_children": ({"parent_run_id": "a"}, [due]),
            "list_event_waiters": ({"wait_keys": ["k"]}, [waiter]),
            "next_wait_deadline": ({}, moment(2)),
        }
        steps = [Step(_open(home)), Step(load("a"), _A), Step(index(), plucked("run_id", ["waiter", "due", "a"]))]
        return steps + [
            Step((f"store.{name}", params), expected)
            for name, (params, expected) in optional.items()
            if name in self.capabilities
        ]


class HeldWriter(Race):
    most_trials = 20
    reads = (load("a"), index(session_id="s"))

    def start(self, held: Peer, other: Peer, home: Path) -> tuple[Sequence[Call], Sequence[Call]]:
        held.call(*_open(home))
        held.call(*save(_A))
        other.call(*_open(home))
        return [save(_NEW_A)], self.reads

    def audit(self, peer: Peer, home: Path, held: Sequence[Outcome], other: Sequence[Outcome]) -> None:
        found, rows = (result_of(outcome, "a read") for outcome in other)
        expect(found, one_of(_A, _NEW_A), "the reader found neither the old run nor the new")
        expect(rows, plucked("run_id", ["a"]), "the reader's index did not have the run once")
        _expect_runs(peer, home, {"a": [_NEW_A]})


class HeldReader(HeldWriter):
    def start(self, held: Peer, other: Peer, home: Path) -> tuple[Sequence[Call], Sequence[Call]]:
        return super().start(other, held, home)[::-1]

    def audit(self, peer: Peer, home: Path, held: Sequence[Outcome], other: Sequence[Outcome]) -> None:
        super().audit(peer, home, other, held)


class FirstOpens(Race):
    def start(self, held: Peer, other: Peer, home: Path) -> tuple[Sequence[Call], Sequence[Call]]:
        return [_open(home), load("a")], [_open(home), save(_A)]

    def audit(self, peer: Peer, home: Path, held: Sequence[Outcome], other: Sequence[Outcome]) -> None:
        _expect_runs(peer, home, {"a": [_A]})


class OpenDuringSave(FirstOpens):
    most_trials = 10

    def start(self, held: Peer, other: Peer, home: Path) -> tuple[Sequence[Call], Sequence[Call]]:
        held.call(*_open(home))
        return [save(_A)], [_open(home), load("a")]


@procedure(
    "run-store/failing-disk", "A call on a failing disk fails or is right", ["RS-FAULT"], added="1.2", needs=_NEEDS
)
def failing_disk(trial: Trial) -> None:
    """Each call that opening, writing and querying make is failed in turn."""
    faults.expect_truth(trial, LaterUse, FirstUse, Queries)


@procedure(
    "run-store/recovery",
    "A store works again once its disk or its server does",
    ["RS-RECOVER"],
    added="1.2",
    needs=_NEEDS,
)
def recovery(trial: Trial) -> None:
    """After each failed call, and after its connections are cut, the same store object is asked again."""
    faults.expect_recovery(trial, LaterUse, FirstUse, Queries)


@procedure(
    "run-store/kill-at-each-call", "A writer killed at any call loses nothing", ["RS-KILL"], added="1.2", needs=_NEEDS
)
def kill_at_each_call(trial: Trial) -> None:
    """Another process reads, and writes to, what a kill before each call would leave."""
    crashes.expect_to_survive_kills(trial, LaterUse, FirstUse)


@procedure(
    "run-store/power-loss", "A write that returned survives a power loss", ["RS-POWER"], added="1.2", needs=_NEEDS
)
def power_loss(trial: Trial) -> None:
    """Another process reads, and writes to, what a power loss before each call may leave."""
    crashes.expect_to_survive_power_loss(trial, LaterUse, FirstUse)


@procedure(
    "run-store/interleaved",
    "A reader finds a whole run wherever it meets a save",
    ["RS-WHOLE"],
    added="1.2",
    needs=_NEEDS,
)
def interleaved(trial: Trial) -> None:
    """A save is held at each call while another process reads, and then the reads while the other saves."""
    interleaving.expect_every_order(trial, HeldWriter, HeldReader)


@procedure(
    "run-store/first-opens", "Two processes can open a store at once", ["RS-FIRST-OPEN"], added="1.2", needs=_NEEDS
)
def first_opens(trial: Trial) -> None:
    """The first open of an empty directory, and then a save, is held at each call while another process opens it."""
    interleaving.expect_every_order(trial, FirstOpens, OpenDuringSave)


@procedure("run-store/leaks", "A store's calls leave nothing open", ["RS-LEAK"], added="1.2", needs=["runs"])
def leaking(trial: Trial) -> None:
    """Saves, loads, misses, listings, and creations that find the run there or are refused."""
    store = opened(trial)
    calls = [save(_A), load("a"), load("nobody"), index(), index(session_id="nobody")]
    if store.call("store.supports_create_if_absent", {}):
        calls += [_create(_A), _create({**_A, "workflow_id": "other"})]
    calls += [("store.delete", {"run_id": "nobody"})] * ("delete" in trial.capabilities)
    leaks.expect_nothing_left_open(trial, store, calls)
