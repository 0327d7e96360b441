"""What an Agent node adds to its run's context: the task, an observation for each tool result, and the answer."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from entitykit_ref.text import WHITESPACE, trim
from entitykit_ref.tool_failure.verdict import Json

_LEAST_KEPT = 200


@dataclass(frozen=True, kw_only=True)
class AgentTurn:
    """An Agent node's finished sub-run. `sub_run_id` is empty when it has no id of its own."""

    run_id: str
    node_id: str
    sub_run_id: str
    task: str
    answer: str
    tool_calls: Sequence[Json]
    results: Sequence[Json]
    include_context: bool


def append_agent_turn(messages: list[Json], turn: AgentTurn, limits: Mapping[str, Any]) -> None:
    """Add to `messages` those of the turn that it lacks. `limits` is the run's `_limits`."""
    if not turn.include_context:
        return
    present = {(message.get("metadata") or {}).get("message_id") for message in messages}
    for message in (
        _message(turn, "agent_turn", "task", trim(turn.task), role="user"),
        *_observations(turn, limits),
        _message(turn, "agent_turn", "answer", trim(turn.answer)),
    ):
        message_id = message["metadata"]["message_id"]
        if message["content"] and message_id not in present:
            present.add(message_id)
            messages.append(message)


def render_observation(row: Json, arguments: Json | None, *, max_chars: int | None, sub_run_id: str) -> str:
    """`sub_run_id` is where a reader of a cut observation is sent for the whole."""
    details = _details(row)
    if arguments:
        details = trim(f"args={json.dumps(arguments, ensure_ascii=False, sort_keys=True)}\n{details}")
    if max_chars and len(details) > max_chars:
        details = _cut(details, max_chars, sub_run_id)
    return f"[{_tool_name(row)}]: {'' if row['success'] else 'Error: '}{details}"


def _observations(turn: AgentTurn, limits: Mapping[str, Any]) -> Iterator[Json]:
    max_rows = _limit(limits.get("max_tool_observations"))
    max_chars = _limit(limits.get("agent_observation_max_chars"))
    arguments = {call["call_id"]: call.get("arguments") for call in turn.tool_calls if call.get("call_id")}
    shown = turn.results[:max_rows]
    for position, row in enumerate(shown):
        call_id = row["call_id"]
        content = render_observation(row, arguments.get(call_id), max_chars=max_chars, sub_run_id=_source(turn))
        about = {"tool_name": _tool_name(row), "success": row["success"], "call_id": call_id or None}
        yield _message(turn, "tool_observation", f"tool:{call_id or position}", content, **about)
    if omitted := len(turn.results) - len(shown):
        summary = (
            f"[tools]: #TRUNCATION: {omitted} additional tool result(s) omitted "
            f"by _limits.max_tool_observations={max_rows}; see sub_run_id={_source(turn)}"
        )
        yield _message(turn, "tool_observation_summary", "tool:omitted", summary)


def _tool_name(row: Json) -> str:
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


def _limit(setting: Any) -> int | None:
    try:
        number = int(setting)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if number > 0 and not isinstance(setting, bool) else None


def _message(turn: AgentTurn, kind: str, suffix: str, content: str, role: str = "assistant", **about: Any) -> Json:
    metadata = {
        "kind": kind,
        "node_id": turn.node_id,
        "message_id": f"agent:{_source(turn)}:{turn.node_id}:{suffix}",
        **about,
        "sub_run_id": turn.sub_run_id or None,
    }
    known = {key: value for key, value in metadata.items() if value is not None}
    return {"role": role, "content": content, "metadata": known}


def _source(turn: AgentTurn) -> str:
    """The run that holds the whole results."""
    return turn.sub_run_id or turn.run_id
