"""The SQLite stores under forks, threads and old data."""

import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from entitykit_ref import run_store as ref

PRELUDE = """
import os, sys, threading
from entitykit_ref.run_store import *
store, ledger = open_run_store(sys.argv[1]), ObservableLedgerStore(open_ledger(sys.argv[1]))
ledger.subscribe(len)
def write(name):
    store.create_if_absent(RunState(name, "w", RunStatus.RUNNING, "n"))
    ledger.append_chained(StepRecord("r", name, "n", StepStatus.STARTED), lambda record, previous: name)
"""
DAEMON = """
write("before")
parent_gone, held = os.pipe()
if os.fork():
    sys.exit()
os.close(held)
os.read(parent_gone, 1)
for number in range(20):
    write(f"r{number}")
os._exit(0)
"""
DURING_USE = """
done = threading.Event()
def keep_writing():
    while not done.wait(0.001):
        write("busy")
thread = threading.Thread(target=keep_writing)
thread.start()
for number in range(20):
    if not (child := os.fork()):
        write(f"r{number}")
        os._exit(0)
    os.waitpid(child, 0)
done.set()
"""


@pytest.mark.parametrize("script", [DAEMON, DURING_USE], ids=["daemon", "during-use"])
def test_writes_after_a_fork_are_kept(tmp_path, script):
    subprocess.run([sys.executable, "-c", PRELUDE + script, tmp_path], capture_output=True, timeout=60, check=True)
    names = {f"r{number}" for number in range(20)}
    assert names <= {row["run_id"] for row in ref.open_run_store(tmp_path).list_run_index()}
    assert names <= {record["step_id"] for record in ref.open_ledger(tmp_path).list("r")}


def test_threads_that_come_and_go_open_no_files(tmp_path):
    store = ref.open_run_store(tmp_path)
    before = len(os.listdir("/dev/fd"))  # noqa: PTH208
    threads = [threading.Thread(target=store.load, args=["r"]) for _ in range(30)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(os.listdir("/dev/fd")) <= before  # noqa: PTH208


def test_every_commit_is_synced_also_after_reopening(tmp_path):
    database = ref.SqliteDatabase(tmp_path / "db")
    database.close()
    assert database.read("PRAGMA synchronous") == [(2,)]


def test_an_old_sqlite_is_refused_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(sqlite3.NotSupportedError, match=r"3\.32 or newer"):
        ref.open_run_store(tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_database_of_0_2_0_opens_whole_and_its_deadlines_fall_due_on_time(tmp_path):
    with closing(sqlite3.connect(tmp_path / "db")) as connection:
        connection.executescript(Path(__file__).with_name("written_by_0.2.0.sql").read_text())
    database = ref.SqliteDatabase(tmp_path / "db")
    store = ref.SqliteRunStore(database)
    assert [run.run_id for run in store.list_due_wait_until(now_iso="2026-11-04T12:00:00+00:00")] == ["east", "utc"]
    assert store.next_wait_deadline() == store.load("east").waiting.until == "2026-11-04T14:00:00+05:00"
    assert len(store.list_mailbox_runs(names=["m"])) == len(store.list_run_index()) == 4
    assert ref.SqliteLedgerStore(database).list_after(run_id="west", after=0)[1] == 1
