"""What the runtime does with a ledger."""

from typing import Any

from entitykit.profiles.run_store.workflows import automations
from entitykit.profiles.run_store.workflows.host import Host, Json, upstream
from entitykit.profiles.run_store.workflows.use import expect, use

_REPLY = {"content": "Ça va", "score": 1.0, "large": 1e22, "usage": {"total_tokens": 7}}


@use("ledger")
def recorded_steps(host: Host) -> None:
    """A run's steps are in its history bundle."""
    _model(host)
    run_id = host.run("think")
    host.restart()
    records = [item["record"] for item in host.bundle(run_id)["ledgers"][run_id]["items"]]
    steps = [(record["status"], record["result"]) for record in records if record["node_id"] == "n0"]
    expect("the records of the model's call", [("started", None), ("completed", _REPLY)], steps)


@use("ledger")
def replayed_effect(host: Host) -> None:
    """An effect that was done just before a crash is not done again."""
    calls = _model(host)
    run_id = host.start("think")
    before = host.load(run_id)
    host.tick(run_id)
    host.store.save(before)  # As if no save had landed since.
    host.restart()
    host.tick(run_id)
    expect("how often the model was called", 1, len(calls))
    expect("the result that was replayed", _REPLY, host.load(run_id).output["result"])


@use("ledger")
def hash_chain(host: Host) -> None:
    """A hash chain that goes on after a restart verifies."""
    _model(host)
    host.define("think-and-ask", ("llm_call", {"prompt": "Hello"}), ("ask_user", {"prompt": "Go on?"}))
    chained = upstream("storage.ledger_chain.HashChainedLedgerStore")
    host.run_on(host.store, chained(host.ledger))
    run_id = host.run("think-and-ask")
    host.run_on(host.store, chained(host.open_ledger()))
    host.answer(run_id, {"response": "yes"})
    records = host.runtime.get_ledger(run_id)
    report = upstream("storage.ledger_chain.verify_ledger_chain")(records)
    expect("what verify_ledger_chain finds", [], sorted({error["type"] for error in report["errors"]}))
    expect("the steps in the chain", {"n0", "n1", "n2"}, {record["node_id"] for record in records})


@use("ledger")
def wrapped_ledger(host: Host) -> None:
    """Under the observable and offloading wrappers, a listener hears what is listed and counted."""
    _model(host)
    observable = upstream("storage.observable.ObservableLedgerStore")(host.ledger)
    offloading = upstream("storage.offloading.OffloadingLedgerStore")
    host.run_on(host.store, offloading(observable, artifact_store=host.artifacts))
    heard: list[Json] = []
    host.runtime.subscribe_ledger(heard.append)
    run_id = host.run("think")
    listed = host.runtime.get_ledger(run_id)
    expect("the steps that are listed", [each["step_id"] for each in heard], [each["step_id"] for each in listed])
    expect("their count", len(heard), host.ledger.count(run_id))


@use("ledger")
def automation_ledger(host: Host) -> None:
    """An automation's occurrences, commands and discussion are read back from its ledger."""
    automations.discussion_turn.script(host)
    automation = host.automate("daily")
    expect("whether a repeated command is known", True, host.command(automation, "run_now", "now-0")["duplicate"])
    latest = upstream("automations.latest_occurrence")(host.runtime, automation)
    expect("the latest occurrence", (1, "completed"), latest and (latest["index"], latest["status"]))


def _model(host: Host) -> list[Any]:
    """Define the workflow `think`, which calls a stand-in for a model. Gives the list of its calls."""
    calls: list[Any] = []

    def reply(run: Any, effect: Any, next_node: Any) -> Any:
        calls.append(effect)
        return upstream("core.runtime.EffectOutcome").completed(dict(_REPLY))

    host.handlers[upstream("EffectType").LLM_CALL] = reply
    host.define("think", ("llm_call", {"prompt": "Hello"}))
    host.run_on(host.store, host.ledger)
    return calls
