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
