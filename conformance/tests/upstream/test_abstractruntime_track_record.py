"""The reference on AbstractRuntime 0.13.0's stores, and `inspect` on a home that its `Runtime` wrote."""

import json
import subprocess
from pathlib import Path

import pytest

from harness.environments import KIT_DEPENDENCIES, environment
from harness.homes import bare_home, contents
from harness.support import ROOT, entitykit

pytestmark = pytest.mark.upstream

RELEASES = ("abstractruntime==0.13.0", "abstractcore==2.30.0")


def test_the_vectors_hold_on_its_three_kinds_of_store():
    python = environment(packages=(*KIT_DEPENDENCIES, "pydantic", "httpx"), bare=RELEASES)
    tests = ROOT / "reference" / "tests" / "track_record" / "test_upstream_vectors.py"
    done = subprocess.run([python, "-m", "pytest", "-q", tests, "-k", "sqlite or json or memory"], capture_output=True)
    assert done.returncode == 0 and b"114 passed" in done.stdout, done.stdout.decode()[-3000:]


def test_inspect_reads_what_its_runtime_wrote(tmp_path):
    home = bare_home(tmp_path)
    python = environment(packages=("pydantic", "httpx"), bare=RELEASES)
    subprocess.run([python, Path(__file__).with_name("runtime_home.py"), home], check=True)
    before = contents(home)
    assert entitykit("inspect", home, "--json", tmp_path / "out.json").code == 0
    found = json.loads((tmp_path / "out.json").read_text())
    assert (found["problems"], contents(home)) == ([], before)
    record = found["track_record"]
    counts = {key: record[key] for key in ("runs", "successes", "failures", "cancelled", "in_progress")}
    assert counts == {"runs": 8, "successes": 5, "failures": 1, "cancelled": 1, "in_progress": 1}
    # Five roots, one sub-run and two attempts made one call each.
    assert record["tokens"] == {"input": 80, "output": 16, "total": 96}
    assert {kind: cell["text"] for kind, cell in found["reputation"]["by_task_kind"].items()} == {
        "chat/helpdesk": "trust 0.71 over 5 outcomes",
        "occurrence/pack@1:digest": "trust 0.67 over 1 outcome",
    }
    assert [each["id"] for each in found["acquaintances"]["entities"]] == ["entity:rigel"]
    assert found["acquaintances"]["humans"][0]["interactions"] == 7


OVERLAY = """
import entitykit_ref.track_record as reference
from abstractruntime import RunState, RunStatus, SqliteDatabase, SqliteLedgerStore, SqliteRunStore
from entitykit_ref.track_record import *


def entity_track_record(home, runs, ledger, **options):
    assert isinstance(ledger, SqliteLedgerStore)
    return reference.entity_track_record(home, runs, ledger, **options)
"""


def test_the_sqlite_cases_run_on_its_own_stores(tmp_path):
    (tmp_path / "overlay.py").write_text(OVERLAY)
    python = environment(packages=(*KIT_DEPENDENCIES, "pydantic", "httpx"), bare=RELEASES)
    command = [python, "-m", "entitykit", "check", "--module", "overlay", "--case", "track-record/*sqlite*"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:]
