"""The report as one self-contained page."""

from collections import Counter
from dataclasses import dataclass, field

from entitykit.contract.spec import Requirement
from entitykit.reports.causes import VERBATIM, advice, causes, facts
from entitykit.reports.model import STATUSES, CaseResult, Report, Status, tally, tally_text
from entitykit.reports.verdicts import basis, verdicts
from entitykit.text import pages, plural

_WORST_FIRST: tuple[Status, ...] = ("errored", "failed", "expected_failure", "warned", "passed", "skipped")


@dataclass
class _Group:
    requirement: Requirement | None
    cases: list[CaseResult] = field(default_factory=list)

    @property
    def status(self) -> Status:
        return min(tally(self.cases), key=_WORST_FIRST.index)


def render(report: Report) -> str:
    counts = tally(report.cases)
    return pages.render(
        "report.html",
        report=report,
        profiles={profile: _groups(report, cases) for profile, cases in report.by_profile().items()},
        statuses=[status for status in STATUSES if counts[status]],
        causes=causes(report),
        verdicts=[(verdict, advice(verdict, report)) for verdict in verdicts(report)],
        basis=basis(report),
        skips=Counter(case.reason for case in report.cases if case.status == "skipped"),
        facts=facts,
        verbatim=VERBATIM,
        plural=plural,
        tally_text=tally_text,
    )


def _groups(report: Report, cases: list[CaseResult]) -> list[_Group]:
    groups = {requirement.id: _Group(requirement) for requirement in report.requirements}
    others = _Group(None)
    for case in cases:
        for name in case.evidence_for or [""]:
            groups.get(name, others).cases.append(case)
    return [group for group in (*groups.values(), others) if group.cases]
