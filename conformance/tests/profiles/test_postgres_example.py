"""The PostgreSQL example passes, and the tutorial that leads to it does what it says."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import closing

import psycopg
import pytest

from entitykit_ref.run_store import RunState, RunStatus
from harness.databases import scratch_database
from harness.support import ENTITYKIT, EXAMPLES, ROOT, entitykit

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


@pytest.mark.slow
def test_each_command_of_the_tutorial_prints_what_it_shows(tmp_path):
    store = tmp_path / "my_store.py"
    store.write_text((EXAMPLE / "first_draft.py").read_text())
    for name in ("first_draft.py", "old_data.py"):
        shutil.copy(EXAMPLE / name, tmp_path)
    with scratch_database() as dsn:
        for kind, text in BLOCKS:
            if kind == "diff":
                store.write_text(applied(text, store.read_text()))
                continue
            command, *excerpts = text.splitlines()
            _, program, *arguments = shlex.split(command)
            launcher = [sys.executable] if program == "python" else ENTITYKIT
            run = entitykit(*arguments, cwd=tmp_path, env={"STORE_DSN": dsn}, launcher=launcher)
            assert run.code == ("does not conform" in text or "at risk" in text), run.output
            assert [line for line in excerpts if " ".join(line.split()) not in run.words] == [], run.output


def test_the_store_goes_on_after_its_connections_are_cut():
    store_class = runpy.run_path(str(EXAMPLE / "postgres_store.py"))["PostgresRunStore"]
    others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    with scratch_database() as dsn, closing(store_class(dsn, "cut")) as store, psycopg.connect(dsn) as admin:
        store.save(run := RunState("r", "w", RunStatus.RUNNING, "n"))
        assert admin.execute(f"SELECT pg_terminate_backend(pid, 10000) {others}").fetchall()
        assert store.load("r") == run


@pytest.mark.slow
def test_the_example_s_own_tests_run_under_xdist(monkeypatch):
    with scratch_database() as dsn:
        monkeypatch.setenv("STORE_DSN", dsn)
        command = [sys.executable, "-m", "pytest", "test_store.py", "-q", "-n", "2", "-k", "session-kind or create"]
        done = subprocess.run(command, cwd=EXAMPLE, capture_output=True, text=True)
    assert done.returncode == 0 and " passed" in done.stdout, done.stdout
