"""What arrives while the backend holds a load, an unload or a call open. These run on either clock."""

from entitykit.cases.matching import has, one_of
from entitykit.cases.model import procedure
from entitykit.cases.trial import Failure, Trial, expect
from entitykit.profiles.residency.procedures.driver import (
    A,
    B,
    Driver,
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
    driver = Driver(trial)
    driver.script(f"load {A}", "hold")
    tasks = driver.start(generate(A))
    driver.await_held(f"load {A}")
    bob = {"client": "bob", **pair(A)}
    tasks += driver.start(generate(A), ("residency.generate", bob), load(A), set_locks(A))
    driver.script(f"load {A}", "work")
    outcomes = driver.finish(tasks)
    driver.expect_safe()
    expect(outcomes, [_SERVED] * 3 + [_OK] * 2, "a request that came during a load was not served")
    expect(driver.backend(), has({"copies": [A], "loads": 1}), "the requests did not share one load")


@procedure("residency/race-failed-load", "A failed load strands nobody", ["RES-NO-HANG"], added="1.0")
def race_failed_load(trial: Trial) -> None:
    """Several calls wait for a load, which then fails. Each must end, and a later call must be served."""
    driver = Driver(trial)
    driver.script(f"load {A}", "hold")
    tasks = driver.start(*[generate(A)] * _CROWD)
    driver.await_held(f"load {A}")
    driver.script(f"load {A}", "fail")
    expect(
        driver.finish(tasks), [{"error": has({"code": "load_failed"})}] * _CROWD, "a call did not report the failure"
    )
    driver.script(f"load {A}", "work")
    expect(driver.finish(driver.start(generate(A))), [_SERVED], "the model could not be used after a failed load")


@procedure(
    "residency/race-unload",
    "Calls during an idle unload wait, and reload",
    ["RES-WAIT", "RES-ONE-COPY", "RES-NO-HANG"],
    added="1.0",
)
def race_unload(trial: Trial) -> None:
    """An idle unload is held open while several calls arrive. Each must be served, by a new copy."""
    driver = Driver(trial, A)
    sweep = driver.hold_idle_unload(A)
    calls = driver.start(*[generate(A)] * _CROWD)
    driver.script(f"unload {A}", "work")
    outcomes = driver.finish(calls)
    driver.finish(sweep)
    driver.expect_safe()
    expect(outcomes, [_SERVED] * _CROWD, "a call that came during an idle unload was not served")


@procedure("residency/race-failed-unload", "A failed unload strands nobody", ["RES-NO-HANG"], added="1.0")
def race_failed_unload(trial: Trial) -> None:
    """Several calls wait for an idle unload, which then fails. Each must end, in whatever way."""
    driver = Driver(trial, A)
    tasks = driver.hold_idle_unload(A) + driver.start(*[generate(A)] * _CROWD)
    driver.script(f"unload {A}", "fail")
    driver.finish(tasks)


def _spared_so_far(driver: Driver) -> str:
    """Of two models that are due, the one whose unload is not the first that the backend holds."""
    return B if f"unload {A}" in driver.backend()["held"] else A


def _release_unloads(driver: Driver) -> None:
    for name in (A, B):
        driver.script(f"unload {name}", "work")


@procedure("residency/race-sweep", "A sweep looks again before it unloads", ["RES-BUSY", "RES-NO-HANG"], added="1.0")
def race_sweep(trial: Trial) -> None:
    """Two models are due. While the unload of one is held, a call begins on the other, and outlasts the sweep."""
    driver = Driver(trial, A, B)
    tasks = driver.hold_idle_unload(A, B)
    tasks += driver.start(begin_call(_spared_so_far(driver)))
    _release_unloads(driver)
    driver.finish(tasks)
    let_threads_run()
    driver.expect_safe()
    driver.do(end_call())


@procedure("residency/race-lock", "A lock that is granted holds a resident model", ["RES-LOCK-RACE"], added="1.0")
def race_lock(trial: Trial) -> None:
    """Two models are due. While an unload is held, both are locked. A lock may be refused, but not be empty."""
    driver = Driver(trial, A, B)
    sweep = driver.hold_idle_unload(A, B)
    locks = driver.start(lock(A), lock(B))
    _release_unloads(driver)
    outcomes = driver.finish(locks + sweep)
    let_threads_run()
    for name, outcome in zip((A, B), outcomes, strict=False):
        if outcome and outcome["result"]["ok"] and name not in driver.backend()["copies"]:
            raise Failure(f"the lock on {name} was granted, and the sweep unloaded it all the same")


@procedure("residency/race-explicit-unload", "A call keeps off a copy that is going", ["RES-UNLOAD-RACE"], added="1.0")
def race_explicit_unload(trial: Trial) -> None:
    """A call arrives while an explicit unload is held. It may be served by a new copy, or be refused."""
    driver = Driver(trial, A)
    driver.script(f"unload {A}", "hold")
    tasks = driver.start(unload(A))
    driver.await_held(f"unload {A}")
    tasks += driver.start(generate(A))
    driver.script(f"unload {A}", "work")
    driver.finish(tasks)
    driver.expect_safe()


@procedure("residency/unload-held", "An unload answers once the memory is back", ["RES-FREED"], added="1.0")
def unload_held(trial: Trial) -> None:
    """While the backend holds an unload open, `unload_model_residency` must not have answered."""
    driver = Driver(trial, A)
    driver.script(f"unload {A}", "hold")
    tasks = driver.start(unload(A))
    driver.await_held(f"unload {A}")
    expect(driver.outcome(tasks[0]), None, "the unload answered while the backend still held the memory")
    driver.script(f"unload {A}", "work")
    expect(driver.finish(tasks), [{"result": has({"unloaded": True})}], "the unload did not report its success")


@procedure(
    "residency/unload-busy", "An unload during a call tells the truth", ["RES-FREED", "RES-NO-HANG"], added="1.0"
)
def unload_busy(trial: Trial) -> None:
    """An unload may wait for a running call, cancel it or fail. Its answer must agree with the backend."""
    driver = Driver(trial)
    driver.do(begin_call(A))
    tasks = driver.start(unload(A))
    tasks += driver.start(end_call())
    answer = driver.finish(tasks)[0]
    freed = not driver.backend()["copies"]
    expect(answer, {"result": has({"ok": freed, "unloaded": freed})}, "the answer does not agree with the backend")


@procedure("residency/overlapping-calls", "A model is busy until its last call ends", ["RES-BUSY"], added="1.0")
def overlapping_calls(trial: Trial) -> None:
    """A second call begins, or is queued, before the first ends. The model must stay in use for it."""
    driver = Driver(trial)
    driver.do(begin_call(A, "first"))
    second = driver.start(begin_call(A, "second"))
    driver.do(end_call("first"))
    driver.finish(second)
    driver.pass_time(7200)
    driver.expect_safe()
    expect(driver.row(A), has({"in_use": True, "idle_unload_at": None}), "the first call's end made the model idle")
    driver.do(end_call("second"))
    expect(driver.row(A), has({"in_use": False}), "the model is still in use after both calls")


@procedure(
    "residency/slow-load", "The time that a load takes is not idle time", ["RES-IDLE"], added="1.0", needs=["clock"]
)
def slow_load(trial: Trial) -> None:
    """A load is held for longer than the setting. The model must get its whole window after that."""
    driver = Driver(trial)
    driver.script(f"load {A}", "hold")
    tasks = driver.start(load(A))
    driver.await_held(f"load {A}")
    driver.do(("residency.move_clock", {"seconds": 5000}))
    driver.script(f"load {A}", "work")
    driver.finish(tasks)
    driver.pass_time(3599)
    expect(driver.backend(), has({"copies": [A], "loads": 1}), "the idle time ran from the start of the load")


@procedure(
    "residency/replay-first",
    "Nobody is served, and no setting lost, during a replay",
    ["RES-REPLAY-FIRST", "RES-NO-HANG"],
    added="1.0",
    needs=["host"],
)
def replay_first(trial: Trial) -> None:
    """A replay is held at the load of a locked model, while a listing and a new setting arrive."""
    driver = Driver(trial)
    driver.do(set_locks(A), set_idle(600))
    driver.script(f"load {A}", "hold")
    tasks = driver.start(("residency.restart_host", {}))
    driver.await_held(f"load {A}")
    tasks += driver.start(set_idle(900), ("list_model_residency", {}))
    driver.script(f"load {A}", "work")
    listing = driver.finish(tasks)[-1]
    replayed = has({"resident": True, "locked": True, "idle_unload_s": one_of(600, 900)})
    expect(listing, {"result": has({"models": [replayed]})}, "a listing was served before the replay had ended")
    expect(driver.row(A), has({"idle_unload_s": 900}), "the setting that came during the replay was lost")
