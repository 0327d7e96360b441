"""One operation is held open, two others are queued behind it, and then it is let go."""

from collections.abc import Callable, Iterator, Sequence
from itertools import permutations, product
from typing import Any, NamedTuple

from entitykit.cases.matching import has, matches, one_of, render
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Failure, Trial, expect
from entitykit.profiles.residency.procedures.driver import (
    LIST,
    RESTART,
    A,
    B,
    C,
    Driver,
    begin_call,
    by,
    end_call,
    generate,
    load,
    lock,
    set_idle,
    set_locks,
    unload,
    unlock,
)

_OPERATIONS: dict[str, Call] = {
    "call": by("ann", generate(A)),
    "load": by("ann", load(A)),
    "unload": by("ann", unload(A)),
    "forced unload": by("ann", unload(A), force=True),
    "lock": by("ann", lock(A)),
    "unlock": by("ann", unlock(A)),
    "list with it": by("ann", set_locks(A)),
    "list with another": by("ann", set_locks(B)),
    "other client's list": by("bob", set_locks(A)),
}
_SERVED = {"result": A}


class _Hold(NamedTuple):
    operation: str
    """One of `_OPERATIONS`, an `idle unload` or a `long call`."""
    at: str
    """What the backend holds open."""
    then: str = "work"
    before: Sequence[str] = ()


_HOLDS = [
    _Hold("list with it", f"load {A}"),
    _Hold("forced unload", f"unload {A}", before=["list with it"]),
    _Hold("idle unload", f"unload {A}", before=["load"]),
    _Hold("load", f"load {A}", then="fail"),
    _Hold("long call", "call long", before=["load"]),
]
_MORE_HOLDS = [
    _Hold("load", f"load {A}"),
    _Hold("unload", f"unload {A}", before=["load"]),
    _Hold("list with it", f"load {A}", then="fail"),
    _Hold("forced unload", f"unload {A}", then="fail", before=["list with it"]),
    _Hold("idle unload", f"unload {A}", then="fail", before=["load"]),
]

Judge = Callable[[Driver, _Hold, Sequence[str], list[Any]], None]
"""Gets the held operation's outcome, and then those of the queued ones."""


def _each_queue(trial: Trial, queues: Sequence[Sequence[str]], judge: Judge) -> None:
    for hold, queue in product(_HOLDS + _MORE_HOLDS * trial.thorough, queues):
        if hold.operation == "idle unload" and "clock" not in trial.capabilities:
            continue
        driver = Driver(trial, moment=0.003 if trial.thorough else 0.001)
        try:
            judge(driver, hold, queue, _stage(driver, hold, queue))
        except Failure as failure:
            story = f"`{'` and `'.join(queue)}` came while `{hold.operation}` was held on {A}, and then let {hold.then}"
            failure.args = (f"{failure} ({story})",)
            raise


def _stage(driver: Driver, hold: _Hold, queue: Sequence[str]) -> list[Any]:
    driver.do_many([by("ann", LIST), by("bob", LIST), *(_OPERATIONS[name] for name in hold.before)])
    if hold.operation == "long call":
        driver.do(by("ann", begin_call(A)))
        queued = [task for name in queue for task in driver.start(_OPERATIONS[name])]
        return driver.finish(driver.start(end_call()) + queued)
    if hold.operation == "idle unload":
        tasks = driver.hold_idle_unload(A)
    else:
        driver.script(hold.at, "hold")
        tasks = driver.start(_OPERATIONS[hold.operation])
        driver.await_held(hold.at)
    tasks += [task for name in queue for task in driver.start(_OPERATIONS[name])]
    driver.script(hold.at, hold.then)
    return driver.finish(tasks)


def _expect_sound(driver: Driver, hold: _Hold, queue: Sequence[str], outcomes: list[Any]) -> None:
    if (hold.at, hold.then) == (f"unload {A}", "fail"):
        return  # Everything has ended. Only RES-RETRY says what the model is now.
    backend = driver.backend()
    expect(backend, has({"doubled": 0}), "a model was loaded while a copy of it was in memory", "RES-ONE-COPY")
    if hold.then == "work" and not {"unload", "forced unload"} & {hold.operation, *queue}:
        expect(backend, has({"interrupted": 0}), "a call ran on a model that was being unloaded", "RES-WAIT")
        calls = [outcome for name, outcome in zip(queue, outcomes[1:], strict=True) if name == "call"]
        expect(calls, [_SERVED] * len(calls), "a call was not served", "RES-WAIT")
    if hold.then == "fail":
        driver.script(hold.at, "work")
    expect(driver.attempt(_OPERATIONS["call"]), _SERVED, "the next call was not served")
    expect(driver.backend(), has({"copies": [A], "doubled": 0}), "the next call has no single copy", "RES-ONE-COPY")
    idle = has({"models": [has({"resident": True, "in_use": False})]})
    expect(driver.do(by("ann", LIST)), idle, "the model is not idle after all its calls", "RES-IN-USE")


