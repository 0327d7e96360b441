"""For an implementation without the `clock` capability: each replaces the exact case of the same id.

Every bound is one-sided, so a slow machine cannot break it. A model must not be seen gone too soon after a request
was *sent*; it has many seconds to go; and "never" lasts until a control model has gone.
"""

import time
from collections.abc import Callable

from entitykit.cases.matching import between, has
from entitykit.cases.model import Case, procedure
from entitykit.cases.trial import Call, Failure, Trial, expect
from entitykit.profiles.residency.procedures.driver import (
    BRIEF,
    TWO_PERIODS,
    A,
    B,
    Driver,
    begin_call,
    end_call,
    generate,
    load,
    lock,
    pair,
    set_idle,
)

_WINDOW = 1.5
"""Longer than a sweep period, so that an unload at the very next sweep is seen to be early."""
_CLOCK_SLACK = 0.05
_DAY = 86_400


def _on_real_clock(name: str, title: str, *requirements: str) -> Callable[[Callable[[Trial], None]], Case]:
    return procedure(f"residency/{name}", title, requirements, added="1.0", unless=["clock"], waits=True)


def _expect_whole_window(driver: Driver, request: Call, what: str) -> None:
    sent = time.monotonic()
    driver.do(request)
    driver.await_gone(A)
    if (lasted := time.monotonic() - sent) < _WINDOW - _CLOCK_SLACK:
        raise Failure(f"{A} was unloaded {lasted:.2f} s after {what}, under a setting of {_WINDOW} s")


def _outlast_control(driver: Driver) -> None:
    driver.do(load(B))
    driver.await_gone(B)


@_on_real_clock("idle-reload", "A model gets its window, goes, and comes back", "RES-IDLE", "RES-CALL", "RES-SWEEPER")
def idle_reload(trial: Trial) -> None:
    """A model is loaded under a setting of 1.5 s. It must last that long, go, and be loaded by the next call."""
    driver = Driver(trial)
    driver.do(set_idle(_WINDOW))
    _expect_whole_window(driver, load(A), "its load")
    driver.do(set_idle(3600), generate(A))
    expect(driver.backend(), has({"copies": [A], "loads": 2}), "the next call did not load it again", "RES-CALL")


@_on_real_clock("idle-freed", "A model that is listed as gone holds no memory", "RES-FREED")
def idle_freed(trial: Trial) -> None:
    """Under a short setting, the model's memory must come back."""
    driver = Driver(trial, A)
    driver.do(set_idle(BRIEF))
    driver.await_gone(A, "RES-FREED")


@_on_real_clock("long-call", "A long call is not interrupted", "RES-BUSY", "RES-SWEEPER")
def long_call(trial: Trial) -> None:
    """A call stays open until two models that were loaded after it began have idled out, one after the other."""
    driver = Driver(trial)
    driver.do(begin_call(A), set_idle(BRIEF))
    _outlast_control(driver)
    _outlast_control(driver)
    expect(driver.backend(), has({"copies": [A], "interrupted": 0}), "the model was unloaded in the middle of a call")
    driver.do(end_call())


@_on_real_clock("window-after-call", "The window runs from the end of a call", "RES-USE", "RES-SWEEPER")
def window_after_call(trial: Trial) -> None:
    """A call lasts longer than the setting of 1.5 s. The model must then stay for another 1.5 s."""
    driver = Driver(trial)
    driver.do(set_idle(_WINDOW), begin_call(A))
    _outlast_control(driver)
    _expect_whole_window(driver, end_call(), "the end of a long call")


@_on_real_clock("watched", "A model idles out while it is being watched", "RES-NOT-USE", "RES-SWEEPER")
def watched(trial: Trial) -> None:
    """Once the sweeper is seen to work, a model is listed without pause. It must go, and stay gone."""
    driver = Driver(trial)
    driver.do(set_idle(_WINDOW))
    _outlast_control(driver)
    driver.do(load(A))
    driver.await_gone(A, "RES-NOT-USE", meanwhile=lambda: driver.row(A))
    driver.row(A)
    expect(driver.backend(), has({"copies": [], "loads": 2}), "a listing loaded the model again")


@_on_real_clock("locked-stays", "A locked model stays until it is unlocked", "RES-LOCKED-STAYS", "RES-UNLOCK")
def locked_stays(trial: Trial) -> None:
    """A locked model outlasts two that idle out, one after the other. Unlocked, it goes too."""
    driver = Driver(trial, A)
    driver.do(lock(A), set_idle(BRIEF))
    _outlast_control(driver)
    _outlast_control(driver)
    expect(driver.backend(), has({"copies": [A], "loads": 3}), "the locked model was unloaded")
    driver.do(("unlock_model_residency", pair(A)))
    driver.await_gone(A, "RES-UNLOCK")


@_on_real_clock("off-stays", "With the idle unload off, a model stays", "RES-OFF")
def off_stays(trial: Trial) -> None:
    """A short setting is replaced by 0. A model must then outlast two sweep periods."""
    driver = Driver(trial)
    driver.do(set_idle(BRIEF), set_idle(0), generate(A))
    time.sleep(BRIEF + TWO_PERIODS)
    expect(driver.backend(), has({"copies": [A], "loads": 1}), "the model was unloaded although the idle unload is off")


@_on_real_clock("row-times", "A row's times are epoch seconds", "RES-DEADLINE", "RES-LAST-USED")
def row_times(trial: Trial) -> None:
    """`last_used_at` must be within a day of the runner's clock, and `idle_unload_at` one setting after it."""
    driver, started = Driver(trial), time.monotonic()
    driver.do(generate(A))
    row, now = driver.row(A), time.time()
    message = "`last_used_at` is not the time of the call in epoch seconds"
    expect(row, has({"last_used_at": between(now - _DAY, now + _DAY)}), message, "RES-LAST-USED")
    # Until a sweep has seen the model, its idle time may start "now".
    due, since_call = row["last_used_at"] + 3600, time.monotonic() - started
    in_time = between(due - _CLOCK_SLACK, due + since_call + _CLOCK_SLACK)
    expect(row, has({"idle_unload_at": in_time}), "`idle_unload_at` is not one setting after the last use")
