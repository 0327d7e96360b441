"""The report for a terminal. The first screen says what to do; the evidence follows."""

import textwrap
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from entitykit.reports.causes import VERBATIM, Cause, causes
from entitykit.reports.model import Report, tally_text
from entitykit.reports.verdicts import basis, verdicts
from entitykit.text import plural

if TYPE_CHECKING:
    from entitykit.reports.comparison import Comparison

CAUSES_LISTED = 5
CAUSES_DETAILED = 10
_MARGIN = 14
_STYLES = {
    "failed": "bold red",
    "errored": "bold magenta",
    "warned": "bold yellow",
    "safe": "green",
    "at risk": "yellow",
    "unsafe": "bold red",
    "Expected": "green",
    "Actual": "red",
    "Missing": "bold red",
    "Fix": "bold",
    "Rerun": "cyan",
}


def make_console() -> Console:
    """Lines are never folded by the library, so that a command can be copied whole."""
    return Console(soft_wrap=True, markup=False, emoji=False, highlight=False)


def show(report: Report, console: Console) -> None:
    found = causes(report)
    conclusion = Text(report.conclusion, "bold red" if report.exit_code else "bold green")
    console.print(Text.assemble((report.subject, "bold"), ": ", conclusion))
    for profile, cases in report.by_profile().items():
        console.print(f"  {profile:<15} {tally_text(cases)}")
    _show_verdicts(report, console)
    # What was not staged qualifies a good verdict. Under a bad one it comes last, and the fixes first.
    failing = any(case.counts_against for case in report.cases)
    gaps = {"Missing": report.unmet, "Not checked": [*report.unchecked, *([] if failing else report.not_staged)]}
    show_facts(((label, sentence) for label, sentences in gaps.items() for sentence in sentences), console)
    if report.stale:
        _show_stale(report.stale, console)
    if found:
        _show_summary(found, console)
    for number, cause in enumerate(found[:CAUSES_DETAILED], 1):
        _show_cause(number, cause, console)
    if len(found) > CAUSES_DETAILED:
        console.print(f"\n{plural(len(found) - CAUSES_DETAILED, 'more cause')}; --html FILE shows them all:")
        for cause in found[CAUSES_DETAILED:]:
            console.print(Text.assemble("  ", _headline(cause)))
    _show_remarks(report, report.not_staged if failing else [], console)
    console.print(Text.assemble("\n", conclusion, f": {tally_text(report.cases)} in {report.seconds:.1f} s"))
    console.print(report.provenance, style="dim")


def show_comparison(comparison: "Comparison", console: Console) -> None:
    conclusion = (comparison.conclusion, "bold red" if comparison.exit_code else "bold green")
    console.print(Text.assemble((f"{comparison.old.subject} → {comparison.new.subject}", "bold"), ": ", conclusion))
    for section in comparison.sections:
        console.print(f"\n{section.title}", style="bold red" if section.regression else "bold")
        console.print("\n".join(f"  {' '.join(line.split())}" for line in section.lines))
    console.print(f"\nOld: {comparison.old.provenance}\nNew: {comparison.new.provenance}", style="dim")


def show_facts(lines: Iterable[tuple[str, str]], console: Console) -> None:
    for label, text in lines:
        if label not in VERBATIM:
            width = max(40, min(console.width, 120) - _MARGIN)
            text = textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False)
        body = text.replace("\n", "\n" + " " * _MARGIN)
        console.print(Text.assemble((f"  {label}".ljust(_MARGIN), "dim"), (body, _STYLES.get(label, ""))))


def _headline(cause: Cause) -> Text:
    status = (cause.status.upper(), _STYLES[cause.status])
    return Text.assemble(status, " ", " ".join(cause.headline.split()), f" ({plural(cause.cases, 'case')})")


def _show_verdicts(report: Report, console: Console) -> None:
    if found := verdicts(report):
        line = Text("  ")
        for verdict in found:
            line.append(f"{verdict.name}: ").append(verdict.status, _STYLES.get(verdict.status, "")).append("   ")
        line.rstrip()
        console.print(line)
        console.print(f"  {' '.join(basis(report))}")


def _show_stale(sentences: list[str], console: Console) -> None:
    lines = [("Stale", sentence) for sentence in sentences[:CAUSES_DETAILED]]
    lines += [("", f"… and {len(sentences) - len(lines):,} more")] if len(sentences) > len(lines) else []
    console.print()
    show_facts([*lines, ("Fix", "Edit the baseline, or run this again with --write-baseline and its file.")], console)


def _show_summary(found: list[Cause], console: Console) -> None:
    if len(found) == 1:
        return
    console.print("\nWhat to do", style="bold")
    for number, cause in enumerate(found[:CAUSES_LISTED], 1):
        console.print(Text.assemble(f"{number}. ", _headline(cause)))
        show_facts([("Fix", cause.fix)] if cause.fix else [], console)
    if len(found) > CAUSES_LISTED:
        console.print(f"… and {plural(len(found) - CAUSES_LISTED, 'more cause')}.")


def _show_cause(number: int, cause: Cause, console: Console) -> None:
    console.print(Text.assemble(f"\n{number}. ", _headline(cause)))
    others = [case.id for case in cause.cases[1:]]
    also = ", ".join(others[:3]) + (f" and {len(others) - 3} more" if len(others) > 3 else "")
    show_facts([*cause.facts, *([("Also", also)] if also else [])], console)


def _show_remarks(report: Report, not_staged: list[str], console: Console) -> None:
    skips = Counter(
        case.reason for case in report.cases if case.status == "skipped" and not (case.skipped_for and case.reached)
    )
    remarks = [("Skipped", f"{plural(count, 'case')}: {reason}") for reason, count in skips.items()]
    remarks += [("Not checked", line) for line in not_staged]
    remarks += [("Note", note) for note in report.notes]
    remarks += [("Partial run", "; ".join(report.partial))] if report.partial else []
    if remarks:
        console.print()
        show_facts(remarks, console)
