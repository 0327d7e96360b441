"""When to give up on an implementation that keeps hanging or dying."""

from entitykit.reports.model import CaseResult

MAX_TIMEOUTS = 3
MAX_FAULTS_IN_A_ROW = 12
MAX_FAULTS = 100


class FaultBudget:
    def __init__(self) -> None:
        self.reason_to_stop = ""
        """Why no more cases should be run; empty while they should."""
        self._timeouts = self._faults = self._faults_in_a_row = 0

    def observe(self, result: CaseResult) -> None:
        kind = result.problem.kind if result.problem else None
        self._timeouts += kind == "timeout"
        self._faults += kind == "adapter"
        if result.status != "skipped":
            self._faults_in_a_row = self._faults_in_a_row + 1 if kind == "adapter" else 0
        if self._timeouts >= MAX_TIMEOUTS:
            self.reason_to_stop = f"the implementation keeps hanging ({self._timeouts} timeouts)"
        elif self._faults_in_a_row >= MAX_FAULTS_IN_A_ROW or self._faults >= MAX_FAULTS:
            self.reason_to_stop = f"the adapter keeps dying or breaking the protocol ({self._faults} times)"
