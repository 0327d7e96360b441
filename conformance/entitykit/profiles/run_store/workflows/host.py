"""A small host application: the installed AbstractRuntime on a store and a ledger, with a few workflows."""

import importlib
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Opener = Callable[[], Any]


def upstream(name: str) -> Any:
    """`package.module.attribute` of the installed runtime."""
    module, _, attribute = f"abstractruntime.{name}".rpartition(".")
    return getattr(importlib.import_module(module), attribute)


class Host:
    def __init__(self, open_store: Opener, open_ledger: Opener, folder: Path) -> None:
        self.open_store, self.open_ledger, self.folder = open_store, open_ledger, folder
        # Run ids derive from request ids, and the runtime remembers a cancelled run's id until its process ends.
        self._requests = uuid.uuid4().hex
        self.workflows = upstream("WorkflowRegistry")()
        self.artifacts = upstream("InMemoryArtifactStore")()
        self.handlers: dict[Any, Callable[..., Any]] = {}
        self.define("echo")
        self.define("ask", ("ask_user", {"prompt": "Go on?", "choices": ["yes", "no"], "wait_key": "go-on"}))
        self.define("delegate", ("start_subworkflow", {"workflow_id": "ask"}))
        self.restart()

    def restart(self) -> None:
        """Go on with new objects, as after a deploy."""
        self.run_on(self.open_store(), self.open_ledger())

    def run_on(self, store: Any, ledger: Any) -> None:
        self.store, self.ledger = store, ledger
        self.runtime = upstream("Runtime")(
            run_store=store,
            ledger_store=ledger,
            workflow_registry=self.workflows,
            artifact_store=self.artifacts,
            effect_handlers=self.handlers,
        )

    def define(self, workflow_id: str, *effects: tuple[str, Json]) -> None:
        """A workflow that has these effects in turn, and then answers its prompt beside the last one's result."""
        plan = upstream("StepPlan")

        def step(number: int, kind: str, payload: Json) -> Callable[..., Any]:
            effect = {"type": upstream("EffectType")(kind), "payload": payload, "result_key": "result"}
            return lambda run, context: plan(
                node_id=f"n{number}", effect=upstream("Effect")(**effect), next_node=f"n{number + 1}"
            )

        def answer(run: Any, context: Any) -> Any:
            output = {"answer": f"re: {run.vars.get('prompt')}", "result": run.vars.get("result")}
            return plan(node_id=run.current_node, complete_output=output)

        steps = [*(step(number, *effect) for number, effect in enumerate(effects)), answer]
        nodes = {f"n{number}": node for number, node in enumerate(steps)}
        self.workflows.register(upstream("WorkflowSpec")(workflow_id=workflow_id, entry_node="n0", nodes=nodes))

    def start(self, workflow_id: str, vars: Json | None = None, **ids: str) -> str:
        return str(self.runtime.start(workflow=self.workflows.get(workflow_id), vars=vars or {}, **ids))

    def tick(self, run_id: str) -> str:
        self.runtime.tick(workflow=self.workflows.get(self.load(run_id).workflow_id), run_id=run_id)
        return run_id

    def run(self, workflow_id: str, vars: Json | None = None, **ids: str) -> str:
        """Start a run, and take it to its end or its first wait."""
        return self.tick(self.start(workflow_id, vars, **ids))

    def say(self, prompt: str, session_id: str, **vars: Any) -> str:
        """One turn of a chat."""
        return self.run("echo", {"prompt": prompt, "context": {"messages": []}, **vars}, session_id=session_id)

    def answer(self, run_id: str, payload: Json) -> None:
        run = self.load(run_id)
        workflow = self.workflows.get(run.workflow_id)
        self.runtime.resume(workflow=workflow, run_id=run_id, wait_key=run.waiting.wait_key, payload=payload)

    def load(self, run_id: str) -> Any:
        return self.runtime.get_state(run_id)

    def statuses(self, *run_ids: str) -> list[str]:
        """A failed run's comes with its error."""
        return [
            run.status.value + (f": {run.error}" if run.status == "failed" else "") for run in map(self.load, run_ids)
        ]

    def child_of(self, run_id: str) -> str:
        return str(self.load(run_id).waiting.details["sub_run_id"])

    def history(self, session_id: str, **options: Any) -> list[str]:
        """The conversation that the model is shown in the session's next turn."""
        stores = {"run_store": self.store, "ledger_store": self.ledger, "artifact_store": self.artifacts}
        messages = upstream("session_history.session_chat_messages")(**stores, session_id=session_id, **options)
        return [message["content"] for message in messages]

    def bundle(self, run_id: str) -> Json:
        export = upstream("history_bundle.export_run_history_bundle")
        return dict(export(run_id=run_id, run_store=self.store, ledger_store=self.ledger, include_session=True))

    def scheduler(self) -> Any:
        return upstream("Scheduler")(runtime=self.runtime, registry=self.workflows)

    def workspace(self, name: str) -> str:
        (self.folder / name).mkdir(exist_ok=True)
        return str(self.folder / name)

    def automate(self, request_id: str, workflow_id: str = "echo", **request: Any) -> str:
        """Create an automation that runs on demand."""
        target = {"workflow_id": workflow_id, "bundle_ref": "b@1", "flow_id": "f", "input_data": {"prompt": "Report"}}
        trigger = {"source_id": "manual", "source_version": 1, "config": {}}
        request = {"title": request_id, "target": target, "trigger": trigger, **request}
        request |= {"request_id": f"{self._requests}-{request_id}", "workspace_root": self.workspace("automation")}
        automation_id: str = upstream("automations.create_automation")(self.runtime, request)[0]
        upstream("automations.drive_automation")(self.runtime, automation_id)
        return automation_id

    def command(self, automation_id: str, kind: str, command_id: str = "") -> Json:
        outcome: Json = upstream("automations.apply_automation_command")(
            self.runtime, automation_id=automation_id, command_id=command_id or kind, type=f"automation.{kind}"
        )
        upstream("automations.drive_automation")(self.runtime, automation_id)
        return outcome

    def occurrences(self, automation_id: str) -> list[Json]:
        """By the ledger, the newest first."""
        return list(upstream("automations.list_occurrences")(self.runtime, automation_id)["items"])

    def occur(self, automation_id: str) -> str:
        """Run the automation now. Gives the occurrence's run id."""
        self.command(automation_id, "run_now", f"now-{len(self.occurrences(automation_id))}")
        return str(self.occurrences(automation_id)[0]["run_id"])

    def discuss(self, automation_id: str, prompt: str = "Why?") -> Json:
        """Open a discussion of the first occurrence. Gives its `run_id` and `session_id`."""
        request = {"automation_id": automation_id, "occurrence_index": 1, "request_id": "why", "prompt": prompt}
        start = upstream("automations.start_discussion")
        return dict(start(self.runtime, **request, workspace_root=self.workspace("discussion")))
