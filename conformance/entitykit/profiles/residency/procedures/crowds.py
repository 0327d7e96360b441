"""More requests at once than a pool of threads, a semaphore or a short queue holds."""

from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Trial, expect
from entitykit.profiles.residency.procedures.driver import (
    A,
    Driver,
    begin_call,
    by,
    end_call,
    generate,
    load,
    script,
    set_locks,
)


def _lanes(trial: Trial) -> list[str]:
    return [f"{number:03}" for number in range(70 if trial.thorough else 18)]


@procedure(
    "residency/crowd-of-clients",
    "A crowd shares one load, and loses no lock",
    ["RES-NO-HANG", "RES-ONE-COPY", "RES-OWNERS"],
    added="1.2",
)
def crowd_of_clients(trial: Trial) -> None:
    """While a load is held, 18 clients call, load or lock the model. With `--thorough` there are 70, ten times."""
    for _ in range(10 if trial.thorough else 1):
        driver, clients = Driver(trial), _lanes(trial)
        driver.script(f"load {A}", "hold")
        tasks = driver.start(generate(A))
        driver.await_held(f"load {A}")
        requests = [set_locks(A), generate(A), load(A)]
        tasks += driver.start(*(by(client, requests[lane % 3]) for lane, client in enumerate(clients)))
        driver.script(f"load {A}", "work")
        driver.finish(tasks)
        expect(driver.backend(), has({"copies": [A], "loads": 1}), "the crowd did not share a load", "RES-ONE-COPY")
        expect(driver.row(A), has({"locked_by": clients[::3]}), "a client's lock was lost", "RES-OWNERS")


@procedure("residency/crowd-of-models", "Many models load at once", ["RES-NO-HANG", "RES-CALL"], added="1.2")
def crowd_of_models(trial: Trial) -> None:
    """Calls ask for 18 models whose loads are held. Every other load then fails, and each call gets its own end."""
    driver, names = Driver(trial), [f"mlx/{lane}" for lane in _lanes(trial)]
    driver.do_many([script(f"load {name}", "hold") for name in names])
    tasks = driver.start(*map(generate, names))
    failing = names[::2]
    driver.do_many([script(f"load {name}", "fail" if name in failing else "work") for name in reversed(names)])
    due = [{"error": has({"code": "load_failed"})} if name in failing else {"result": name} for name in names]
    expect(driver.finish(tasks), due, "a call got the outcome of another model's load", "RES-CALL")


@procedure("residency/crowd-of-calls", "A model is busy for a whole crowd", ["RES-BUSY", "RES-NO-HANG"], added="1.2")
def crowd_of_calls(trial: Trial) -> None:
    """18 calls run or are queued on one model, and end one by one. It must be in use until the last has ended."""
    driver, calls = Driver(trial, A), _lanes(trial)
    tasks = dict(zip(calls, driver.start(*(begin_call(A, call) for call in calls)), strict=True))
    while tasks:
        running = driver.await_true(lambda: driver.backend()["held"], "a queued call never ran", "RES-NO-HANG")
        driver.pass_time(7200)
        expect(driver.row(A), has({"in_use": True}), f"the model is not in use, with {len(tasks)} calls to go")
        call = running[0].removeprefix("call ")
        driver.finish([tasks.pop(call)])
        driver.attempt(end_call(call))
    driver.expect_safe()
    expect(driver.row(A), has({"in_use": False}), "the model is still in use after all its calls")
