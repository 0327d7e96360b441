"""An adapter's models, as a procedure drives them. A model is written `provider/model`."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from entitykit.cases.matching import Difference, render
from entitykit.cases.trial import Call, Failure, Trial
from entitykit.wire.messages import Outcome

T = TypeVar("T")

A, B, C = "mlx/a", "mlx/b", "mlx/c"
LIST: Call = "list_model_residency", {}
RESTART: Call = "residency.restart_host", {}

BRIEF = 0.1
"""A setting under which a model goes at the next sweep or two."""
TWO_PERIODS = 2.0
"""How late a sweeper may be under a short setting: one sweep to see the model, and one to unload it."""

_MOMENT = 0.04
_FIRST_POLL = 0.0005


def pair(name: str) -> dict[str, Any]:
    provider, _, model = name.partition("/")
    return {"provider": provider, "model": model}


def generate(name: str) -> Call:
    return "residency.generate", pair(name)


def load(name: str) -> Call:
    return "load_model_residency", pair(name)


def unload(name: str) -> Call:
    return "unload_model_residency", pair(name)


def lock(name: str) -> Call:
    return "lock_model_residency", pair(name)


def unlock(name: str) -> Call:
    return "unlock_model_residency", pair(name)


def by(client: str, call: Call, **more: Any) -> Call:
    return call[0], {**call[1], **more, "client": client}


def script(operation: str, to: str) -> Call:
    return "residency.script", {"operation": operation, "to": to}


def set_idle(seconds: object) -> Call:
    return "set_model_idle_unload", {"seconds": seconds}


def set_locks(*names: str) -> Call:
    return "set_model_residency_locks", {"locks": [pair(name) for name in names]}


def begin_call(name: str, call: str = "long") -> Call:
    return "residency.begin_call", {"call": call, **pair(name)}


def end_call(call: str = "long") -> Call:
    return "residency.end_call", {"call": call}


def let_threads_run() -> None:
    """On a busy machine the adapter's threads may not get far. That can hide a fault, but never makes one up."""
    time.sleep(_MOMENT)


class Driver:
    def __init__(self, trial: Trial, *loaded: str, real_clock: bool = False, moment: float = _MOMENT) -> None:
        """`moment` is how long the adapter's threads get to run, once they are started."""
        claims_clock = "clock" in trial.capabilities
        self.has_clock = claims_clock and not real_clock
        self._trial = trial
        self._moment = moment
        self._tasks: list[str] = []
        self.do(("residency.reset", {"real_clock": True} if claims_clock and real_clock else {}), *map(load, loaded))

    def do(self, *calls: Call) -> Any:
        """Make these calls in order, and give the last one's result."""
        return [self._trial.adapter.call(*call) for call in calls][-1]

    def do_many(self, calls: list[Call]) -> list[Any]:
        """The results of these calls, which are sent ahead."""
        for call in calls:
            self._trial.adapter.send(*call)
        return [self._trial.adapter.result() for _ in calls]

    def attempt(self, call: Call) -> Outcome | None:
        """How the call ended. It runs as a task, so that a hang is the implementation's and not a timeout."""
        return self.finish([self._start(call)])[0]

    def script(self, operation: str, to: str) -> None:
        self.do(script(operation, to))

    def pass_time(self, seconds: float) -> None:
        """With the clock, move it and sweep. Without it there is nothing to do."""
        if self.has_clock:
            self.do(("residency.elapse", {"seconds": seconds}))

    def row(self, name: str) -> Any:
        """The model's row if it is resident, or None."""
        rows = self.do(("list_model_residency", pair(name)))["models"]
        return next((row for row in rows if row["resident"]), None)

    def backend(self) -> Any:
        return self._trial.adapter.poll("residency.backend", {})["result"]

    def start(self, *calls: Call) -> list[int]:
        """Start each call on a thread of the adapter, and let them get as far as they can."""
        tasks = [self._start(call) for call in calls]
        time.sleep(self._moment)
        return tasks

    def outcome(self, task: int) -> Outcome | None:
        """How a task ended, or None while it runs."""
        outcome = self._trial.adapter.poll("residency.poll", {"task": str(task)})
        if "error" in outcome:
            return outcome
        return {"result": outcome["result"]["result"]} if outcome["result"]["done"] else None

    def finish(self, tasks: list[int]) -> list[Outcome | None]:
        """The tasks' outcomes. Nothing may be held."""
        return [self._await_task(task) for task in tasks]

    def locked(self, listing: Call = LIST) -> list[str]:
        """The models that a listing shows as locked."""
        return [f"{row['provider']}/{row['model']}" for row in self.do(listing)["models"] if row.get("locked")]

    def await_held(self, operation: str) -> None:
        def is_held() -> bool:
            if not (held := operation in self.backend()["held"]) and self._tasks:
                self.outcome(len(self._tasks) - 1)  # A task that has crashed is the cause, and ends the wait.
            return held

        self.await_true(is_held, f"the backend was never asked to {operation}")

    def await_gone(
        self, name: str, requirement: str = "RES-SWEEPER", meanwhile: Callable[[], object] = lambda: None
    ) -> None:
        """Wait until the background sweeper has unloaded a model. The runner asks for no sweep."""

        def gone() -> bool:
            meanwhile()
            if self.has_clock:
                self._trial.adapter.poll("residency.move_clock", {"seconds": 1})
            return name not in self.backend()["copies"]

        self.await_true(gone, f"{name} was due, but stayed in memory", requirement)

    def hold_idle_unload(self, *names: str) -> list[int]:
        """Let these models fall due, and return once an unload of one is held. Gives the tasks to finish."""
        for name in names:
            self.script(f"unload {name}", "hold")
        tasks = self.start(("residency.elapse", {"seconds": 3600}) if self.has_clock else set_idle(BRIEF))
        self.await_true(lambda: self.backend()["held"], "a model that was due was never unloaded", "RES-IDLE")
        return tasks

    def expect_safe(self) -> None:
        """Fail if a model has been in memory twice, or unloaded under a call."""
        backend = self.backend()
        for counter, message, requirement in (
            ("doubled", "a model was loaded while a copy of it was in memory", "RES-ONE-COPY"),
            ("interrupted", "a call ran on a model that was being unloaded", None),
        ):
            if backend[counter]:
                raise Failure(message, [Difference(counter, "0", render(backend[counter]))], requirement=requirement)

    def _start(self, call: Call) -> int:
        task, (method, params) = len(self._tasks), call
        self.do(("residency.start", {"task": str(task), "method": method, "params": params}))
        self._tasks.append(method)
        return task

    def _await_task(self, task: int) -> Outcome | None:
        message = f"`{self._tasks[task]}` did not end, although the backend holds nothing up"
        return self.await_true(lambda: self.outcome(task), message, "RES-NO-HANG")

    def await_true(self, condition: Callable[[], T], message: str, requirement: str | None = None) -> T:
        """The adapter answers all the while, so a miss is the implementation's and not a timeout."""
        patience = 2 * TWO_PERIODS + self._trial.adapter.connection.timeout
        started, waited = time.monotonic(), 0.0
        while not (found := condition()):
            if waited > patience:
                raise Failure(f"{message} (waited {patience:g} s)", requirement=requirement)
            time.sleep(min(_FIRST_POLL + waited / 10, _MOMENT))
            waited = time.monotonic() - started
        return found
