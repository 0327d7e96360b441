"""The speed of `check-store`, and how the reference's stores grow."""

import itertools
from dataclasses import asdict

import pytest

from entitykit_ref import run_store as ref
from harness.support import entitykit

NOTE = {"automation_id": "a", "occurrence_index": 1, "discussion_root_run_id": "r0", "seed_messages": []}


def run(number):
    """Ten runs to a session. The first session is a discussion, and the second waits."""
    meta = {"discussion": NOTE} if number < 10 else {"occurrence": {**NOTE, "occurrence_index": number}}
    made = ref.RunState(f"r{number}", "w", ref.RunStatus.COMPLETED, "n", session_id=f"s{number // 10}")
    made.vars = {"_meta": meta, "workspace_root": "/w", "text": "x" * 1000}
    if 10 <= number < 20:
        made.status, made.parent_run_id, made.vars["events_mailbox"] = ref.RunStatus.WAITING, "r0", "inbox"
        made.waiting = ref.WaitState(ref.WaitReason.EVENT, "key", made.created_at)
    return made


def record(number):
    usage = {"usage": {"input_tokens": 3, "output_tokens": 4, "total_tokens": 7}}
    status = ref.StepStatus.COMPLETED
    return ref.StepRecord("r", f"s{number}", "n", status, {"type": "llm_call"}, usage, idempotency_key=f"k{number}")


NEW = itertools.count(10**6)
STORE = {
    "save": lambda store: store.save(run(next(NEW))),
    "create_if_absent": lambda store: store.create_if_absent(run(next(NEW))),
    "delete": lambda store: store.delete(f"r{next(NEW) % 400 + 100}"),
    "load": lambda store: store.load("r5"),
    "first_page": lambda store: store.list_run_index(),
    "session_rows": lambda store: store.list_run_index(session_id="s3", limit=1_000_000),
    "automation_page": lambda store: store.list_run_index(automation_id="a", role="occurrence"),
    "all_rows": lambda store: store.list_run_index(limit=1_000_000),
    "session_kinds": lambda store: store.session_kinds("s3"),
    "latest_occurrence_row": lambda store: store.latest_occurrence_row("a"),
    "list_runs": lambda store: store.list_runs(status=ref.RunStatus.WAITING),
    "list_children": lambda store: store.list_children(parent_run_id="r0"),
    "list_due_wait_until": lambda store: store.list_due_wait_until(now_iso="9999-01-01T00:00:00+00:00"),
    "next_wait_deadline": lambda store: store.next_wait_deadline(),
    "list_event_waiters": lambda store: store.list_event_waiters(wait_keys=["key"]),
    "list_event_waiters_by_prefix": lambda store: store.list_event_waiters_by_prefix(prefix="k"),
    "list_mailbox_runs": lambda store: store.list_mailbox_runs(names=["inbox"]),
    "probe_control": lambda store: store.probe_control("r5"),
    "session_attribution": lambda store: ref.session_attribution(store, "s0"),
    "anchored_vars": lambda store: ref.anchored_vars(store, {}, session_id="s0"),
}
LEDGER = {
    "append": lambda ledger: ledger.append(record(0)),
    "append_chained": lambda ledger: ledger.append_chained(record(0), lambda members, previous: "hash"),
    "list": lambda ledger: ledger.list("r"),
    "list_after": lambda ledger: ledger.list_after(run_id="r", after=100, limit=100),
    "last_record": lambda ledger: ledger.last_record("r"),
    "find_completed_result": lambda ledger: ledger.find_completed_result("r", "k400"),
    "count_many": lambda ledger: ledger.count_many(["r"]),
    "metrics_many": lambda ledger: ledger.metrics_many(["r"]),
}
OVER_RUNS = {
    "index_row": lambda runs, rows: [ref.index_row(each) for each in runs],
    "verify_run_identity": lambda runs, rows: [ref.verify_run_identity(each, each) for each in runs],
    "row_matches": lambda runs, rows: [ref.row_matches(row, role="occurrence,discussion") for row in rows],
    "latest_occurrence_of": lambda runs, rows: ref.latest_occurrence_of(rows),
    "run_from_dict": lambda runs, rows: [ref.run_from_dict(asdict(each)) for each in runs],
}


def test_a_full_check_of_a_sqlite_store(seconds, figure):
    def check():
        assert entitykit("check-store", "entitykit_ref.run_store:open_run_store").code == 0

    figure(f"{seconds(check, rounds=2):.1f} s (goal 10 s)")


@pytest.mark.parametrize("name", STORE)
def test_store(growth, tmp_path, name):
    def prepare(size):
        store = ref.open_run_store(tmp_path / str(size))
        for number in range(size):
            store.save(run(number))
        return lambda: STORE[name](store)

    growth(prepare, 500)


@pytest.mark.parametrize("name", LEDGER)
def test_ledger(growth, tmp_path, name):
    def prepare(size):
        ledger = ref.open_ledger(tmp_path / str(size))
        for number in range(size):
            ledger.append(record(number))
        return lambda: LEDGER[name](ledger)

    growth(prepare, 500)


@pytest.mark.parametrize("name", OVER_RUNS)
def test_rule(growth, name):
    def prepare(size):
        runs = [run(number) for number in range(size)]
        rows = [ref.index_row(each) for each in runs]
        return lambda: OVER_RUNS[name](runs, rows)

    growth(prepare, 500)
