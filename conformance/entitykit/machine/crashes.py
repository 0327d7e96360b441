"""Kills at each call, and loses power at each call.

A workload is played once, with a snapshot before each call that changes something. Another process then judges copies
of what a crash there would leave. Nothing is blamed on a copy alone, since data may name its own path.
"""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from errno import EIO
from itertools import islice, takewhile
from pathlib import Path
from stat import S_ISDIR

from entitykit.cases.trial import Failure, Peer, Trial
from entitykit.machine.bench import Bench, NoFiles, Unchecked
from entitykit.machine.calls import CHANGES, ON_DATA, Fault, FileCall
from entitykit.machine.disk import Disk, Loss
from entitykit.machine.findings import Finding, excerpt, fail_on, spelled
from entitykit.machine.playing import Play
from entitykit.machine.sampling import ends_first, varied
from entitykit.machine.snapshots import Tree, restore
from entitykit.machine.workload import Attempt, Workload
from entitykit.wire.messages import AdapterFault
from entitykit.wire.pool import OneAtATime

_STATES, _STATES_OF_A_DATABASE = 60, 24
_SYNCS_FAILED = 4
_WITH_NEW_PROCESSES = 8
"""So many states are tried when each needs a process of its own."""

Wrong = Failure | AdapterFault


def expect_to_survive_kills(trial: Trial, *workloads: type[Workload]) -> None:
    found = trial.shared(_sweep, *workloads)
    if found.kill_unchecked:
        raise Unchecked(found.kill_unchecked)
    fail_on(found.kill, trial)


def expect_to_survive_power_loss(trial: Trial, *workloads: type[Workload]) -> None:
    found = trial.shared(_sweep, *workloads)
    if found.power_unchecked:
        raise Unchecked(found.power_unchecked)
    fail_on(found.power, trial)


def random_kills(trial: Trial, usual: int, *workloads: type[Workload]) -> int:
    """How many to make. One is enough where the files are all of the data, and a kill at each call harms nothing."""
    if trial.thorough or trial.spec_version in ("1.0", "1.1"):
        return usual
    try:
        found = trial.shared(_sweep, *workloads)
    except (AdapterFault, OneAtATime):
        return usual
    return 1 if found.copies_serve and not found.kill else usual


@dataclass
class _Findings:
    kill: Finding | None = None
    power: Finding | None = None
    kill_unchecked: str = ""
    power_unchecked: str = ""
    copies_serve: bool = True


@dataclass(frozen=True)
class _Moment:
    """Just before one of a step's calls, or just after the step's answer."""

    play: Play
    step: int
    position: int
    disk: Disk

    @property
    def call(self) -> FileCall | None:
        return next(iter(self.play.reports[self.step].calls[self.position :]), None)

    @property
    def site(self) -> object:
        return self.play, self.step, self.call and self.call.site

    @property
    def follows_an_unlock(self) -> bool:
        """A database gives up a lock after each transaction, so these moments show each commit."""
        before = self.play.reports[self.step].calls[: self.position]
        since_a_change = takewhile(lambda call: call.place.kind not in CHANGES, reversed(before))
        return not self.call or any(call.place.kind == "unlock" for call in since_a_change)

    @property
    def attempts(self) -> list[Attempt]:
        *earlier, last = self.play.attempts[: self.step + 1]
        return [*earlier, Attempt(last.call) if self.call else last]

    def finding(self, wrong: Wrong, event: str, cause: str, files: Tree) -> Finding:
        request, calls = self.attempts[-1].call, self.play.reports[self.step].calls[: self.position + 1]
        when = (
            f"in `{request[0]}`, before `{spelled(self.call)}`" if self.call else f"after `{request[0]}` had answered"
        )
        text = f"{event.capitalize()} {when}. Then {{}}." + f" Cause: {cause}." * bool(cause)
        return replace(Finding.of(wrong, text, request, excerpt(calls, event, self.position)), files=files)


State = tuple[_Moment, Loss]


def _sweep(trial: Trial, *workloads: type[Workload]) -> _Findings:
    with Bench(trial) as bench:
        try:
            return _Sweep(bench, workloads).run()
        except Unchecked as reason:
            return _Findings(kill_unchecked=str(reason), power_unchecked=str(reason), copies_serve=False)


