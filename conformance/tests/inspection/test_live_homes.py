"""A home that is in use, crashed, copied or read-only gives the right numbers, and is left as it was."""

import os
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from entitykit.errors import CannotRun
from entitykit.inspection import database
from entitykit.inspection.home import inspect_home
from entitykit.profiles.track_record.records import llm_call, run
from entitykit_ref import run_store
from entitykit_ref.track_record import entity_acquaintances, entity_track_record
from harness.homes import (
    DATABASE,
    LEDGER,
    RUNS,
    USAGE,
    bare_home,
    connect,
    contents,
    execute,
    insert,
    lived_in_home,
)
from harness.support import ROOT

WRITER = """
import itertools, sys
from pathlib import Path
from harness.homes import *
home = Path(sys.argv[1])
for number in itertools.count():
    with closing(connect(home)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        insert(connection, [run(f"r{number}")], [llm_call(f"r{number}", USAGE)])
        connection.execute("COMMIT")
        choose_look(home, f"#{number:06x}")
    if not number:
        print(flush=True)
"""


@pytest.fixture(autouse=True, params=["one process", "two processes"])
def processes(request, monkeypatch):
    if request.param == "two processes":
        monkeypatch.setattr(database, "TWO_PROCESSES_FROM_BYTES", 0)


def runs_in_untouched(home):
    before = contents(home)
    inspection = inspect_home(home)
    assert (inspection.problems, contents(home)) == ([], before)
    return inspection.track_record.runs


def timeless(answer):
    return {**answer.to_dict(), "computed_at": None}


def test_the_numbers_are_those_of_the_reference_on_its_own_stores(tmp_path):
    home = lived_in_home(tmp_path)
    in_upstreams_layout = inspect_home(home)
    (home / DATABASE).unlink()
    with closing(run_store.SqliteDatabase(home / DATABASE)) as db:
        runs, ledger = run_store.SqliteRunStore(db), run_store.SqliteLedgerStore(db)
        for each in RUNS:
            runs.save(run_store.run_from_dict({**each, "current_node": "end"}))
        for record in LEDGER:
            ledger.append(run_store.StepRecord(step_id="step", node_id="node", **record))
        record, met = entity_track_record(home, runs, ledger, book_head=None), entity_acquaintances(home, runs)
    for inspection in (in_upstreams_layout, inspect_home(home)):
        assert (timeless(inspection.track_record), timeless(inspection.acquaintances)) == (
            timeless(record),
            timeless(met),
        )


@pytest.mark.parametrize("left_out", ["nothing", "*-shm"])
def test_a_copy_taken_while_open_has_runs_in_its_log(tmp_path, left_out):
    home = bare_home(tmp_path, [run("a")])
    with closing(connect(home)) as owner:
        insert(owner, [run("b")])
        copy = shutil.copytree(home, tmp_path / "copy" / "vega", ignore=shutil.ignore_patterns(left_out))
    assert runs_in_untouched(copy) == 2


def test_a_hot_journal_is_rolled_back_in_a_copy(tmp_path):
    home = bare_home(tmp_path, [run("a")])
    with closing(connect(home)) as owner:
        owner.executescript("PRAGMA journal_mode = DELETE; PRAGMA cache_size = 1; BEGIN; DELETE FROM runs")
        insert(owner, [run(f"r{number}") for number in range(300)])
        crashed = shutil.copytree(home, tmp_path / "crashed" / "vega")
    assert (crashed / f"{DATABASE}-journal").exists() and runs_in_untouched(crashed) == 1


def test_a_read_only_home(tmp_path):
    home = lived_in_home(tmp_path)
    home.chmod(0o555)
    try:
        assert runs_in_untouched(home) == 6
    finally:
        home.chmod(0o755)


def test_a_database_with_no_tables_yet(tmp_path):
    home = bare_home(tmp_path)
    (home / DATABASE).touch()
    assert runs_in_untouched(home) == 0


def test_a_renamed_home_is_read_with_a_warning(tmp_path):
    inspection = inspect_home(lived_in_home(tmp_path).rename(tmp_path / "vega copy"))
    assert (inspection.track_record.runs, inspection.violations) == (6, 0)
    assert "runtime_vega copy.sqlite3" in inspection.problems[0].cause


def test_an_open_transaction_is_not_seen_or_waited_for(tmp_path):
    home = bare_home(tmp_path, [run("a")], [llm_call("a", USAGE)])
    with closing(connect(home)) as owner:
        owner.executescript("BEGIN IMMEDIATE; DELETE FROM runs")
        assert inspect_home(home).track_record.tokens.total == 12


def test_a_lock_that_is_never_released_is_no_verdict(tmp_path, monkeypatch):
    home = bare_home(tmp_path, [run("a")])
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.01)
    monkeypatch.setattr(database, "read_snapshot", lambda path, _, read: read(f"{path.as_uri()}?mode=ro"))
    execute(home, "PRAGMA journal_mode = DELETE")
    with closing(connect(home)) as owner, pytest.raises(CannotRun, match="cannot read"):
        owner.execute("BEGIN EXCLUSIVE")
        inspect_home(home)


def test_no_room_for_a_copy_is_no_verdict(tmp_path, monkeypatch):
    home = bare_home(tmp_path, [run("a")])
    (home / f"{DATABASE}-journal").touch()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    with pytest.raises(CannotRun, match="cannot read"):
        inspect_home(home)


def test_each_inspection_beside_a_busy_owner_is_of_one_moment(tmp_path):
    home = bare_home(tmp_path, [])
    command = [sys.executable, "-c", WRITER, home]
    with subprocess.Popen(command, cwd=ROOT / "conformance" / "tests", stdout=subprocess.PIPE) as writer:
        try:
            writer.stdout.readline()
            for _ in range(10):
                inspection = inspect_home(home)
                assert inspection.violations == 0, inspection.problems
                assert inspection.track_record.tokens.total == 12 * inspection.track_record.runs > 0
            assert writer.poll() is None
        finally:
            writer.kill()
    assert inspect_home(home).violations == 0


def test_an_owner_killed_just_after_starting_its_log(tmp_path):
    home = bare_home(tmp_path, [run("a")], [llm_call("a", USAGE)])
    crash = "import os, sqlite3, sys; (db := sqlite3.connect(sys.argv[1])).execute('VACUUM'); os._exit(0)"
    subprocess.run([sys.executable, "-c", crash, home / DATABASE], check=True)
    os.truncate(home / f"{DATABASE}-wal", 32)
    before, inspection = contents(home), inspect_home(home)
    assert (inspection.problems, inspection.track_record.runs, contents(home)) == ([], 1, before)
