"""Looks for steps on which a target and the reference disagree, and shrinks them."""

import time
from contextlib import suppress
from random import Random
from typing import Any

import hypothesis
from hypothesis.errors import Flaky
from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS
from hypothesis.strategies import SearchStrategy

from entitykit.cases.steps import Step
from entitykit.cases.trial import Failure
from entitykit.errors import CannotRun
from entitykit.fuzz.finding import Finding, disagreement
from entitykit.fuzz.recording import record
from entitykit.profiles import PROFILES
from entitykit.wire.messages import AdapterFault
from entitykit.wire.pool import Pool

SHRINK_SECONDS = 20
FEW_STEPS = 5
_EXAMPLES_A_SEARCH = 1000
_HANG_SECONDS = 0.25
"""How long a reply is awaited while a hang is shrunk."""

# Hypothesis follows each example with five near copies, unless it comes from a backend of another name.
_BACKEND = "entitykit"
AVAILABLE_PROVIDERS[_BACKEND] = AVAILABLE_PROVIDERS["hypothesis"]


class _Disagreement(Exception):
    pass


class _Enough(BaseException):
    """Not an `Exception`, so that Hypothesis does not take it for a failure."""


class Search:
    def __init__(self, target: Pool, oracle: Pool, *, strict: bool, short_enough: int) -> None:
        self.tried = 0
        self.findings: list[Finding] = []
        """Each is smaller than the one before."""
        self._target = target
        self._oracle = oracle
        self._strict = strict
        self._short_enough = short_enough
        self._deadline = 0.0
        self._untried = True

    def round(self, profile: str, seed: int, seconds: float) -> None:
        """Generate for `seconds`, and at least one script. A disagreement then gets `SHRINK_SECONDS` to shrink.

        One that stays longer than `FEW_STEPS` is looked for afresh in that time, since another may shrink further.
        """
        self._deadline, self._untried = time.monotonic() + seconds, True
        scripts = PROFILES[profile].fuzzer().scripts(self._target.greeting.profiles[profile], self._strict)
        seeds = Random(seed)
        with suppress(_Enough):
            while not self.findings or len(self.findings[-1].steps) > FEW_STEPS:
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
        if not self._untried and time.monotonic() > self._deadline:
            raise _Enough
        self.tried, self._untried = self.tried + 1, False
        try:
            steps = record(script, profile, self._oracle, self._strict)
        except (Failure, AdapterFault) as error:
            cause = getattr(error, "cause", "")
            raise CannotRun(f"the reference failed, which is a bug of the kit: {error} {cause}\n{script}") from None
        found = disagreement(steps, profile, self._target)
        if found is None:
            return
        if not self.findings:
            self._deadline = time.monotonic() + SHRINK_SECONDS
        if not self.findings or found.size < self.findings[-1].size:
            self.findings.append(found)
        if found.is_hang:
            self._target.timeout = min(self._target.timeout, _HANG_SECONDS)
        raise _Enough if len(found.steps) <= self._short_enough else _Disagreement
