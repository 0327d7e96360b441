"""Whether the value that a tool returned reports a failure, and what is kept of it."""

import json
import math
from typing import Any, NamedTuple

from entitykit_ref.text import trim

Json = dict[str, Any]

_UNEXPLAINED = "Tool reported failure"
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


def judge_mcp_result(result: Json) -> Verdict:
    """The verdict on the result of a Model Context Protocol server's `tools/call`."""
    texts = (trim(item["text"]) for item in result["content"] if item["type"] == "text")
    text = "\n".join(filter(None, texts))
    if result.get("isError") is not True:
        return judge_value(text or result)
    report = _parse_object(text)
    if report is None:
        return Verdict(error=text or _UNEXPLAINED)
    return Verdict(report, judge_value({**report, "success": False}).error)


def _failure_in(text: str) -> Verdict | None:
    if text.startswith((_PREFIX, *_MARKS)):
        rest = trim(text.lstrip(_MARKS)).removeprefix(_PREFIX)
        return Verdict(error=trim(rest) or text)
    report = _parse_object(text)
    if report and (error := _error_of_object(report)):
        return Verdict(report, error)
    return None


def _error_of_object(report: Json) -> str | None:
    if not _is_failure(report):
        return None
    reason = report.get("error") or report.get("message") or ""
    if not isinstance(reason, str):
        return json.dumps(reason, ensure_ascii=False, separators=(",", ":"))
    return trim(reason) or _UNEXPLAINED


def _is_failure(report: Json) -> bool:
    hint = report.get("status_hint")
    return (
        report.get("success") is False
        or report.get("ok") is False
        or (isinstance(hint, str) and trim(hint).lower() == "error")
        or bool(report.get("error"))
    )


def _parse_object(text: str) -> Json | None:
    """The object that `text` is in strict JSON, if it is one."""
    try:
        value = _STRICT.decode(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _finite(digits: str) -> float:
    number = float(digits)
    if not math.isfinite(number):
        raise ValueError(f"{digits} is not a finite number")
    return number


_STRICT = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)
