"""What a user sees of the checks. `python -m conformance.detection.machine` tries every sample."""

import shlex
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest

from detection.machine.samples import HERE, command, samples
from harness.support import ENTITYKIT, entitykit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="supervision needs Linux")

QUICK = {"python/in-place", "python/ignored-sync", "python/race", "python/first-open", "python/leak", "python/exists"}
NO_SECCOMP = """
import os, sys
from entitykit.machine import seccomp
os.close(seccomp.install([], [(317, 277)[seccomp.architecture()]]))
os.execv(sys.argv[1], sys.argv[1:])
"""


def check(case, habit, *options, change="", **keywords):
    """`change` is code that alters the Python sample, which it knows as `sample`."""
    start = f"import sys; sys.path.insert(0, {str(HERE)!r}); import adapter as sample\n{change}\nsample.main()"
    return entitykit(
        "check", "--strict", "--case", case, *options, "--", sys.executable, "-c", start, habit, **keywords
    )


@pytest.mark.parametrize("sample", [each for each in samples() if each.name in QUICK], ids=lambda each: each.name)
def test_a_fault_of_each_kind_is_caught(sample, tmp_path):
    assert sample._replace(cases=sample.cases[:1]).misjudged(command(sample.language, tmp_path)) == []


@pytest.mark.slow
def test_a_failure_marks_the_crash_and_names_the_fix_and_its_rerun_repeats_it():
    run = check("identity-write/power-loss", "no-file-sync")
    problem = run.report["cases"][0]["problem"]
    assert "`identity.json` was renamed into place before its content was synced" in problem["message"]
    assert any("rename" in line for line in problem["sent"]) and problem["sent"][-1].endswith("<== the power was lost")
    again = entitykit(*shlex.split(problem["rerun"])[1:])
    assert again.report["cases"][0]["problem"]["message"] == problem["message"]


@pytest.mark.slow
def test_without_supervision_the_cases_are_skipped_unless_it_is_required():
    options = {"launcher": [sys.executable, "-c", NO_SECCOMP, *ENTITYKIT]}
    run = check("identity-write/[lp][eo][aw]*", "no-file-sync", **options)
    assert (run.code, run.ids("skipped")) == (0, ["identity-write/power-loss"])
    assert "does not start under supervision on this system" in run.words
    assert check("identity-write/[lp][eo][aw]*", "sound", "--require", "supervision", **options).code == 2


def test_data_that_is_kept_elsewhere_is_neither_touched_nor_credited(tmp_path):
    change = f"""
files = sample.Files
def elsewhere(home):
    home.mkdir(exist_ok=True)
    (place := sample.Path({str(tmp_path)!r}, home.name)).mkdir(exist_ok=True)
    return files(place)
sample.Files = elsewhere
"""
    run = check("run-store/[fp][ao][iw]*-[dl][io]s[ks]", "swallowed-write", change=change)
    assert run.ids("skipped") == ["run-store/failing-disk", "run-store/power-loss"]
    assert "keeps nothing under the case's directory" in run.words


@pytest.fixture
def server():
    def accept():
        with suppress(OSError):
            while True:
                clients.append(listener.accept()[0])

    clients = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()
        listener.shutdown(socket.SHUT_RDWR)
    for client in clients:
        client.close()


@pytest.mark.parametrize(("on_error", "status"), [("pass", "failed"), ("link[0] = connect()", "passed")])
def test_a_store_may_fail_once_when_its_connection_is_cut(server, tmp_path, on_error, status):
    change = f"""
import socket
connect = lambda: socket.create_connection({server!r})
link = [connect()]
class Remote(sample.Files):
    def __init__(self, home):
        (place := sample.Path({str(tmp_path)!r}, home.name)).mkdir(exist_ok=True)
        super().__init__(place)
    def save(self, run):
        try:
            link[0].send(b".")
        except OSError:
            {on_error}
            raise
        super().save(run)
sample.Files = Remote
"""
    assert check("run-store/recovery", "sound", change=change).ids(status) == ["run-store/recovery"]


def test_nothing_hangs_on_when_the_runner_is_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    words = ["check", "--thorough", "--case", "identity-write/interleaved", "--", *command("python", tmp_path), "sound"]
    with subprocess.Popen([*ENTITYKIT, *words], stdout=subprocess.DEVNULL) as runner:
        while len(family := psutil.Process(runner.pid).children(recursive=True)) < 3:
            assert runner.poll() is None
            time.sleep(0.01)
        runner.kill()

    def runs(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 60
    while any(map(runs, family)):
        assert time.monotonic() < deadline
        time.sleep(0.01)
