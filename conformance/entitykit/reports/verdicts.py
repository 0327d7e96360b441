"""What an implementation is safe for. A requirement names the verdicts that depend on it."""

from typing import Literal

from msgspec import Struct

from entitykit.reports.model import CaseResult, Report


class Verdict(Struct):
    name: str
    status: Literal["safe", "at risk", "unsafe", "unknown", "unsupported"]
    requirements: list[str]
    """The requirements that keep it from being safe."""


def verdicts(report: Report) -> list[Verdict]:
    affects = {requirement.id: requirement.affects for requirement in report.requirements}
    evidence: dict[str, list[tuple[str, CaseResult]]] = {name: [] for names in affects.values() for name in names}
    for case in report.cases:
        blamed = case.problem.requirement if case.problem else ""
        for requirement in [blamed] if blamed else case.requirements:
            for name in affects.get(requirement, ()):
                evidence[name].append((requirement, case))
    whole = not report.shard and not any(option.startswith("--case") for option in report.filters)
    return [_verdict(name, found, whole) for name, found in evidence.items()]


def _verdict(name: str, evidence: list[tuple[str, CaseResult]], whole: bool) -> Verdict:
    def behind(*statuses: str) -> list[str]:
        return list(dict.fromkeys(requirement for requirement, case in evidence if case.status in statuses))

    if broken := behind("failed", "expected_failure"):
        return Verdict(name, "unsafe", broken)
    if behind("errored") or not whole or not all(case.reached for _, case in evidence):
        return Verdict(name, "unknown", behind("errored"))
    if doubtful := behind("warned"):
        return Verdict(name, "at risk", doubtful)
    return Verdict(name, "safe", []) if behind("passed") else Verdict(name, "unsupported", behind("skipped"))
