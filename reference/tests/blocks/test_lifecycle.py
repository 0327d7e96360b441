"""What a Python caller can see of the reference, and a case cannot."""

import multiprocessing
import pickle
import sqlite3
import threading
import time
from contextlib import closing
from datetime import datetime, timedelta, timezone
from pathlib import Path
from uuid import uuid4

import pytest

from entitykit_ref.blocks import TIERS, BlockRefused, Holder, Lifecycle, VersionStore

HOLDER = Holder("agent", None, None)
BY_AGENT = {"proposer_agent_id": "agent", "caller_agent_id": "agent"}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "blocks.sqlite3"


@pytest.fixture
def store(path):
    return VersionStore(path)


def test_the_tiers_are_one_and_two():
    assert {key for key, tier in TIERS.items() if tier == 1} == {"personality", "anti_sycophant", "presence"}
    assert {key for key, tier in TIERS.items() if tier == 2} == {"reinforcement", "self_improvement"}


def test_a_reopened_store_has_its_versions(store, path):
    seeded = Lifecycle(store).seed_active(HOLDER, "presence", "calm")
    assert VersionStore(path).resolve_active(HOLDER, "presence") == seeded


def test_a_proposal_says_whether_it_is_new(store):
    first, second = (Lifecycle(store).propose(HOLDER, "reinforcement", "a", None, **BY_AGENT) for _ in range(2))
    assert (first.is_new, second) == (True, (first.version, False))


def test_the_clock_is_stored_in_utc(store):
    noon = datetime(2001, 2, 3, 12, tzinfo=timezone(timedelta(hours=2)))
    version = Lifecycle(store, clock=lambda: noon).seed_active(HOLDER, "presence", "calm")
    assert version.date_created == "2001-02-03T10:00:00+00:00"


def test_a_listener_may_read_and_write(store):
    def veto_at_once(event):
        assert store.resolve_active(HOLDER, "reinforcement").content == "rash"
        Lifecycle(store).veto(HOLDER, event.data["version_id"], consenter_user_id="user", caller_agent_id="agent")

    Lifecycle(store).seed_active(HOLDER, "reinforcement", "calm")
    Lifecycle(store, veto_at_once).propose(HOLDER, "reinforcement", "rash", None, **BY_AGENT)
    history = store.find_versions_for_block(HOLDER, "reinforcement")
    assert [version.content for version in history] == ["calm", "rash", "calm"]


def test_a_listener_that_raises_undoes_nothing(store):
    with pytest.raises(ZeroDivisionError):
        Lifecycle(store, lambda event: 1 / 0).propose(HOLDER, "reinforcement", "a", None, **BY_AGENT)
    assert store.resolve_active(HOLDER, "reinforcement").content == "a"


def test_a_commit_that_fails_sends_no_event(store, path, monkeypatch):
    monkeypatch.setattr("entitykit_ref.blocks.store.LOCK_WAIT_SECONDS", 0)
    events = []
    with closing(sqlite3.connect(path)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM identity_versions").fetchall()
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            Lifecycle(store, events.append).propose(HOLDER, "reinforcement", "a", None, **BY_AGENT)
    assert (events, store.find_versions_for_block(HOLDER, "reinforcement")) == ([], [])


def test_the_database_itself_refuses_a_second_active_version_with_null_ids(store):
    seeded = Lifecycle(store).seed_active(HOLDER, "presence", "calm")
    with pytest.raises(sqlite3.IntegrityError, match="one_active"), store.transaction() as table:
        table.insert(seeded._replace(version_id="another"))


@pytest.mark.parametrize("content", [None, 7, b"bytes"])
def test_content_that_is_no_text_is_refused(store, content):
    with pytest.raises(BlockRefused, match="bad_text"):
        Lifecycle(store).seed_active(HOLDER, "presence", content)


@pytest.mark.parametrize("bad", [7, b"user", uuid4(), "\ud800"], ids=["number", "bytes", "uuid", "surrogate"])
def test_an_id_that_would_not_come_back_unchanged_is_refused(store, bad):
    lifecycle = Lifecycle(store)
    seeded = lifecycle.seed_active(HOLDER, "presence", "calm")
    with pytest.raises(BlockRefused, match="bad_text"):
        lifecycle.seed_active(HOLDER._replace(user_id=bad), "presence", "calm")
    with pytest.raises(BlockRefused, match="bad_text"):
        lifecycle.rollback(HOLDER, seeded.version_id, consenter_user_id=bad, caller_agent_id="agent")
    assert store.find_versions_for_block(HOLDER, "presence") == [seeded]


def test_a_store_of_0_2_0_opens_whole(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(Path(__file__).with_name("store-0.2.0.sql").read_text("utf-8"))
    store = VersionStore(path)
    (pending,) = store.find_pending("agent", None)
    Lifecycle(store).consent(HOLDER, pending.version_id, consenter_user_id="user", caller_agent_id="agent")
    history = [(version.content, version.status) for version in store.find_versions_for_block(HOLDER, "presence")]
    assert history == [("warm é", "active"), ("calm", "superseded")]


def test_a_store_stays_where_it_was_opened(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store = VersionStore(Path("blocks.sqlite3"))
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    seeded = Lifecycle(store).seed_active(HOLDER, "presence", "calm")
    assert VersionStore(tmp_path / "blocks.sqlite3").resolve_active(HOLDER, "presence") == seeded


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_forked_during_a_write_can_write(store, monkeypatch):
    monkeypatch.setattr("entitykit_ref.blocks.store.LOCK_WAIT_SECONDS", 5)
    writing = threading.Event()

    def slow_clock():
        writing.set()
        time.sleep(0.2)
        return datetime.now(timezone.utc)

    thread = threading.Thread(target=Lifecycle(store, clock=slow_clock).seed_active, args=(HOLDER, "presence", "a"))
    thread.start()
    writing.wait()
    fork = multiprocessing.get_context("fork")
    child = fork.Process(target=Lifecycle(store).seed_active, args=(HOLDER, "personality", "b"))
    child.start()
    child.join()
    thread.join()
    assert child.exitcode == 0
    assert [store.resolve_active(HOLDER, key).content for key in ("presence", "personality")] == ["a", "b"]


def test_a_refusal_names_its_cause_and_crosses_processes(store):
    with pytest.raises(BlockRefused) as caught:
        Lifecycle(store).seed_active(HOLDER, "mood", "calm")
    refusal = pickle.loads(pickle.dumps(caught.value))
    assert refusal.code == "unknown_block"
    assert str(refusal).startswith("unknown_block: the key 'mood' is none of personality, ")


def test_a_file_that_is_no_database_is_left_alone(path):
    path.write_text("notes " * 100)
    with pytest.raises(sqlite3.DatabaseError, match="not a database"):
        VersionStore(path)
    assert path.read_text() == "notes " * 100
