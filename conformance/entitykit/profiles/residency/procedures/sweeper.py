"""The background sweeper, which the runner never asks to sweep. These run on either clock."""

from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Trial, expect
from entitykit.profiles.residency.procedures.rig import (
    BRIEF,
    A,
    B,
    C,
    Rig,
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
    rig = Rig(trial, A)
    rig.do(set_idle(BRIEF))
    rig.await_gone(A)
    rig.do(generate(B))
    rig.await_gone(B)


@procedure(
    "residency/sweeper-resumes", "The sweeper outlasts a spell with it off", ["RES-SWEEPER"], added="1.0", waits=True
)
def sweeper_resumes(trial: Trial) -> None:
    """The idle unload is turned off, a model is loaded, and it is turned on again. The model must go unasked."""
    rig = Rig(trial)
    rig.do(set_idle(0))
    let_threads_run()
    rig.do(load(A), set_idle(BRIEF))
    rig.await_gone(A)


@procedure(
    "residency/sweeper-survives",
    "A failed unload does not stop the sweeper",
    ["RES-SWEEP-ERROR", "RES-SWEEPER"],
    added="1.0",
    waits=True,
)
def sweeper_survives(trial: Trial) -> None:
    """Once the sweeper is seen to work, one model's unload is made to fail. Later models must still go."""
    rig = Rig(trial, B)
    rig.script(f"unload {A}", "fail")
    rig.do(set_idle(BRIEF))
    rig.await_gone(B)
    rig.do(load(A))
    for name in (B, C):
        rig.do(load(name))
        rig.await_gone(name, "RES-SWEEP-ERROR")


@procedure(
    "residency/sweeper-spares",
    "The background sweeper spares locked and busy models",
    ["RES-LOCKED-STAYS", "RES-BUSY", "RES-SWEEPER"],
    added="1.0",
    waits=True,
)
def sweeper_spares(trial: Trial) -> None:
    """One model is locked and one is in a call, while a third idles out unasked, twice."""
    rig = Rig(trial, A)
    rig.do(lock(A), begin_call(B), set_idle(BRIEF))
    for _ in range(2):
        rig.do(load(C))
        rig.await_gone(C)
    expect(rig.backend(), has({"interrupted": 0}), "the sweeper unloaded a model in the middle of a call", "RES-BUSY")
    expect(rig.backend(), has({"copies": [A, B]}), "the sweeper unloaded a locked model")
    rig.do(end_call())
