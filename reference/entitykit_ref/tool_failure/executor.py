"""Runs a batch of tool calls, and records it as a step. Whatever a tool does, its call gets a row."""

import json
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextvars import copy_context
from dataclasses import fields, is_dataclass
from functools import partial
from threading import TIMEOUT_MAX, Thread
from typing import Any
from uuid import uuid4

from entitykit_ref.tool_failure.verdict import Json, Verdict, judge_value

Tool = Callable[..., object]


class MappingToolExecutor:
    """Calls the tools of `tool_map` in turn, with a call's arguments as keywords.

    Each call gets `timeout_s` seconds, if that is above 0. `judge` reads what a tool returned.
    """

    def __init__(
        self,
        tool_map: Mapping[str, Tool],
        *,
        timeout_s: float | None = None,
        judge: Callable[[Any], Verdict] = judge_value,
    ) -> None:
        self._tools = dict(tool_map)
        self._timeout_s = float(timeout_s or 0)
        self._judge = judge

    def execute(self, *, tool_calls: Sequence[Json]) -> Json:
        return {"mode": "executed", "results": [self._row(call) for call in tool_calls]}

    def _row(self, call: Json) -> Json:
        name = call.get("name", "")
        output, error = self._verdict(name, call.get("arguments") or {})
        return {
            "call_id": call.get("call_id", ""),
            "runtime_call_id": call.get("runtime_call_id") or None,
            "name": name,
            "success": error is None,
            "output": output,
            "error": error,
        }

    def _verdict(self, name: str, arguments: Json) -> Verdict:
        if name not in self._tools:
            return Verdict(error=f"Tool '{name}' not found")
        attempt = partial(self._attempt, self._tools[name], arguments)
        return _within(self._timeout_s, attempt) if self._timeout_s > 0 else attempt()

    def _attempt(self, tool: Tool, arguments: Json) -> Verdict:
        try:
            return self._judge(to_json(tool(**arguments)))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return Verdict(error=str(error) or "Tool execution failed")


def run_tool_calls(
    executor: MappingToolExecutor, tool_calls: Sequence[Json], *, run_id: str, ledger: list[Json]
) -> Json:
    """Make the calls, and answer the step's last record. A tool's failure is a result like any other."""
    calls = [{**call, "runtime_call_id": call.get("runtime_call_id") or f"rtcall_{uuid4().hex}"} for call in tool_calls]
    # The records hold a copy of the calls, since a tool may change its arguments.
    step = {"run_id": run_id, "effect": {"type": "tool_calls", "payload": {"tool_calls": to_json(calls)}}}
    ledger.append({**step, "status": "started", "result": None, "error": None})
    completed = {**step, "status": "completed", "result": executor.execute(tool_calls=calls), "error": None}
    ledger.append(completed)
    return completed


def export_run_history_bundle(*, run_id: str, ledger: Sequence[Json]) -> Json:
    """A run's records, whole, where upstream's bundle has them."""
    items = [{"record": record} for record in ledger if record["run_id"] == run_id]
    return {"ledgers": {run_id: {"items": to_json(items)}}}


def to_json(value: object) -> Any:
    """A copy of `value` that shares nothing with it. What has no JSON form, NaN and keys included, becomes its text."""
    try:
        return json.loads(json.dumps(value, default=_plain), parse_constant=str)
    except TypeError:  # The encoder asks `_plain` about values, but not about keys.
        if isinstance(value, dict):
            return {str(key): to_json(member) for key, member in value.items()}
        return [to_json(item) for item in value] if isinstance(value, list | tuple) else to_json(_plain(value))


def _plain(value: Any) -> object:
    if isinstance(value, Coroutine):
        value.close()
        raise RuntimeError("the tool is a coroutine, and was not run: give the executor a plain function")
    if is_dataclass(type(value)):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return value.model_dump() if hasattr(value, "model_dump") else str(value)


def _within(seconds: float, attempt: Callable[[], Verdict]) -> Verdict:
    """A thread cannot be stopped, so a late tool runs on and its verdict is dropped."""
    verdicts: list[Verdict] = []
    thread = Thread(target=copy_context().run, args=[lambda: verdicts.append(attempt())], daemon=True)
    thread.start()
    thread.join(min(seconds, TIMEOUT_MAX))
    return verdicts[0] if verdicts else Verdict(error=f"Tool execution timed out after {seconds}s")
