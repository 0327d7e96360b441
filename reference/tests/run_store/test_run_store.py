"""What the conformance suite cannot reach through the protocol."""

import pickle
import sqlite3
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from entitykit_ref import run_store as ref

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


def run(run_id="r", **fields):
    return ref.RunState(run_id, "w", ref.RunStatus.RUNNING, "n", **fields)


def waiting(run_id, reason, vars=None, **wait):
    return ref.RunState(run_id, "w", ref.RunStatus.WAITING, "n", vars or {}, ref.WaitState(reason, **wait))


def record(**fields):
    return ref.StepRecord("r", "s", "n", ref.StepStatus.STARTED, **fields)


@pytest.fixture(scope="module")
def shared_store(tmp_path_factory):
    return ref.open_run_store(tmp_path_factory.mktemp("store"))


@seeded
@given(st.dictionaries(st.sampled_from(["_meta", "_runtime", "_run_lifecycle", "events_mailbox", "x"]), json_values))
def test_any_json_vars_are_kept_and_indexed(shared_store, variables):
    saved = run(vars=variables)
    shared_store.save(saved)
    assert shared_store.load("r") == saved
    assert shared_store.list_run_index() == [ref.index_row(saved)]


@seeded
@given(st.dictionaries(st.sampled_from(["automation", "occurrence", "discussion", "schedule"]), json_values))
def test_any_meta_has_a_kind(meta):
    kind = ref.automation_index_fields({"_meta": meta})["session_kind"]
    assert kind in ("automation", "occurrence", "discussion", "chat")


@pytest.mark.parametrize("value", [object(), float("nan"), "\ud800", {1: "a"}, {None: 1}, [(1, 2)], {1}, b"a"])
def test_a_run_that_is_not_json_is_refused_and_the_stored_one_stays(tmp_path, value):
    store, kept = ref.open_run_store(tmp_path), run()
    store.save(kept)
    for write, refused in (
        (store.save, run(output={"x": value})),
        (store.create_if_absent, run("new", output={"x": value})),
    ):
        with pytest.raises((TypeError, ValueError)):
            write(refused)
    assert store.list_runs() == [kept]


def test_a_record_that_would_come_back_changed_is_refused(tmp_path):
    ledger = ref.open_ledger(tmp_path)
    with pytest.raises(TypeError, match="`result`"):
        ledger.append(record(result={1: "a", "1": "b"}))
    assert ledger.list("r") == []


def test_ids_and_names_with_a_nul_are_matched_whole(tmp_path):
    store = ref.open_run_store(tmp_path)
    for name in ("a", "a\0b"):
        meta = {"discussion": {"automation_id": name}}
        store.save(waiting(name, ref.WaitReason.EVENT, wait_key=name, vars={"events_mailbox": [name], "_meta": meta}))
    asked = ("a\0b", "other")
    assert store.list_event_waiters(wait_keys=asked) == store.list_mailbox_runs(names=asked) == [store.load("a\0b")]
    assert [row["run_id"] for row in store.list_run_index(automation_id=asked)] == ["a\0b"]


@pytest.mark.parametrize(
    "until", ["2026-11-04T04:00:00-05:00", "2026-11-04T09:00:00Z", "2026-11-04 14:30:00+05:30", "2026-11-04T09:00:00"]
)
def test_a_deadline_falls_due_at_its_instant(tmp_path, until):
    store = ref.open_run_store(tmp_path)
    store.save(timer := waiting("r", ref.WaitReason.UNTIL, until=until))
    assert store.list_due_wait_until(now_iso="2026-11-04T09:59:59.999999+01:00") == []
    assert store.list_due_wait_until(now_iso="2026-11-04T09:00:00+00:00") == [timer]


def test_a_deadline_that_is_no_time_is_refused(tmp_path):
    with pytest.raises(ValueError, match="tomorrow"):
        ref.open_run_store(tmp_path).save(waiting("r", ref.WaitReason.UNTIL, until="tomorrow"))


