"""Groups a run's problems by cause, the most urgent first."""

import re
from collections import Counter
from dataclasses import dataclass

from msgspec.structs import replace

from entitykit.contract.spec import Requirement
from entitykit.reports.model import CaseResult, Problem, Report, Status
from entitykit.reports.slips import Slip, last_key, shared_slips
from entitykit.reports.verdicts import Verdict
from entitykit.text import plural

VERBATIM = ("Sent", "Step", "Chapter", "Expected", "Actual", "Its stderr", "Files kept", "Saved", "Rerun")
"""The labels of facts that are data, which no format may refold."""

_LISTED = 8
_MOSTLY = 0.75
"""Among rules that fail this share of their cases or more, the spec's order alone decides."""
_URGENCY: tuple[Status, ...] = ("errored", "failed", "warned")


@dataclass
class Cause:
    cases: list[CaseResult]
    """The first is the one to show."""
    requirement: Requirement | None
    slip: Slip | None = None

    @property
    def example(self) -> CaseResult:
        return self.cases[0]

    @property
    def status(self) -> Status:
        return self.example.status

    @property
    def headline(self) -> str:
        problem = _problem(self.example)
        if problem.missing_method:
            return f"not implemented: {', '.join(dict.fromkeys(_problem(case).missing_method for case in self.cases))}"
        if self.slip:
            return f"{self.requirement.id + ': ' if self.requirement else ''}the answers differ {self.slip.words}"
        if self.requirement and problem.kind == "mismatch":
            return f"{self.requirement.id}: {self.example.title}"
        return problem.cause

    @property
    def other_requirements(self) -> list[str]:
        names = dict.fromkeys(_problem(case).requirement for case in self.cases)
        return [name for name in list(names)[1:] if name]

    @property
    def facts(self) -> list[tuple[str, str]]:
        """The example's, with the fix first."""
        names = self.other_requirements
        listed = ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED} more" if names[_LISTED:] else "")
        others = [("Breaks too", listed)] if names else []
        lines = facts(self.example, self.requirement, self.slip)
        return sorted([*lines[:-1], *others, *lines[-1:]], key=lambda line: line[0] != "Fix")

    @property
    def fix(self) -> str:
        return dict(self.facts).get("Fix", "")


def causes(report: Report) -> list[Cause]:
    """Failures that differ from what was expected in the same way are one cause."""
    requirements = {requirement.id: requirement for requirement in report.requirements}
    troubled = [case for case in report.cases if case.problem and case.status in _URGENCY]
    suspicion = _suspicion(report, troubled)
    slips = shared_slips(troubled)
    groups: dict[object, list[CaseResult]] = {}
    for case in troubled:
        groups.setdefault(slips.get(case.id) or _grouping(_problem(case)), []).append(case)
    found = []
    for key, cases in groups.items():
        cases.sort(key=lambda case: (_URGENCY.index(case.status), -suspicion[_problem(case).requirement]))
        slip = key if isinstance(key, Slip) else None
        found.append(Cause(cases, requirements.get(_problem(cases[0]).requirement), slip))
    found.sort(key=lambda cause: (_URGENCY.index(cause.status), -suspicion[_problem(cause.example).requirement]))
    return _merged_by_place(found)


def _suspicion(report: Report, troubled: list[CaseResult]) -> dict[str, float]:
    """How likely each requirement is the broken one, and not one that rests on it.

    It grows with the share of its own cases that fail, and the spec puts the basic rules first.
    """
    tested = Counter(name for case in report.cases if case.status != "skipped" for name in case.requirements)
    failed = Counter(_problem(case).requirement for case in troubled)
    depth = {each.id: index / len(report.requirements) for index, each in enumerate(report.requirements)}
    return {name: min(count / (tested[name] + 1), _MOSTLY) - depth.get(name, 0) / 2 for name, count in failed.items()}


def _problem(case: CaseResult) -> Problem:
    assert case.problem
    return case.problem


def _grouping(problem: Problem) -> str:
    """Crashes are one cause when they differ only in a number or a case's directory."""
    if problem.missing_method:
        return "a missing method"
    return re.sub(r"entitykit-\w+|\d+", "", problem.cause) if problem.kind == "crash" else problem.cause


def _merged_by_place(found: list[Cause]) -> list[Cause]:
    """A broken rule spoils the cases of the rules that rest on it, and in the same part of the answer."""
    leaders: list[tuple[Cause, set[str]]] = []
    for cause in found:
        places = [_places(_problem(case)) for case in cause.cases]
        leader = next((each for each, own in leaders if all(own & theirs for theirs in places)), None)
        if leader and not (cause.slip and cause.slip.fix):
            leader.cases += cause.cases
        else:
            leaders.append((cause, set().union(*places)))
    return [cause for cause, _ in leaders]


def _places(problem: Problem) -> set[str]:
    """Each is a key, or else a method's whole answer or file. Accepting bad input has none: each check is a rule."""
    if problem.kind != "mismatch" or not problem.sent:
        return set()
    method = problem.sent[-1].partition(" ")[0]
    paths = (each.path for each in problem.differences if not each.expected.startswith('{"error"'))
    return {last_key(path) or method + " " + re.sub(r"\[[\d*]+\]| \(.*", "", path) for path in paths}


def facts(case: CaseResult, requirement: Requirement | None, slip: Slip | None = None) -> list[tuple[str, str]]:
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
        lines += [("Consequence", requirement.consequence)]
    if slip and slip.fix:
        lines += [("Fix", slip.fix)]
    elif requirement:
        first = "First remove the crash. For this rule: " if problem.kind == "crash" else ""
        lines += [("Fix", f"{first}{requirement.fix}")]
    if requirement and requirement.upstream:
        shared = f"Upstream departs from this rule too: {requirement.upstream} See spec/deviations.md."
        lines.append(("Upstream", shared))
    lines += [("Hint" if requirement or slip else "Fix", problem.hint), ("Its stderr", problem.stderr)]
    lines += [("Files kept", problem.kept), ("Rerun", problem.rerun)]
    return [(label, text) for label, text in lines if text]


def advice(verdict: Verdict, report: Report) -> str:
    """What to add, in words, for a use that is not safe."""
    cases = [case for case in report.cases if not set(case.evidence_for).isdisjoint(verdict.requirements)]
    if verdict.status == "unsupported":
        lacking = dict.fromkeys(case.reason for case in cases if case.status == "skipped")
        return f"Add what it lacks: {' '.join(lacking)}"
    if verdict.status == "unknown":
        return "Not all of its cases gave a result."
    missed = [case for case in cases if case.problem]
    found = causes(replace(report, cases=[replace(case, status="failed") for case in missed]))
    if not found:
        return ""
    more = f" And {plural(len(found) - 1, 'more cause')}." if found[1:] else ""
    excused = " The baseline excuses this." if all(case.status == "expected_failure" for case in missed) else ""
    return f"{found[0].fix or found[0].headline}{more}{excused}"


def facts_text(case: CaseResult, requirement: Requirement | None) -> str:
    return as_text(facts(case, requirement))


def as_text(lines: list[tuple[str, str]]) -> str:
    return "\n".join(f"{label:<12}{text}".replace("\n", "\n" + " " * 12) for label, text in lines)
