"""Each kind of failure and refusal, again and again. None may use anything up, or leave anything behind."""

from typing import Any

from entitykit.cases.matching import has, one_of
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Failure, Trial, expect
from entitykit.profiles.residency.procedures.driver import (
    RESTART,
    A,
    B,
    C,
    Driver,
    begin_call,
    by,
    generate,
    load,
    lock,
    script,
    set_idle,
    set_locks,
    unload,
)

_MISSING, _STUCK = "mlx/missing", "mlx/stuck"
_FAILED = one_of({"result": has({"ok": False})}, {"error": has({})})

_FAILED_LOADS: dict[str, list[Call]] = {
    "failed loads": [load(_MISSING)],
    "calls whose load failed": [generate(_MISSING)],
    "lists with a load that failed": [set_locks(A, _MISSING)],
}
_FAILURES: dict[str, list[Call]] = {
    **_FAILED_LOADS,
    "failed calls": [begin_call(A), ("residency.end_call", {"call": "long", "fail": True})],
    "failed unloads": [unload(_STUCK)],
}
"""The last call of each fails."""
_REFUSALS: dict[str, list[Call]] = {
    "loads from an unknown provider": [load("nowhere/a")],
    "refused unloads": [by("bob", unload(A))],
    "refused locks": [lock(_MISSING)],
    "refused settings": [set_idle(-1)],
    "malformed lists": [("set_model_residency_locks", {"locks": [["mlx", "b"], ["mlx"]]})],
}


def _troubled(trial: Trial) -> Driver:
    driver = Driver(trial, _STUCK)
    driver.do_many([by("bob", load(A)), set_locks(A), set_idle(600)])
    driver.do_many([script(f"load {_MISSING}", "fail"), script(f"unload {_STUCK}", "fail")])
    return driver


def _repeat(driver: Driver, calls: list[Call], times: int) -> list[Any]:
    return [[driver.attempt(call) for call in calls][-1] for _ in range(times)]


def _expect_in_order(driver: Driver) -> None:
    kept = has({"locked": True, "in_use": False, "idle_unload_s": 600})
    expect(driver.row(A), kept, "the locked model is not as it was", "RES-LOCKED-STAYS")
    driver.script(f"load {_MISSING}", "work")
    for name in (A, B, _MISSING):
        expect(driver.attempt(generate(name)), {"result": name}, "a call was not served", "RES-CALL")
    expect(driver.attempt(unload(B)), {"result": has({"unloaded": True})}, "an unload did not work", "RES-UNLOAD")
    for setter in (set_locks(C), set_idle(900)):
        expect(driver.attempt(setter), {"result": has({"ok": True})}, "a setter did not work")
    if driver.has_clock:
        driver.pass_time(900)
        left = [name for name in driver.backend()["copies"] if name != _STUCK]
        expect(left, [C], "the models that were due did not go", "RES-IDLE")


@procedure(
    "residency/recovery",
    "After many failures of any kind, everything still works",
    ["RES-NO-HANG", "RES-LOCKED-STAYS", "RES-CALL", "RES-UNLOAD", "RES-IDLE", "RES-REPLAY"],
    added="1.2",
)
def recovery(trial: Trial) -> None:
    """Each failure comes 18 times and each refusal 6 times, or 340 with `--thorough`. Ordinary requests follow."""
    for trouble, calls in (_FAILURES | _REFUSALS).items():
        times = 340 if trial.thorough else 18 if trouble in _FAILURES else 6
        driver = _troubled(trial)
        try:
            outcomes = _repeat(driver, calls, times)
            if trouble != "failed unloads":  # Only RES-RETRY says that the model is still there for a second one.
                expect(outcomes, [_FAILED] * times, "a request that had failed passed for a success", "RES-CALL")
            _expect_in_order(driver)
            if "host" in trial.capabilities:
                driver.attempt(RESTART)
                replayed = has({"locked": True, "idle_unload_s": 900})
                expect(driver.row(C), replayed, "the last settings were not replayed", "RES-REPLAY")
        except Failure as failure:
            failure.args = (f"{failure} (during or after {times} {trouble})",)
            raise


@procedure("residency/one-attempt", "A load that fails is not repeated unasked", ["RES-ONE-ATTEMPT"], added="1.2")
def one_attempt(trial: Trial) -> None:
    """The backend counts its loads while each kind of request fails three times, and in a replay."""
    replay = {"replays with a load that failed": [RESTART]} if "host" in trial.capabilities else {}
    for trouble, calls in (_FAILED_LOADS | replay).items():
        driver = _troubled(trial)
        if calls == [RESTART]:
            driver.attempt(set_locks(_MISSING))
        before = driver.backend()["loads"]
        _repeat(driver, calls, 3)
        expect(driver.backend()["loads"] - before, 3, f"3 {trouble} did not ask the backend for 3 loads")
