"""The `tool-failure` profile over a released AbstractRuntime. It needs no model and no network."""

from importlib.metadata import version

from abstractruntime import (
    Effect,
    EffectType,
    InMemoryLedgerStore,
    InMemoryRunStore,
    RunState,
    Runtime,
    StepPlan,
    WorkflowSpec,
)
from abstractruntime.history_bundle import export_run_history_bundle
from abstractruntime.integrations.abstractcore.effect_handlers import make_tool_calls_handler
from abstractruntime.integrations.abstractcore.tool_executor import MappingToolExecutor, McpToolExecutor
from abstractruntime.visualflow_compiler.compiler import compile_visualflow

from entitykit.profiles.tool_failure.binding.tools import scripted_tools
from entitykit.serve.server import Offer, serve


def execute_tool_calls(tools, tool_calls, timeout_s=None):
    return MappingToolExecutor(scripted_tools(tools), timeout_s=timeout_s).execute(tool_calls=tool_calls)


class ScriptedMcpClient:
    def __init__(self, tools):
        self._tools = scripted_tools(tools)

    def call_tool(self, name, arguments):
        return self._tools[name](**arguments)


def execute_mcp_tool_calls(tools, tool_calls):
    executor = McpToolExecutor(server_id="scripted", mcp_url="unused", mcp_client=ScriptedMcpClient(tools))
    return executor.execute(tool_calls=tool_calls)


def append_agent_turn(
    messages, limits, run_id, node_id, sub_run_id, task, answer, tool_calls, results, include_context
):
    """No public function makes observations, so resume an Agent node at the point where its sub-run has ended."""
    node = {"id": node_id, "type": "agent", "data": {"agentConfig": {}}}
    flow = compile_visualflow({"id": "flow", "entryNode": node_id, "nodes": [node], "edges": []})
    step = {"effect": {"type": "tool_calls", "payload": {"tool_calls": tool_calls}}, "result": {"results": results}}
    progress = {
        "phase": "subworkflow",
        "resolved_inputs": {"task": task, "provider": "none", "model": "none", "include_context": include_context},
        "sub": {"sub_run_id": sub_run_id, "output": {"answer": answer}, "node_traces": {"act": {"steps": [step]}}},
    }
    run_vars = {"context": {"messages": messages}, "_limits": limits, "_temp": {"agent": {node_id: progress}}}
    run = RunState.new(workflow_id=flow.workflow_id, entry_node=node_id, vars=run_vars)
    run.run_id = run_id
    flow.nodes[node_id](run, None)
    return run.vars["context"]["messages"]


def run_tool_calls(tools, tool_calls, limits):
    effect = Effect(type=EffectType.TOOL_CALLS, payload={"tool_calls": tool_calls})
    nodes = {
        "act": lambda run, context: StepPlan(node_id="act", effect=effect, next_node="done"),
        "done": lambda run, context: StepPlan(node_id="done", complete_output={}),
    }
    workflow = WorkflowSpec(workflow_id="tools", entry_node="act", nodes=nodes)
    stores = {"run_store": InMemoryRunStore(), "ledger_store": InMemoryLedgerStore()}
    handler = make_tool_calls_handler(tools=MappingToolExecutor(scripted_tools(tools)))
    runtime = Runtime(**stores, effect_handlers={EffectType.TOOL_CALLS: handler})
    run_id = runtime.start(workflow=workflow, vars={"_limits": limits})
    run = runtime.tick(workflow=workflow, run_id=run_id)
    items = export_run_history_bundle(run_id=run_id, **stores)["ledgers"][run_id]["items"]
    return {
        "status": run.status.value,
        "ledger": tool_records(stores["ledger_store"].list(run_id)),
        "bundle": tool_records(item["record"] for item in items),
    }


def tool_records(records):
    return [record for record in records if record["effect"] and record["effect"]["type"] == "tool_calls"]


METHODS = [execute_tool_calls, execute_mcp_tool_calls, append_agent_turn, run_tool_calls]
CAPABILITIES = ["timeout", "native", "mcp", "bundle", "error-kinds"]
OFFER = Offer({"tool-failure": CAPABILITIES}, {each.__name__: each for each in METHODS})

if __name__ == "__main__":
    serve("abstractruntime", version("abstractruntime"), lambda profiles: OFFER)
