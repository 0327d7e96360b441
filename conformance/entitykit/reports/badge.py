"""The report as an SVG badge."""

from entitykit.reports.model import Report, tally
from entitykit.reports.verdicts import basis, verdicts
from entitykit.text import pages

_RED, _YELLOW, _GREEN = "#c02525", "#8f6c00", "#17753a"


def render(report: Report) -> str:
    counts = tally(report.cases)
    label = f"entitykit spec {report.spec_version}"
    run = len(report.cases) - counts["skipped"]
    found = verdicts(report)
    unsafe = [f"{verdict.name} {verdict.status}" for verdict in found if verdict.status != "safe"]
    limits = [word for word, applies in (("partial", report.partial), ("volatile", report.volatile)) if applies]
    message = f"{report.conclusion}, {counts['passed']}/{run}" + "".join(f" ({limit})" for limit in limits)
    if found and not report.partial:
        message += "; " + (", ".join(unsafe) or f"safe for {', '.join(verdict.name for verdict in found)}")
    details = [", ".join(report.by_profile()), *(f"{verdict.name}: {verdict.status}" for verdict in found)]
    qualified = counts["expected_failure"] or counts["warned"] or report.volatile or unsafe
    return pages.render(
        "badge.svg",
        label=label,
        message=message,
        title=f"{report.subject}: {'; '.join(details)} ({report.provenance}) {' '.join(basis(report))}".strip(),
        color=_RED if report.exit_code else _YELLOW if qualified else _GREEN,
        left=_width(label),
        right=_width(message),
    )


def _width(text: str) -> int:
    return round(6.1 * len(text)) + 12
