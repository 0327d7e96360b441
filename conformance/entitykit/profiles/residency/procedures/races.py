"""What arrives while the backend holds a load, an unload or a call open. These run on either clock."""

from entitykit.cases.matching import has, one_of
from entitykit.cases.model import procedure
from entitykit.cases.trial import Failure, Trial, expect
from entitykit.profiles.residency.procedures.rig import (
    A,
    B,
    Rig,
    begin_call,
    end_call,
    generate,
    let_threads_run,
    load,
    lock,
    pair,
    set_idle,
    set_locks,
    unload,
)

_CROWD = 6
_SERVED = {"result": A}
_OK = {"result": has({"ok": True})}


@procedure("residency/race-loads", "Racing first uses load one copy", ["RES-ONE-COPY", "RES-NO-HANG"], added="1.0")
def race_loads(trial: Trial) -> None:
    """While a load is held, calls, loads and a list of locks ask for the same model, from two clients."""
    rig = Rig(trial)
    rig.script(f"load {A}", "hold")
    tasks = rig.start(generate(A))
    rig.await_held(f"load {A}")
    bob = {"client": "bob", **pair(A)}
    tasks += rig.start(generate(A), ("residency.generate", bob), load(A), set_locks(A))
    rig.script(f"load {A}", "work")
    outcomes = rig.finish(tasks)
    rig.expect_safe()
    expect(outcomes, [_SERVED] * 3 + [_OK] * 2, "a request that came during a load was not served")
    expect(rig.backend(), has({"copies": [A], "loads": 1}), "the requests did not share one load")


@procedure("residency/race-failed-load", "A failed load strands nobody", ["RES-NO-HANG"], added="1.0")
def race_failed_load(trial: Trial) -> None:
    """Several calls wait for a load, which then fails. Each must end, and a later call must be served."""
    rig = Rig(trial)
    rig.script(f"load {A}", "hold")
    tasks = rig.start(*[generate(A)] * _CROWD)
    rig.await_held(f"load {A}")
    rig.script(f"load {A}", "fail")
    expect(rig.finish(tasks), [{"error": has({"code": "load_failed"})}] * _CROWD, "a call did not report the failure")
    rig.script(f"load {A}", "work")
    expect(rig.finish(rig.start(generate(A))), [_SERVED], "the model could not be used after a failed load")


@procedure(
    "residency/race-unload",
    "Calls during an idle unload wait, and reload",
    ["RES-WAIT", "RES-ONE-COPY", "RES-NO-HANG"],
    added="1.0",
)
def race_unload(trial: Trial) -> None:
    """An idle unload is held open while several calls arrive. Each must be served, by a new copy."""
    rig = Rig(trial, A)
    sweep = rig.hold_idle_unload(A)
    calls = rig.start(*[generate(A)] * _CROWD)
    rig.script(f"unload {A}", "work")
    outcomes = rig.finish(calls)
    rig.finish(sweep)
    rig.expect_safe()
    expect(outcomes, [_SERVED] * _CROWD, "a call that came during an idle unload was not served")


@procedure("residency/race-failed-unload", "A failed unload strands nobody", ["RES-NO-HANG"], added="1.0")
def race_failed_unload(trial: Trial) -> None:
    """Several calls wait for an idle unload, which then fails. Each must end, in whatever way."""
    rig = Rig(trial, A)
    tasks = rig.hold_idle_unload(A) + rig.start(*[generate(A)] * _CROWD)
    rig.script(f"unload {A}", "fail")
    rig.finish(tasks)


def _spared_so_far(rig: Rig) -> str:
    """Of two models that are due, the one whose unload is not the first that the backend holds."""
    return B if f"unload {A}" in rig.backend()["held"] else A


def _release_unloads(rig: Rig) -> None:
    for name in (A, B):
        rig.script(f"unload {name}", "work")


@procedure("residency/race-sweep", "A sweep looks again before it unloads", ["RES-BUSY", "RES-NO-HANG"], added="1.0")
def race_sweep(trial: Trial) -> None:
    """Two models are due. While the unload of one is held, a call begins on the other, and outlasts the sweep."""
    rig = Rig(trial, A, B)
    tasks = rig.hold_idle_unload(A, B)
    tasks += rig.start(begin_call(_spared_so_far(rig)))
    _release_unloads(rig)
    rig.finish(tasks)
    let_threads_run()
    rig.expect_safe()
    rig.do(end_call())


