"""Large stores and large values, in which every item counts."""

import time

from entitykit.cases.model import procedure
from entitykit.cases.pacing import in_time
from entitykit.cases.trial import Call, Peer, Trial, expect
from entitykit.cases.variations import DENSE
from entitykit.profiles.run_store import records
from entitykit.profiles.run_store.ledger_model import LedgerModel, step
from entitykit.profiles.run_store.model import Model
from entitykit.profiles.run_store.procedures.comparing import compare, offered
from entitykit.profiles.run_store.records import EVERYTHING, Json, index, load, moment, opened, run, save, wait

_MIB = 2**20
_YEAR = 365 * 86_400_000
_TIED = 397
"""So many runs share each time. It is prime, so no page ends where a tie does."""
_ALL = {"limit": EVERYTHING}
_LISTINGS: list[Call] = [
    index(),
    index(session_id="s", oldest_first=True),
    index(limit=501, automation_id="a"),
    ("store.list_runs", {"status": "waiting", **_ALL}),
    ("store.list_due_wait_until", {"now_iso": moment(0), **_ALL}),
    ("store.list_children", {"parent_run_id": "p"}),
    ("store.list_event_waiters", {"wait_keys": ["key"], **_ALL}),
    ("store.list_event_waiters_by_prefix", {"prefix": "k", **_ALL}),
    ("store.list_mailbox_runs", {"names": ["inbox"], **_ALL}),
]
_LOOKUPS: list[Call] = [
    index(status="completed"),
    ("store.session_kinds", {"session_id": "s"}),
    ("store.latest_occurrence_row", {"automation_id": "a"}),
    ("store.next_wait_deadline", {}),
]


def _member(number: int) -> Json:
    """The first are years old and finished. Ids, deadlines and occurrences each have an order of their own."""
    tick = -20 * _YEAR + number // _TIED
    note = {"automation_id": "a", "occurrence_index": number * 7_919 % 20_011}
    fields: Json = {"vars": {"_meta": {"occurrence": note} if number else {"discussion": note}}, "status": "completed"}
    if number >= 20:
        fields |= {"status": "waiting", "waiting": wait("event", wait_key="key", until=moment(-(number % 3)))}
        fields["vars"]["events_mailbox"] = "inbox"
    ids = {"session_id": "s", "parent_run_id": "p", "created_at": moment(-20 * _YEAR)}
    return run(f"r{number * 40_503 % 65_536}", tick, **ids, **fields)


@procedure(
    "run-store/crowd",
    "Every run of a large store is found, although many share a time",
    ["RS-INDEX", "RS-DUE", "RS-CURRENT"],
    added="1.2",
    needs=["runs"],
    hint="A page that goes on from `updated_at < last` skips the runs of that same time: page by (time, run_id).",
)
def crowd(trial: Trial) -> None:
    """1,100 old runs, or 10,500 with `--thorough`, are saved and listed. Some are then finished or deleted."""
    store, model = opened(trial), Model()
    for batch in in_time(records.batches([_member(number) for number in range(10_500 if trial.thorough else 1_100)])):
        for tick in sorted({each["updated_at"] for each in batch}):
            is_later = tick != next(reversed(model.runs.values()), {}).get("updated_at")
            time.sleep(records.PAUSE * is_later)
            tied = [each for each in batch if each["updated_at"] == tick]
            store.call(*save(*tied))
            model.runs |= {each["run_id"]: each for each in tied}
    saved = list(model.runs.values())
    when = f"among {len(saved):,} runs, of which up to {_TIED} share a time"
    compare(store, model, offered(_LISTINGS + _LOOKUPS, trial.capabilities), when)
    for each in saved[::37]:
        model.runs[each["run_id"]] = each | {"status": "completed", "waiting": None, "updated_at": moment(0)}
        store.call("store.update", {"run": model.runs[each["run_id"]]})
    for each in saved[1::9] if "delete" in trial.capabilities else ():
        store.call("store.delete", {"run_id": model.runs.pop(each["run_id"])["run_id"]})
    queries = offered([index(), *_LOOKUPS, *(load(each["run_id"]) for each in saved[::23])], trial.capabilities)
    compare(store, model, queries, f"{when}, once some were finished or deleted")
    if "durable" in trial.capabilities:
        compare(opened(trial), model, queries, f"{when}, once the store was opened again")


@procedure(
    "run-store/churn",
    "A run that is saved very often leaves the others as they are",
    ["RS-REPLACE"],
    added="1.2",
    thorough=True,
    needs=["runs"],
    hint="If you compact a log or a cache, keep each run's last save and each deletion.",
)
def churn(trial: Trial) -> None:
    """One run is saved 10,500 times, beside a finished run and a deleted one."""
    store, model = opened(trial), Model()
    model.runs = {name: run(name, -1, status="completed", output={"text": DENSE}) for name in ("kept", "gone")}
    store.call(*save(*model.runs.values()))
    if "delete" in trial.capabilities:
        store.call("store.delete", {"run_id": model.runs.pop("gone")["run_id"]})
    steps = [run("busy", tick, vars={"step": tick}) for tick in range(10_500)]
    for batch in in_time(records.batches(steps)):
        store.call(*save(*batch))
        model.runs["busy"] = batch[-1]
        compare(store, model, [load("busy")], f"after {batch[-1]['vars']['step'] + 1:,} saves of one run")
    if "durable" in trial.capabilities:
        opened(trial)
    compare(store, model, [*map(load, ("kept", "gone", "busy")), index()], "after very many saves of one run")


