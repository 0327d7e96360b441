"""A batch of tool calls as one step of a run, and the records that it leaves."""

from collections.abc import Sequence
from uuid import uuid4

from entitykit_ref.tool_failure.executor import MappingToolExecutor
from entitykit_ref.tool_failure.values import Json, to_json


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
