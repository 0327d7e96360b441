"""`init`."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from entitykit.profiles import PROFILES
from entitykit.starters.languages import LANGUAGES
from entitykit.starters.making import starters
from harness.support import entitykit, program

TOOLS = {"python": "python3", "node": "node", "go": "go"}


def follow_init(language, folder, *options):
    """Build the starter as `init` says, and give the arguments of its `entitykit` commands."""
    program(TOOLS[language])
    output = entitykit("init", language, folder, *options).output
    move, *commands = (shlex.split(line) for line in output.splitlines() if line[:2] == "  ")
    assert move == ["cd", str(folder)]
    for build in (command for command in commands if command[0] != "entitykit"):
        subprocess.run(build, cwd=folder, check=True)
    return [command[1:] for command in commands if command[0] == "entitykit"]


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_the_default_starter_passes_the_recorded_default(tmp_path, language):
    first, _, explain = follow_init(language, tmp_path / "my port")
    run = entitykit(*first, cwd=tmp_path / "my port")
    assert run.code == 0 and len(run.ids("passed")) == len(run.report["cases"]) > 100
    assert explain == ["explain", "identity"]


@pytest.mark.slow
@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("language", LANGUAGES)
def test_the_first_screen_names_the_methods_to_write(tmp_path, language, profile):
    check = [command for command in follow_init(language, tmp_path, "--profile", profile) if command[0] == "check"][-1]
    run = entitykit(*check, cwd=tmp_path)
    assert run.code == 1 and not run.ids("errored")
    missing = {case["problem"].get("missing_method") for case in run.report["cases"] if "problem" in case} - {None, ""}
    stubs = [(stub, starter.plan.claims) for starter in starters([profile]) for stub in starter.stubs]
    assert missing <= {stub.method.name for stub, claims in stubs if stub.capability in ("", *claims)}
    first_screen = " ".join(run.output.splitlines()[:24])
    assert re.search(r"1\. FAILED not implemented: ([\w.]+)", first_screen)[1] in missing


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_the_languages_own_test_command_runs_the_check(tmp_path, language):
    follow_init(language, tmp_path, "--profile", "blocks")
    command = shlex.split(LANGUAGES[language].run_tests) + (["-x"] if language == "python" else [])
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 1 and "not implemented" in done.stdout


@pytest.mark.parametrize("starter", starters(PROFILES), ids=lambda starter: starter.profile)
def test_a_plan_names_only_what_its_profile_has(starter):
    plan, stubs = starter.plan, starter.stubs
    assert {*plan.claims, *plan.optional} <= set(starter.capabilities)
    assert set(plan.optional) <= {stub.capability for stub in stubs}
    assert set(plan.given) == {stub.given for stub in stubs} - {""}


def test_only_what_the_profiles_need_is_written(tmp_path):
    assert entitykit("init", "node", tmp_path, *["--profile=residency", "--profile=track-record"] * 2).code == 0
    assert {path.name.removesuffix(".mjs") for path in tmp_path.iterdir()} == {
        *("README.md", "adapter", "careless", "conformance.test", "json", "protocol", "terms"),
        *("residency", "residency_scaffold", "track_record"),
    }


def test_a_stub_tells_what_its_schema_does(tmp_path):
    assert entitykit("init", "python", tmp_path, "--profile", "identity-write").code == 0
    reader, writer = ((tmp_path / name).read_text() for name in ("identity.py", "identity_write.py"))
    assert '# Params: {text: any}\n    # Result: ref.json\n    # Refusals: "invalid_ref"' in reader
    assert re.search(r"def life_sleep_stats\(params\):\n( +#.*\n)+ +# Capability: sleep-stats\n", reader)
    assert "def write_identity(params, check):" in writer and "check?: check.json}" in writer


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "adapter.py").write_text("mine")
    assert entitykit("init", "python", tmp_path).code == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("adapter.py", "mine")]


def test_an_unknown_profile_writes_nothing(tmp_path):
    run = entitykit("init", "go", tmp_path / "port", "--profile", "residence")
    assert run.code == 2 and "residency" in run.output and not (tmp_path / "port").exists()
