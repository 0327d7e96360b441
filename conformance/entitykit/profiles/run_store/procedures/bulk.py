"""Thousands of runs, keys and records."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Failure, Peer, Trial, expect
from entitykit.profiles.run_store import records
from entitykit.profiles.run_store.procedures import blame
from entitykit.profiles.run_store.records import EVERYTHING, Json, index, moment, opened, plucked, run, sorted_ids, wait

_RUNS = 2_100
_MORE_RUNS = (5_100, 10_100)
_FILL_SECONDS = 2.0
_WAITERS = 1_100
_RECORDS = 1_100
_KEYS = [f"key{number:04}" for number in range(1_100)]

_OCCURRENCE = {"_meta": {"occurrence": {"automation_id": "a1", "occurrence_index": 1}}}
_OLDEST = [
    run("oldest", -3, session_id="s", workflow_id="rare", status="failed", vars=records.DISCUSSION),
    run("occurrence", -2, session_id="rare", vars=_OCCURRENCE),
    run("chat", -1, session_id="s"),
]
_RARE = {"status": "failed", "workflow_id": "rare", "session_id": "rare", "root_only": True, "role": "discussion"}
_LOOKUPS = {"session_kinds": {"session_id": "s"}, "latest_occurrence_row": {"automation_id": "a1"}}
_ORDERLESS: dict[str, Callable[[Any], object]] = {
    "store.list_run_index": sorted_ids,
    "store.session_kinds": lambda kinds: sorted(kinds, key=str),
    "store.latest_occurrence_row": lambda row: row,
}
# Each listing, with params that select all the waiters, and how many of them it answers by default.
_LISTINGS: dict[str, tuple[Json, int]] = {
    "list_runs": ({"status": "waiting"}, 100),
    "list_due_wait_until": ({"now_iso": moment(_RUNS)}, 100),
    "list_children": ({"parent_run_id": "p"}, _WAITERS),
    "list_event_waiters": ({"wait_keys": ["key"]}, 100),
    "list_event_waiters_by_prefix": ({"prefix": "k"}, 100),
    "list_mailbox_runs": ({"names": ["inbox"]}, _WAITERS),
}


@procedure(
    "run-store/thousands",
    "Nothing is cut off in a store with thousands of runs",
    ["RS-NO-CAP", "RS-LIMIT", "RS-ALL-RUNS"],
    added="1.0",
    eased="1.2",
    needs=["runs"],
)
def thousands(trial: Trial) -> None:
    """Three old runs are buried under 1,100 waiting runs and 1,000 others. Every query must reach all that it selects.

    A store that saves fast enough is filled on, to 5,100 or 10,100 runs.
    """
    _raise_first(trial, "index", "listings")


@procedure(
    "run-store/thousands-indexed",
    "The index and the lookups reach every run of thousands",
    ["RS-NO-CAP"],
    added="1.2",
    needs=["runs"],
)
def thousands_indexed(trial: Trial) -> None:
    """The part of `thousands` that is not the scheduler's, judged whatever becomes of the other."""
    _raise_first(trial, "index")


@procedure(
    "run-store/thousands-waiting",
    "The scheduler's queries reach every run of thousands",
    ["RS-ALL-RUNS"],
    added="1.2",
    needs=["runs"],
)
def thousands_waiting(trial: Trial) -> None:
    """The scheduler's part of `thousands`, judged whatever becomes of the other."""
    _raise_first(trial, "listings")


def _raise_first(trial: Trial, *parts: str) -> None:
    failures = trial.shared(_failures_among_thousands)
    for part in parts:
        if part in failures:
            raise failures[part]


def _failures_among_thousands(trial: Trial) -> dict[str, Failure]:
    """The store is filled once, for the three cases."""
    store = opened(trial)
    store.call(*records.save(*_OLDEST))
    questions = _questions_about_the_oldest(trial)
    before = _answers(store, questions)
    started = time.monotonic()
    _fill(store, 0, _RUNS)
    pace = (time.monotonic() - started) / _RUNS
    size = max((size for size in _MORE_RUNS if size * pace <= _FILL_SECONDS), default=_RUNS)
    _fill(store, _RUNS, size)

    def check_index() -> None:
        expect(len(store.call("store.list_run_index", {})), 100, "the default limit is not 100 rows", "RS-LIMIT")
        ids = [row["run_id"] for row in store.call(*index(session_id="s"))]
        expect(len(ids), size + 2, "the session's rows were not all listed")
        expect(len(set(ids)), len(ids), "some rows were listed twice, in place of others")
        expect(_answers(store, questions), before, f"an old run is no longer found under {size:,} newer ones")

    failures = {}
    for part, check in (("index", check_index), ("listings", partial(_check_listings, trial))):
        try:
            check()
        except Failure as failure:
            failures[part] = failure
    return failures


def _fill(store: Peer, start: int, end: int) -> None:
    for batch in records.batches([_filler(number) for number in range(start, end)]):
        store.call(*records.save(*batch))


