"""A check from start to report."""

import shlex
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from entitykit import __version__
from entitykit.cases.model import Case
from entitykit.contract import SPEC_VERSION, spec
from entitykit.errors import CannotRun
from entitykit.profiles import PROFILES
from entitykit.reports.model import CaseResult, Implementation, Report, Shard
from entitykit.runner.baseline import Baseline
from entitykit.runner.execution import Execution
from entitykit.runner.judging import judge
from entitykit.runner.selection import Selection, digest
from entitykit.wire.greeting import Greeting
from entitykit.wire.pool import Pool
from entitykit.wire.target import DEFAULT_TIMEOUT, Target

DEFAULT_JOBS = 4
INTERRUPTED = "the run was interrupted"

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Check:
    target: Target
    selection: Selection = field(default_factory=Selection)
    baseline: Baseline = field(default_factory=Baseline)
    shard: Shard | None = None
    timeout: float = DEFAULT_TIMEOUT
    jobs: int = DEFAULT_JOBS
    strict: bool = False
    fail_fast: bool = False
    keep: bool = False
    build: str = ""

    def run(self, progress: Progress = lambda done, total: None) -> Report:
        """Ctrl-C ends the run early and still gives a report."""
        started = time.perf_counter()
        with self.pool() as pool:
            selected = self.selection.choose(pool.greeting)
            cases = selected[self.shard.index - 1 :: self.shard.count] if self.shard else selected
            if not cases:
                raise CannotRun("nothing is selected: there is no case to run")
            execution = Execution(cases, lambda case: self.judge(case, pool), fail_fast=self.fail_fast)
            try:
                execution.run(self.jobs, lambda done: progress(done, len(cases)))
            except KeyboardInterrupt:
                execution.stop(INTERRUPTED)
        report = self.report(pool.greeting, execution.results(), digest(selected))
        report.stopped = execution.stopped
        report.seconds = round(time.perf_counter() - started, 2)
        return report

    def pool(self) -> Pool:
        return Pool(self.target, self.selection.wanted, self.timeout)

    def judge(self, case: Case, pool: Pool) -> CaseResult:
        result = judge(case, pool, strict=self.strict, keep=self.keep, thorough=self.selection.thorough)
        if result.problem:
            result.problem.rerun = self._rerun(case)
        return self.baseline.excuse(result)

    def report(self, greeting: Greeting, results: list[CaseResult], cases_digest: str) -> Report:
        unmatched = self.baseline.unmatched(self.selection, greeting.profiles)
        named = {name for result in results for name in result.requirements}
        named |= {result.problem.requirement for result in results if result.problem}
        profiles = dict.fromkeys(result.profile for result in results)
        return Report(
            kit_version=__version__,
            spec_version=self.selection.spec_version,
            cases_digest=cases_digest,
            implementation=Implementation(greeting.name, greeting.version, greeting.profiles),
            build=self.build,
            strict=self.strict,
            filters=list(self._filters()),
            shard=self.shard,
            notes=[*greeting.notes, *_unknown_claims(greeting)],
            stale=[*self.baseline.outdated(results), *(entry.complaint for entry in unmatched)],
            requirements=[
                requirement
                for profile in profiles
                for requirement in spec.requirements(profile).values()
                if requirement.id in named
            ],
            cases=results,
        )

    def _filters(self) -> Iterator[str]:
        yield from (f"--profile {profile}" for profile in self.selection.profiles)
        yield from (f"--case {shlex.quote(glob)}" for glob in self.selection.globs)

    def _rerun(self, case: Case) -> str:
        words = ["entitykit", self.target.subcommand, "--case", case.id]
        words += [word for path in self.selection.fixtures for word in ("--fixtures", str(path))]
        words += ["--thorough"] if self.selection.thorough else []
        words += ["--strict"] if self.strict else []
        words += ["--timeout", f"{self.timeout:g}"] if self.timeout != DEFAULT_TIMEOUT else []
        return shlex.join([*words, *self.target.arguments])


def _unknown_claims(greeting: Greeting) -> Iterator[str]:
    for profile, capabilities in greeting.profiles.items():
        if profile not in PROFILES:
            yield f"`{profile}` is claimed, but is no profile of spec {SPEC_VERSION}."
            continue
        for name in sorted(set(capabilities) - set(spec.capabilities(profile))):
            yield f"`{name}` is claimed, but is no capability of `{profile}`."
