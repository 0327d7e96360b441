"""Events, timers and run trees."""

from entitykit.profiles.run_store.workflows.host import Host
from entitykit.profiles.run_store.workflows.use import QUERIES, expect, use

_LISTEN = ("wait_event", {"name": "ready", "scope": "global"})
_FAR = "2999-01-01T00:00:00+00:00"


@use("scheduler", needs=QUERIES)
def emitted_event(host: Host) -> None:
    """An event that one run emits wakes the run that waits for it, and no other."""
    host.define("listen", _LISTEN)
    host.define("listen-for-another", ("wait_event", {"name": "ready-too", "scope": "global"}))
    host.define("emit", ("emit_event", {"name": "ready", "scope": "global", "max_steps": 10}))
    listeners = [host.run("listen"), host.run("listen-for-another")]
    host.restart()
    expect("the emitter's status", ["completed"], host.statuses(host.run("emit")))
    expect("the two listeners' statuses", ["completed", "waiting"], host.statuses(*listeners))
    expect("who hears the event a second time", [], host.load(host.run("emit")).output["result"]["delivered_to"])


@use("scheduler", needs=QUERIES)
def host_event(host: Host) -> None:
    """An event that the scheduler emits wakes the run that waits for it."""
    host.define("listen", _LISTEN)
    waiting = [host.run("listen"), host.run("ask")]
    host.scheduler().emit_event(name="ready", payload={}, scope="global")
    expect("the listener's and the bystander's statuses", ["completed", "waiting"], host.statuses(*waiting))


@use("scheduler", needs=QUERIES)
def poll_once(host: Host) -> None:
    """The scheduler wakes the runs whose time has come, once."""
    host.define("sleep", ("wait_until", {"until": _FAR}))
    host.define("listen", ("wait_event", {"wait_key": "never", "until": _FAR}))
    sleepers = [host.run("sleep"), host.run("listen"), host.run("sleep")]
    for run in map(host.load, sleepers[:2]):  # Stands in for the passing of time.
        run.waiting.until = run.created_at
        host.store.save(run)
    host.restart()
    expect("how many runs two polls wake", [2, 0], [host.scheduler().poll_once() for _ in range(2)])
    expect("the sleepers' statuses", ["completed", "completed", "waiting"], host.statuses(*sleepers))


@use("scheduler", needs=QUERIES)
def parent_resumed(host: Host) -> None:
    """The scheduler resumes a parent once its child is done."""
    parent = host.run("delegate")
    child = host.child_of(parent)
    host.answer(child, {"response": "yes"})
    host.scheduler().resume_subworkflow_parent(child_run_id=child, child_output=host.load(child).output)
    expect("the parent's status", ["completed"], host.statuses(parent))


@use("scheduler", needs=QUERIES)
def cancelled_tree(host: Host) -> None:
    """Cancelling a run cancels its children, and no other's."""
    parents = [host.run("delegate"), host.run("delegate")]
    children = [host.child_of(parent) for parent in parents]
    expect("the children in a history bundle", {parents[0], children[0]}, set(host.bundle(parents[0])["ledgers"]))
    host.scheduler().cancel_with_children(parents[0])
    expect("the two children's statuses", ["cancelled", "waiting"], host.statuses(*children))


@use("scheduler", needs=QUERIES)
def stalled_waits(host: Host) -> None:
    """The runs that have waited for long are listed, each with its reason."""
    waiting = host.run("ask")
    host.run("echo")
    host.answer(host.run("ask"), {"response": "yes"})
    stalled = host.runtime.list_stalled_waits(older_than_s=0)
    expect("the stalled waits", [(waiting, "user")], [(wait["run_id"], wait["wait_reason"]) for wait in stalled])
    expect("the waits that are a day old", [], host.runtime.list_stalled_waits(older_than_s=86_400))
