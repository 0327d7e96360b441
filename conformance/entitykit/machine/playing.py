"""One pass of a workload through one directory."""

from collections.abc import Sequence

from entitykit.cases.matching import Difference, render
from entitykit.cases.trial import Failure, Peer, expect
from entitykit.machine.bench import Bench, raw_outcome, undisturbed
from entitykit.machine.calls import Fault, Orders, Place, Report
from entitykit.machine.workload import Attempt, Step, Workload
from entitykit.wire.messages import Outcome


class Play:
    def __init__(self, bench: Bench, kind: type[Workload], peer: Peer | None = None) -> None:
        """It runs on the bench's subject, unless it is given a peer; then nothing can be watched."""
        self.kind = kind
        self.workload = kind(bench.trial.capabilities)
        self.home = bench.trial.subdirectory()
        self.peer = peer or bench.subject.peer
        self.attempts: list[Attempt] = []
        self.reports: list[Report] = []
        """Of the steps that were watched."""
        self._bench = bench
        self._outcome: Outcome = {}
        with undisturbed():
            self.steps = self.workload.start(self.peer, self.home)

    @property
    def uses_a_database(self) -> bool:
        """It works on pages under record locks, as SQLite does. Such calls are many, and one engine handles all."""
        names = {call.name for report in self.reports for call in report.calls}
        return "fcntl" in names and not names.isdisjoint(("pread", "pwrite"))

    def orders(self, fault: Fault | None = None, hold: Place | None = None, snapshots: bool = False) -> Orders:
        return Orders(str(self.home), self.workload.unwatched, fault, hold, snapshots)

    def attempt(self, step: Step, orders: Orders | None = None) -> bool:
        """Whether it succeeded. A success with a wrong result is a Failure."""
        if orders:
            self._outcome, report = self._bench.subject.perform(step.call, orders)
            self.reports.append(report)
        else:
            self._outcome = raw_outcome(self.peer, step.call)
        succeeded = self.workload.succeeded(self._outcome)
        self.attempts.append(Attempt(step.call, succeeded, self._outcome.get("result")))
        if succeeded:
            expect(self._outcome["result"], step.expected, f"`{step.call[0]}` gave a wrong answer")
        return succeeded

    def succeed(self, steps: Sequence[Step], orders: Orders | None = None) -> None:
        with undisturbed():
            for step in steps:
                if not self.attempt(step, orders):
                    raise self.last_failure()

    def last_failure(self) -> Failure:
        method = self.attempts[-1].call[0]
        return Failure(f"`{method}` failed", [Difference(method, "a success", render(self._outcome))])

    def audit(self) -> None:
        self.workload.audit(self._bench.witness, self.home, self.attempts)

    def write_again(self) -> None:
        self.workload.write_again(self._bench.witness, self.home)

    def rehearse(self, orders: Orders | None = None) -> None:
        """All of it, with nothing staged."""
        self.succeed(self.steps, orders)
        with undisturbed():
            self.audit()
            self.write_again()
