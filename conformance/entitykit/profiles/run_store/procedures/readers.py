"""Store objects that are already open while another one writes."""

from collections.abc import Callable
from typing import Any

from entitykit.cases.matching import has, one_of
from entitykit.cases.model import procedure
from entitykit.cases.trial import Failure, Trial, expect
from entitykit.profiles.run_store.records import DISCUSSION, Json, index, load, moment, opened, plucked, run, save

Ask = Callable[[str, Json], Any]

_NEEDS = ["runs", "durable"]
_READS_A_BATCH = 100


@procedure(
    "run-store/kinds-offered", "The store has `session_kinds`", ["RS-KINDS-OFFERED"], added="1.0", needs=["runs"]
)
def kinds_offered(trial: Trial) -> None:
    """The runtime can do without this method, but its offloading wrapper cannot."""
    if "session_kinds" not in trial.capabilities:
        raise Failure("the store has no `session_kinds`, so it cannot be used under the offloading wrapper")


@procedure(
    "run-store/second-object", "An open store object sees another's writes", ["RS-SHARED"], added="1.0", needs=_NEEDS
)
def second_object(trial: Trial) -> None:
    """Two objects of one process take turns to write. The other has always been asked the same just before."""
    store = opened(trial)

    def second(method: str, params: Json) -> Any:
        return store.call(method, {**params, "via": "second"})

    _watch(trial, store.call, second, "a")
    _watch(trial, second, store.call, "b")
    kept = store.call("store.load", {"run_id": "a-chat", "via": "third"})
    expect(kept, has({"run_id": "a-chat"}), "one store object's write undid the other's")


@procedure(
    "run-store/reader-process", "A reading process sees the writer's writes", ["RS-SHARED"], added="1.0", needs=_NEEDS
)
def reader_process(trial: Trial) -> None:
    """Another process has the store open, and is asked the same before and after each write."""
    _watch(trial, opened(trial).call, opened(trial, peer=trial.process()).call, "a")


def _watch(trial: Trial, write: Ask, read: Ask, session: str) -> None:
    chat = run(f"{session}-chat", 1, session_id=session)
    child = run(f"{session}-child", 2, session_id=session, parent_run_id=chat["run_id"], vars=DISCUSSION)
    changed = {**child, "current_node": "next", "updated_at": moment(3)}

    def sees(what: str, *runs: Json) -> None:
        ids, message = [each["run_id"] for each in runs], f"the other store object does not see {what}"
        expect(read(*load(child["run_id"])), runs[0] if len(runs) == 2 else None, message)
        expect(read(*index(session_id=session)), plucked("run_id", ids), message)
        if "list_children" in trial.capabilities:
            expect(read("store.list_children", {"parent_run_id": chat["run_id"]}), plucked("run_id", ids[:-1]), message)
        if "session_kinds" in trial.capabilities:
            kinds = {"session_id": session}
            expect(sorted(read("store.session_kinds", kinds)), sorted(write("store.session_kinds", kinds)), message)

    sees("an empty session")
    write(*save(chat))
    sees("a new run", chat)
    write(*save(child))
    sees("a new discussion", child, chat)
    write(*save(changed))
    sees("a run that was saved again", changed, chat)
    if "delete" in trial.capabilities:
        write("store.delete", {"run_id": child["run_id"]})
        sees("that a run was deleted", chat)


@procedure(
    "run-store/second-create",
    "An id that another store object took is taken",
    ["RS-REPLAY", "RS-SHARED"],
    added="1.0",
    needs=_NEEDS,
)
def second_create(trial: Trial) -> None:
    """A second object finds an id free. The first then creates that run, and the second tries to."""
    store = opened(trial)
    store.call("store.load", {"run_id": "r", "via": "second"})
    store.call("store.create_if_absent", {"run": run("r")})
    answer = store.call("store.create_if_absent", {"run": run("r", 1), "via": "second"})
    expect(answer, has({"created": False}), "both store objects created the run", "RS-SHARED")


@procedure(
    "run-store/reader-during-saves",
    "A process reads a run while it is saved again",
    ["RS-WHOLE"],
    added="1.0",
    needs=_NEEDS,
)
def reader_during_saves(trial: Trial) -> None:
    """One process saves two forms of a run in turn, 300 times, while another keeps loading and listing it."""
    forms = [run("r", tick, session_id="s", vars={"text": letter * 500}) for tick, letter in enumerate("ab")]
    writer = opened(trial)
    writer.call(*save(forms[0]))
    reader = opened(trial, peer=trial.process())
    expect(reader.call(*load("r")), forms[0], "another process does not find a saved run", "RS-DURABLE")
    for _ in range(15):
        writer.send(*save(*forms * 10))
        for _ in range(_READS_A_BATCH):
            expect(reader.call(*load("r")), one_of(*forms), "a run was missing or mixed while it was being saved")
            listed = reader.call(*index(session_id="s"))
            expect(listed, plucked("run_id", ["r"]), "a run was not listed once while it was being saved")
            if writer.has_reply():
                break
        writer.result()
