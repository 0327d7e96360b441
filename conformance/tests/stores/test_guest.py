"""The kit writes into no existing data, and tidies up after itself."""

import re
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from entitykit_ref import run_store as ref
from harness.support import ENTITYKIT, entitykit

STORES = """
import os, pathlib, shutil, time
from entitykit_ref import run_store as ref

REAL = pathlib.Path("real")
good = ref.open_run_store

def ignoring(directory):
    return ref.open_run_store(REAL)

def ignoring_ledger(directory):
    directory.mkdir(exist_ok=True)
    return ref.open_ledger(REAL)

def cutting(directory):
    return ref.open_run_store(REAL if directory.name[:9] == "entitykit" else directory)

class Forgetful:
    def __init__(self, directory):
        self.runs = {}
        self.load = self.runs.get

    def save(self, run):
        self.runs[run.run_id] = run

def on_server(directory):
    return ref.open_run_store(pathlib.Path(os.environ["SERVER"], directory.name))

def stuck_on_server(directory):
    store = on_server(directory)
    if directory.parent.name != "samples":
        pathlib.Path("stuck").touch()
        time.sleep(60)
    return store

def drop(directory):
    assert directory.is_dir()
    shutil.rmtree(pathlib.Path(os.environ["SERVER"], directory.name))

def wipe(directory):
    shutil.rmtree(REAL)
"""
FEW = ["--case", "run-store/r[ou]*-types"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "stores.py").write_text(STORES)
    for name in ("real", "server"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SERVER", str(tmp_path / "server"))


def contents(folder):
    dumps = []
    for path in sorted(folder.glob("*.sqlite3")):
        with closing(sqlite3.connect(path)) as database:
            dumps += database.iterdump()
    return dumps


def run_pytest(tmp_path, source):
    (tmp_path / "test_mine.py").write_text(f"import os, pytest\nfrom entitykit.testing import store_tests\n{source}")
    return subprocess.run([sys.executable, "-m", "pytest", "-q", "test_mine.py"], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("command", "has_runs", "words"),
    [
        (["check-store", "stores:cutting"], True, "already holds runs"),
        (["check-store", "stores:ignoring", "--volatile"], True, "already holds runs"),
        (["fuzz", "--store", "stores:ignoring"], True, "already holds runs"),
        (["check-store", "stores:good", "--upgrade-from", "stores:ignoring"], True, "already holds runs"),
        (["check-store", "stores:ignoring"], False, "ignores its directory"),
        (["check-store", "--ledger", "stores:ignoring_ledger"], True, "ignores its directory"),
        (["check-store", "stores:cutting"], False, "the same data for two directories"),
    ],
)
def test_existing_data_is_left_as_it_is(tmp_path, command, has_runs, words):
    store, ledger = ref.open_run_store(tmp_path / "real"), ref.open_ledger(tmp_path / "real")
    if has_runs:
        store.save(ref.RunState("r", "w", ref.RunStatus.RUNNING, "n"))
        ledger.append(ref.StepRecord("r", "s", "n", ref.StepStatus.STARTED))
    before = contents(tmp_path / "real")
    run = entitykit(*command, "--cleanup", "stores:wipe")
    assert run.code == 2 and words in run.words and "audit-store" in run.words, run.output
    assert before and contents(tmp_path / "real") == before


def test_the_plugin_refuses_too(tmp_path):
    done = run_pytest(tmp_path, "test_store = store_tests('stores:ignoring', cases=['run-store/r[ou]*-types'])")
    assert done.returncode == 1 and "audit-store" in done.stdout and "passed" not in done.stdout


def test_a_store_in_memory_is_not_refused_but_told_that_it_forgets():
    run = entitykit("check-store", "stores:Forgetful", "--case", "run-store/run-types", "--case", "run-store/kill")
    assert run.code == 1, run.output


def test_the_report_counts_the_stores_that_are_left(tmp_path):
    run = entitykit("check-store", "stores:on_server", *FEW)
    assert int(re.search(r"left (\d+) stores", run.words)[1]) == len(list((tmp_path / "server").iterdir())) > 2


@pytest.mark.parametrize("command", [["check-store", *FEW], ["fuzz", "--seconds", "1", "--store"]])
def test_cleanup_gets_each_directory_once(tmp_path, command):
    run = entitykit(*command, "stores:on_server", "--cleanup", "stores:drop")
    assert run.code == 0 and "--cleanup" not in run.output, run.output
    assert list((tmp_path / "server").iterdir()) == []


def test_cleanup_follows_an_interrupt(tmp_path):
    command = [*ENTITYKIT, "check-store", "stores:stuck_on_server", "--cleanup", "stores:drop", "--timeout", "60"]
    with subprocess.Popen([*command, "--case", "run-store/run-types"], stdout=subprocess.DEVNULL) as check:
        while not (tmp_path / "stuck").exists() and check.poll() is None:
            time.sleep(0.02)
        check.send_signal(signal.SIGINT)
    assert check.returncode == 130 and list((tmp_path / "server").iterdir()) == []


@pytest.mark.parametrize(("name", "code", "words"), [("drop", 0, "--cleanup failed"), ("none", 2, "no such function")])
def test_a_cleanup_that_does_not_work_is_reported(name, code, words):
    run = entitykit("check-store", "stores:good", "--cleanup", f"stores:{name}", *FEW)
    assert run.code == code and words in run.words


def test_each_test_gets_the_server_of_its_own_fixture(tmp_path, monkeypatch):
    monkeypatch.delenv("SERVER")
    source = """
@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("SERVER", str(tmp_path))
    yield
    assert list(tmp_path.iterdir()), "another test's server was used"
    assert not list(tmp_path.rglob("*-wal")), "a store is still open"

test_store = store_tests("stores:on_server", cases=["run-store/r[ou]*-types"])
"""
    done = run_pytest(tmp_path, source)
    assert done.returncode == 0 and "3 passed" in done.stdout, done.stdout
