"""Objects that the runtime changes in place, and calls that fail through no fault of the store."""

from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Peer, Trial, expect
from entitykit.profiles.run_store.ledger_model import LedgerModel, step
from entitykit.profiles.run_store.records import Json, append, index, load, opened, run, save, wait

_STORE = ["runs", "python"]
_LEDGER = ["ledger", "python"]
_FAILURES = 130
_CLEAN_UP = "End the transaction, and give back the lock and the connection, when a write raises."


def _reader(trial: Trial, kind: str) -> Peer:
    return opened(trial, kind, trial.process()) if "durable" in trial.capabilities else trial.adapter


@procedure(
    "run-store/reused-run",
    "A change deep inside a run's own objects is saved",
    ["RS-REPLACE", "RS-CURRENT"],
    added="1.2",
    needs=_STORE,
    hint="What you remember of a saved run must be a deep copy, or its text: the runtime changes the original.",
)
def reused_run(trial: Trial) -> None:
    """The object that was saved, or loaded, gets a change in a nested list or dict and is saved again."""

    def form(run_id: str, messages: int = 1, number: int = 1, key: str = "a") -> Json:
        note = {"occurrence": {"automation_id": "a1", "occurrence_index": number}}
        variables = {"_meta": note, "context": {"messages": [{"text": "hello"}] * messages}, "events_mailbox": [key]}
        return run(run_id, status="waiting", waiting=wait("event", wait_key=key), vars=variables)

    store, reader = opened(trial), _reader(trial, "store")
    changes: list[Json] = [{"messages": 2}, {"number": 2}, {"key": "b"}]
    for number, change in enumerate(changes * 2):
        changed = form(name := f"r{number}", **change)
        store.call("store.habit", {"name": "saved_in_place", "runs": [form(name), changed], "loaded": number > 2})
        expect(reader.call(*load(name)), changed, "a change that was made in place was not saved")
        (row,) = [row for row in store.call(*index()) if row["run_id"] == name] or [{}]
        wanted = change.get("number", 1)
        expect(row.get("occurrence_index", wanted), wanted, "a row missed a change made in place", "RS-CURRENT")
    for method, keys in (("list_event_waiters", "wait_keys"), ("list_mailbox_runs", "names")):
        for key, names in (("a", ["r0", "r1", "r3", "r4"]), ("b", ["r2", "r5"])) * (method in trial.capabilities):
            found = sorted(each["run_id"] for each in store.call(f"store.{method}", {keys: [key]}))
            expect(found, names, f"`{method}` missed a change that was made in place", "RS-CURRENT")


@procedure(
    "run-store/reused-record",
    "A record is kept as it was when it was appended",
    ["RS-LEDGER"],
    added="1.2",
    needs=_LEDGER,
    hint="Encode or deep-copy the record in `append`: the runtime goes on changing that object.",
)
def reused_record(trial: Trial) -> None:
    """One object is appended as a step starts, and again after each change, as the runtime does."""
    ledger, model, records = opened(trial, "ledger"), LedgerModel(trial.capabilities), [step(n, "r") for n in (2, 3, 4)]
    model.check(ledger, "r", "in an empty ledger")
    ledger.call("ledger.habit", {"name": "appended_in_place", "records": records})
    model.add(*records)
    model.check(ledger, "r", "after one object was changed and appended again")


@procedure(
    "run-store/after-failed-saves",
    "A save after many that failed is kept",
    ["RS-DURABLE"],
    added="1.2",
    needs=_STORE,
    hint=_CLEAN_UP,
)
def after_failed_saves(trial: Trial) -> None:
    """130 times a run that is not JSON is saved and created. A sound run is then saved under that id."""
    store = opened(trial)
    store.call(*save(run("old")))
    store.call("store.habit", {"name": "failed_saves", "runs": [run("r")] * _FAILURES})
    store.call(*save(run("r", 1)))
    reader = _reader(trial, "store")
    for each in (run("old"), run("r", 1)):
        expect(reader.call(*load(each["run_id"])), each, "a run was lost around saves that failed")
    expect(store.call(*index()), [has({"run_id": "r"}), has({"run_id": "old"})], "failed saves harmed the index")


@procedure(
    "run-store/after-failed-appends",
    "An append after many that failed is kept",
    ["RS-LEDGER"],
    added="1.2",
    needs=_LEDGER,
    hint=f"{_CLEAN_UP} Use up no number.",
)
def after_failed_appends(trial: Trial) -> None:
    """130 times a record that is not JSON is appended, and a hash function raises. Sound records follow."""
    ledger, model = opened(trial, "ledger"), LedgerModel(trial.capabilities)
    ledger.call(*append(step(0, "r")))
    ledger.call("ledger.habit", {"name": "failed_appends", "records": [step(9, "r"), step(9, "other")] * 65})
    ledger.call(*append(step(1, "r"), step(0, "next")))
    model.add(step(0, "r"), step(1, "r"), step(0, "next"))
    reader = _reader(trial, "ledger")
    model.check(reader, "next", "after appends that failed")
    # A ledger may take what is not JSON, and then it has more records than the model.
    if "durable" in trial.capabilities and len(ledger.call("ledger.list", {"run_id": "r"})) <= len(model.records["r"]):
        model.check(reader, "r", "after appends that failed")


@procedure(
    "run-store/unruly-subscribers",
    "No subscriber keeps a record from the others",
    ["RS-SUBSCRIBERS"],
    added="1.2",
    needs=[*_LEDGER, "ledger_subscribe"],
    hint="Call a copy of the list of subscribers, outside your lock, and catch the error of each by itself.",
)
def unruly_subscribers(trial: Trial) -> None:
    """One subscriber raises, one unsubscribes while it is called, and one reads the ledger."""
    ledger, records = opened(trial, "ledger"), [step(number, "r") for number in range(40 if trial.thorough else 12)]
    complaints = ledger.call("ledger.habit", {"name": "unruly_subscribers", "records": records})
    expect(complaints, [], "a subscriber missed a record, or heard it twice")
    expect(len(ledger.call("ledger.list", {"run_id": "r"})), len(records), "records are lost or repeated", "RS-LEDGER")
