"""Plain runs and chats."""

from entitykit.profiles.run_store.workflows.host import Host, upstream
from entitykit.profiles.run_store.workflows.use import EVERY_VERDICT, expect, use


@use(EVERY_VERDICT)
def tick(host: Host) -> None:
    """A run is ticked to its end."""
    run_id = host.run("echo", {"prompt": "Hello"})
    host.restart()
    expect("the run's status", ["completed"], host.statuses(run_id))
    expect("the run's output", {"answer": "re: Hello", "result": None}, host.load(run_id).output)


@use(EVERY_VERDICT)
def ask_and_resume(host: Host) -> None:
    """A run asks its user, and goes on with the answer after a restart."""
    run_id = host.run("ask")
    host.restart()
    expect("the choices that the user is shown", ["yes", "no"], host.load(run_id).waiting.choices)
    host.answer(run_id, {"response": "yes"})
    expect("the run's status", ["completed"], host.statuses(run_id))
    expect("the answer that the run got", {"response": "yes"}, host.load(run_id).output["result"])


@use(EVERY_VERDICT)
def subworkflow(host: Host) -> None:
    """A run gets the output of a subworkflow."""
    host.define("parent", ("start_subworkflow", {"workflow_id": "echo", "vars": {"prompt": "Part"}}))
    run_id = host.run("parent")
    expect("the parent's status", ["completed"], host.statuses(run_id))
    result = host.load(run_id).output["result"]
    expect("the child's answer", "re: Part", result["output"]["answer"])
    expect("the child's parent", run_id, host.load(result["sub_run_id"]).parent_run_id)


@use(EVERY_VERDICT)
def pause_and_cancel(host: Host) -> None:
    """A pause and a cancel stop a run in the middle of a tick."""
    host.define("busy", ("llm_call", {}), ("llm_call", {}))
    controls = [lambda run_id: host.runtime.pause_run(run_id), lambda run_id: host.runtime.cancel_run(run_id)]

    def interrupted(run: object, *_: object) -> object:
        controls.pop(0)(run_id)
        return upstream("core.runtime.EffectOutcome").completed({})

    host.handlers[upstream("EffectType").LLM_CALL] = interrupted
    host.restart()
    run_id = host.start("busy")
    expect("the status after a pause", ["waiting"], host.statuses(host.tick(run_id)))
    host.runtime.resume_run(run_id)
    expect("the status after a cancel", ["cancelled"], host.statuses(host.tick(run_id)))


@use("chats")
def chat_history(host: Host) -> None:
    """A chat's next turn is given the earlier ones, without drafts or another session's."""
    host.say("One", "chat:1")
    host.say("Other", "chat:10")
    host.say("Draft", "chat:1", _run_lifecycle={"purpose": "draft_test"})
    host.restart()
    host.say("Two", "chat:1")
    expect("the session's history", ["One", "re: One", "Two", "re: Two"], host.history("chat:1"))


@use("chats")
def history_bundle(host: Host) -> None:
    """A run's history bundle has its session's turns."""
    turns = [host.say(prompt, "chat:1") for prompt in ("One", "Two")]
    bundle = host.bundle(turns[-1])
    expect("the bundle's turns", turns, [turn["run_id"] for turn in bundle["session"]["turns"]])
    expect("the bundle's warnings", [], bundle.get("warnings", []))


@use("chats")
def conversation_search(host: Host) -> None:
    """A search finds a chat by its words."""
    host.say("Where are the lighthouses?", "chat:1")
    host.say("What is for dinner?", "chat:2")
    index = upstream("conversation_search.ConversationSearch")
    search = index(host.folder / "search.db", run_store=host.store, ledger_store=host.ledger)
    search.sync(budget_s=600)
    expect("the sessions found", ["chat:1"], [hit.session_id for hit in search.search("lighthouses")])