def _sizes(trial: Trial) -> list[int]:
    """In bytes. A reply gets longer than usual; the pool sets that again for the next case."""
    trial.adapter.connection.timeout *= 6
    return [_MIB // 8, _MIB * 5 // 4, *[17 * _MIB] * trial.thorough]


def _bulky(size: int) -> Json:
    """About so many bytes: a long conversation, a long text that is dense at its start, and a deep nest."""
    nest: Json = {}
    for _ in range(60):
        nest = {"in": nest}
    messages = [{"role": "user", "content": f"{number}\r\n"} for number in range(min(size // 1_000, 10_500))]
    return {"messages": messages, "text": (f"{DENSE}\r\n" * min(size // 300, 9_000)).ljust(size, "x") + "end", **nest}


@procedure(
    "run-store/large-run",
    "A large run is kept whole",
    ["RS-ROUND-TRIP"],
    added="1.2",
    needs=["runs"],
    hint="Look for a column, a document or a packet of limited size, and for text that is decoded chunk by chunk.",
)
def large_run(trial: Trial) -> None:
    """A run grows to over 1 MiB, or 17 MiB with `--thorough`, and shrinks. What is indexed stands after its bulk."""
    store, via = opened(trial), {"via": "other"} if "durable" in trial.capabilities else {}
    for size in _sizes(trial):
        large = run("r", size, session_id="s", vars={"context": _bulky(size), **records.DISCUSSION})
        store.call(*save(large))
        expect(store.call("store.load", {"run_id": "r", **via}), large, f"a run of {size:,} bytes came back changed")
        rows = store.call(*index(session_id="s"))
        expect(rows, records.plucked("run_id", ["r"]), f"a run of {size:,} bytes is not listed", "RS-INDEX")
        kind = rows[0].get("session_kind", "discussion")
        expect(kind, "discussion", f"a run of {size:,} bytes has the wrong kind", "RS-SESSION-KIND")
    small = run("r", session_id="s")
    store.call(*save(small))
    expect(store.call("store.load", {"run_id": "r", **via}), small, "a run that shrank came back changed", "RS-REPLACE")


@procedure(
    "run-store/large-record",
    "A large record is kept whole",
    ["RS-LEDGER"],
    added="1.2",
    thorough=True,
    needs=["ledger"],
    hint="Look for a line, a column or a tail of limited size, and for text that is decoded chunk by chunk.",
)
def large_record(trial: Trial) -> None:
    """A small record is followed by one of up to 17 MiB, and the shortest of those by one more."""
    ledger, model = opened(trial, "ledger"), LedgerModel(trial.capabilities)
    for size in _sizes(trial):
        run_id = f"r{len(model.records)}"
        large = step(1, run_id)
        large["result"] |= {"text": _bulky(size)["text"]}
        for added in ([step(0, run_id), large], [step(2, run_id)])[: 1 if size > _MIB else 2]:
            ledger.call(*records.append(*added))
            model.add(*added)
            model.check(ledger, run_id, f"with a record of {size:,} bytes")


@procedure(
    "run-store/crowded-ledger",
    "Every record of a long ledger counts",
    ["RS-LEDGER", "RS-CURSOR", "RS-METRICS"],
    added="1.2",
    thorough=True,
    needs=["ledger"],
    hint="Look for a window, a page or a pruning. Records share their times and step ids, so page by their numbers.",
)
def crowded_ledger(trial: Trial) -> None:
    """One run gets 10,500 records, after an old run and between many short ones."""
    ledger, model = opened(trial, "ledger"), LedgerModel(trial.capabilities)
    steps = [step(0, "old", started_at=moment(-20 * _YEAR))]
    for number in range(10_500):
        steps += [step(number, "long"), *[step(number, f"short-{number // 8}")] * (number % 8 == 0)]
    for batch in in_time(records.batches(steps)):
        ledger.call(*records.append(*batch))
        model.add(*batch)
    when = f"in a ledger of {sum(map(len, model.records.values())):,} records"
    _check_all(trial, ledger, model, when)
    if "durable" in trial.capabilities:
        opened(trial, "ledger")
    for run_id in ("old", "short-0", "long"):
        ledger.call(*records.append(added := step(10**6, run_id)))
        model.add(added)
        model.check(ledger, run_id, when)


def _check_all(trial: Trial, ledger: Peer, model: LedgerModel, when: str) -> None:
    runs = {"run_ids": list(model.records)}
    if "ledger_count_many" in trial.capabilities:
        counts = {run_id: len(each) for run_id, each in model.records.items()}
        expect(ledger.call("ledger.count_many", runs), counts, f"`count_many` is wrong {when}", "RS-COUNT")
    if "ledger_metrics_many" in trial.capabilities:
        done = sorted(name for name, own in model.records.items() if any(each["status"] == "completed" for each in own))
        expect(sorted(ledger.call("ledger.metrics_many", runs)), done, f"`metrics_many` is wrong {when}", "RS-METRICS")