def _filler(number: int) -> Json:
    fields: Json = {"session_id": "s", "parent_run_id": "other", "status": "completed"}
    if number < _WAITERS:
        waiting = wait("event", wait_key="key", until=moment(number))
        fields |= {"parent_run_id": "p", "status": "waiting", "waiting": waiting, "vars": {"events_mailbox": "inbox"}}
    return run(f"r{number}", number, **fields)


def _questions_about_the_oldest(trial: Trial) -> dict[str, Call]:
    """Queries whose answers no filler may change. One that fails even in a small store is left to its own cases."""
    queries = {f"list_run_index({name}={value})": index(limit=3, **{name: value}) for name, value in _RARE.items()}
    queries |= {name: (f"store.{name}", params) for name, params in _LOOKUPS.items() if name in trial.capabilities}
    working = {}
    for name, query in queries.items():
        with suppress(Failure):
            trial.adapter.call(*query)
            working[name] = query
    return working


def _answers(store: Peer, questions: dict[str, Call]) -> Json:
    answers = {name: blame.answer(store, query) for name, query in questions.items()}
    return {name: _ORDERLESS[questions[name][0]](answer) for name, answer in answers.items()}


def _check_listings(trial: Trial) -> None:
    for name, (params, default) in _LISTINGS.items():
        if name in trial.capabilities:
            message = f"`{name}` gave the wrong number of the {_WAITERS:,} runs that it selects"
            expect(len(blame.answer(trial.adapter, (f"store.{name}", params))), default, message, "RS-ALL-RUNS")
            if default < _WAITERS:
                found = trial.adapter.call(f"store.{name}", {**params, "limit": EVERYTHING})
                expect(len(set(sorted_ids(found))), _WAITERS, message, "RS-ALL-RUNS")


@procedure(
    "run-store/many-wait-keys",
    "A long list of wait keys is searched whole",
    ["RS-WAITERS"],
    added="1.1",
    needs=["runs", "list_event_waiters"],
)
def many_wait_keys(trial: Trial) -> None:
    """Three runs wait on the first, the last and the middle of 1,100 keys. Order and limit hold over the whole list."""
    waits = [{"status": "waiting", "waiting": wait("event", wait_key=_KEYS[place])} for place in (0, -1, 550)]
    _check_long_list(trial, "store.list_event_waiters", "wait_keys", waits)


@procedure(
    "run-store/many-mailboxes",
    "A long list of mailbox names is searched whole",
    ["RS-MAILBOX"],
    added="1.1",
    needs=["runs", "list_mailbox_runs"],
)
def many_mailboxes(trial: Trial) -> None:
    """Three runs have mailboxes among 1,100 names. One has both the first and the last, and is listed once."""
    mailboxes = [[_KEYS[0], _KEYS[-1]], _KEYS[-1], _KEYS[550]]
    fields = [{"vars": {"events_mailbox": mailbox}} for mailbox in mailboxes]
    _check_long_list(trial, "store.list_mailbox_runs", "names", fields)


def _check_long_list(trial: Trial, method: str, parameter: str, oldest_first: list[Json]) -> None:
    store, runs = opened(trial), [run(f"r{tick}", tick, **fields) for tick, fields in enumerate(oldest_first)]
    store.call("store.save", {"runs": runs, "pause": records.PAUSE})
    newest_first = [each["run_id"] for each in reversed(runs)]
    message = (
        f"the answer for {len(_KEYS):,} `{parameter}` is wrong; if you ask in batches, merge them, then sort and cut"
    )
    for limit in (EVERYTHING, 2):
        found = store.call(method, {parameter: _KEYS, "limit": limit})
        expect(found, plucked("run_id", newest_first[:limit]), message)


@procedure("run-store/long-ledger", "A long ledger is read in full", ["RS-LEDGER"], added="1.0", needs=["ledger"])
def long_ledger(trial: Trial) -> None:
    """One run gets 1,100 records. They are listed, paged, and counted along with 1,100 unknown runs."""
    ledger, steps = opened(trial, "ledger"), [f"s{number}" for number in range(_RECORDS)]
    for batch in records.batches([records.record(step) for step in steps]):
        ledger.call(*records.append(*batch))
    expect(ledger.call("ledger.list", {"run_id": "r"}), plucked("step_id", steps), "records are lost or out of order")
    many = {"run_ids": [*steps, "r"]}
    page = {"records": plucked("step_id", steps[9:1009]), "next_cursor": 1009}
    checks: list[tuple[str, Json, object, str]] = [
        ("list_after", {"run_id": "r", "after": 9}, page, "RS-CURSOR"),
        ("last_record", {"run_id": "r"}, has({"step_id": steps[-1]}), "RS-LAST"),
        ("count", {"run_id": "r"}, _RECORDS, "RS-COUNT"),
        ("count_many", many, has({"r": _RECORDS}), "RS-COUNT"),
        ("metrics_many", many, {"r": has({"steps": _RECORDS})}, "RS-METRICS"),
    ]
    for name, params, expected, requirement in checks:
        if f"ledger_{name}" in trial.capabilities:
            expect(ledger.call(f"ledger.{name}", params), expected, f"`{name}` is wrong in a long ledger", requirement)
