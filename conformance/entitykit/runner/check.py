"""A check from start to report."""

import shlex
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

import msgspec

from entitykit import __version__
from entitykit.cases.model import Case
from entitykit.contract import SPEC_VERSION, spec
from entitykit.errors import CannotRun
from entitykit.reports.model import STOP, CaseResult, Implementation, Report, Shard
from entitykit.runner.baseline import Baseline
from entitykit.runner.demands import Demands, unknown_claims
from entitykit.runner.execution import Execution
from entitykit.runner.judging import judge, lacking_capability, result
from entitykit.runner.selection import Selection, digest
from entitykit.wire.greeting import Greeting
from entitykit.wire.pool import Pool
from entitykit.wire.target import DEFAULT_JOBS, DEFAULT_TIMEOUT, Target

INTERRUPTED = "the run was interrupted"

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Check:
    target: Target
    selection: Selection = field(default_factory=Selection)
    baseline: Baseline = field(default_factory=Baseline)
    shard: tuple[int, int] | None = None
    """Which part to run, from 1, and of how many."""
    timeout: float = DEFAULT_TIMEOUT
    jobs: int = DEFAULT_JOBS
    strict: bool = False
    fail_fast: bool = False
    keep: bool = False
    build: str = ""
    required: Sequence[str] = ()

    def run(self, progress: Progress = lambda done, total: None) -> Report:
        """Ctrl-C ends the run early and still gives a report."""
        started, date = time.perf_counter(), time.gmtime()
        self.demands.validate()
        with ExitStack() as afterwards, self.pool() as pool:
            selected = self.selection.choose(pool.greeting)
            cases = selected[self.shard[0] - 1 :: self.shard[1]] if self.shard else selected
            if not cases:
                raise CannotRun("nothing is selected: there is no case to run")
            pool.start_ahead(self.jobs - 1 + sum(not case.source for case in cases) if cases[1:] else 0)
            execution = Execution(cases, lambda case: self.judge(case, pool), fail_fast=self.fail_fast)
            afterwards.callback(pool.workspace.close)
            afterwards.callback(execution.wind_down)
            try:
                execution.run(self.jobs, lambda done: progress(done, len(cases)))
            except KeyboardInterrupt:
                execution.stop(INTERRUPTED)
        report = self.report(pool.greeting, execution.results(), selected, pool.answered)
        report.stopped, report.started = execution.stopped, time.strftime("%Y-%m-%dT%H:%M:%SZ", date)
        report.notes += pool.visit.notes()
        report.seconds = round(time.perf_counter() - started, 2)
        return report

    @property
    def demands(self) -> Demands:
        return Demands(self.required, self.baseline, self.selection)

    def pool(self) -> Pool:
        return Pool(self.target, self.selection.wanted, self.timeout, one_at_a_time=self.jobs == 1)

    def judge(self, case: Case, pool: Pool) -> CaseResult:
        thorough, version = self.selection.thorough, self.selection.spec_version
        judged = judge(case, pool, strict=self.strict, keep=self.keep, thorough=thorough, spec_version=version)
        if judged.problem:
            judged.problem.rerun = self._rerun(case)
        return self.baseline.excuse(judged)

    def report(
        self, greeting: Greeting, results: list[CaseResult], selected: Sequence[Case], answered: Collection[str] = ()
    ) -> Report:
        """`results` are those of some of the `selected` cases."""
        unmatched = self.baseline.unmatched(self.selection, greeting.profiles) + self.baseline.written_since(answered)
        report = Report(
            kit_version=__version__,
            spec_version=self.selection.spec_version,
            cases_digest=digest(selected),
            implementation=Implementation(greeting.name, greeting.version, greeting.profiles, greeting.runs_on),
            build=self.build,
            strict=self.strict,
            volatile=self.target.volatile,
            filters=list(self._filters()),
            shard=Shard(*self.shard) if self.shard else None,
            notes=[*greeting.notes, *([] if self.strict else unknown_claims(greeting.profiles))],
            stale=[*self.baseline.outdated(results, self.selection), *(entry.complaint for entry in unmatched)],
            requirements=_requirements_of(results),
            answered=sorted(answered),
            cases=results,
        )
        judged = {each.id: each for each in results if each.skipped_for != STOP}
        hoped = [
            judged.get(case.id) or lacking_capability(case, greeting.profiles[case.profile]) or result(case, "passed")
            for case in selected
        ]
        outlook = msgspec.structs.replace(report, shard=None, cases=hoped, requirements=_requirements_of(hoped))
        report.unmet, report.unchecked = self.demands.unmet(outlook), self.demands.unchecked(outlook)
        return report

    def _filters(self) -> Iterator[str]:
        yield from (f"--profile {profile}" for profile in self.selection.profiles)
        yield from (f"--case {shlex.quote(glob)}" for glob in self.selection.globs)

    def _rerun(self, case: Case) -> str:
        words = ["entitykit", self.target.subcommand, "--case", case.id]
        words += [word for path in self.selection.fixtures for word in ("--fixtures", str(path))]
        words += ["--spec-version", self.selection.spec_version] if self.selection.spec_version != SPEC_VERSION else []
        words += ["--thorough"] if self.selection.thorough else []
        words += ["--jobs", "1"] if self.jobs == 1 else []
        words += ["--strict"] if self.strict else []
        words += ["--timeout", f"{self.timeout:g}"] if self.timeout != DEFAULT_TIMEOUT else []
        return shlex.join([*words, *self.target.arguments])


def _requirements_of(results: Sequence[CaseResult]) -> list[spec.Requirement]:
    named = {name for each in results for name in (*each.requirements, *each.evidence_for)}
    profiles = dict.fromkeys(each.profile for each in results)
    return [each for profile in profiles for each in spec.requirements(profile).values() if each.id in named]
