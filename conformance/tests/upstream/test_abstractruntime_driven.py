"""The real runtime on good stores, on faulty ones, and in installs that cannot do everything."""

import subprocess

import pytest

from entitykit.profiles.run_store.workflows import USES
from harness.environments import KIT_DEPENDENCIES, environment, with_runtime
from harness.support import EXAMPLES, entitykit

pytestmark = pytest.mark.upstream

EXAMPLE = EXAMPLES / "abstractruntime-stores"
REFERENCE = ["entitykit_ref.run_store:open_run_store", "--ledger", "entitykit_ref.run_store:open_ledger"]
FAULTY = """
import pickle
from types import MappingProxyType
from abstractruntime import SqliteDatabase, SqliteLedgerStore, SqliteRunStore

def factory(base, **methods):
    return lambda directory: type("Faulty", (base,), methods)(SqliteDatabase(directory / "store.db"))

def rows(change):
    def list_run_index(self, **filters):
        return [change(row) for row in SqliteRunStore.list_run_index(self, **filters)]
    return factory(SqliteRunStore, list_run_index=list_run_index)

mapping_rows = rows(MappingProxyType)
no_automation_id = rows(lambda row: row | {"automation_id": None})
pickled = factory(SqliteRunStore, save=lambda self, run: SqliteRunStore.save(self, pickle.loads(pickle.dumps(run))))
all_chats = factory(SqliteRunStore, session_kinds=lambda self, session_id: {"chat"})
never_due = factory(SqliteRunStore, list_due_wait_until=lambda self, **filters: [])
with_seq = factory(SqliteLedgerStore, list=lambda self, id: [r | {"seq": 1} for r in SqliteLedgerStore.list(self, id)])
"""
OLDER = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("older_runtime", {package!r})
sys.modules["older_runtime"] = older = importlib.util.module_from_spec(spec)
spec.loader.exec_module(older)
sqlite = lambda directory: older.SqliteRunStore(older.SqliteDatabase(directory / "runs.sqlite3"))
sqlite_ledger = lambda directory: older.SqliteLedgerStore(older.SqliteDatabase(directory / "ledger.sqlite3"))
"""


def bare(release):
    return environment(packages=KIT_DEPENDENCIES, bare=(f"abstractruntime=={release}",))


def check(python, cases, *arguments, cwd=EXAMPLE):
    launcher, env = [python, "-m", "entitykit"], {"PYTHONPATH": EXAMPLE}
    return entitykit("check-store", *arguments, "--case", f"run-store/{cases}", cwd=cwd, env=env, launcher=launcher)


def test_the_reference_s_stores_pass_every_use():
    run = check(with_runtime(), "driven", *REFERENCE)
    assert run.code == 0 and len(run.ids("passed")) == len(USES), run.output
    assert f"Driven with AbstractRuntime 0.13.0, in {len(USES)} scenarios." in run.report["basis"]


TWICE = """
from entitykit.profiles.run_store.workflows import USES, _run
for use in [*USES.values()] * 2:
    _run(use, {})
"""


def test_a_scenario_leaves_nothing_in_its_process_that_spoils_another():
    subprocess.run([with_runtime(), "-c", TWICE], check=True)


@pytest.mark.parametrize("release", ["0.5.1", "0.13.0"])
def test_what_an_install_cannot_do_is_skipped(release):
    run = check(bare(release), "driven", "stores:sqlite", "--ledger", "stores:jsonl_ledger")
    assert run.code == 0 and f"Driven with AbstractRuntime {release}" in run.words, run.output
    assert "run-store/driven/tick" in run.ids("passed") and "run-store/driven/occurrence" in run.ids("skipped")


@pytest.mark.parametrize(
    ("arguments", "broken"),
    [
        (["faulty:pickled"], "RUNS CHATS DISCUSSIONS AUTOMATIONS SCHEDULER WRAPPER"),
        (["faulty:mapping_rows"], "CHATS DISCUSSIONS AUTOMATIONS SCHEDULER WRAPPER"),
        (["faulty:all_chats"], "DISCUSSIONS WRAPPER"),
        (["faulty:no_automation_id"], "AUTOMATIONS"),
        (["faulty:never_due"], "SCHEDULER"),
        (["--ledger", "faulty:with_seq"], "LEDGER"),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_fault_breaks_just_its_uses(tmp_path, arguments, broken):
    (tmp_path / "faulty.py").write_text(FAULTY)
    run = check(with_runtime(), "driven", *arguments, cwd=tmp_path)
    assert run.blamed() == {f"RS-DRIVEN-{name}" for name in broken.split()}, run.output


def test_the_stores_of_0_13_upgrade_the_data_of_0_5_1(tmp_path):
    package = next(bare("0.5.1").parents[1].glob("lib/*/site-packages/abstractruntime/__init__.py"))
    (tmp_path / "older.py").write_text(OLDER.format(package=str(package)))
    new = ["stores:sqlite", "--ledger", "stores:sqlite_ledger"]
    old = ["--upgrade-from", "older:sqlite", "--ledger-upgrade-from", "older:sqlite_ledger"]
    run = check(with_runtime(), "upgrade", *new, *old, cwd=tmp_path)
    assert run.code == 0 and not run.ids("skipped"), run.output
