"""Each public function of the `tool-failure` reference, on an input and on one ten times as large."""

import json
from functools import partial

from entitykit_ref import tool_failure
from entitykit_ref.tool_failure import AgentTurn, MappingToolExecutor


def report(attempts):
    return {"ok": False, "error": "No results", "tried": [{"backend": f"b{n}", "status": 202} for n in range(attempts)]}


def calls(count):
    return [{"name": "search", "arguments": {"query": "castor"}, "call_id": f"c{n}"} for n in range(count)]


def executor(attempts=3, **options):
    text = json.dumps(report(attempts))
    return MappingToolExecutor({"search": lambda query: text}, **options)


def test_judge_value(growth):
    growth(lambda size: partial(tool_failure.judge_value, json.dumps(report(size))), 1000)


def test_judge_mcp_result(growth):
    def prepare(size):
        content = [{"type": "text", "text": json.dumps(report(size))}]
        return partial(tool_failure.judge_mcp_result, {"content": content, "isError": True})

    growth(prepare, 1000)


def test_execute(growth):
    growth(lambda size: partial(executor().execute, tool_calls=calls(size)), 1000)


def test_execute_under_a_timeout(growth):
    growth(lambda size: partial(executor(timeout_s=30).execute, tool_calls=calls(size)), 100)


def test_render_observation(growth):
    def prepare(size):
        [row] = executor(size).execute(tool_calls=calls(1))["results"]
        return partial(tool_failure.render_observation, row, {"query": "castor"}, max_chars=2000, sub_run_id="sub-1")

    growth(prepare, 1000)


def test_append_agent_turn(growth):
    def prepare(size):
        work = {"tool_calls": calls(size), "results": executor().execute(tool_calls=calls(size))["results"]}
        turn = AgentTurn(run_id="r", node_id="n", sub_run_id="s", task="t", answer="a", include_context=True, **work)
        return lambda: tool_failure.append_agent_turn([], turn, {})

    growth(prepare, 1000)


def test_run_tool_calls(growth):
    def prepare(size):
        tools, batch = executor(), calls(size)
        return lambda: tool_failure.run_tool_calls(tools, batch, run_id="r", ledger=[])

    growth(prepare, 1000)


def test_export_run_history_bundle(growth):
    def prepare(size):
        ledger = []
        for _ in range(size):
            tool_failure.run_tool_calls(executor(), calls(1), run_id="r", ledger=ledger)
        return partial(tool_failure.export_run_history_bundle, run_id="r", ledger=ledger)

    growth(prepare, 200)
