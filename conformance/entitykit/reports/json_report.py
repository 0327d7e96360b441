"""The report as a file."""

import re
from pathlib import Path
from typing import Any

import msgspec

from entitykit.files.reading import read_json
from entitykit.reports.model import NOT_RUN, STOP, Report, tally
from entitykit.reports.verdicts import basis, verdicts
from entitykit.text import visible


def render(report: Report) -> str:
    derived = {
        "conclusion": report.conclusion,
        "exit_code": report.exit_code,
        "partial": report.partial,
        "counts": tally(report.cases),
        "verdicts": verdicts(report),
        "basis": basis(report),
    }
    document = {"format": report.format, **derived, **msgspec.structs.asdict(report)}
    return msgspec.json.format(msgspec.json.encode(document), indent=1).decode() + "\n"


def read(path: Path) -> Report:
    document = read_json(path, "report.json")
    if "unmet" not in document:
        _upgrade(document["cases"])
    return msgspec.convert(_visible(document), Report)


def _upgrade(cases: list[dict[str, Any]]) -> None:
    """Releases up to 0.2.0 had no fields for these two, but always used the same words."""
    for case in cases:
        if case["status"] == "skipped" and case.get("reason", "").startswith(NOT_RUN):
            case["skipped_for"] = STOP
        if missing := re.fullmatch("the method `(.*)` is not implemented", case.get("problem", {}).get("cause", "")):
            case["problem"]["missing_method"] = missing[1]


def with_visible_text(report: Report) -> Report:
    """The report with every control character spelled out, and so safe for any format."""
    return msgspec.convert(_visible(msgspec.to_builtins(report)), Report)


def _visible(value: Any) -> Any:
    if isinstance(value, str):
        return value if value.isascii() and value.isprintable() else visible(value)
    if isinstance(value, dict):
        return {_visible(key): _visible(item) for key, item in value.items()}
    return [_visible(item) for item in value] if isinstance(value, (list, tuple)) else value
