"""Groups a run's problems by cause, the most urgent first."""

import re
from dataclasses import dataclass, field

from entitykit.contract.spec import Requirement
from entitykit.reports.model import CaseResult, Problem, Report, Status

VERBATIM = ("Sent", "Step", "Chapter", "Expected", "Actual", "Its stderr", "Files kept", "Saved", "Rerun")
"""The labels of facts that are data, which no format may refold."""

_URGENCY: tuple[Status, ...] = ("errored", "failed", "warned")


@dataclass
class Cause:
    status: Status
    example: CaseResult
    problem: Problem
    requirement: Requirement | None
    cases: list[CaseResult] = field(default_factory=list)

    @property
    def headline(self) -> str:
        if self.problem.missing_method:
            methods = dict.fromkeys(case.problem.missing_method for case in self.cases if case.problem)
            return f"not implemented: {', '.join(methods)}"
        if self.requirement and self.problem.kind == "mismatch":
            return f"{self.requirement.id}: {self.example.title}"
        return self.problem.cause

    @property
    def fix(self) -> str:
        return dict(facts(self.example, self.requirement)).get("Fix", "")


def _grouping(problem: Problem) -> str:
    """Crashes are one cause when they differ only in a number or a case's directory."""
    if problem.missing_method:
        return "a missing method"
    return re.sub(r"entitykit-\w+|\d+", "", problem.cause) if problem.kind == "crash" else problem.cause


def causes(report: Report) -> list[Cause]:
    """Within one status, causes follow the spec's order, which puts the basic rules first."""
    requirements = {requirement.id: requirement for requirement in report.requirements}
    position = {name: index for index, name in enumerate(requirements)}
    troubled = [(case, case.problem) for case in report.cases if case.problem and case.status in _URGENCY]
    troubled.sort(key=lambda pair: (_URGENCY.index(pair[0].status), position.get(pair[1].requirement, -1)))
    found: dict[str, Cause] = {}
    for case, problem in troubled:
        first = Cause(case.status, case, problem, requirements.get(problem.requirement))
        found.setdefault(_grouping(problem), first).cases.append(case)
    return list(found.values())


def facts(case: CaseResult, requirement: Requirement | None) -> list[tuple[str, str]]:
    """All that is known of a problem, as labelled paragraphs. Each format lays these out its own way."""
    problem = case.problem
    if problem is None:
        return []
    if problem.missing_method:
        fix = f"Write it as spec/{case.profile}.md describes, or stop claiming its profile or capability."
        return [("Sent", "\n".join(problem.sent)), ("Problem", problem.cause), ("Fix", fix), ("Rerun", problem.rerun)]
    lines = [("Requirement", f"{requirement.id} ({requirement.level}) {requirement.text}")] if requirement else []
    lines += [
        ("Case", f"{case.id}: {case.title}"),
        ("Sent", "\n".join(problem.sent)),
        ("Problem", problem.message),
    ]
    lines += [("Error", problem.cause)] if problem.kind == "crash" else []
    for difference in problem.differences:
        lines += [("At", difference.path), ("Expected", difference.expected), ("Actual", difference.actual)]
    if requirement:
        first = "First remove the crash. For this rule: " if problem.kind == "crash" else ""
        lines += [("Consequence", requirement.consequence), ("Fix", f"{first}{requirement.fix}")]
    if requirement and requirement.upstream:
        shared = f"Upstream departs from this rule too: {requirement.upstream} See spec/deviations.md."
        lines.append(("Upstream", shared))
    lines += [("Hint" if requirement else "Fix", problem.hint), ("Its stderr", problem.stderr)]
    lines += [("Files kept", problem.kept), ("Rerun", problem.rerun)]
    return [(label, text) for label, text in lines if text]


def facts_text(case: CaseResult, requirement: Requirement | None) -> str:
    return "\n".join(f"{label:<12}{text}".replace("\n", "\n" + " " * 12) for label, text in facts(case, requirement))
