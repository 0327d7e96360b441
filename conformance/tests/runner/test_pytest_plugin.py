import json
import re
import subprocess
import sys

import pytest

from harness.support import misbehaving

FAILING = "identity/parse-ref/two-digits"


@pytest.fixture
def run_pytest(tmp_path):
    def run(source, *options):
        (tmp_path / "test_mine.py").write_text(f"from entitykit.testing import *\n{source}")
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-W", "error::DeprecationWarning"]
        done = subprocess.run([*command, *options, "test_mine.py"], cwd=tmp_path, capture_output=True, text=True)
        counts = {status: int(count) for count, status in re.findall(r"(\d+) (\w+)", done.stdout.splitlines()[-1])}
        return counts, done.stdout

    return run


def adapter(habit, **options):
    command = [str(word) for word in misbehaving(habit)[1:]]
    return f"test_port = adapter_tests({command}, cases=['identity/parse-ref'], **{options})"


@pytest.mark.parametrize("options", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_each_case_of_an_adapter_is_a_test(run_pytest, options):
    counts, output = run_pytest(adapter("refuses"), *options)
    assert (counts["passed"], counts["failed"]) == (16, 1)
    assert f"test_port[{FAILING}]" in output and "ID-REF-PARSE (MUST)" in output and "Rerun" in output


def test_a_baseline_gives_expected_failures_and_cannot_go_stale(run_pytest, tmp_path):
    known = [{"case": name, "reason": "known"} for name in (FAILING, "identity/parse-ref/entity", "identity/gone")]
    (tmp_path / "known.json").write_text(json.dumps({"format": 1, "known_failures": known}))
    counts, output = run_pytest(adapter("refuses", baseline="known.json"))
    assert (counts["passed"], counts["xfailed"], counts["failed"]) == (15, 1, 2)
    assert "now passes" in output and "matches no case" in output


def test_a_check_that_cannot_run_fails(run_pytest):
    counts, output = run_pytest("test_port = module_tests('no_such_port')")
    assert counts["failed"] == 1 and "no such module" in output


def test_a_dying_adapter_is_given_up_on(run_pytest):
    counts, _ = run_pytest(adapter("always-dies"))
    assert (counts["failed"], counts["skipped"]) == (12, 5)


@pytest.mark.slow
def test_a_store_whose_factory_is_in_the_test_module(run_pytest):
    source = (
        "from entitykit_ref.run_store import SqliteDatabase, SqliteRunStore\n"
        "def factory(directory):\n    return SqliteRunStore(SqliteDatabase(directory / 'runs.sqlite3'))\n"
        "test_store = store_tests(factory)"
    )
    counts, output = run_pytest(source, "-n", "2")
    assert counts["passed"] > 100 and "failed" not in counts, output


def test_what_is_required_and_missing_fails(run_pytest):
    counts, output = run_pytest(
        "import os; os.environ['GREETING'] = '{\"profiles\": {\"identity\": []}}'\n"
        + adapter("none", require=["prelude"])
    )
    assert (counts["passed"], counts["failed"]) == (17, 1) and "`prelude` is required" in output


@pytest.mark.parametrize("options", [{"spec_version": "1.7"}, {"require": ["nothing"]}, {"baseline": ""}], ids=str)
def test_an_option_that_cannot_be_honoured_fails(run_pytest, options):
    assert run_pytest(adapter("none", **options))[0] == {"failed": 1}