class _Sweep:
    def __init__(self, bench: Bench, workloads: Sequence[type[Workload]]) -> None:
        self._bench, self._workloads = bench, workloads
        self._found = _Findings()
        self._seen: set[object] = set()

    def run(self) -> _Findings:
        moments: list[_Moment] = []
        for kind in self._workloads:
            play = Play(self._bench, kind)
            play.succeed(play.steps, play.orders(snapshots=True))
            moments += _moments(play)
        if not any(moment.call and moment.call.place.kind in ON_DATA for moment in moments):
            raise NoFiles
        after_failed_syncs = list(self._with_failed_syncs(moments))
        self._bench.kill_subject()
        for home in {moment.play.home for moment in moments + after_failed_syncs}:
            _empty(home)  # So that a copy which names its first path finds nothing there.
        found = self._found
        found.kill = self._kills(moments)
        found.power = found.kill or self._power_losses(moments, after_failed_syncs)
        return found

    def _kills(self, moments: Sequence[_Moment]) -> Finding | None:
        commits = varied((moment for moment in moments if moment.follows_an_unlock), lambda moment: moment.site)
        ordered = [*commits, *varied(moments, lambda moment: moment.site)]
        for moment, loss in self._new((moment, Loss()) for moment in ordered):
            if self._found.copies_serve and not self._wrong_in_copy(moment, loss):
                continue
            if wrong := self._wrong_after_real_kill(moment):
                return moment.finding(wrong, "the process was killed", "", moment.disk.left_by(loss))
            self._found.copies_serve = False
        return None

    def _power_losses(self, moments: Sequence[_Moment], after_failed_syncs: Sequence[_Moment]) -> Finding | None:
        answers = [moment for moment in moments if not moment.call]
        if not self._found.copies_serve and any(self._wrong_in_place(moment, Loss()) for moment in answers):
            self._found.power_unchecked = "the implementation keeps a part of its data outside the case's directory"
            return None
        states = [(moment, loss) for moment in moments for loss in moment.disk.losses()]
        first = [(moment, loss) for moment in [*answers, *after_failed_syncs] for loss in _worst(moment.disk)]
        for moment, loss in self._new([*first, *varied(states, lambda state: state[0].site)]):
            if self._found.copies_serve and not self._wrong_in_copy(moment, loss):
                continue
            if wrong := self._wrong_in_place(moment, loss):
                return self._explained(moment, loss, wrong)
        return None

    def _explained(self, moment: _Moment, loss: Loss, wrong: Wrong) -> Finding:
        """By a loss with one cause, if one is enough."""
        for single in moment.disk.single_losses(loss.damage) if self._found.copies_serve else ():
            if isinstance(wrong, Failure) and (alone := self._wrong_in_copy(moment, single)):
                loss, wrong = single, alone
                break
        ignored = [call for call in moment.play.reports[moment.step].calls if call.staged]
        cause = f"the failure of `{spelled(ignored[0])}` was ignored" if ignored else moment.disk.explain(loss)
        return moment.finding(wrong, "the power was lost", cause, moment.disk.left_by(loss))

    def _with_failed_syncs(self, moments: Sequence[_Moment]) -> Iterator[_Moment]:
        """The answers that were successes, although the sync of a file had failed."""
        syncs = [
            (moment.play.kind, moment.step, call)
            for moment in moments
            if (call := moment.call) and call.place.kind == "sync" and call.synced in moment.disk.latest
            if not S_ISDIR(moment.disk.latest[call.synced].mode)
        ]
        for kind, step, call in ends_first(syncs)[: None if self._bench.trial.thorough else _SYNCS_FAILED]:
            play = Play(self._bench, kind)
            play.succeed(play.steps[:step], play.orders(snapshots=True))
            try:
                if play.attempt(play.steps[step], play.orders(Fault(call.place, EIO), snapshots=True)):
                    yield list(_moments(play))[-1]
            except (Failure, AdapterFault):
                continue  # That is for the check of failing calls to tell.

    def _new(self, states: Iterable[State]) -> Iterator[State]:
        """As many as there is time for, without those that were judged already."""
        given = costly = 0
        for moment, loss in states:
            most = _STATES_OF_A_DATABASE if moment.play.uses_a_database else min(_STATES, moment.play.kind.most_trials)
            spent = given >= most or costly >= _WITH_NEW_PROCESSES
            if spent and not self._bench.trial.thorough:
                return
            files = moment.play, frozenset((path, node.content) for path, node in moment.disk.left_by(loss).items())
            if (key := (files, moment.step, moment.call is None)) not in self._seen:
                self._seen |= {key} if moment.call else {key, (files, moment.step + 1, False)}
                given, costly = given + 1, costly + (not self._found.copies_serve)
                yield moment, loss

    def _wrong_in_copy(self, moment: _Moment, loss: Loss) -> Wrong | None:
        copy = self._bench.trial.subdirectory()
        restore(moment.disk.left_by(loss), copy)
        return _wrong(moment.play, moment.attempts, self._bench.witness, copy)

    def _wrong_in_place(self, moment: _Moment, loss: Loss) -> Wrong | None:
        home = moment.play.home
        restore(moment.disk.left_by(loss), home)
        peer = self._bench.trial.process(fresh=True)
        wrong = _wrong(moment.play, moment.attempts, peer, home)
        peer.connection.kill()
        _empty(home)
        return wrong

    def _wrong_after_real_kill(self, moment: _Moment) -> Wrong | None:
        play, subject = Play(self._bench, moment.play.kind), self._bench.subject
        play.succeed(play.steps[: moment.step + (moment.call is None)])
        if moment.call:
            subject.tell(play.orders(hold=moment.call.place))
            subject.peer.connection.send(*play.steps[moment.step].call)
            subject.reaches_hold(self._bench.trial)
            play.attempts.append(Attempt(play.steps[moment.step].call))
        subject.kill()
        return _wrong(play, play.attempts, self._bench.witness, play.home)


def _empty(directory: Path) -> None:
    shutil.rmtree(directory)
    directory.mkdir()


def _worst(disk: Disk) -> Iterator[Loss]:
    yield from islice(disk.losses(), 1)
    yield from islice((loss for loss in disk.losses() if loss.names), 1)


def _moments(play: Play) -> Iterator[_Moment]:
    disk = None
    for step, report in enumerate(play.reports):
        if report.after is None:
            raise Unchecked(f"the implementation's directory cannot be copied: {report.trouble}")
        for position, call in [*enumerate(report.calls), (len(report.calls), None)]:
            if tree := call.before if call else report.after:
                disk = disk.showing(tree) if disk else Disk.holding(tree)
                yield _Moment(play, step, position, disk)
                disk = disk.after(call) if call else disk


def _wrong(play: Play, attempts: Sequence[Attempt], peer: Peer, home: Path) -> Wrong | None:
    try:
        play.workload.audit(peer, home, attempts)
        play.workload.write_again(peer, home)
    except (Failure, AdapterFault) as wrong:
        return wrong
    return None
