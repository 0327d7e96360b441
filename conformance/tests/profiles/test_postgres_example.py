"""The PostgreSQL example passes, and the tutorial that leads to it does what it says."""

import re
import shlex
import subprocess
import sys

from harness.databases import scratch_database
from harness.support import EXAMPLES, ROOT, entitykit

EXAMPLE = EXAMPLES / "postgres"
BLOCKS = re.findall(r"```(diff|console)\n(.*?)```", (ROOT / "docs" / "postgres-tutorial.md").read_text(), re.DOTALL)


def applied(diff, source):
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
    assert source.count(old) == 1, old
    return source.replace(old, new)


def test_the_tutorial_ends_at_the_finished_store():
    source = (EXAMPLE / "first_draft.py").read_text()
    for diff in (text for kind, text in BLOCKS if kind == "diff"):
        source = applied(diff, source)
    assert source == (EXAMPLE / "postgres_store.py").read_text()


def test_each_command_of_the_tutorial_prints_what_it_shows(tmp_path):
    store = tmp_path / "my_store.py"
    store.write_text((EXAMPLE / "first_draft.py").read_text())
    with scratch_database() as dsn:
        for kind, text in BLOCKS:
            if kind == "diff":
                store.write_text(applied(text, store.read_text()))
                continue
            command, *excerpts = text.splitlines()
            run = entitykit(*shlex.split(command)[2:], cwd=tmp_path, env={"STORE_DSN": dsn})
            assert run.code == ("does not conform" in text), run.output
            assert [line for line in excerpts if " ".join(line.split()) not in run.words] == [], run.output


def test_the_example_s_own_tests_run_under_xdist(monkeypatch):
    with scratch_database() as dsn:
        monkeypatch.setenv("STORE_DSN", dsn)
        command = [sys.executable, "-m", "pytest", "test_store.py", "-q", "-n", "2", "-k", "session-kind or create"]
        done = subprocess.run(command, cwd=EXAMPLE, capture_output=True, text=True)
    assert done.returncode == 0 and " passed" in done.stdout, done.stdout
