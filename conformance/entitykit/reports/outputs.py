"""Sends a report to the terminal and to the files that were asked for."""

import importlib
from collections.abc import Mapping

from entitykit.files import writing
from entitykit.files.writing import Output
from entitykit.reports import json_report, terminal
from entitykit.reports.model import Report

_RENDERERS = {
    "json": "json_report",
    "junit": "junit",
    "html": "html",
    "markdown": "markdown",
    "badge": "badge",
}


def publish(report: Report, files: Mapping[str, Output | None]) -> None:
    """`files` maps a format's name to its file. The terminal gets the report even when a file cannot be written."""
    report = json_report.with_visible_text(report)
    try:
        writing.write({output: _render(name, report) for name, output in files.items() if output})
    finally:
        terminal.show(report, terminal.make_console())


def _render(name: str, report: Report) -> str:
    return str(importlib.import_module(f"entitykit.reports.{_RENDERERS[name]}").render(report))
