"""The check and the audit tell good upgrades from bad ones: a run store's on PostgreSQL, and a ledger's on files."""

import json
import runpy
import shutil
from contextlib import closing

import psycopg
import pytest

from entitykit.profiles.run_store import history
from entitykit.profiles.run_store.binding.models import Models
from entitykit_ref import run_store as ref
from harness.databases import scratch_database
from harness.support import EXAMPLES, entitykit

EXAMPLE = EXAMPLES / "postgres"
NO_BACKFILL = ("    backfill(connection)\n", "    pass\n")
EDITS = {
    "backfilled": [],
    "missing": [NO_BACKFILL],
    "defaulted": [NO_BACKFILL, ("session_kind text;", "session_kind text DEFAULT 'chat';")],
    "partial": [('"SELECT document FROM runs")', '"SELECT document FROM runs ORDER BY updated_at DESC LIMIT 1000")')],
    "in-two-steps": [("    backfill(connection)\n", "    connection.commit(), backfill(connection)\n")],
}


@pytest.fixture
def dsn(monkeypatch):
    with scratch_database() as url:
        monkeypatch.setenv("STORE_DSN", url)
        yield url


def write_upgrade(name, folder):
    source = (EXAMPLE / "postgres_store.py").read_text()
    for old, new in EDITS[name]:
        assert source.count(old) == 1
        source = source.replace(old, new)
    (folder / "new.py").write_text(source)
    shutil.copy(EXAMPLE / "first_draft.py", folder)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("upgrade", "cases", "blamed", "words"),
    [
        ("backfilled", ["kinds", "chats", "killed"], set(), "The old version's data was checked"),
        ("missing", ["kinds", "chats"], {"RS-OLD-KINDS", "RS-OLD-CHATS"}, "as if nothing was backfilled"),
        ("defaulted", ["kinds"], {"RS-OLD-KINDS"}, "as if a default stood in for a backfill"),
        ("partial", ["kinds"], {"RS-OLD-KINDS"}, "as after a partial backfill"),
        ("in-two-steps", ["kinds", "killed"], {"RS-OLD-KILL"}, "would start as chats"),
    ],
)
def test_the_check_tells_the_upgrades_apart(dsn, tmp_path, upgrade, cases, blamed, words):
    write_upgrade(upgrade, tmp_path)
    options = ["--upgrade-from", "first_draft:open_store", "--cleanup", "new:drop_store", "--timeout", "60"]
    selected = [f"--case=run-store/upgrade/{case}" for case in cases]
    run = entitykit("check-store", "new:open_store", *options, *selected, cwd=tmp_path)
    assert (run.code, run.blamed()) == (bool(blamed), blamed), run.output
    assert words in run.words
    assert ("would start as chats: discussion-session:0000-discussion-0," in run.words) == bool(blamed)
    with psycopg.connect(dsn) as connection:
        assert connection.execute("SELECT nspname FROM pg_namespace WHERE nspname LIKE 'check%'").fetchall() == []


@pytest.mark.parametrize(("upgrade", "found"), [("backfilled", []), ("missing", [None]), ("defaulted", ["chat"])])
def test_the_audit_tells_them_apart_and_its_backfill_mends_them(dsn, tmp_path, upgrade, found):
    write_upgrade(upgrade, tmp_path)
    (directory := tmp_path.resolve() / "production").mkdir()
    old, runs = runpy.run_path(str(EXAMPLE / "first_draft.py")), history.runs(200)
    with closing(old["open_store"](directory)) as store:
        for run in runs:
            store.save(Models(ref).run(run))
    command = ["audit-store", "new:open_store", directory, "--json", "audit.json", "--backfill", "rows.jsonl"]
    assert entitykit(*command, cwd=tmp_path).code == bool(found)
    audit = json.loads((tmp_path / "audit.json").read_text())
    assert list({each["found"].get("session_kind", "chat") for each in audit["problems"]}) == found
    discussions = {run["session_id"] for run in runs if found and "discussion" in run["vars"].get("_meta", {})}
    assert {each["session_id"] for each in audit["sessions_at_risk"][: len(discussions)]} == discussions
    columns = ", ".join(
        f"{name} = %({name})s" for name in ("automation_id", "role", "occurrence_index", "session_kind")
    )
    update = f"UPDATE {old['schema_of'](directory)}.runs SET {columns} WHERE run_id = %(run_id)s"
    with psycopg.connect(dsn) as connection:
        connection.cursor().executemany(update, map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines()))
    assert entitykit(*command, cwd=tmp_path).code == 0


LEDGERS = """
import dataclasses, json

class Old:
    def __init__(self, directory):
        self.directory = directory

    def append(self, record):
        with (self.directory / record.run_id).open("a") as file:
            print(json.dumps(dataclasses.asdict(record)), file=file)

    def list(self, run_id):
        path = self.directory / run_id
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

class Counting(Old):
    "Keeps a tally beside each run's records, and none for the old ones."

    def append(self, record):
        super().append(record)
        with (self.directory / f"{record.run_id}.tally").open("a") as file:
            file.write("|")

    def count(self, run_id):
        path = self.directory / f"{run_id}.tally"
        return path.stat().st_size if path.exists() else 0

class Backfilled(Old):
    def count(self, run_id):
        return len(self.list(run_id))

class Forgetful(Old):
    def append(self, record):
        pass
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("new", "old", "code", "words"),
    [
        ("Backfilled", "Old", 0, "The old version's data was checked"),
        ("Counting", "Old", 1, "RS-OLD-LEDGER"),
        ("Backfilled", "Forgetful", 2, "the old ledger does not keep"),
    ],
)
def test_a_ledger_s_upgrade(tmp_path, new, old, code, words):
    (tmp_path / "ledgers.py").write_text(LEDGERS)
    options = ["--ledger", f"ledgers:{new}", "--upgrade-from", f"ledgers:{old}", "--case", "run-store/upgrade/ledger"]
    run = entitykit("check-store", *options, cwd=tmp_path)
    assert run.code == code and words in run.words, run.output


@pytest.mark.parametrize("options", [["--volatile"], ["--spec-version", "1.1"], ["--ledger-upgrade-from", "a:b"]])
def test_an_upgrade_that_would_not_be_checked_is_refused(options):
    run = entitykit("check-store", "a:b", "--upgrade-from", "c:d", *options)
    assert run.code == 2 and options[0] in run.output


def test_every_format_says_what_was_not_checked(tmp_path):
    files = [tmp_path / name for name in ("json", "junit", "html", "markdown", "badge")]
    options = ["--case", "run-store/row-types", *(word for file in files for word in (f"--{file.name}", file))]
    run = entitykit("check-store", "entitykit_ref.run_store:open_run_store", *options)
    for text in ("\n".join(run.output.splitlines()[:5]), *(file.read_text() for file in files)):
        assert "Old data was not checked" in text and "No real runtime was driven" in text
