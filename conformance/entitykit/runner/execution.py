"""Runs many cases side by side."""

import threading
from collections import deque
from collections.abc import Callable, Sequence

from entitykit.cases.model import Case
from entitykit.reports.model import NOT_RUN, CaseResult
from entitykit.runner.judging import result
from entitykit.runner.patience import Patience

_MAX_WAITING_LANES = 12


class Execution:
    """Results so far survive an interrupt: call `results` whatever `run` did."""

    def __init__(
        self,
        cases: Sequence[Case],
        judge: Callable[[Case], CaseResult],
        *,
        fail_fast: bool = False,
    ) -> None:
        self.stopped = ""
        """Why the run ended early, if it did."""
        self._cases = cases
        self._judge = judge
        self._fail_fast = fail_fast
        self._done: dict[str, CaseResult] = {}
        self._guard = threading.Lock()
        self._over = threading.Event()
        self._patience = Patience()

    @property
    def finished(self) -> int:
        return len(self._done)

    def run(self, jobs: int, tick: Callable[[int], None]) -> None:
        """One lane takes data cases from the front, and the others the long procedures from the back."""
        waiting = deque(case for case in self._cases if case.waits)
        busy = deque(sorted((case for case in self._cases if not case.waits), key=lambda case: not case.source))
        lanes = [busy.popleft, *[busy.popleft if self._fail_fast else busy.pop] * (jobs - 1)][: len(busy)]
        lanes += [waiting.popleft] * min(len(waiting), _MAX_WAITING_LANES)
        for take in lanes:
            threading.Thread(target=self._work, args=(take,), daemon=True).start()
        while not self._over.wait(0.1):
            tick(self.finished)

    def stop(self, reason: str) -> None:
        with self._guard:
            self._stop(reason)

    def results(self) -> list[CaseResult]:
        reason = f"{NOT_RUN}: {self.stopped}"
        return [self._done.get(case.id) or result(case, "skipped", reason=reason) for case in self._cases]

    def _work(self, take: Callable[[], Case]) -> None:
        while not self._over.is_set():
            try:
                case = take()
            except IndexError:
                return
            outcome = self._judge(case)
            with self._guard:
                if not self._over.is_set():
                    self._record(outcome)

    def _record(self, outcome: CaseResult) -> None:
        self._done[outcome.id] = outcome
        self._patience.observe(outcome)
        if len(self._done) == len(self._cases):
            self._over.set()
        elif self._patience.lost:
            self._stop(self._patience.lost)
        elif self._fail_fast and outcome.status in ("failed", "errored"):
            self._stop("--fail-fast stopped at the first failure")

    def _stop(self, reason: str) -> None:
        if not self._over.is_set():
            self.stopped = reason
            self._over.set()
