"""What `audit-store` costs beside a bare loop that lists and loads the same runs."""

import os
import subprocess
import sys

import pytest

from entitykit.profiles.run_store import history
from entitykit.profiles.run_store.binding.models import Models
from entitykit_ref import run_store as ref
from harness.support import ENTITYKIT

BARE = """
import pathlib, sys
from entitykit_ref.run_store import open_run_store
store = open_run_store(pathlib.Path(sys.argv[1]))
for row in store.list_run_index(limit=1_000_000):
    store.load(row["run_id"])
"""
AUDIT = [*ENTITYKIT, "audit-store", "entitykit_ref.run_store:open_run_store"]


def filled(directory, size, payload):
    directory.mkdir()
    store, models = ref.open_run_store(directory), Models(ref)
    for run in history.runs(size):
        store.save(models.run({**run, "vars": {**run["vars"], "text": "x" * payload}}))
    return directory


def usage(*command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0
    return used


def test_a_hundred_thousand_runs(tmp_path, figure):
    directory = filled(tmp_path / "data", 100_000, 1000)
    rounds = [[usage(*command, directory) for command in (AUDIT, [sys.executable, "-c", BARE])] for _ in range(3)]
    audit, bare = (min(used.ru_utime + used.ru_stime for used in each) for each in zip(*rounds, strict=True))
    figure(f"{audit:.1f} s of CPU against {bare:.1f} s, {audit / bare:.2f}x (goal 1.5x)")


@pytest.mark.parametrize("payload", [1_000, 20_000, 200_000])
def test_memory(tmp_path, figure, payload):
    # A child's peak starts from its parent's, so a small process stands between.
    measure = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True); print(r.getrusage(-1)[2])"
    command = [sys.executable, "-c", measure, *AUDIT, filled(tmp_path / "data", 2_000, payload)]
    peak = int(subprocess.check_output(command).split()[-1])
    figure(f"a peak of {peak / 1024:.0f} MB for 2,000 runs of {payload:,} bytes")
