"""The `tool-failure` profile over the reference."""

from typing import Any

from entitykit.profiles.tool_failure.binding.tools import scripted_tools
from entitykit.serve.server import Method, Offer
from entitykit_ref import tool_failure
from entitykit_ref.tool_failure import AgentTurn, MappingToolExecutor

_RUN = "run-1"


def reference() -> Offer:
    methods: list[Method] = [execute_tool_calls, execute_mcp_tool_calls, append_agent_turn, run_tool_calls]
    return Offer({"tool-failure": ["timeout", "native", "mcp", "bundle"]}, {each.__name__: each for each in methods})


def execute_tool_calls(tools: Any, tool_calls: Any, timeout_s: float | None = None) -> Any:
    return MappingToolExecutor(scripted_tools(tools), timeout_s=timeout_s).execute(tool_calls=tool_calls)


def execute_mcp_tool_calls(tools: Any, tool_calls: Any) -> Any:
    executor = MappingToolExecutor(scripted_tools(tools), judge=tool_failure.judge_mcp_result)
    return executor.execute(tool_calls=tool_calls)


def append_agent_turn(messages: Any, limits: Any, **turn: Any) -> Any:
    tool_failure.append_agent_turn(messages, AgentTurn(**turn), limits)
    return messages


def run_tool_calls(tools: Any, tool_calls: Any, limits: Any) -> Any:
    """The reference's run is this one step, and nothing in it reads `limits`."""
    ledger: list[Any] = []
    executor = MappingToolExecutor(scripted_tools(tools))
    step = tool_failure.run_tool_calls(executor, tool_calls, run_id=_RUN, ledger=ledger)
    items = tool_failure.export_run_history_bundle(run_id=_RUN, ledger=ledger)["ledgers"][_RUN]["items"]
    return {"status": step["status"], "ledger": ledger, "bundle": [item["record"] for item in items]}
