"""Timers that are stale, overflow, are never armed again, or count in the wrong unit. Every bound is one-sided."""

import sys
import time

from entitykit.cases.matching import between, has
from entitykit.cases.model import Case, procedure
from entitykit.cases.trial import Call, Failure, Trial, expect
from entitykit.profiles.residency.procedures.driver import (
    BRIEF,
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
    let_threads_run,
    load,
    lock,
    set_idle,
    set_locks,
    unlock,
)

_OVERFLOWING = [2**31 / 1e3 + 1, 2**32 / 1e3 + 0.01, 2**31, 2**32 + 0.01, 2**63 / 1e9 + 1, 1e300, sys.float_info.max]
"""Settings just past what 32 bits of milliseconds or seconds hold, or 64 bits of nanoseconds."""
_WINDOW = 1.1
"""Longer than a sweep period, so that an unload at the very next sweep is seen to be early."""
_SLACK = 0.05


def _expect_no_stale_timer(driver: Driver) -> None:
    """A model is used under a short setting, and outlasts it under very long ones."""
    started = time.monotonic()
    driver.do(set_idle(0.3), generate(A), set_idle(3600))
    if not driver.has_clock and time.monotonic() - started > 0.3 - _SLACK:
        driver.do(generate(A))  # The machine was so slow that the model may have gone rightly.
    for seconds in _OVERFLOWING:
        driver.do(set_idle(seconds), generate(B))
        time.sleep(0.06)
        message = f"a model went within a second of a call, and the setting is now {seconds:g} s"
        expect(driver.backend(), has({"copies": [A, B]}), message, "RES-CHANGE")


def _expect_timers_armed_again(driver: Driver) -> None:
    """Models are kept in every way while their time runs out. Each is then let go by itself, and must idle out."""
    kept: dict[str, tuple[list[Call], Call]] = {
        "mlx/unlocked": ([load("mlx/unlocked"), lock("mlx/unlocked")], unlock("mlx/unlocked")),
        "mlx/unlisted": ([by("ann", set_locks("mlx/unlisted"))], by("ann", set_locks())),
        "mlx/ownerless": ([by("bob", set_locks("mlx/ownerless"))], ("residency.close_client", {"client": "bob"})),
        "mlx/answered": ([begin_call("mlx/answered")], end_call()),
        "mlx/failed": ([begin_call("mlx/failed", "bad")], ("residency.end_call", {"call": "bad", "fail": True})),
    }
    driver.do(*(call for keeping, _ in kept.values() for call in keeping), set_idle(BRIEF), set_idle(-1), load(C))
    for name in (A, B, C):
        driver.await_gone(name)
    for name, (_, letting_go) in kept.items():
        driver.attempt(letting_go)
        driver.await_gone(name)


@procedure(
    "residency/timers",
    "No timer is stale, overflows or is left unarmed",
    ["RES-SWEEPER", "RES-CHANGE"],
    added="1.2",
    waits=True,
)
def timers(trial: Trial) -> None:
    """Real time passes under settings that overflow a timer, and no model may go. Under a short setting, models are
    then unlocked, lose their client or end their call, and the host restarts. Each model must go unasked.
    """
    driver = Driver(trial)
    _expect_no_stale_timer(driver)
    _expect_timers_armed_again(driver)
    if "host" in trial.capabilities:
        driver.do(RESTART, generate(A))
        driver.await_gone(A)


def _expect_real_times(driver: Driver) -> None:
    """Two calls are stamped in epoch seconds, as far apart as they really were."""
    stamps, moments = [], []
    for _ in range(2):
        sent = time.monotonic()
        driver.do(generate(A))
        moments.append((sent, time.monotonic()))
        stamps.append(driver.row(A)["last_used_at"])
        time.sleep(3 * _SLACK)
    now, (first, second) = time.time(), moments
    expect(stamps, [between(now - 600, now + 600)] * 2, "`last_used_at` is not in epoch seconds", "RES-LAST-USED")
    apart = between(second[0] - first[1] - _SLACK, second[1] - first[0] + _SLACK)
    expect(stamps[1] - stamps[0], apart, "two `last_used_at` are not as far apart as their calls", "RES-LAST-USED")


def _expect_whole_windows(driver: Driver, since: dict[str, float]) -> None:
    """Each model goes, though it is listed all the while, and no sooner than a window after its moment."""

    def all_gone() -> bool:
        driver.do(LIST)
        for name in set(since) - set(driver.backend()["copies"]):
            if (lasted := time.monotonic() - since.pop(name)) < _WINDOW - _SLACK:
                raise Failure(f"{name} was unloaded {lasted:.2f} s after its last use, under a setting of {_WINDOW} s")
        return not since

    driver.await_true(all_gone, "a model that was due stayed in memory", "RES-SWEEPER")


def real_time(trial: Trial) -> None:
    """On the real clock and under a setting of 1.1 s, one model is loaded, one used twice, one locked and one busy.

    Each must get its whole window, and then go. A row's times must be the real ones.
    """
    driver, loaded, busy = Driver(trial, real_clock=True), "mlx/loaded", "mlx/busy"
    driver.do(set_locks(C), begin_call(busy))
    _expect_real_times(driver)
    since = {loaded: time.monotonic()}
    driver.do(set_idle(_WINDOW), load(loaded), generate(A))
    time.sleep(_WINDOW / 4)
    since[A] = time.monotonic()
    driver.do(generate(A))
    _expect_whole_windows(driver, since)
    expect(driver.backend(), has({"interrupted": 0}), "a model was unloaded in the middle of a call", "RES-BUSY")
    since = {busy: time.monotonic()}
    driver.do(end_call())
    _expect_whole_windows(driver, since)
    expect(driver.backend(), has({"copies": [C]}), "a locked model was unloaded", "RES-LOCKED-STAYS")


_REAL_TIME = (
    "residency/real-time",
    "On the real clock, each model gets its window and no more",
    ["RES-IDLE", "RES-SWEEPER", "RES-LAST-USED", "RES-BUSY", "RES-LOCKED-STAYS"],
)
real_time_on_request = procedure(*_REAL_TIME, added="1.2", needs=["real-clock"], waits=True)(real_time)
real_time_always = procedure(*_REAL_TIME, added="1.2", unless=["clock"], waits=True)(real_time)


def _period_case(name: str, setting: float, period: float) -> Case:
    title = f"Under a setting of {setting:g} s, a sweep comes within {period:g} s"

    @procedure(
        f"residency/period/{name}", title, ["RES-SWEEPER"], added="1.2", needs=["clock"], waits=True, thorough=True
    )
    def sweeps_in_time(trial: Trial) -> None:
        """A model falls due with no sweep. A period and a few seconds then pass, on both clocks."""
        driver = Driver(trial)
        driver.do(set_idle(setting), load(A))
        driver.pass_time(0)
        let_threads_run()
        driver.do(("residency.move_clock", {"seconds": setting}))
        deadline = time.monotonic() + period
        while time.monotonic() < deadline and A in driver.backend()["copies"]:
            time.sleep(1)
            driver.do(("residency.move_clock", {"seconds": 1}))
        driver.await_gone(A)

    return sweeps_in_time


period_of_a_quarter = _period_case("quarter", setting=100, period=25)
period_of_a_minute = _period_case("minute", setting=3600, period=60)
