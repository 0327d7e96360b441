"""Needs AbstractRuntime: its real `Runtime` and automation controller live a short life in the home given."""

import sys
import time
from pathlib import Path

import abstractruntime as ar
from abstractruntime import automations
from abstractruntime.core.runtime import EffectOutcome

from entitykit.profiles.track_record.records import PERSON

USAGE = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12}


def workflow(name, end):
    """One model call, and then `end`."""

    def ask(run, context):
        return ar.StepPlan("ask", ar.Effect(ar.EffectType.LLM_CALL, {"prompt": "Hello"}, "reply"), next_node="end")

    return ar.WorkflowSpec(name, "ask", {"ask": ask, "end": end})


def finish(run, context):
    if run.vars.get("fail") or run.vars["_meta"].get("occurrence", {}).get("attempt") == 1:
        return ar.StepPlan("end", ar.Effect(ar.EffectType.TOOL_CALLS, {}), next_node="end")
    return ar.StepPlan("end", complete_output={"success": True})


home = Path(sys.argv[1])
database = ar.SqliteDatabase(home / f"runtime_{home.name}.sqlite3")
registry = ar.WorkflowRegistry()
handlers = {
    ar.EffectType.LLM_CALL: lambda *_: EffectOutcome.completed({"content": "Hi", "usage": USAGE}),
    ar.EffectType.TOOL_CALLS: lambda *_: EffectOutcome.failed("no such tool"),
}
runtime = ar.Runtime(
    run_store=ar.SqliteRunStore(database),
    ledger_store=ar.SqliteLedgerStore(database),
    effect_handlers=handlers,
    workflow_registry=registry,
)
helpdesk = workflow("helpdesk", finish)
registry.register(helpdesk)
registry.register(workflow("pack@1:digest", finish))
automations.register_controller_bundle(registry)


def start(origin=PERSON, parent=None, **run_vars):
    run_vars["_meta"] = {"origin": origin}
    return runtime.start(workflow=helpdesk, vars=run_vars, session_id="s1", parent_run_id=parent)


roots = [*(start() for _ in range(4)), start(fail=True)]
visit = start({}, _runtime={"entity": {"participants": ["entity:rigel"]}})
for run_id in (*roots, visit, start(parent=roots[0]), start({"kind": "agent"})):
    runtime.tick(workflow=helpdesk, run_id=run_id)
runtime.cancel_run(start())
start()

request = {
    "request_id": "daily",
    "title": "Digest",
    "target": {"workflow_id": "pack@1:digest", "bundle_ref": "pack@1", "flow_id": "digest"},
    "trigger": {"source_id": "manual", "source_version": 1, "config": {}},
    "policy": {"retry": {"max_attempts": 2, "backoff": {"initial": "1s"}}},
    "workspace_root": str(home.parent),
}
automation, _ = automations.create_automation(runtime, request)
automations.drive_automation(runtime, automation)
automations.apply_automation_command(runtime, automation_id=automation, command_id="now", type="automation.run_now")
automations.drive_automation(runtime, automation)
time.sleep(1.5)  # The retry's backoff.
runtime.tick(workflow=automations.controller_workflow_spec(), run_id=automation)
automations.drive_automation(runtime, automation)
database.close()
