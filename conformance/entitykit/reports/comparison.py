"""What changed between the reports of two releases. A changed result is kept apart from a changed set of cases."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec

from entitykit.errors import CannotRun
from entitykit.reports.causes import causes
from entitykit.reports.model import CaseResult, Report
from entitykit.reports.verdicts import verdicts
from entitykit.runner.selection import Selection
from entitykit.text import plural

_PASSED, _MISSED_SHOULD, _FAILED = range(3)
_BEST_FIRST = ("safe", "at risk", "unsupported", "unsafe")
_NAMED = 3


@dataclass
class Section:
    title: str
    lines: list[str]
    regression: bool = False


@dataclass
class Comparison:
    old: Report
    new: Report
    sections: list[Section] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        if any(section.regression for section in self.sections):
            return 1
        return 2 if self.new.stopped or self.new.exit_code == 2 else 0

    @property
    def conclusion(self) -> str:
        return ("no regression", "regression", "no verdict, since the new run gave none")[self.exit_code]


def compare(old: Report, new: Report) -> Comparison:
    if old.shard or new.shard:
        raise CannotRun("a shard is not a whole run; merge the shards with `entitykit report` first")
    before, after = ({case.id: case for case in report.cases} for report in (old, new))
    levels = {requirement.id: requirement.level for requirement in (*old.requirements, *new.requirements)}

    def severity(case: CaseResult) -> int:
        """Neither --strict nor a baseline changes it."""
        if case.problem is None or not case.problem.blames_implementation:
            return _PASSED
        return _MISSED_SHOULD if levels.get(case.problem.requirement) == "SHOULD" else _FAILED

    common = [case for case in new.cases if case.id in before]
    worse = [case for case in common if severity(case) > severity(before[case.id]) and not before[case.id].skipped_for]
    failing = [case for case in worse if new.strict or severity(case) == _FAILED]
    fixed = [before[case.id] for case in common if case.status == "passed" and severity(before[case.id])]
    unjudged = [case for case in common if case.skipped_for and before[case.id].status != "skipped"]
    unseen = [case for case in new.cases if severity(case) and (case.id not in before or before[case.id].skipped_for)]
    lost = [*_claims_only_in(old, new), *_verdict_changes(old, new, worse=True)]
    if not common and not lost:
        raise CannotRun("the two reports have no case in common")
    sections = [
        Section("Newly failing", _by_cause(new, failing), regression=True),
        Section("Lost", lost, regression=True),
        Section("Newly missed SHOULDs", _by_cause(new, [case for case in worse if case not in failing])),
        Section("Fixed", _by_cause(old, fixed)),
        Section("Gained", [*_claims_only_in(new, old), *_verdict_changes(old, new, worse=False)]),
        Section("The set of cases changed", list(_case_set_changes(old, new, set(before), set(after)))),
        Section("Failing, and not checked before", _by_cause(new, unseen)),
        Section("No longer checked", [f"{_some(unjudged)}"] if unjudged else []),
    ]
    return Comparison(old, new, [section for section in sections if section.lines])


def _by_cause(report: Report, cases: list[CaseResult]) -> list[str]:
    unexcused = [msgspec.structs.replace(case, status="failed") for case in cases]
    found = causes(msgspec.structs.replace(report, cases=unexcused))
    return [f"{cause.headline} ({_some(cause.cases)})" for cause in found]


def _some(cases: list[CaseResult]) -> str:
    return f"{plural(cases, 'case')}: {', '.join(case.id for case in cases[:_NAMED])}{', …' if cases[_NAMED:] else ''}"


def _claims_only_in(one: Report, other: Report) -> Iterator[str]:
    """An adapter may claim only what it is asked for, so a profile that `other` left out says nothing."""
    filters = [shlex.split(each) for each in other.filters]
    reached = Selection(globs=[value for option, value in filters if option == "--case"]).wanted
    named = [value for option, value in filters if option == "--profile"] or reached
    for profile, capabilities in one.implementation.profiles.items():
        if profile in other.implementation.profiles:
            kept = other.implementation.profiles[profile]
            yield from (f"the capability {name} of {profile}" for name in capabilities if name not in kept)
        elif profile in reached and profile in named:
            yield f"the profile {profile}"


def _verdict_changes(old: Report, new: Report, *, worse: bool) -> Iterator[str]:
    """Judged by the cases that both have, so that a newer spec is not taken for a regression."""
    common = {case.id for case in old.cases} & {case.id for case in new.cases}
    before, after = (
        {verdict.name: verdict.status for verdict in verdicts(_only(report, common))} for report in (old, new)
    )
    for name in before | after:
        was, now = before.get(name, "unsupported"), after.get(name, "unsupported")
        if was != now and "unknown" not in (was, now) and worse == (_BEST_FIRST.index(now) > _BEST_FIRST.index(was)):
            yield f"{name}: was {was}, is {now}"


def _only(report: Report, ids: set[str]) -> Report:
    return msgspec.structs.replace(report, cases=[case for case in report.cases if case.id in ids])


def _case_set_changes(old: Report, new: Report, before: set[str], after: set[str]) -> Iterator[str]:
    for label, was, now in (
        ("kit", old.kit_version, new.kit_version),
        ("spec", old.spec_version, new.spec_version),
        ("selection", " ".join(old.filters) or "all", " ".join(new.filters) or "all"),
    ):
        if was != now and old.cases_digest != new.cases_digest:
            yield f"{label}: was {was}, is {now}"
    for label, report, others in (("added", new, before), ("removed", old, after)):
        if cases := [case for case in report.cases if case.id not in others]:
            yield f"{label} {_some(cases)}"
    if before == after and old.cases_digest != new.cases_digest:
        yield "the ids are the same, but a case file was edited, so a changed result may come from that"
