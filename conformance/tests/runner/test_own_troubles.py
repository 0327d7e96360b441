"""Trouble in the kit or on the machine is exit 2, blames no implementation, and leaves nothing behind."""

import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from entitykit.cases.model import Case
from entitykit.errors import CannotRun
from entitykit.runner.judging import judge
from entitykit.wire import target
from entitykit.wire.pool import Pool
from harness.support import ENTITYKIT, entitykit, misbehaving

REFS = ["--case", "identity/parse-ref"]

WINDOWS = """
import os, select, signal, sys
for module, names in ((os, "killpg fork statvfs getuid chown"), (select, "poll"), (signal, "SIGHUP SIGKILL SIGQUIT")):
    for name in names.split():
        delattr(module, name)
sys.modules.update(fcntl=None, resource=None, pwd=None, grp=None, termios=None)
"""


def after(code):
    """The command, in a process that has first run `code`."""
    return [sys.executable, "-c", f"{code}\nfrom entitykit.cli import main\nmain()"]


@pytest.mark.parametrize(
    "place",
    ["runner.judging._attempt", "runner.baseline.Baseline.excuse", "reports.terminal.show", "cases.steps._judge"],
)
def test_a_bug_of_the_kit_is_exit_2(place):
    bug = f"from unittest import mock\nmock.patch('entitykit.{place}', side_effect=ZeroDivisionError).start()"
    run = entitykit("check", *REFS, launcher=after(bug))
    assert run.code == 2
    assert "ZeroDivisionError" in run.words and "kit" in run.words and "does not conform" not in run.words


def test_a_procedure_that_trips_blames_only_a_malformed_answer():
    def procedure(trial):
        trial.adapter.call("parse_identity_ref", {"text": "entity:castor#10"})["no such key"]

    case = Case("identity/x", "identity", "", ["ID-REF-PARSE"], procedure, "1.0")
    for habit, status, blamed in (("none", "errored", False), ("hostile-text", "failed", True)):
        with Pool(target.command(list(map(str, misbehaving(habit)[1:]))), ["identity"]) as pool:
            result = judge(case, pool)
        assert (result.status, result.counts_against) == (status, blamed)


def test_a_failure_on_a_full_disk_is_no_verdict(monkeypatch):
    case = Case("identity/x", "identity", "", (), lambda trial: trial.adapter.call("nothing", {}), "1.0")
    with Pool(target.reference(), ["identity"]) as pool:
        assert judge(case, pool).status == "failed"
        with monkeypatch.context() as patch:
            patch.setattr(os, "statvfs", lambda path: SimpleNamespace(f_blocks=9, f_bavail=0, f_frsize=4096))
            pool.workspace.release(pool.workspace.new_directory())
        with pytest.raises(CannotRun, match="is full"):  # Though another case has since made room.
            judge(case, pool)


@pytest.mark.parametrize("limit", ["-f 1", "-n 12"])
def test_a_tight_limit_is_no_verdict(limit):
    shell = ["sh", "-c", f'ulimit {limit}; exec "$@"', "-", *ENTITYKIT]
    run = entitykit("check", "--profile", "blocks", launcher=shell)
    assert run.code == 2 and "trouble with this machine" in run.words


def test_a_tmpdir_that_is_not_there_is_refused(tmp_path):
    run = entitykit("check", *REFS, env={"TMPDIR": tmp_path / "absent"})
    assert run.code == 2 and "TMPDIR" in run.words


def test_local_time_is_far_from_utc_on_a_machine_without_zone_files(tmp_path, monkeypatch):
    monkeypatch.setenv("TZDIR", str(tmp_path))
    with Pool(target.reference(), ["identity"]) as pool:
        assert subprocess.check_output(["date", "+%z"], env=pool.environment) == b"+1400\n"


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_directory(ending, tmp_path):
    command = [*ENTITYKIT, "check", "--profile", "avatar", "--profile", "identity-write", "--profile", "track-record"]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(tmp_path)}, stdout=subprocess.DEVNULL) as runner:
        while len(list(tmp_path.iterdir())) < 6:
            assert runner.poll() is None
            time.sleep(0.01)
        runner.send_signal(ending)
        runner.send_signal(signal.SIGINT)
    assert runner.returncode == 130 and list(tmp_path.iterdir()) == []


def test_one_job_is_one_adapter_process_at_a_time(tmp_path):
    alone = "import fcntl, os, sys; os.set_inheritable(lock := os.open(sys.argv[1], os.O_CREAT), True); "
    alone += "fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB); os.execv(sys.argv[2], sys.argv[2:])"
    cases = ["--case", "identity-write/race-*", "--case", "identity-write/kill-*", *REFS]
    run = entitykit(
        "check", "--jobs", 1, *cases, "--", sys.executable, "-c", alone, tmp_path / "lock", *ENTITYKIT, "serve"
    )
    assert run.code == 0 and "identity-write/kill-in-hook" in run.ids("passed")
    assert "identity-write/race-processes" in run.ids("skipped")
    assert "--jobs 1 left out" in run.report["partial"][-1]


def test_a_slow_adapter_is_started_ahead_and_no_spare_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr("entitykit.wire.pool._busy_seconds", lambda pid: 0)  # Whatever the load.
    slow = ["sh", "-c", f'echo $$ >> {tmp_path}/pids; sleep 0.6; exec "$@"', "-", *target.reference().command]
    with Pool(target.command(slow), ["identity"]) as pool:
        pool.start_ahead(2)
        assert pool.borrow(fresh=True).reusable
        while len(pids := (tmp_path / "pids").read_text().split()) < 4:
            time.sleep(0.01)
    assert not any(psutil.pid_exists(int(pid)) for pid in pids)


def test_without_posix_what_can_work_does(tmp_path):
    assert entitykit("check", *REFS, "--json", "r.json", cwd=tmp_path).code == 0
    works = ["--help", "report r.json --html r.html", "export out", "init node port", "diff r.json r.json"]
    works += ["explain IW-LOCK", "explain avatar", "explain identity/parse-ref"]
    for words in works:
        run = entitykit(*words.split(), cwd=tmp_path, launcher=after(WINDOWS))
        assert run.code == 0, run.output
    for words in ("check", "check-store a:b", "fuzz"):
        run = entitykit(*words.split(), launcher=after(WINDOWS))
        assert run.code == 2 and "WSL" in run.words
