"""Runs many cases side by side."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence

from entitykit.cases.model import Case
from entitykit.errors import own_trouble
from entitykit.reports.model import NOT_RUN, STOP, CaseResult
from entitykit.runner.fault_budget import FaultBudget
from entitykit.runner.judging import result

_MAX_WAITING_WORKERS = 12
_SECONDS_TO_WIND_DOWN = 2.0

NextCase = Callable[[], Case]
"""Raises IndexError when there is none."""


class Execution:
    """Results so far survive an interrupt: call `results` whatever `run` did."""

    def __init__(self, cases: Sequence[Case], judge: Callable[[Case], CaseResult], *, fail_fast: bool = False) -> None:
        self.stopped = ""
        """Why the run ended early, if it did."""
        self._cases = cases
        self._judge = judge
        self._fail_fast = fail_fast
        self._done: dict[str, CaseResult] = {}
        self._guard = threading.Lock()
        self._over = threading.Event()
        self._budget = FaultBudget()
        self._workers: list[threading.Thread] = []
        self._trouble: BaseException | None = None

    def run(self, jobs: int, tick: Callable[[int], None]) -> None:
        """Raises CannotRun when the kit itself, or the machine, fails."""
        try:
            for next_case in self._assignments(jobs):
                worker = threading.Thread(target=self._work, args=(next_case,), daemon=True)
                worker.start()
                self._workers.append(worker)
            while not self._over.wait(0.1):
                tick(len(self._done))
        except Exception as error:
            self._give_up(error)
        if self._trouble:
            raise own_trouble(self._trouble)

    def stop(self, reason: str) -> None:
        with self._guard:
            self._stop(reason)

    def wind_down(self) -> None:
        """Once the adapters are gone, let the cases that were cut short remove their files."""
        deadline = time.monotonic() + _SECONDS_TO_WIND_DOWN
        for worker in self._workers:
            worker.join(max(0, deadline - time.monotonic()))

    def results(self) -> list[CaseResult]:
        reason = f"{NOT_RUN}: {self.stopped}"
        return [
            self._done.get(case.id) or result(case, "skipped", reason=reason, skipped_for=STOP) for case in self._cases
        ]

    def _assignments(self, jobs: int) -> list[NextCase]:
        """For each worker, where it gets its cases."""
        quick_first = sorted(self._cases, key=lambda case: not case.source)
        if jobs == 1:
            return [deque(quick_first).popleft]
        working = deque(case for case in quick_first if not case.waits)
        waiting = deque(case for case in quick_first if case.waits)
        quickest, slowest = working.popleft, working.pop
        # Starting the slow cases at once ends the run soonest, but the quick ones find a first failure sooner.
        workers = [quickest] * jobs if self._fail_fast else [quickest] + [slowest] * (jobs - 1)
        # A case that waits on the clock uses no processor, so it gets a worker besides the `jobs`.
        return workers[: len(working)] + [waiting.popleft] * min(len(waiting), _MAX_WAITING_WORKERS)

    def _work(self, next_case: NextCase) -> None:
        while not self._over.is_set():
            try:
                case = next_case()
            except IndexError:
                return
            try:
                self._record(self._judge(case))
            except BaseException as error:
                self._give_up(error)

    def _record(self, outcome: CaseResult) -> None:
        with self._guard:
            if self._over.is_set():
                return
            self._done[outcome.id] = outcome
            self._budget.observe(outcome)
            if len(self._done) == len(self._cases):
                self._over.set()
            elif self._budget.reason_to_stop:
                self._stop(self._budget.reason_to_stop)
            elif self._fail_fast and outcome.status in ("failed", "errored"):
                self._stop("--fail-fast stopped at the first failure")

    def _give_up(self, trouble: BaseException) -> None:
        with self._guard:
            if not self._over.is_set():
                self._trouble = trouble
                self._over.set()

    def _stop(self, reason: str) -> None:
        if not self._over.is_set():
            self.stopped = reason
            self._over.set()