def test_a_subscriber_that_raises_keeps_no_other_from_hearing(tmp_path, caplog):
    ledger, heard = ref.ObservableLedgerStore(ref.open_ledger(tmp_path)), []
    ledger.subscribe(int)
    ledger.subscribe(heard.append)
    ledger.append_chained(record(), lambda members, previous: "hash")
    assert heard == ledger.list("r") and heard[0]["record_hash"] == "hash" and "TypeError" in caplog.text
    assert not hasattr(ref.ObservableLedgerStore(object()), "append_chained")


def test_a_conflict_is_of_the_runtime_s_class_where_that_is_in_use(monkeypatch):
    theirs = type("RunIdentityConflict", (ValueError,), {})
    monkeypatch.setitem(sys.modules, "abstractruntime.core.run_identity", SimpleNamespace(RunIdentityConflict=theirs))
    with pytest.raises(theirs) as caught:
        ref.verify_run_identity(run(session_id="a"), run())
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, theirs) and isinstance(copy, ref.RunIdentityConflict) and copy.field == "session_id"


def test_a_store_and_a_ledger_share_a_database_in_a_new_folder(tmp_path):
    database = ref.SqliteDatabase(tmp_path / "new" / "folder" / "all.sqlite3")
    store, ledger = ref.SqliteRunStore(database), ref.SqliteLedgerStore(database)
    store.save(run())
    ledger.append(record())
    connection = database.connection()
    database.close()
    with pytest.raises(sqlite3.ProgrammingError):
        connection.execute("SELECT 1")
    assert (store.load("r").run_id, ledger.count("r")) == ("r", 1)


def test_processes_open_an_empty_directory_at_once(tmp_path):
    code = (
        "import sys; from entitykit_ref.run_store import *; print(flush=True); input()\n"
        "for n in range(20):\n"
        "    open_run_store(f'{sys.argv[1]}/{n}').save(RunState(sys.argv[2], 'w', RunStatus.RUNNING, 'n'))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    children = [subprocess.Popen([sys.executable, "-c", code, tmp_path, name], **pipes) for name in "abc"]
    for child in children:
        child.stdout.readline()
    for child in children:
        child.stdin.write(b"\n")
        child.stdin.flush()
    assert [(child.communicate(), child.returncode)[1] for child in children] == [0, 0, 0]
    assert {len(ref.open_run_store(tmp_path / str(n)).list_run_index()) for n in range(20)} == {3}


def test_a_conflict_says_what_differs_and_can_cross_processes():
    with pytest.raises(ValueError, match="'r' exists with session_id 'a', not 'b'") as caught:
        ref.verify_run_identity(run(session_id="a"), run(session_id="b"))
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.reason_code, copy.field, copy.existing, copy.requested) == (
        "identity_conflict",
        "session_id",
        "a",
        "b",
    )


def test_only_a_store_s_own_word_shows_that_it_can_create(tmp_path):
    ref.require_create_if_absent(ref.open_run_store(tmp_path))
    for store in (SimpleNamespace(create_if_absent=print), SimpleNamespace(supports_create_if_absent=lambda: False)):
        with pytest.raises(NotImplementedError, match="SimpleNamespace"):
            ref.require_create_if_absent(store)


def test_the_anchor_works_on_a_real_store_and_leaves_the_request_alone(tmp_path):
    store, request = ref.open_run_store(tmp_path), {"workspace_root": "/automation", "_meta": {}}
    discussion = {"discussion_root_run_id": "r", "seed_messages": []}
    store.save(run(session_id="s", vars={"workspace_root": "/own", "_meta": {"discussion": discussion}}))
    assert ref.anchored_vars(store, request, session_id="s")["workspace_root"] == "/own"
    assert request == {"workspace_root": "/automation", "_meta": {}}


def test_a_refusal_names_the_session_and_the_store():
    with pytest.raises(LookupError, match=r"'s'.*SimpleNamespace") as caught:
        ref.session_attribution(SimpleNamespace(), "s")
    assert caught.value.reason_code == "session_attribution_failed"
