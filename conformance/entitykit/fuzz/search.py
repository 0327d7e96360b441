"""Looks for steps on which a target and the reference disagree, and shrinks them."""

import hashlib
import json
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any

import hypothesis
from hypothesis.errors import Flaky
from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS
from hypothesis.strategies import SearchStrategy

from entitykit.cases.model import Case
from entitykit.cases.steps import Script, Step
from entitykit.cases.trial import Failure
from entitykit.errors import CannotRun
from entitykit.fuzz.recording import fuzzer, record
from entitykit.reports.model import CaseResult
from entitykit.runner.judging import judge
from entitykit.userfiles import FORMAT
from entitykit.wire.messages import AdapterFault
from entitykit.wire.pool import Pool

SHRINK_SECONDS = 20
FEW_STEPS = 5
_EXAMPLES_A_SEARCH = 1000
_TITLE = "Generated steps give what the reference gives"

# Hypothesis follows each example with five near copies, unless it comes from a backend of another name.
_BACKEND = "entitykit"
AVAILABLE_PROVIDERS[_BACKEND] = AVAILABLE_PROVIDERS["hypothesis"]


@dataclass(frozen=True)
class Finding:
    steps: Sequence[Step]
    result: CaseResult

    @property
    def size(self) -> tuple[int, int]:
        return len(self.steps), len(repr(self.steps))

    def case_file(self) -> str:
        case = {"id": self.result.id.partition("/")[2], "title": _TITLE, "steps": self.steps}
        return json.dumps({"format": FORMAT, "profile": self.result.profile, "cases": [case]}, indent=2) + "\n"


class _Disagreement(Exception):
    pass


class _Enough(BaseException):
    """Not an `Exception`, so that Hypothesis does not take it for a failure."""


class Search:
    def __init__(self, target: Pool, oracle: Pool, *, strict: bool, short_enough: int) -> None:
        self.tried = 0
        self.finding: Finding | None = None
        """The smallest disagreement so far."""
        self._target = target
        self._oracle = oracle
        self._strict = strict
        self._short_enough = short_enough
        self._deadline = 0.0

    def round(self, profile: str, seed: int, seconds: float) -> None:
        """Generate for at most `seconds`. A disagreement then gets `SHRINK_SECONDS` to shrink.

        One that stays longer than `FEW_STEPS` is looked for afresh in that time, since another may shrink further.
        """
        self._deadline = time.monotonic() + seconds
        scripts = fuzzer(profile).scripts(self._target.greeting.profiles[profile], self._strict)
        seeds = Random(seed)
        with suppress(_Enough):
            while self.finding is None or len(self.finding.steps) > FEW_STEPS:
                self._find_and_shrink(profile, scripts, seeds.getrandbits(64))

    def _find_and_shrink(self, profile: str, scripts: SearchStrategy[list[Step]], seed: int) -> None:
        @hypothesis.seed(seed)
        @hypothesis.settings(
            backend=_BACKEND,
            max_examples=_EXAMPLES_A_SEARCH,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(scripts)
        def agree(script: Any) -> None:
            self._compare(profile, script)

        with suppress(_Disagreement, Flaky):
            agree()

    def _compare(self, profile: str, script: list[Step]) -> None:
        if self.tried and time.monotonic() > self._deadline:
            raise _Enough
        self.tried += 1
        try:
            steps = record(script, profile, self._oracle, self._strict)
        except (Failure, AdapterFault) as error:
            cause = getattr(error, "cause", "")
            raise CannotRun(f"the reference failed, which is a bug of the kit: {error} {cause}\n{script}") from None
        result = self._judge(profile, steps)
        if result.status == "passed":
            return
        found = self._cut_short(profile, Finding(steps, result))
        if self.finding is None:
            self._deadline = time.monotonic() + SHRINK_SECONDS
        if self.finding is None or found.size <= self.finding.size:
            self.finding = found
        raise _Enough if len(found.steps) <= self._short_enough else _Disagreement

    def _cut_short(self, profile: str, found: Finding) -> Finding:
        """The shortest start of the steps that still disagrees. A hang is not worth waiting for again."""
        hung = found.result.problem and found.result.problem.kind == "timeout"
        limit = min(len(found.steps), len((self.finding or found).steps))
        for length in range(1, 1 if hung else limit):
            if (result := self._judge(profile, found.steps[:length])).problem:
                return Finding(found.steps[:length], result)
        return found

    def _judge(self, profile: str, steps: Sequence[Step]) -> CaseResult:
        name = hashlib.sha256(repr(steps).encode()).hexdigest()[:8]
        return judge(Case(f"{profile}/fuzz-{name}", profile, _TITLE, (), Script(steps, {}), ""), self._target)
