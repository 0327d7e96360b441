"""Runs the check that the action's inputs describe. They are split into words, and never given to a shell."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

FILES = {
    "--json": "report.json",
    "--junit": "junit.xml",
    "--html": "report.html",
    "--markdown": "summary.md",
    "--badge": "badge.svg",
}


def request() -> tuple[str, list[str]]:
    """The subcommand, and the words that follow the outputs."""
    command, module, store = (os.environ[f"INPUT_{name}"].strip() for name in ("COMMAND", "MODULE", "STORE"))
    if sum(map(bool, (command, module, store))) != 1:
        raise ValueError("Give exactly one of the inputs command, module and store")
    target = [store] if store else ["--module", module] if module else ["--", *shlex.split(command)]
    return "check-store" if store else "check", [*shlex.split(os.environ["INPUT_OPTIONS"]), *target]


try:
    subcommand, words = request()
except ValueError as error:
    print(f"::error::{error}.", flush=True)
    subcommand, words = "check", ["--"]  # The kit refuses this, once it has removed the reports of an earlier run.

named = {word.partition("=")[0] for word in words[: words.index("--") if "--" in words else None]}
files = {option: Path(os.environ["INPUT_REPORTS"], name) for option, name in FILES.items() if option not in named}
outputs = [f"{option}={path}" for option, path in files.items()]
# -I keeps a file of the job, such as an `entitykit.py`, from standing in for the kit.
status = subprocess.run([sys.executable, "-I", "-m", "entitykit", subcommand, *outputs, *words]).returncode
if "--markdown" in files and files["--markdown"].exists():
    with Path(os.environ["GITHUB_STEP_SUMMARY"]).open("ab") as job_summary:
        job_summary.write(files["--markdown"].read_bytes())
if status == 0 and not all(path.exists() for path in files.values()):
    print("::error::Nothing was checked; see the input options.")
    status = 2
sys.exit(status)
