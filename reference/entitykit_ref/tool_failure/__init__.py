"""What a failed tool's explanation becomes: the `tool-failure` profile."""

from entitykit_ref.tool_failure.executor import MappingToolExecutor, export_run_history_bundle, run_tool_calls
from entitykit_ref.tool_failure.turn import AgentTurn, append_agent_turn, render_observation
from entitykit_ref.tool_failure.verdict import Verdict, judge_mcp_result, judge_value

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
