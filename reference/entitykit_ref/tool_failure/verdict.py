"""Whether the value that a tool returned reports a failure, and what is kept of it."""

import json
from typing import Any, NamedTuple

from entitykit_ref.text import trim
from entitykit_ref.tool_failure.values import Json, parse_object

UNEXPLAINED = "Tool reported failure"

_PREFIX = "Error:"
_MARKS = "\N{CROSS MARK}\N{NO ENTRY SIGN}\N{ALARM CLOCK}"


class Verdict(NamedTuple):
    """A call failed when it has an `error`."""

    output: Any = None
    error: str | None = None


def judge_value(value: Any) -> Verdict:
    """The verdict on a JSON value."""
    if isinstance(value, dict):
        return Verdict(value, _error_of_object(value))
    if isinstance(value, str):
        return _failure_in(trim(value)) or Verdict(value)
    return Verdict(value)


def _failure_in(text: str) -> Verdict | None:
    if text.startswith((_PREFIX, *_MARKS)):
        rest = trim(text.lstrip(_MARKS)).removeprefix(_PREFIX)
        return Verdict(error=trim(rest) or text)
    report = parse_object(text)
    if report and (error := _error_of_object(report)):
        return Verdict(report, error)
    return None


def _error_of_object(report: Json) -> str | None:
    if not _is_failure(report):
        return None
    reason = report.get("error") or report.get("message") or ""
    if not isinstance(reason, str):
        return json.dumps(reason, ensure_ascii=False, separators=(",", ":"))
    return trim(reason) or UNEXPLAINED


def _is_failure(report: Json) -> bool:
    hint = report.get("status_hint")
    return (
        report.get("success") is False
        or report.get("ok") is False
        or (isinstance(hint, str) and trim(hint).lower() == "error")
        or bool(report.get("error"))
    )