@procedure("residency/race-lock", "A lock that is granted holds a resident model", ["RES-LOCK-RACE"], added="1.0")
def race_lock(trial: Trial) -> None:
    """Two models are due. While an unload is held, both are locked. A lock may be refused, but not be empty."""
    rig = Rig(trial, A, B)
    sweep = rig.hold_idle_unload(A, B)
    locks = rig.start(lock(A), lock(B))
    _release_unloads(rig)
    outcomes = rig.finish(locks + sweep)
    let_threads_run()
    for name, outcome in zip((A, B), outcomes, strict=False):
        if outcome and outcome["result"]["ok"] and name not in rig.backend()["copies"]:
            raise Failure(f"the lock on {name} was granted, and the sweep unloaded it all the same")


@procedure("residency/race-explicit-unload", "A call keeps off a copy that is going", ["RES-UNLOAD-RACE"], added="1.0")
def race_explicit_unload(trial: Trial) -> None:
    """A call arrives while an explicit unload is held. It may be served by a new copy, or be refused."""
    rig = Rig(trial, A)
    rig.script(f"unload {A}", "hold")
    tasks = rig.start(unload(A))
    rig.await_held(f"unload {A}")
    tasks += rig.start(generate(A))
    rig.script(f"unload {A}", "work")
    rig.finish(tasks)
    rig.expect_safe()


@procedure("residency/unload-held", "An unload answers once the memory is back", ["RES-FREED"], added="1.0")
def unload_held(trial: Trial) -> None:
    """While the backend holds an unload open, `unload_model_residency` must not have answered."""
    rig = Rig(trial, A)
    rig.script(f"unload {A}", "hold")
    tasks = rig.start(unload(A))
    rig.await_held(f"unload {A}")
    expect(rig.outcome(tasks[0]), None, "the unload answered while the backend still held the memory")
    rig.script(f"unload {A}", "work")
    expect(rig.finish(tasks), [{"result": has({"unloaded": True})}], "the unload did not report its success")


@procedure(
    "residency/unload-busy", "An unload during a call tells the truth", ["RES-FREED", "RES-NO-HANG"], added="1.0"
)
def unload_busy(trial: Trial) -> None:
    """An unload may wait for a running call, cancel it or fail. Its answer must agree with the backend."""
    rig = Rig(trial)
    rig.do(begin_call(A))
    tasks = rig.start(unload(A))
    tasks += rig.start(end_call())
    answer = rig.finish(tasks)[0]
    freed = not rig.backend()["copies"]
    expect(answer, {"result": has({"ok": freed, "unloaded": freed})}, "the answer does not agree with the backend")


@procedure("residency/overlapping-calls", "A model is busy until its last call ends", ["RES-BUSY"], added="1.0")
def overlapping_calls(trial: Trial) -> None:
    """A second call begins, or is queued, before the first ends. The model must stay in use for it."""
    rig = Rig(trial)
    rig.do(begin_call(A, "first"))
    second = rig.start(begin_call(A, "second"))
    rig.do(end_call("first"))
    rig.finish(second)
    rig.pass_time(7200)
    rig.expect_safe()
    expect(rig.row(A), has({"in_use": True, "idle_unload_at": None}), "the first call's end made the model idle")
    rig.do(end_call("second"))
    expect(rig.row(A), has({"in_use": False}), "the model is still in use after both calls")


@procedure(
    "residency/slow-load", "The time that a load takes is not idle time", ["RES-IDLE"], added="1.0", needs=["clock"]
)
def slow_load(trial: Trial) -> None:
    """A load is held for longer than the setting. The model must get its whole window after that."""
    rig = Rig(trial)
    rig.script(f"load {A}", "hold")
    tasks = rig.start(load(A))
    rig.await_held(f"load {A}")
    rig.do(("residency.move_clock", {"seconds": 5000}))
    rig.script(f"load {A}", "work")
    rig.finish(tasks)
    rig.pass_time(3599)
    expect(rig.backend(), has({"copies": [A], "loads": 1}), "the idle time ran from the start of the load")


@procedure(
    "residency/replay-first",
    "Nobody is served, and no setting lost, during a replay",
    ["RES-REPLAY-FIRST", "RES-NO-HANG"],
    added="1.0",
    needs=["host"],
)
def replay_first(trial: Trial) -> None:
    """A replay is held at the load of a locked model, while a listing and a new setting arrive."""
    rig = Rig(trial)
    rig.do(set_locks(A), set_idle(600))
    rig.script(f"load {A}", "hold")
    tasks = rig.start(("residency.restart_host", {}))
    rig.await_held(f"load {A}")
    tasks += rig.start(set_idle(900), ("list_model_residency", {}))
    rig.script(f"load {A}", "work")
    listing = rig.finish(tasks)[-1]
    replayed = has({"resident": True, "locked": True, "idle_unload_s": one_of(600, 900)})
    expect(listing, {"result": has({"models": [replayed]})}, "a listing was served before the replay had ended")
    expect(rig.row(A), has({"idle_unload_s": 900}), "the setting that came during the replay was lost")
