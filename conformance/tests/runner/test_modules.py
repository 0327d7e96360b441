"""`check --module`: a Python port with no adapter."""

import shlex
import sys
from pathlib import Path

import pytest

from harness.support import entitykit

EVERYTHING = "from entitykit_ref.identity import *\n"


@pytest.fixture
def check(tmp_path):
    def run(source, *options):
        (tmp_path / "port.py").write_text(source)
        return entitykit("check", *options, "--module", "port", cwd=tmp_path)

    return run


@pytest.mark.slow
def test_a_module_that_prints_passes(check):
    run = check(EVERYTHING + "import os\nprint('hello')\nos.system('echo from a child')", "--strict")
    assert run.code == 0
    assert {(case["profile"], case["status"]) for case in run.report["cases"]} == {
        ("identity", "passed"),
        ("identity-write", "passed"),
    }


def test_a_reader_claims_only_identity_and_skips_what_it_lacks(check):
    run = check(EVERYTHING + "del write_identity, record_default_identity, compose_prelude")
    assert run.code == 0
    assert run.report["implementation"]["profiles"] == {"identity": ["sleep-stats", "visit", "careless"]}
    assert run.ids("skipped") and all("/prelude-" in name for name in run.ids("skipped"))


def test_a_forgotten_function_fails(check):
    run = check(EVERYTHING + "del identity_fingerprint", "--profile", "identity")
    assert run.code == 1
    assert "has no attribute 'identity_fingerprint'" in run.words


def test_one_function_is_no_claim_and_the_rest_are_named(check):
    run = check("from entitykit_ref.identity import default_identity")
    assert run.code == 2
    assert "port lacks read_identity" in run.words


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed", "No module named 'not_installed' (port.py, line 1)"),
        ("def f(:", "SyntaxError"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)
def test_a_module_that_cannot_be_imported(check, source, cause):
    run = check(source)
    assert run.code == 2
    assert cause in run.words


def test_a_key_error_is_no_unknown_rev(check):
    run = check(
        EVERYTHING + "def identity_at_rev(home, rev):\n    return {}[rev]", "--case", "identity/at-rev-empty-home"
    )
    assert run.code == 1
    assert "KeyError: 1 (port.py, line 3)" in run.words


def test_a_missed_should_warns_and_fails_only_when_strict(check):
    source = EVERYTHING + "exact = default_identity\ndefault_identity = lambda name, voice: exact(name.strip(), voice)"
    lenient, strict = (check(source, "--case", "identity/default-*", *options) for options in ([], ["--strict"]))
    assert (lenient.code, lenient.blamed("warned")) == (0, {"ID-DEFAULT-PADDED"})
    assert (strict.code, strict.blamed()) == (1, {"ID-DEFAULT-PADDED"})


def test_fail_fast_keep_and_the_rerun_command(check, tmp_path):
    run = check(EVERYTHING + "read_identity = lambda home: None", "--profile", "identity", "--fail-fast", "--keep")
    (failed,) = (case for case in run.report["cases"] if case["status"] == "failed")
    assert run.code == 1 and run.ids("skipped")
    kept = Path(failed["problem"]["kept"])
    assert (kept / "identity.json").exists()
    kept.rename(tmp_path / "kept")
    again = entitykit(*shlex.split(failed["problem"]["rerun"])[1:], cwd=tmp_path)
    assert [(case["id"], case["status"]) for case in again.report["cases"]] == [(failed["id"], "failed")]


def test_the_users_folder_does_not_shadow_the_kit(tmp_path):
    (tmp_path / "dataclasses.py").write_text("raise SystemExit")
    launcher = [Path(sys.executable).with_name("entitykit")]
    assert entitykit("check", "--case", "identity/read-again", cwd=tmp_path, launcher=launcher).code == 0
