"""The report of a run, as `schemas/report.json` describes it."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from entitykit.cases.matching import Difference
from entitykit.contract.spec import Requirement
from entitykit.text import shorten
from entitykit.wire.messages import NOT_IMPLEMENTED

Status = Literal["passed", "failed", "errored", "warned", "expected_failure", "skipped"]
STATUSES: tuple[Status, ...] = ("passed", "failed", "errored", "warned", "expected_failure", "skipped")
NOT_RUN = "not run"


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

    @property
    def missing_method(self) -> str:
        """The method's name, when the cause is that the adapter does not have it."""
        return self.cause.split("`")[1] if re.fullmatch(f"the method `.*` {NOT_IMPLEMENTED}", self.cause) else ""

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

    @property
    def evidence_for(self) -> list[str]:
        """The requirements that this result speaks of: the one that it broke, or else all that it tests."""
        return [self.problem.requirement] if self.problem and self.problem.requirement else self.requirements

    @property
    def reached(self) -> bool:
        """False when the run ended before this case did."""
        return not (self.status == "skipped" and self.reason.startswith(NOT_RUN))


class Implementation(Struct):
    name: str
    version: str
    profiles: dict[str, list[str]]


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
    seconds: float = 0
    notes: list[str]
    stale: list[str]
    requirements: list[Requirement]
    cases: list[CaseResult]

    @property
    def partial(self) -> list[str]:
        """Each reason why this is less than a whole run."""
        reasons = [f"only {' '.join(self.filters)}"] if self.filters else []
        reasons += [f"shard {self.shard.index} of {self.shard.count}"] if self.shard else []
        return [*reasons, self.stopped] if self.stopped else reasons

    @property
    def exit_code(self) -> int:
        counts = tally(self.cases)
        if counts["failed"] or counts["errored"] or self.stale:
            return 1
        return 2 if self.stopped or counts["skipped"] == len(self.cases) else 0

    @property
    def conclusion(self) -> str:
        counts = tally(self.cases)
        if counts["failed"] or counts["errored"]:
            return "does not conform"
        if self.stale:
            return "stale baseline"
        if self.exit_code:
            return "no verdict" if self.stopped else "no verdict, since every case was skipped"
        return "passes with known failures" if counts["expected_failure"] else "conforms"

    @property
    def provenance(self) -> str:
        strict = ", strict" if self.strict else ""
        return f"entitykit {self.kit_version}, spec {self.spec_version}, cases {self.cases_digest}{strict}"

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
