"""Fails each call in turn."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from errno import ENOSPC, errorcode
from itertools import islice

from entitykit.cases.trial import Failure, Inconclusive, Trial
from entitykit.machine import connections
from entitykit.machine.bench import Bench, NoFiles, Unchecked
from entitykit.machine.calls import FAILS, ON_DATA, Fault, FileCall
from entitykit.machine.findings import Finding, excerpt, fail_on, spelled
from entitykit.machine.playing import Play
from entitykit.machine.sampling import ends_first, grouped, in_turn
from entitykit.machine.workload import Attempt, Workload
from entitykit.wire.messages import AdapterFault, AdapterTimeout

_TRIALS_A_STEP_ON_A_DATABASE = 3
_TELLING = ("write", "read", "sync", "list", "open", "create", "rename", "stat")
"""The kinds of call whose failure tells most, when there is time for only a few."""
_READS = {"open", "read", "list", "stat", "fstat"}


def expect_truth(trial: Trial, *workloads: type[Workload]) -> None:
    """No false success, no false absence, and no lock that stays."""
    fail_on(trial.shared(_sweep, *workloads).until(trial, lambda sweep: sweep.untruth), trial)


def expect_recovery(trial: Trial, *workloads: type[Workload]) -> None:
    """The same process works again, once its disk does and after its connections were cut."""
    had_connections = connections.cut_between_steps(trial, workloads[0])
    try:
        fail_on(trial.shared(_sweep, *workloads).until(trial, lambda sweep: sweep.no_recovery), trial)
    except Inconclusive:
        if not had_connections:
            raise


class _Sweep:
    """Two cases share it. Each takes it as far as its own first finding, from where the other stopped."""

    def __init__(self, workloads: Sequence[type[Workload]]) -> None:
        self.untruth: Finding | None = None
        self.no_recovery: Finding | None = None
        self._workloads = workloads
        self._pending: deque[tuple[type[Workload], int, FileCall, Fault]] | None = None
        self._fatal: set[object] = set()
        self._unchecked = ""
        self._guard = threading.Lock()

    def until(self, trial: Trial, wanted: Callable[["_Sweep"], Finding | None]) -> Finding | None:
        with self._guard, Bench(trial) as bench:
            if self._pending is None:
                self._pending = deque(self._trials(bench))
            while self._pending and not wanted(self):
                self._try(bench, *self._pending.popleft())
        if self._unchecked and not wanted(self):
            raise Unchecked(self._unchecked)
        return wanted(self)

    def _trials(self, bench: Bench) -> list[tuple[type[Workload], int, FileCall, Fault]]:
        """A workload that cannot be played keeps the case from passing, but not the others from being tried."""
        trials, thorough = [], bench.trial.thorough
        for kind in self._workloads:
            try:
                rehearsal = Play(bench, kind)
                rehearsal.rehearse(rehearsal.orders())
            except Unchecked as reason:
                self._unchecked = str(reason)
                continue
            few = _TRIALS_A_STEP_ON_A_DATABASE * len(rehearsal.steps)
            most = None if thorough else few if rehearsal.uses_a_database else kind.most_trials
            trials += [(kind, *each) for each in islice(_plan(rehearsal, thorough), most)]
        if not any(call.place.kind in ON_DATA for _, _, call, _ in trials):
            self._unchecked = self._unchecked or str(NoFiles())
        return trials

    def _try(self, bench: Bench, kind: type[Workload], step: int, call: FileCall, fault: Fault) -> None:
        if (kind, step, call.site) in self._fatal and not bench.trial.thorough:
            return  # Each death costs a new process.
        try:
            play = _played_up_to(bench, kind, step)
            _Injection(play, step, fault, self).run()
        except Unchecked as reason:
            self._unchecked = str(reason)
        else:
            self._fatal |= {(kind, step, call.site)} if play.peer.connection.killed else set()


def _played_up_to(bench: Bench, kind: type[Workload], step: int, *, again: bool = True) -> Play:
    try:
        play = Play(bench, kind)
        play.succeed(play.steps[:step])
    except AdapterFault:  # It may have died of the last trial's fault, some time after its answer.
        if not again:
            raise
        return _played_up_to(bench, kind, step, again=False)
    return play


def _sweep(trial: Trial, *workloads: type[Workload]) -> _Sweep:
    return _Sweep(workloads)


def _plan(rehearsal: Play, thorough: bool) -> Iterator[tuple[int, FileCall, Fault]]:
    """Each fault at each call. The steps take turns, and within a step each kind of call on each file."""

    def at(step: int, calls: Sequence[FileCall], turn: int) -> Iterator[tuple[int, FileCall, Fault]]:
        return in_turn([(step, call, fault) for fault in _faults(call, turn, thorough)] for call in calls)

    def of_step(step: int, calls: Sequence[FileCall]) -> Iterator[tuple[int, FileCall, Fault]]:
        """The writes to plain files come first, with all their faults: each is the implementation's own code."""
        first = [] if rehearsal.uses_a_database else [call for call in calls if call.place.kind == "write"]
        yield from at(step, first, 0)
        sites = grouped(sorted((call for call in calls if call not in first), key=_rank), lambda call: call.site)
        yield from in_turn(at(step, ends_first(site), step + turn) for turn, site in enumerate(sites))

    return in_turn(of_step(step, report.calls) for step, report in enumerate(rehearsal.reports))


