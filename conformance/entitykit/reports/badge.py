"""The report as an SVG badge."""

from entitykit.reports.model import Report, tally
from entitykit.text import pages

_RED, _YELLOW, _GREEN = "#c02525", "#8f6c00", "#17753a"


def render(report: Report) -> str:
    counts = tally(report.cases)
    label = f"entitykit spec {report.spec_version}"
    run = len(report.cases) - counts["skipped"]
    message = f"{report.conclusion}, {counts['passed']}/{run}{' (partial)' if report.partial else ''}"
    qualified = counts["expected_failure"] or counts["warned"]
    return pages.render(
        "badge.svg",
        label=label,
        message=message,
        title=f"{report.subject}: {', '.join(report.by_profile())} ({report.provenance})",
        color=_RED if report.exit_code else _YELLOW if qualified else _GREEN,
        left=_width(label),
        right=_width(message),
    )


def _width(text: str) -> int:
    return round(6.1 * len(text)) + 12
