"""The text that the model is shown for one result row."""

import json
from typing import Any

from entitykit_ref.text import WHITESPACE, trim
from entitykit_ref.tool_failure.values import Json

_LEAST_KEPT = 200


def render_observation(row: Json, arguments: Json | None, *, max_chars: int | None, sub_run_id: str) -> str:
    """`sub_run_id` is where a reader of a cut observation is sent for the whole."""
    details = _details(row)
    if arguments:
        details = trim(f"args={json.dumps(arguments, ensure_ascii=False, sort_keys=True)}\n{details}")
    if max_chars and len(details) > max_chars:
        details = _cut(details, max_chars, sub_run_id)
    return f"[{tool_name(row)}]: {'' if row['success'] else 'Error: '}{details}"


def tool_name(row: Json) -> str:
    return trim(row["name"]) or "tool"


def _details(row: Json) -> str:
    if row["success"]:
        return _body(row["output"])
    error = trim(row["error"] or "")
    if isinstance(row["output"], (dict, list)):
        return trim(f"{error}\n{_body(row['output'])}")
    return error or _body(row["output"])


def _body(output: Any) -> str:
    if isinstance(output, str):
        return trim(output)
    if output or isinstance(output, (dict, list)):
        return json.dumps(output, ensure_ascii=False, indent=2)
    return ""


def _cut(details: str, max_chars: int, sub_run_id: str) -> str:
    marker = (
        f"\n#TRUNCATION: tool observation cut at {max_chars} of {len(details):,} chars "
        f"by _limits.agent_observation_max_chars; full result in sub_run_id={sub_run_id}"
    )
    room = max_chars - len(marker)
    kept = room if room >= _LEAST_KEPT else max_chars
    return details[:kept].rstrip(WHITESPACE) + marker
