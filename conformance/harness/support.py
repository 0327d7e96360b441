"""What the tests share: running the command, and finding the tools that some of them need."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "conformance" / "examples"
FINDINGS = ROOT / ".cache" / "findings"
ENTITYKIT = [sys.executable, "-m", "entitykit"]


@dataclass
class Run:
    code: int
    output: str
    report: dict | None

    @property
    def words(self):
        """The output with its line breaks and padding folded."""
        return " ".join(self.output.split())

    def ids(self, *statuses):
        return [case["id"] for case in self.report["cases"] if case["status"] in statuses]

    def blamed(self, *statuses):
        cases = (case for case in self.report["cases"] if case["status"] in (statuses or ("failed",)))
        return {case["problem"]["requirement"] for case in cases}


def entitykit(*arguments, cwd=None, env=None, launcher=ENTITYKIT):
    """Run the real command. A check also gives its JSON report. No run may show a traceback of the kit."""
    command, *rest = map(str, arguments)
    with tempfile.TemporaryDirectory() as directory:
        report = Path(directory, "report.json")
        if command in ("check", "check-store", "report") and "--json" not in rest:
            rest = ["--json", str(report), *rest]
        done = subprocess.run(
            [*map(str, launcher), command, *rest],
            cwd=cwd,
            env={**os.environ, **{key: str(value) for key, value in (env or {}).items()}},
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert not done.stderr.startswith("Traceback") and "\nTraceback" not in done.stderr.partition("Its stderr")[0]
        return Run(
            done.returncode, done.stdout + done.stderr, json.loads(report.read_text()) if report.exists() else None
        )


def note_finding(release, run):
    """Keep what a run found in a real release, for the table that ends the test session."""
    levels = {requirement["id"]: requirement["level"] for requirement in run.report["requirements"]}
    missed = sorted(run.blamed("failed", "warned", "expected_failure"))
    columns = [", ".join(name for name in missed if levels[name] == level) or "none" for level in ("MUST", "SHOULD")]
    counts = (
        len(run.ids(*statuses)) for statuses in (["passed"], ["failed", "warned", "expected_failure"], ["skipped"])
    )
    FINDINGS.mkdir(parents=True, exist_ok=True)
    (FINDINGS / release).write_text(f"| {release} | {' | '.join(map(str, counts))} | {' | '.join(columns)} |")
    return run


def missing(what):
    """Skip a test that needs `what`; in CI, which installs everything, fail it."""
    if os.environ.get("CI"):
        pytest.fail(f"CI lacks {what}")
    pytest.skip(f"needs {what}")


def program(name):
    return shutil.which(name) or missing(f"`{name}` on PATH")


def postgres_dsn():
    return os.environ.get("ENTITYKIT_POSTGRES") or missing("a PostgreSQL server: set ENTITYKIT_POSTGRES to its URL")


def misbehaving(habit):
    """The arguments that select the reference with one bad habit."""
    return ["--", sys.executable, ROOT / "conformance" / "tests" / "runner" / "misbehaving_adapter.py", habit]
