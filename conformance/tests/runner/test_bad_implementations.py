"""Each bad implementation gets a message that names the cause, keeps earlier results and leaves no process."""

import json
import signal
import subprocess
import time

import psutil
import pytest

from harness.support import ENTITYKIT, entitykit, misbehaving

REFS = ["--case", "identity/parse-ref"]
TRIGGER = "identity/parse-ref/two-digits"


@pytest.fixture
def pids(tmp_path, monkeypatch):
    """After the test, none of the adapter's processes may be alive."""
    path = tmp_path / "pids"
    monkeypatch.setenv("PIDS", str(path))
    yield path
    deadline = time.monotonic() + 5
    while (
        left := [pid for pid in map(int, path.read_text().split()) if is_alive(pid)]
    ) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert left == []


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("habit", "cause"),
    [
        ("dies", "exited with status 7 before it answered `parse_identity_ref`"),
        ("segfaults", "died of signal 11"),
        ("hangs", "timeout: no reply to `parse_identity_ref` within 4 s"),
        ("logs", "not JSON: \\u001b[31mINFO starting <up>"),
        ("logs-json", "not a JSON-RPC reply"),
        ("bad-utf8", "not UTF-8"),
        ("wrong-id", "wrong reply id"),
        ("nan", "NaN is not JSON"),
        ("deep", "nested more than 200 deep"),
        ("endless-line", "longer than the limit of 32 MiB"),
        ("endless-blank-lines", "timeout"),
        ("no-line-feed", "bytes arrived, but no line feed"),
    ],
)
@pytest.mark.slow
def test_one_case_errors_and_the_rest_run(habit, cause, pids):
    run = entitykit("check", *REFS, "--timeout", 4, "--jobs", 1, *misbehaving(habit))
    assert run.code == 1
    assert cause in run.words
    assert run.ids("errored") == [TRIGGER]
    assert len(run.ids("passed")) == len(run.report["cases"]) - 1


def test_the_last_words_of_a_dying_adapter_are_shown():
    assert "about to die" in entitykit("check", "--case", TRIGGER, *misbehaving("dies")).output


@pytest.mark.parametrize(("habit", "reason"), [("always-dies", "keeps dying"), ("always-hangs", "keeps hanging")])
def test_an_adapter_that_keeps_failing_ends_the_run_early(habit, reason, pids):
    run = entitykit("check", "--profile", "identity", "--timeout", 4, *misbehaving(habit))
    assert run.code == 1
    assert reason in run.report["stopped"] and reason in run.words
    assert 3 <= len(run.ids("errored")) <= 12
    assert len(run.ids("skipped")) > 500


@pytest.mark.parametrize("habit", ["always-crlf", "always-splits", "always-floods-stderr"])
def test_harmless_habits_pass(habit, pids):
    run = entitykit("check", *REFS, *misbehaving(habit))
    assert run.code == 0
    assert len(run.ids("passed")) == len(run.report["cases"])


def test_a_crash_is_never_a_correct_refusal():
    run = entitykit("check", "--case", "identity/parse-bad-rev", *misbehaving("always-crashes"))
    assert (run.code, run.ids("passed")) == (1, [])
    assert "boom" in run.output


def test_an_error_with_a_null_id_is_shown_and_is_no_refusal():
    run = entitykit("check", "--case", "identity/parse-bad-rev", *misbehaving("always-cannot-parse"))
    assert (run.code, run.ids("passed", "errored")) == (1, [])
    assert "could not read the request: token too long" in run.words


def test_refusing_everything_does_not_conform():
    assert entitykit("check", "--case", "identity/parse-*", *misbehaving("always-refuses")).code == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--", "no-such-adapter"], "cannot start `no-such-adapter`: no such command"),
        (["--", __file__], "Permission denied"),
        (["--module", "no_such_port"], "no such module: no_such_port"),
        (["--module", "json"], "json claims no profile"),
        (["--module", ""], "--module has no value"),
        (misbehaving("exits-at-once"), "cannot find libfoo"),
        (misbehaving("refuses-hello"), "answered `hello` with an error"),
        (["--case", "identity/nothing-*"], "nothing is selected"),
        (["--case", "nothing"], "nothing is selected"),
        (["--profile", "nothing"], "is not one of"),
        (["--timeout", "nan"], "above 0"),
        (["--shard", "3/2"], "I from 1 to N"),
    ],
)
def test_no_verdict(arguments, cause):
    run = entitykit("check", *arguments)
    assert (run.code, run.report) == (2, None)
    assert cause in run.words


def test_an_adapter_that_never_flushes_is_told_to(pids):
    run = entitykit("check", *REFS, "--timeout", 4, *misbehaving("never-flushes"))
    assert run.code == 2
    assert "no greeting" in run.words and "flush stdout" in run.words


@pytest.mark.parametrize(
    ("greeting", "arguments", "cause"),
    [
        ({"profiles": {}}, [], "claims no profile"),
        ({"profiles": {"identiy": []}}, [], "it claims identiy"),
        ({"profiles": ["identity"]}, [], "greeting is malformed"),
        ({"protocol": 2}, [], "speaks protocol 2"),
        ({"profiles": {"identity": []}}, ["--profile", "identity-write"], "does not claim the profile identity-write"),
        ({"profiles": {"identity": []}}, ["--case", "identity/prelude-*"], "every case was skipped"),
    ],
)
def test_a_greeting_that_leaves_nothing_to_check(greeting, arguments, cause):
    run = entitykit("check", *arguments, *misbehaving("none"), env={"GREETING": json.dumps(greeting)})
    assert run.code == 2
    assert cause in run.words


def test_a_misspelt_capability_is_pointed_out():
    greeting = json.dumps({"profiles": {"identity": ["preulde"]}})
    run = entitykit("check", *REFS, *misbehaving("none"), env={"GREETING": greeting})
    assert run.code == 0 and "`preulde` is claimed, but is no capability of `identity`. Is it `prelude`?" in run.words
    assert entitykit("check", *REFS, "--strict", *misbehaving("none"), env={"GREETING": greeting}).code == 1


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_earlier_results(ending, tmp_path, pids):
    report = tmp_path / "report.json"
    command = [*ENTITYKIT, "check", *REFS, "--jobs", "1", "--timeout", "100", "--json", report, *misbehaving("hangs")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as runner:
        while not pids.with_suffix(".hanging").exists():
            assert runner.poll() is None
            time.sleep(0.05)
        runner.send_signal(ending)
        output, _ = runner.communicate(timeout=30)
    assert runner.returncode == 130
    assert "interrupted" in output and "Traceback" not in output
    statuses = [case["status"] for case in json.loads(report.read_text())["cases"]]
    assert statuses[:3] == ["passed", "passed", "skipped"]