@procedure(
    "residency/queued",
    "Whatever is queued ends, and leaves one usable copy",
    ["RES-NO-HANG", "RES-ONE-COPY", "RES-WAIT", "RES-IN-USE"],
    added="1.2",
)
def queued(trial: Trial) -> None:
    """A load, an unload or a call is held, while a call and another request arrive. `--thorough` tries every pair."""
    usual = [("call", "call"), ("call", "unload"), ("unload", "call"), ("list with it", "call")]
    every = list(product(["call", "load", "unload", "forced unload", "lock", "list with it"], repeat=2))
    _each_queue(trial, every if trial.thorough else usual, _expect_sound)


class _State(NamedTuple):
    resident: bool = False
    locked: bool = False
    locked_by_other_client: bool = False
    another_locked: bool = False


def _effects(name: str, state: _State, hold: _Hold) -> Iterator[tuple[_State, Any]]:
    """What the spec lets one operation do by itself: the state that it leaves, and its outcome."""

    def answer(**members: bool) -> Any:
        return {"result": has(members)}

    fails = hold.at.split()[0] if hold.then == "fail" else ""
    resident = state.resident or fails != "load"
    match name:
        case "load" if not resident:
            yield state, one_of(answer(ok=False), has({"error": has({"code": "load_failed"})}))
        case "load":
            yield state._replace(resident=True), answer(ok=True, loaded_new=not state.resident)
        case "list with it":
            yield state._replace(resident=resident, locked=resident, another_locked=False), answer(ok=resident)
        case "other client's list":
            yield state._replace(resident=resident, locked_by_other_client=resident), answer(ok=resident)
        case "list with another":
            yield state._replace(locked=False, another_locked=True), answer(ok=True)
        case "lock":
            yield state._replace(locked=state.resident), answer(ok=state.resident)
        case "unlock":
            yield state._replace(locked=False), answer()
        case "long call":
            yield state, has({})
        case "idle unload":
            yield state._replace(resident=state.resident and (fails == "unload" or any(state[1:3]))), answer()
        case _:
            kept = name == "unload" and (state.locked or state.locked_by_other_client)
            refused = kept or (state.resident and fails == "unload")
            if refused or hold.operation == "long call":  # An unload may fail for a running call.
                yield state, answer(ok=False)
            if not refused:
                yield state._replace(resident=False, locked=False), answer(ok=True, unloaded=state.resident)


def _ends(state: _State, history: Sequence[tuple[str, Any]], hold: _Hold) -> set[_State]:
    """The states that these operations could have left, one after the other, with these outcomes."""
    states = {state}
    for name, outcome in history:
        states = {after for before in states for after, due in _effects(name, before, hold) if matches(due, outcome)}
    return states


def _expect_serial(driver: Driver, hold: _Hold, queue: Sequence[str], outcomes: list[Any]) -> None:
    own, others = driver.locked(by("ann", LIST)), driver.locked(by("bob", LIST))
    end = _State(A in driver.backend()["copies"], A in own, A in others, B in own)
    start = _State(resident=bool(hold.before), locked="list with it" in hold.before)
    history = list(zip([hold.operation, *queue], outcomes, strict=True))
    if not any(end in _ends(start, order, hold) for order in permutations(history)):
        answers = "; ".join(f"{name}: {render(_gist(outcome))}" for name, outcome in history)
        raise Failure(f"no order of the operations explains their answers ({answers}) and {render(end._asdict())}")


def _gist(outcome: Any) -> Any:
    result = outcome.get("result")
    if not isinstance(result, dict):
        return outcome
    return {key: result[key] for key in ("ok", "loaded_new", "unloaded") if key in result}


@procedure("residency/queued-in-order", "What is queued acts on what it finds", ["RES-SERIAL"], added="1.2")
def queued_in_order(trial: Trial) -> None:
    """A load, an unload or a call is held, while two loads, unloads, locks or lists of locks arrive.

    Their answers, the copies and the locks must be those of some order of the three. `--thorough` tries every pair.
    """
    usual = [*permutations(["unload", "lock", "list with another"], 2), *permutations(["load", "list with it"])]
    usual += [("load", "load"), ("unload", "unload"), ("unload", "list with it")]
    every = list(product([name for name in _OPERATIONS if name != "call"], repeat=2))
    _each_queue(trial, every if trial.thorough else usual, _expect_serial)


@procedure(
    "residency/queued-setters",
    "Of setters that overlap, the one in force is replayed",
    ["RES-SERIAL"],
    added="1.2",
    needs=["host"],
)
def queued_setters(trial: Trial) -> None:
    """A list of locks is held at its load, while other lists and settings arrive. A restart must change nothing."""
    arrivals: list[list[list[str]]] = [[[]], [[B]], [[B], [A, C]]]
    for lists in arrivals:
        driver = Driver(trial, moment=0.005)
        driver.script(f"load {A}", "hold")
        tasks = driver.start(set_locks(A))
        driver.await_held(f"load {A}")
        for number, names in enumerate(lists):
            tasks += driver.start(set_locks(*names), set_idle(600 + number))
        driver.script(f"load {A}", "work")
        driver.finish(tasks)
        locks, setting = driver.locked(), driver.do(set_idle(-1))["idle_unload_s"]
        expect(locks, one_of([A], *lists), "lists of locks that overlapped were mixed")
        driver.do(RESTART)
        expect(driver.locked(), locks, "the list that was replayed is not the one that was in force")
        expect(driver.do(set_idle(-1)), has({"idle_unload_s": setting}), "another setting was replayed")
