"""Thousands of runs and records."""

import time

from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Peer, Trial, expect
from entitykit.profiles.run_store import records
from entitykit.profiles.run_store.records import EVERYTHING, Json, index, moment, opened, plucked, run, wait

_RUNS = 2_100
_MORE_RUNS = (5_100, 10_100)
_FILL_SECONDS = 2.0
_WAITERS = 1_100
_RECORDS = 1_100

_OCCURRENCE = {"_meta": {"occurrence": {"automation_id": "a1", "occurrence_index": 1}}}
_OLDEST = [
    run("oldest", -2, session_id="s", workflow_id="rare", status="failed", vars=records.DISCUSSION),
    run("occurrence", -1, session_id="rare", vars=_OCCURRENCE),
]
# Each listing, with params that select all the waiters, its requirement, and its default limit.
_LISTINGS: dict[str, tuple[Json, str, int | None]] = {
    "list_runs": ({"status": "waiting"}, "RS-LIST-RUNS", 100),
    "list_due_wait_until": ({"now_iso": moment(_WAITERS)}, "RS-DUE", 100),
    "list_children": ({"parent_run_id": "p"}, "RS-CHILDREN", None),
    "list_event_waiters": ({"wait_keys": ["key"]}, "RS-WAITERS", 100),
    "list_event_waiters_by_prefix": ({"prefix": "k"}, "RS-WAITERS", 100),
    "list_mailbox_runs": ({"names": ["inbox"]}, "RS-MAILBOX", 10_000),
}


@procedure(
    "run-store/thousands",
    "Nothing is cut off in a store with thousands of runs",
    ["RS-NO-CAP", "RS-LIMIT"],
    added="1.0",
    needs=["runs"],
)
def thousands(trial: Trial) -> None:
    """Two old runs lie under 1,100 waiting runs and 1,000 others. Every query must reach all that it selects.

    A store that saves fast enough is then filled to 5,100 or 10,100 runs, and its index is asked again.
    """
    store = opened(trial)
    started = time.monotonic()
    store.call(*records.save(*_OLDEST))
    _fill(store, len(_OLDEST), _RUNS)
    pace = (time.monotonic() - started) / _RUNS
    expect(len(store.call("store.list_run_index", {})), 100, "the default limit is not 100 rows", "RS-LIMIT")
    _check_listings(trial)
    size = max((size for size in _MORE_RUNS if size * pace <= _FILL_SECONDS), default=_RUNS)
    _fill(store, _RUNS, size)
    _check_index(store, size)
    _check_lookups(trial)


def _fill(store: Peer, start: int, end: int) -> None:
    for batch in records.batches([_filler(number) for number in range(start, end)]):
        store.call(*records.save(*batch))


def _filler(number: int) -> Json:
    fields: Json = {"session_id": "s", "parent_run_id": "other", "status": "completed"}
    if number < len(_OLDEST) + _WAITERS:
        waiting = wait("event", wait_key="key", until=moment(number - len(_OLDEST)))
        fields |= {"parent_run_id": "p", "status": "waiting", "waiting": waiting, "vars": {"events_mailbox": "inbox"}}
    return run(f"r{number}", number, **fields)


def _check_listings(trial: Trial) -> None:
    for name, (params, requirement, default) in _LISTINGS.items():
        if name not in trial.capabilities:
            continue
        found = trial.adapter.call(f"store.{name}", params)
        message = f"`{name}` with no limit gave the wrong number of {_WAITERS:,} matching runs"
        expect(len(found), min(default or _WAITERS, _WAITERS), message, requirement)
        if len(found) < _WAITERS:
            found = trial.adapter.call(f"store.{name}", {**params, "limit": EVERYTHING})
            expect(len(set(records.sorted_ids(found))), _WAITERS, f"`{name}` did not give all the runs", requirement)


def _check_index(store: Peer, size: int) -> None:
    ids = [row["run_id"] for row in store.call(*index(session_id="s"))]
    expect(len(ids), size - 1, "the session's rows were not all listed")
    expect(len(set(ids)), size - 1, "some rows were listed twice, in place of others")
    for filters in ({"status": "failed"}, {"workflow_id": "rare"}, {"session_id": "s", "root_only": True}):
        expect(store.call(*index(limit=1, **filters)), plucked("run_id", ["oldest"]), "the oldest run was not found")
    expect(
        store.call(*index(limit=1, session_id="rare")), plucked("run_id", ["occurrence"]), "an old run was not found"
    )
    found = store.call(*index(limit=1, role="discussion"))
    expect(found, plucked("run_id", ["oldest"]), "the oldest run was not found by its role", "RS-FILTER-SET")


def _check_lookups(trial: Trial) -> None:
    if "session_kinds" in trial.capabilities:
        kinds = trial.adapter.call("store.session_kinds", {"session_id": "s"})
        expect(sorted(kinds), ["chat", "discussion"], "the kind of the session's oldest run is missing", "RS-KINDS")
    if "latest_occurrence_row" in trial.capabilities:
        row = trial.adapter.call("store.latest_occurrence_row", {"automation_id": "a1"})
        expect(row, has({"run_id": "occurrence"}), "an old occurrence was not found", "RS-LATEST")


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
