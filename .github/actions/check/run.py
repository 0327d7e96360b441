"""Runs the check that the action's inputs describe. They are split into words, and never given to a shell."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

command, module, store = (os.environ[f"INPUT_{name}"].strip() for name in ("COMMAND", "MODULE", "STORE"))
if sum(map(bool, (command, module, store))) != 1:
    # With no target the kit would check its own reference, and pass.
    print("::error::Give exactly one of the inputs command, module and store.")
    sys.exit(2)

reports = Path(os.environ["INPUT_REPORTS"])
names = {"json": "report.json", "junit": "junit.xml", "html": "report.html", "markdown": "summary.md"}
outputs = [f"--{option}={reports / name}" for option, name in (*names.items(), ("badge", "badge.svg"))]
target = [store] if store else ["--module", module] if module else ["--", *shlex.split(command)]
summary = reports / names["markdown"]
summary.unlink(missing_ok=True)

words = ["check-store" if store else "check", *outputs, *shlex.split(os.environ["INPUT_OPTIONS"]), *target]
status = subprocess.run([sys.executable, "-m", "entitykit", *words]).returncode
if summary.exists():
    with Path(os.environ["GITHUB_STEP_SUMMARY"]).open("ab") as job_summary:
        job_summary.write(summary.read_bytes())
sys.exit(status)
