"""What an implementation is safe for. A requirement's `Affects` note names the verdicts that depend on it."""

from typing import Literal

from msgspec import Struct

from entitykit.contract.spec import Requirement
from entitykit.profiles import PROFILES
from entitykit.reports.model import CaseResult, Report

_REQUIRED = " (required)"
"""After a verdict's name: it is unsupported when none of this requirement's cases can run."""

Evidence = list[tuple[Requirement, CaseResult]]


class Verdict(Struct):
    name: str
    status: Literal["safe", "at risk", "unsafe", "unknown", "unsupported"]
    requirements: list[str]
    """The requirements that keep it from being safe."""


def verdicts(report: Report) -> list[Verdict]:
    """A verdict whose cases were all skipped is about something that was not checked, and is left out."""
    evidence: dict[str, Evidence] = {}
    for requirement in report.requirements:
        for name in requirement.affects:
            cases = (case for case in report.cases if requirement.id in (*case.requirements, *case.evidence_for))
            evidence.setdefault(name.removesuffix(_REQUIRED), []).extend((requirement, case) for case in cases)
    whole = not report.shard and not any(option.startswith("--case") for option in report.filters)
    return [
        _verdict(name, found, whole)
        for name, found in evidence.items()
        if not all(case.status == "skipped" and case.reached for _, case in found)
    ]


def basis(report: Report) -> list[str]:
    """The sentences that go with the verdicts."""
    profiles = [name for name in report.by_profile() if name in PROFILES and name in report.implementation.profiles]
    return [sentence for name in profiles for sentence in PROFILES[name].basis(report)] if verdicts(report) else []


def _verdict(name: str, evidence: Evidence, whole: bool) -> Verdict:
    own = [(requirement, case) for requirement, case in evidence if requirement.id in case.evidence_for]

    def behind(*statuses: str) -> list[Requirement]:
        return list(dict.fromkeys(requirement for requirement, case in own if case.status in statuses))

    missed = behind("failed", "expected_failure", "warned")
    if broken := [requirement.id for requirement in missed if requirement.level == "MUST"]:
        return Verdict(name, "unsafe", broken)
    if behind("errored") or not whole or not all(case.reached for _, case in evidence):
        return Verdict(name, "unknown", [requirement.id for requirement in behind("errored")])
    passed = behind("passed")
    # A case of several requirements may leave out a method that is absent, so only its first one is shown to be there.
    shown = [each for each, case in own if case.status == "passed" and case.requirements[0] == each.id]
    if lacking := [each.id for each in behind("skipped") if name + _REQUIRED in each.affects and each not in shown]:
        return Verdict(name, "unsupported", lacking)
    tried = passed + missed  # A case that breaks off over another requirement has not checked its own.
    if untried := {each.id: None for each, case in evidence if each.id not in case.evidence_for and each not in tried}:
        return Verdict(name, "unknown", list(untried))
    return Verdict(name, "at risk" if missed else "safe", [requirement.id for requirement in missed])
