"""The report of a run, as `schemas/report.json` describes it."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from entitykit.cases.matching import Difference
from entitykit.contract.spec import Requirement
from entitykit.text import plural, shorten

Status = Literal["passed", "failed", "errored", "warned", "expected_failure", "skipped"]
STATUSES: tuple[Status, ...] = ("passed", "failed", "errored", "warned", "expected_failure", "skipped")
NOT_RUN = "not run"
STOP, PROCESSES, MACHINE, TIME = "stop", "processes", "machine", "time"
"""What a case can be skipped for: the run ended early, `--jobs 1`, this machine, or a supervised start's timeout."""


class Problem(Struct):
    kind: Literal["mismatch", "crash", "adapter", "timeout", "case", "runner"]
    cause: str
    """Problems with the same cause are shown together."""
    message: str
    requirement: str = ""
    differences: list[Difference] = []
    sent: list[str] = []
    hint: str = ""
    stderr: str = ""
    kept: str = ""
    rerun: str = ""
    missing_method: str = ""
    """The method's name, when the cause is that the adapter does not have it."""
    odd_spaces: list[str] = []
    """The rare kinds of space in what was sent, such as U+001F, since `sent` may be cut short."""

    @property
    def blames_implementation(self) -> bool:
        return self.kind not in ("case", "runner")

    @property
    def summary(self) -> str:
        """The problem in one line."""
        if self.kind == "crash":
            return " ".join(f"{self.requirement}: {self.cause}".removeprefix(": ").split())
        parts = [self.requirement, self.message]
        for path, expected, actual in ((d.path, d.expected, d.actual) for d in self.differences[:1]):
            parts.append(f"{path} is {shorten(actual, 80)}, not {shorten(expected, 80)}".strip())
        return " ".join(": ".join(filter(None, parts)).split())


class CaseResult(Struct, omit_defaults=True):
    id: str
    profile: str
    status: Status
    requirements: list[str]
    title: str
    seconds: float = 0
    reason: str = ""
    """Why it was skipped, or why its failure was expected."""
    problem: Problem | None = None
    skipped_for: str = ""
    """What kept it from running, when that was not the implementation's lack of a capability."""

    @property
    def evidence_for(self) -> list[str]:
        """The requirements that this result speaks of: the one that it broke, or else all that it tests."""
        return [self.problem.requirement] if self.problem and self.problem.requirement else self.requirements

    @property
    def reached(self) -> bool:
        """False when a whole run would have judged it, and this one did not."""
        return self.skipped_for not in (STOP, PROCESSES, TIME)

    @property
    def counts_against(self) -> bool:
        """It shows that the implementation does not conform."""
        blamed = self.problem is None or self.problem.blames_implementation
        return self.status in ("failed", "errored") and blamed


class Implementation(Struct):
    name: str
    version: str
    profiles: dict[str, list[str]]
    runs_on: str = ""


class Shard(Struct, frozen=True):
    index: int
    count: int


class Report(Struct, kw_only=True):
    format: int = 1
    kit_version: str
    spec_version: str
    cases_digest: str
    implementation: Implementation
    build: str
    """Names the build that was checked, such as a commit; empty when nobody said."""
    strict: bool
    filters: list[str]
    shard: Shard | None
    stopped: str = ""
    started: str = ""
    """A UTC time."""
    seconds: float = 0
    notes: list[str]
    stale: list[str]
    unmet: list[str] = []
    """What `--require`, `--strict` or the baseline asks for, and the implementation lacks."""
    unchecked: list[str] = []
    """What was asked for, and could not be checked."""
    answered: list[str] = []
    """The methods that gave a result or a refusal."""
    volatile: bool = False
    requirements: list[Requirement]
    cases: list[CaseResult]

    @property
    def partial(self) -> list[str]:
        """Each reason why this is less than a whole run."""
        reasons = [f"only {' '.join(self.filters)}"] if self.filters else []
        reasons += [f"shard {self.shard.index} of {self.shard.count}"] if self.shard else []
        if crowded := sum(case.skipped_for == PROCESSES for case in self.cases):
            reasons.append(f"--jobs 1 left out {plural(crowded, 'case')} with several adapter processes")
        return [*reasons, self.stopped] if self.stopped else reasons

    @property
    def not_staged(self) -> list[str]:
        """A line for each kind of case that this machine cannot stage. The verdicts say nothing of those."""
        reasons = Counter(case.reason for case in self.cases if case.skipped_for and case.reached)
        return [f"{plural(count, 'case')}: {reason}" for reason, count in reasons.items()]

    @property
    def exit_code(self) -> int:
        return self._outcome()[0]

    @property
    def conclusion(self) -> str:
        return self._outcome()[1]

    def _outcome(self) -> tuple[int, str]:
        counts = tally(self.cases)
        outcomes = (
            (any(case.counts_against for case in self.cases), 1, "does not conform"),
            (self.unmet, 1, "lacks what is required"),
            (self.stale, 1, "stale baseline"),
            (counts["errored"], 2, "no verdict, since the kit could not judge a case"),
            (self.stopped, 2, "no verdict"),
            (counts["skipped"] == len(self.cases), 2, "no verdict, since every case was skipped"),
            (not counts["passed"], 2, "no verdict, since no case passed"),
            (self.unchecked, 2, "no verdict, since not all that was asked for was checked"),
            (counts["expected_failure"], 0, "passes with known failures"),
        )
        return next(((code, words) for applies, code, words in outcomes if applies), (0, "conforms"))

    @property
    def provenance(self) -> str:
        modes = ", strict" * self.strict + ", volatile" * self.volatile
        return f"entitykit {self.kit_version}, spec {self.spec_version}, cases {self.cases_digest}{modes}"

    @property
    def subject(self) -> str:
        return f"{self.implementation.name} {self.implementation.version}".strip()

    def by_profile(self) -> dict[str, list[CaseResult]]:
        profiles: dict[str, list[CaseResult]] = {}
        for case in self.cases:
            profiles.setdefault(case.profile, []).append(case)
        return profiles


def tally(cases: Iterable[CaseResult]) -> Counter[Status]:
    return Counter(case.status for case in cases)


def tally_text(cases: Iterable[CaseResult]) -> str:
    counts = tally(cases)
    return ", ".join(f"{counts[status]} {status.replace('_', ' ')}" for status in STATUSES if counts[status])
