"""Threads of one process, released together, round after round."""

from collections.abc import Sequence
from typing import Any

from entitykit.cases.matching import has, one_of
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Peer, Trial, expect, result_of
from entitykit.profiles.run_store.records import (
    Json,
    append,
    index,
    load,
    opened,
    plucked,
    record,
    run,
    save,
    sorted_ids,
)

_THREADS = 6
_STORE = ["runs", "threads"]
_LEDGER = ["ledger", "threads"]


def race(peer: Peer, lanes: Sequence[Sequence[Call]]) -> list[list[Any]]:
    """The result of each call of each lane."""
    return [
        [result_of(outcome, method) for outcome, (method, _) in zip(outcomes, lane, strict=True)]
        for outcomes, lane in zip(peer.threads(lanes), lanes, strict=True)
    ]


@procedure("run-store/race-saves", "Threads save and list at once", ["RS-THREADS"], added="1.0", needs=_STORE)
def race_saves(trial: Trial) -> None:
    """In each of 12 rounds, four threads save new runs while two list them. Then every run must be there."""
    store, saved = opened(trial), list[Json]()
    reads: list[Call] = [index(session_id="other"), index(limit=5)]
    reads += [("store.session_kinds", {"session_id": "s"})] if "session_kinds" in trial.capabilities else []
    reads += [("store.list_runs", {"limit": 1})] if "list_runs" in trial.capabilities else []
    for turn in range(12):
        lanes = [[run(f"r{turn}-{lane}-{n}", turn, session_id="s") for n in range(20)] for lane in range(4)]
        race(store, [*([save(each) for each in lane] for lane in lanes), reads * 4, reads[::-1] * 4])
        saved += [each for lane in lanes for each in lane]
        listed = store.call(*index(session_id="s"))
        expect(sorted_ids(listed), sorted_ids(saved), "runs that threads had saved are missing from the index")
    for each in saved:
        expect(store.call(*load(each["run_id"])), each, "a run that a thread had saved does not load as it was")
    if "durable" in trial.capabilities:
        expect(len(store.call(*index(via="reopened"))), len(saved), "another store object finds fewer runs")


@procedure(
    "run-store/race-resave", "Threads read a run while it is saved again", ["RS-WHOLE"], added="1.0", needs=_STORE
)
def race_resave(trial: Trial) -> None:
    """One thread saves two forms of a run in turn, 200 times, while two others load and list it."""
    forms = [run("r", tick, session_id="s", vars={"text": letter * 500}) for tick, letter in enumerate("ab")]
    store = opened(trial)
    store.call(*save(forms[0]))
    for _ in range(10):
        _, loaded, listed = race(store, [[save(*forms * 10)], [load("r")] * 30, [index(session_id="s")] * 30])
        expect(loaded, [one_of(*forms)] * 30, "a run was missing or mixed while it was being saved")
        expect(listed, [plucked("run_id", ["r"])] * 30, "a run was not listed once while it was being saved")


@procedure(
    "run-store/race-create", "One of many threads creates a run", ["RS-CREATE-ATOMIC"], added="1.0", needs=_STORE
)
def race_create(trial: Trial) -> None:
    """In each of 25 rounds, six threads try to create the same eight runs, each with its own vars."""
    _race_to_create(opened(trial), ["first"] * _THREADS, rounds=25)


@procedure(
    "run-store/race-create-objects",
    "One of many threads creates a run, whichever store object they use",
    ["RS-CREATE-OBJECTS"],
    added="1.0",
    needs=[*_STORE, "durable"],
)
def race_create_objects(trial: Trial) -> None:
    """In each of 15 rounds, four threads with a store object each try to create the same eight runs."""
    store, objects = opened(trial), ["first", "second", "third", "fourth"]
    for via in objects:
        store.call("store.load", {"run_id": "r", "via": via})
    _race_to_create(store, objects, rounds=15)


def _race_to_create(store: Peer, objects: Sequence[str], rounds: int) -> None:
    for turn in range(rounds):
        ids = [f"r{turn}-{number}" for number in range(8)]
        lanes = [
            [("store.create_if_absent", {"run": run(name, vars={"thread": lane}), "via": via}) for name in ids]
            for lane, via in enumerate(objects)
        ]
        for name, answers in zip(ids, zip(*race(store, lanes), strict=True), strict=True):
            winners = [lane for lane, answer in enumerate(answers) if answer["created"]]
            expect(len(winners), 1, f"the wrong number of threads were told that they had created {name}")
            won = has({"vars": {"thread": winners[0]}})
            expect([answer["run"] for answer in answers], [won] * len(answers), "a loser did not get the winner's run")
            expect(store.call(*load(name)), won, "the stored run is not the winner's")


@procedure("run-store/race-appends", "Threads append at once", ["RS-LEDGER-THREADS"], added="1.0", needs=_LEDGER)
def race_appends(trial: Trial) -> None:
    """In each of 10 rounds, six threads append to one new run while another lists it."""
    ledger = opened(trial, "ledger")
    for run_id in (f"r{turn}" for turn in range(10)):
        lanes = [[f"{lane}-{number}" for number in range(8)] for lane in range(_THREADS)]
        listing = ("ledger.list", {"run_id": run_id})
        race(ledger, [*([append(record(step, run_id)) for step in lane] for lane in lanes), [listing] * 4])
        found = ledger.call(*listing)
        steps = [each["step_id"] for each in found]
        by_lane = [[step for step in steps if step in lane] for lane in lanes]
        expect(by_lane, lanes, "the records of a thread are lost, repeated or out of order")
        numbers = list(range(1, len(found) + 1))
        expect([each.get("seq", n) for each, n in zip(found, numbers, strict=True)], numbers, "`seq` skips or repeats")


@procedure(
    "run-store/race-chain",
    "Threads do not fork a hash chain",
    ["RS-CHAIN"],
    added="1.0",
    needs=[*_LEDGER, "ledger_append_chained"],
)
def race_chain(trial: Trial) -> None:
    """In each of 10 rounds, six threads append chained records to one new run."""
    ledger = opened(trial, "ledger")
    for run_id in (f"r{turn}" for turn in range(10)):
        lanes = [[record(f"{lane}-{number}", run_id) for number in range(4)] for lane in range(_THREADS)]
        race(ledger, [[("ledger.append_chained", {"records": lane})] for lane in lanes])
        found = ledger.call("ledger.list", {"run_id": run_id})
        expect(len(found), 4 * _THREADS, "chained records are lost")
        links = [None, *(each["record_hash"] for each in found[:-1])]
        expect(found, plucked("prev_hash", links), "a record does not link to the one before it")