def _rank(call: FileCall) -> int:
    return _TELLING.index(call.place.kind) if call.place.kind in _TELLING else len(_TELLING)


def _faults(call: FileCall, turn: int, thorough: bool) -> list[Fault]:
    """Each error once, and one of them for good. Which comes first changes from turn to turn."""
    errors = [errno for errno, kinds in FAILS.items() if call.place.kind in kinds]
    lasting = errors if thorough else errors[:1] * (call.place.kind not in ("stat", "fstat"))
    faults = [Fault(call.place, errno) for errno in errors] + [Fault(call.place, errno, True) for errno in lasting]
    if call.place.kind == "write":
        faults += [Fault(call.place, ENOSPC, lasting, short=True) for lasting in (True, False)]
    first = turn % len(faults) if faults else 0
    return faults[first:] + faults[:first]


class _Injection:
    """One fault in one step. Then the fault goes, the step is made again if it failed, and the rest follow."""

    def __init__(self, play: Play, step: int, fault: Fault, found: _Sweep) -> None:
        self._play, self._index, self._fault, self._found = play, step, fault, found
        self._step = play.steps[step]
        self._succeeded = True

    def run(self) -> None:
        play, found, fault = self._play, self._found, self._fault
        play.peer.connection.forget_stderr()
        text = "{}."
        try:
            self._succeeded = play.attempt(self._step, play.orders(fault))
            # Going on may repair the damage, but so may another process's look. So some faults are tried each way.
            if fault.lasting and not fault.short:
                play.audit()
            if not play.peer.connection.killed:
                self._go_on()
            play.audit()
            text = "the fault went, but another process could not write: {}. Release every lock on every path."
            play.write_again()
        except AdapterTimeout as hang:
            finding = self._finding(hang, "a call hung ({}). Release every lock on every path, failures included.")
            found.untruth, found.no_recovery = found.untruth or finding, found.no_recovery or finding
        except (Failure, AdapterFault) as wrong:
            found.untruth = found.untruth or self._finding(wrong, text + self._advice() * (text == "{}."))

    def _go_on(self) -> None:
        play = self._play
        again = [] if self._succeeded else [self._step.again or self._step]
        try:
            for step in [*again, *play.steps[self._index + 1 :]]:
                if not play.attempt(step):
                    text = "the fault went, but in the same process {}. Keep nothing that a failed call has broken."
                    self._found.no_recovery = self._found.no_recovery or self._finding(play.last_failure(), text)
                    return
        except AdapterTimeout:
            raise
        except AdapterFault:  # It died of the fault a little later, perhaps with this step half done.
            play.attempts.append(Attempt(step.call))

    def _advice(self) -> str:
        if self._fault.short and self._succeeded:
            return " Look at how many bytes a write took, and write the rest."
        if not self._succeeded:
            return " The error was reported, but what the call left must harm no earlier or later write."
        if self._fault.place.kind in _READS:
            return " Only ENOENT means that a file is not there: report every other error."
        return " Report the error."

    def _finding(self, wrong: Failure | AdapterFault, text: str) -> Finding:
        calls, fault = [call for report in self._play.reports for call in report.calls], self._fault
        at = next((index for index, call in enumerate(calls) if call.staged), None)
        error = f"{errorcode[fault.errno]} ({os.strerror(fault.errno)})"
        what = "took only half of its bytes" if fault.short else f"failed with {error}"
        if fault.lasting:
            what += f", and later writes failed with {error}" if fault.short else ", as did later calls"
        if at is None:
            if self._play.reports and not isinstance(wrong, AdapterTimeout):
                raise Unchecked(f"the workload goes wrong even on a sound machine: {wrong}")
            return Finding.of(wrong, f"A call to {fault.place.kind} a file {what}. Then {text}", self._step.call)
        text = f"In `{self._step.call[0]}`, `{spelled(calls[at])}` {what}. Then {text}"
        return Finding.of(wrong, text, self._step.call, excerpt(calls, calls[at].staged, at))
