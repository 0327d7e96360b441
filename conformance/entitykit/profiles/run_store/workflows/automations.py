"""Automations, their discussions, and both under the offloading wrapper."""

from collections.abc import Callable

from entitykit.profiles.run_store.workflows.chats import chat_history
from entitykit.profiles.run_store.workflows.host import Host, upstream
from entitykit.profiles.run_store.workflows.use import expect, use


@use("automations")
def occurrence(host: Host) -> None:
    """An automation runs twice, and its second occurrence is given the first."""
    automation = host.automate("daily", context={"mode": "growing"})
    first = host.occur(automation)
    host.restart()
    second = host.occur(automation)
    outcomes = [(each["index"], each["status"]) for each in host.occurrences(automation)]
    expect("the occurrences", [(2, "completed"), (1, "completed")], outcomes)
    given = [message["content"] for message in host.load(second).vars["context"]["messages"]]
    expect("the last answer that the second was given", [host.load(first).output["answer"]], given[-1:])
    turns = upstream("session_turns.select_session_turns")(host.store, f"automation:{automation}", through_occurrence=1)
    expect("the turns up to the first occurrence", [first], [turn.run_id for turn in turns])


@use("automations")
def listed_automations(host: Host) -> None:
    """Automations are listed page by page, the newest first."""
    host.occur(host.automate("first"))
    host.automate("second")
    host.say("Hello", "chat:1")
    host.restart()
    listing = upstream("automation_queries.list_automations")
    page = listing(host.store, limit=1)
    items = [*page.items, *listing(host.store, cursor=page.next_cursor).items]
    expect("the automations", ["second", "first"], [item["title"] for item in items])


@use("automations", needs=("latest_occurrence_row",))
def latest_occurrence(host: Host) -> None:
    """An automation's latest occurrence is found."""
    automation = host.automate("daily")
    run_ids = [host.occur(automation) for _ in range(2)]
    row = upstream("automation_queries.latest_occurrence")(host.store, automation)
    expect("the latest occurrence", (run_ids[-1], 2), row and (row["run_id"], row["occurrence_index"]))


@use("automations")
def active_consumers(host: Host) -> None:
    """Events are routed to the automations that are active."""
    active, paused = host.automate("active"), host.automate("paused")
    host.command(paused, "pause")
    consumers = upstream("automations.active_consumers_index")(host.runtime).snapshot()
    expect("the active automations", [active], consumers.automation_ids())


@use("automations")
def pending_approvals(host: Host) -> None:
    """What an automation waits for a person to answer is listed."""
    automation = host.automate("careful", "delegate")
    asking = host.child_of(host.occur(automation))
    host.run("ask")
    waits = upstream("automations.pending_waits")(host.store, automation)
    expect("the runs that wait for a person", [asking], [wait["run_id"] for wait in waits])
    waits_by_automation = upstream("automations.pending_waits_by_automation")(host.store)
    expect("the automations that wait for a person", [automation], list(waits_by_automation))


@use("automations", needs=("list_children",))
def stopped_occurrence(host: Host) -> None:
    """`automation.stop_current` cancels the occurrence and its children."""
    automation = host.automate("careful", "delegate")
    current = host.occur(automation)
    child = host.child_of(current)
    host.command(automation, "stop_current")
    expect("the occurrence's and its child's statuses", ["cancelled", "cancelled"], host.statuses(current, child))


@use("automations")
def conflicting_automation(host: Host) -> None:
    """A request to create an automation is replayed, and another under its id is refused."""
    automation = host.automate("daily")
    host.occur(automation)
    expect("the automation of a replayed request", automation, host.automate("daily"))
    summary = upstream("automation_queries.automation_summary")(host.load(automation))
    expect("its occurrences after the replay", 1, summary["occurrence_count"])
    _expect_conflict(lambda: host.automate("daily", title="Another"))


@use("discussions")
def discussion_turn(host: Host) -> None:
    """A discussion's second turn keeps its own workspace, and may only read the automation's."""
    automation = host.automate("daily")
    host.occur(automation)
    discussion = host.discuss(automation)
    host.tick(discussion["run_id"])
    host.restart()
    theirs = host.workspace("automation")
    turn = host.load(host.say("And then?", discussion["session_id"], workspace_root=theirs)).vars
    expect("the second turn's workspace", host.workspace("discussion"), turn["workspace_root"])
    expect("its read-only paths", [theirs], turn["_runtime"].get("workspace_read_only_paths"))
    history = host.history(discussion["session_id"], strict=True)
    expect("the history after the seed", ["Why?", "re: Why?", "And then?", "re: And then?"], history[2:])


@use("discussions")
def conflicting_discussion(host: Host) -> None:
    """A request to open a discussion is replayed, and another under its id is refused."""
    automation = host.automate("daily")
    host.occur(automation)
    root = host.tick(host.discuss(automation)["run_id"])
    expect("the status after a replayed request", ["completed"], host.statuses(host.discuss(automation)["run_id"]))
    _expect_conflict(lambda: host.discuss(automation, "Why not?"))
    expect("the discussion's prompt after the refusal", "Why?", host.load(root).vars["prompt"])


@use("offloading wrapper", needs=("session_kinds",))
def offloaded_chat(host: Host) -> None:
    """A chat goes on under the offloading wrapper, which moves a large output out of the store."""
    _wrap(host)
    chat_history.script(host)
    run_id = host.say("Long " * 2_000, "chat:2")
    expect("what the store holds of a large answer", ["$artifact"], list(host.load(run_id).output["answer"]))


@use("offloading wrapper", needs=("session_kinds",))
def offloaded_discussion(host: Host) -> None:
    """An automation is run and discussed under the offloading wrapper."""
    _wrap(host)
    discussion_turn.script(host)


def _wrap(host: Host) -> None:
    wrapper, open_inner = upstream("storage.offloading.OffloadingRunStore"), host.open_store
    host.open_store = lambda: wrapper(open_inner(), artifact_store=host.artifacts, max_inline_bytes=8_000)
    host.run_on(wrapper(host.store, artifact_store=host.artifacts, max_inline_bytes=8_000), host.ledger)


def _expect_conflict(request: Callable[[], object]) -> None:
    """Any other error is left to tell its own story."""
    try:
        request()
    except upstream("automations.AutomationError") as error:
        refusal = error.reason_code
    else:
        refusal = None
    expect("the refusal of another request under that id", "identity_conflict", refusal)
