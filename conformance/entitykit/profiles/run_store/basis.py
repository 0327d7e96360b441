"""What the verdicts of a run rest on: whether the real runtime was driven, and whether old data was read."""

from collections.abc import Iterator

from entitykit.reports.model import CaseResult, Report
from entitykit.text import plural


def sentences(report: Report) -> Iterator[str]:
    has = report.implementation.profiles["run-store"]
    if "runs" not in has and "ledger" not in has:
        return
    driven = _tried(report, "run-store/driven/")
    if driven:
        yield f"Driven with {report.implementation.runs_on}, in {plural(driven, 'scenario')}."
    else:
        yield "No real runtime was driven" + (
            "." if "runtime" in has else "; check-store drives one that is installed."
        )
    ledgers = _tried(report, "run-store/upgrade/ledger")
    checked = {"runs": len(_tried(report, "run-store/upgrade/")) > len(ledgers), "ledger": bool(ledgers)}
    if not any(checked.values()):
        yield "Old data was not checked" + ("." if report.volatile else "; see --upgrade-from and audit-store.")
    elif unchecked := [kind for kind in checked if kind in has and not checked[kind]]:
        which, option = (
            ("run store", "--upgrade-from") if unchecked == ["runs"] else ("ledger", "--ledger-upgrade-from")
        )
        yield f"The {which}'s old data was not checked; see {option}."
    else:
        yield "The old version's data was checked."


def _tried(report: Report, prefix: str) -> list[CaseResult]:
    return [case for case in report.cases if case.id.startswith(prefix) and case.status != "skipped"]
