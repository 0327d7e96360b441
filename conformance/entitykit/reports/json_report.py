"""The report as a file."""

from pathlib import Path
from typing import Any

import msgspec

from entitykit.files import reading as userfiles
from entitykit.reports.model import Report, tally
from entitykit.reports.verdicts import verdicts
from entitykit.text import visible


def render(report: Report) -> str:
    derived = {
        "conclusion": report.conclusion,
        "exit_code": report.exit_code,
        "partial": report.partial,
        "counts": tally(report.cases),
        "verdicts": verdicts(report),
    }
    document = {"format": report.format, **derived, **msgspec.structs.asdict(report)}
    return msgspec.json.format(msgspec.json.encode(document), indent=1).decode() + "\n"


def read(path: Path) -> Report:
    return msgspec.convert(_tamed(userfiles.read_json(path, "report.json")), Report)


def tamed(report: Report) -> Report:
    """The report with every control character spelled out, and so safe for any format."""
    return msgspec.convert(_tamed(msgspec.to_builtins(report)), Report)


def _tamed(value: Any) -> Any:
    if isinstance(value, str):
        return value if value.isascii() and value.isprintable() else visible(value)
    if isinstance(value, dict):
        return {_tamed(key): _tamed(item) for key, item in value.items()}
    return [_tamed(item) for item in value] if isinstance(value, (list, tuple)) else value
