"""What a failed tool's explanation becomes: the `tool-failure` profile."""

from entitykit_ref.tool_failure.executor import MappingToolExecutor
from entitykit_ref.tool_failure.ledger import export_run_history_bundle, run_tool_calls
from entitykit_ref.tool_failure.mcp import judge_mcp_result
from entitykit_ref.tool_failure.observation import render_observation
from entitykit_ref.tool_failure.turn import AgentTurn, append_agent_turn
from entitykit_ref.tool_failure.verdict import Verdict, judge_value

__all__ = [
    "AgentTurn",
    "MappingToolExecutor",
    "Verdict",
    "append_agent_turn",
    "export_run_history_bundle",
    "judge_mcp_result",
    "judge_value",
    "render_observation",
    "run_tool_calls",
]
