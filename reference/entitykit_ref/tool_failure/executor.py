"""Runs a batch of tool calls. Whatever a tool does, its call gets a row."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import copy_context
from functools import partial
from threading import TIMEOUT_MAX, Thread
from typing import Any

from entitykit_ref.tool_failure.values import Json, to_json
from entitykit_ref.tool_failure.verdict import Verdict, judge_value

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
            "runtime_call_id": call.get("runtime_call_id"),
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
        except (Exception, SystemExit) as error:
            return Verdict(error=str(error) or "Tool execution failed")


def _within(seconds: float, attempt: Callable[[], Verdict]) -> Verdict:
    """A thread cannot be stopped, so a late tool runs on and its verdict is dropped."""
    verdicts: list[Verdict] = []
    thread = Thread(target=copy_context().run, args=[lambda: verdicts.append(attempt())], daemon=True)
    thread.start()
    thread.join(min(seconds, TIMEOUT_MAX))
    return verdicts[0] if verdicts else Verdict(error=f"Tool execution timed out after {seconds}s")
