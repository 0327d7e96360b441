"""Sends a report to the terminal and to the files that were asked for."""

import importlib
from collections.abc import Mapping
from pathlib import Path

from entitykit.files import reading as userfiles
from entitykit.reports import json_report, terminal
from entitykit.reports.model import Report

_RENDERERS = {
    "json": "json_report",
    "junit": "junit",
    "html": "html",
    "markdown": "markdown",
    "badge": "badge",
}


def publish(report: Report, files: Mapping[str, Path | None]) -> None:
    """`files` maps a format's name to its path. Files come first, so that a closed pipe loses none."""
    report = json_report.tamed(report)
    try:
        for name, path in files.items():
            if path:
                renderer = importlib.import_module(f"entitykit.reports.{_RENDERERS[name]}")
                userfiles.write(path, renderer.render(report))
    finally:
        terminal.show(report, terminal.make_console())
