"""The GitHub Action: actionlint reads it, and its script runs as a job would run it."""

import os
import subprocess
import sys

import pytest

from harness.support import EXAMPLES, ROOT, program


@pytest.fixture
def action(tmp_path):
    def run(**inputs):
        inputs = {"command": "", "module": "", "store": "", "options": "", "reports": "out", **inputs}
        environment = {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
        environment |= {**os.environ, "GITHUB_STEP_SUMMARY": str(tmp_path / "job.md")}
        script = ROOT / ".github" / "actions" / "check" / "run.py"
        return subprocess.run([sys.executable, script], cwd=tmp_path, env=environment).returncode

    return run


def test_actionlint_accepts_the_workflow_and_the_action():
    assert subprocess.run([program("actionlint")], cwd=ROOT).returncode == 0


def test_it_writes_every_report_and_the_job_summary(action, tmp_path):
    command = f"{program('node')} '{EXAMPLES / 'node' / 'adapter.mjs'}'"
    assert action(command=command, options="--case 'identity/default-*'") == 0
    assert len(list((tmp_path / "out").iterdir())) == 5
    assert "conforms" in (tmp_path / "job.md").read_text()


def test_it_is_never_green_without_a_target(action, tmp_path):
    assert action() == action(command="$(touch made)") == 2
    assert not (tmp_path / "made").exists()


def test_a_bad_input_leaves_no_earlier_report(action, tmp_path):
    assert action(module="entitykit_ref.identity", options="--case identity/parse-ref") == 0
    assert action(command="node 'unclosed") == 2
    assert list((tmp_path / "out").iterdir()) == []


def test_nothing_in_the_job_stands_in_for_the_kit(action, tmp_path, monkeypatch):
    (tmp_path / "entitykit.py").write_text("")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert action(command="false") == action(command="false", options="--help") == 2


@pytest.mark.upstream
def test_it_installs_apart_and_still_sees_the_jobs_packages(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "job"], check=True)
    packages = next((tmp_path / "job").glob("lib/*/site-packages"))
    (packages / "port.py").write_text("from entitykit_ref.identity import *")
    before = sorted(packages.iterdir())
    variables = {"RUNNER_TEMP": tmp_path, "GITHUB_PATH": tmp_path / "path", "GITHUB_OUTPUT": tmp_path / "output"}
    install = [tmp_path / "job" / "bin" / "python", ROOT / ".github" / "actions" / "check" / "install.py"]
    subprocess.run(install, env={**os.environ, **variables, "INPUT_COMMAND": ""}, check=True)
    assert sorted(packages.iterdir()) == before
    command = f"{(tmp_path / 'path').read_text().strip()}/entitykit"
    subprocess.run([command, "check", "--case", "identity/parse-ref", "--module", "port"], cwd=tmp_path, check=True)
