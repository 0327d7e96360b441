"""The report as a job summary, in GitHub's and GitLab's Markdown."""

import re
from typing import TYPE_CHECKING

from entitykit.reports.causes import as_text, causes
from entitykit.reports.model import STATUSES, Report, tally
from entitykit.reports.verdicts import basis, verdicts
from entitykit.text import plural, shorten

if TYPE_CHECKING:
    from entitykit.reports.comparison import Comparison

_LISTED = 20
"""Keeps a summary far below the 1 MiB that GitHub accepts."""


def render(report: Report) -> str:
    blocks = [f"## {_code(report.subject)}: {report.conclusion}", _code(report.provenance)]
    blocks += [f"**Partial run:** {_code('; '.join(report.partial))}"] if report.partial else []
    rows = [["Profile", *(status.replace("_", " ") for status in STATUSES)], [":--", *["--:"] * len(STATUSES)]]
    for profile, cases in report.by_profile().items():
        rows.append([_code(profile).replace("|", "\\|"), *(str(tally(cases)[status]) for status in STATUSES)])
    blocks.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
    remarks = [f"{_code(verdict.name)}: **{verdict.status}**" for verdict in verdicts(report)]
    remarks += map(_code, basis(report))
    remarks += [_code(remark) for remark in (*report.unmet, *report.stale, *report.notes)[:_LISTED]]
    remarks += [f"Not checked: {_code(gap)}" for gap in (*report.unchecked, *report.not_staged)]
    blocks += ["\n".join(f"- {remark}" for remark in remarks)] if remarks else []
    found = causes(report)
    for cause in found[:_LISTED]:
        blocks.append(f"### {cause.status.capitalize()}, {plural(cause.cases, 'case')}: {_code(cause.headline)}")
        details = as_text(cause.facts)
        fence = _fence(details, at_least=3)
        blocks.append(f"{fence}text\n{details}\n{fence}")
    blocks += [f"… and {plural(len(found) - _LISTED, 'more cause')}."] if len(found) > _LISTED else []
    return "\n\n".join(blocks) + "\n"


def render_comparison(comparison: "Comparison") -> str:
    old, new = comparison.old, comparison.new
    blocks = [f"## {_code(old.subject)} → {_code(new.subject)}: {comparison.conclusion}"]
    for section in comparison.sections:
        lines = [f"- {_code(line)}" for line in section.lines[:_LISTED]]
        lines += [f"- … and {len(section.lines) - _LISTED:,} more"] if section.lines[_LISTED:] else []
        blocks += [f"### {section.title}", "\n".join(lines)]
    return "\n\n".join([*blocks, f"Old: {_code(old.provenance)}. New: {_code(new.provenance)}."]) + "\n"


def _code(text: str) -> str:
    """Text from outside goes in a code span, where nothing is a link, a mention or markup."""
    line = shorten(" ".join(text.split()), 300) or "?"
    fence, gap = _fence(line, at_least=1), " " if "`" in line else ""
    return f"{fence}{gap}{line}{gap}{fence}"


def _fence(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])
