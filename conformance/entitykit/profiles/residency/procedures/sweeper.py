"""The background sweeper, which the runner never asks to sweep. These run on either clock."""

from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Trial, expect
from entitykit.profiles.residency.procedures.driver import (
    BRIEF,
    A,
    B,
    C,
    Driver,
    begin_call,
    end_call,
    generate,
    let_threads_run,
    load,
    lock,
    set_idle,
)


@procedure("residency/sweeper", "Models idle out with nobody asking", ["RES-SWEEPER"], added="1.0", waits=True)
def sweeper(trial: Trial) -> None:
    """A model is loaded, and the setting shortened. The runner then only moves the clock and watches the backend.

    It does so again with a second model, which a sweep inside the setter cannot have unloaded.
    """
    driver = Driver(trial, A)
    driver.do(set_idle(BRIEF))
    driver.await_gone(A)
    driver.do(generate(B))
    driver.await_gone(B)


@procedure(
    "residency/sweeper-resumes", "The sweeper outlasts a spell with it off", ["RES-SWEEPER"], added="1.0", waits=True
)
def sweeper_resumes(trial: Trial) -> None:
    """The idle unload is turned off, a model is loaded, and it is turned on again. The model must go unasked."""
    driver = Driver(trial)
    driver.do(set_idle(0))
    let_threads_run()
    driver.do(load(A), set_idle(BRIEF))
    driver.await_gone(A)


@procedure(
    "residency/sweeper-survives",
    "A failed unload does not stop the sweeper",
    ["RES-SWEEP-ERROR", "RES-SWEEPER"],
    added="1.0",
    waits=True,
)
def sweeper_survives(trial: Trial) -> None:
    """Once the sweeper is seen to work, one model's unload is made to fail. Later models must still go."""
    driver = Driver(trial, B)
    driver.script(f"unload {A}", "fail")
    driver.do(set_idle(BRIEF))
    driver.await_gone(B)
    driver.do(load(A))
    for name in (B, C):
        driver.do(load(name))
        driver.await_gone(name, "RES-SWEEP-ERROR")


@procedure(
    "residency/sweeper-spares",
    "The background sweeper spares locked and busy models",
    ["RES-LOCKED-STAYS", "RES-BUSY", "RES-SWEEPER"],
    added="1.0",
    waits=True,
)
def sweeper_spares(trial: Trial) -> None:
    """One model is locked and one is in a call, while a third idles out unasked, twice."""
    driver = Driver(trial, A)
    driver.do(lock(A), begin_call(B), set_idle(BRIEF))
    for _ in range(2):
        driver.do(load(C))
        driver.await_gone(C)
    expect(
        driver.backend(), has({"interrupted": 0}), "the sweeper unloaded a model in the middle of a call", "RES-BUSY"
    )
    expect(driver.backend(), has({"copies": [A, B]}), "the sweeper unloaded a locked model")
    driver.do(end_call())
