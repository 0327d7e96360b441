"""`audit-store` on the reference's store, filled with a realistic history and then damaged."""

import json
import shutil
import threading
from dataclasses import replace
from itertools import cycle
from types import SimpleNamespace
from unittest import mock

import pytest

from entitykit.contract.schemas import violation
from entitykit.errors import CannotRun
from entitykit.profiles.run_store import history, records
from entitykit.profiles.run_store.audit import auditor, outputs
from entitykit.profiles.run_store.binding.models import Models
from entitykit_ref import run_store as ref
from harness.support import entitykit

FACTORY = "entitykit_ref.run_store:open_run_store"
RUNS = history.runs(150)
ROOTS = [run for run in RUNS if "seed_messages" in run["vars"].get("_meta", {}).get("discussion", {})]
DISCUSSIONS = [root["session_id"] for root in reversed(ROOTS)]
LONE, ROOT = ROOTS[0], ROOTS[2]
ATTRIBUTION = ("automation_id", "role", "occurrence_index", "session_kind")
DEFAULTED = """
from entitykit_ref.run_store import open_run_store

class Store:
    def __init__(self, directory):
        self.inner = open_run_store(directory)
        self.load = self.inner.load

    def list_run_index(self, **filters):
        rows = self.inner.list_run_index(**filters)
        return [row | {"session_kind": "chat"} if "<" in str(row["session_id"]) else row for row in rows]
"""
READS = ("load", "list_run_index", "session_kinds", "list_runs")


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(auditor, "PAUSE", 0.005)
    monkeypatch.setattr(auditor, "gc", mock.Mock())  # The command's tuning would outlast the test.


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    directory = tmp_path_factory.mktemp("filled")
    made = ref.open_run_store(directory)
    for run in RUNS:
        made.save(Models(ref).run(run))
    return shutil.copytree(directory, tmp_path_factory.mktemp("copy") / "data")


@pytest.fixture
def store(filled, tmp_path):
    return ref.open_run_store(shutil.copytree(filled, tmp_path / "data"))


def seen_through(store, rows=None, **methods):
    """Only the methods that read, some replaced or, with None, removed. `rows` changes or drops each row."""

    def changed(**filters):
        return list(filter(None, map(rows, store.list_run_index(**filters))))

    if rows:
        methods = {"list_run_index": changed, "session_kinds": None, **methods}
    methods = {name: getattr(store, name) for name in READS} | methods
    return SimpleNamespace(**{name: method for name, method in methods.items() if method})


def audit(store, **options):
    found = auditor.Auditor(store, **options).run("store", None)
    assert violation("run-store/audit.json", json.loads(outputs.as_json(found))) is None
    return found


def problems(found):
    return {(each.code, each.run_id or each.session_id) for each in found.problems}


def at_risk(found, risk):
    return [each.session_id for each in found.sessions_at_risk if each.risk == risk]


def test_a_sound_store_is_clean(store):
    found = audit(seen_through(store))
    assert (found.runs, found.problems, found.sessions_at_risk, found.not_checked) == (len(RUNS), [], [], [])


@pytest.mark.parametrize("kind", [None, "chat"])
def test_without_a_backfill_every_discussion_starts_as_a_chat(store, kind):
    found = audit(seen_through(store, lambda row: row | dict.fromkeys(ATTRIBUTION) | {"session_kind": kind}))
    assert [each.session_id for each in found.sessions_at_risk[: len(ROOTS)]] == DISCUSSIONS
    assert at_risk(found, "starts as a chat") == DISCUSSIONS
    assert ("chat:0" in at_risk(found, "wrong kind")) == (kind is None)
    assert len(outputs.causes(found)) == len(ATTRIBUTION)


def test_a_missing_column_is_one_cause_and_harms_no_session_that_session_kinds_tells(store):
    def without_kind(row):
        return {name: value for name, value in row.items() if name != "session_kind"}

    found = audit(seen_through(store, without_kind, session_kinds=store.session_kinds))
    assert [(cause.title, cause.count) for cause in outputs.causes(found)] == [
        ("Rows without the column `session_kind`", len(RUNS))
    ]
    assert found.sessions_at_risk == []


def test_kinds_that_were_backfilled_without_roles_refuse_discussions(store):
    def no_roles(role=None, **filters):
        return [] if role else [row | {"role": None} for row in store.list_run_index(**filters)]

    assert at_risk(audit(seen_through(store, list_run_index=no_roles)), "refused") == DISCUSSIONS


def test_session_kinds_is_compared_too(store):
    def stale(session_id):
        return {"chat"} if session_id == ROOT["session_id"] else store.session_kinds(session_id)

    found = audit(seen_through(store, session_kinds=stale))
    assert problems(found) == {("wrong-kinds", ROOT["session_id"])}
    assert at_risk(found, "starts as a chat") == [ROOT["session_id"]]


@pytest.mark.parametrize(
    ("code", "damage"),
    [
        ("no-row", lambda row: None),
        ("stale-row", lambda row: row | {"status": "running", "updated_at": records.moment(0)}),
        ("wrong-row", lambda row: row | {"run_lifecycle": {"purpose": "draft_test"}}),
        ("wrong-row", lambda row: row | {"session_id": "chat:1"}),
    ],
)
def test_one_damaged_row(store, code, damage):
    found = audit(seen_through(store, lambda row: damage(row) if row["run_id"] == LONE["run_id"] else row))
    assert problems(found) == {(code, LONE["run_id"])}
    assert LONE["session_id"] in [each.session_id for each in found.sessions_at_risk]


@pytest.mark.parametrize("column", sorted(set(ref.index_row(Models(ref).run(RUNS[0]))) - {"run_id"}))
def test_every_column_is_compared(store, column):
    controller = next(run["run_id"] for run in RUNS if run["workflow_id"] == "controller")
    wrong = {"purpose": "draft_test"} if column == "run_lifecycle" else None if column == "created_at" else "other"
    found = audit(seen_through(store, lambda row: row | {column: wrong} if row["run_id"] == controller else row))
    assert [(each.run_id, each.found) for each in found.problems] == [(controller, {column: wrong})]


def test_rows_whose_runs_are_gone_or_do_not_load(store):
    gone, torn = RUNS[0]["run_id"], next(run["run_id"] for run in RUNS if not run["session_id"])

    def load(run_id):
        return json.loads("{") if run_id == torn else None if run_id == gone else store.load(run_id)

    assert problems(audit(seen_through(store, load=load))) == {("no-run", gone), ("unreadable", torn)}


@pytest.mark.parametrize(
    "damage",
    [
        lambda store, root: store.delete(root.run_id),
        lambda store, root: store.save(replace(root, parent_run_id="other")),
        lambda store, root: (root.vars["_meta"]["discussion"].pop("seed_messages"), store.save(root)),
        lambda store, root: (root.vars.pop("workspace_root"), store.save(root)),
        lambda store, root: (root.vars["_meta"]["discussion"].update(discussion_root_run_id="x"), store.save(root)),
    ],
)
def test_a_discussion_is_broken_when_the_reference_refuses_it(store, damage):
    damage(store, store.load(ROOT["run_id"]))
    with pytest.raises(ref.SessionAttributionError):
        ref.anchored_vars(store, {}, session_id=ROOT["session_id"])
    found = audit(store)
    assert problems(found) == {("broken-discussion", ROOT["session_id"])}
    assert at_risk(found, "refused") == [ROOT["session_id"]]


def test_past_its_page_a_run_without_a_row_is_found_by_name_or_when_thorough(store, monkeypatch):
    monkeypatch.setattr(auditor, "_PAGE_BYTES", 20_000)
    hidden = seen_through(store, lambda row: None if row["run_id"] in (LONE["run_id"], ROOT["run_id"]) else row)
    found = audit(hidden)
    assert problems(found) == {("no-row", ROOT["run_id"])} and "--thorough" in found.not_checked[0]
    found = audit(hidden, thorough=True)
    assert len(problems(found)) == 2 and found.not_checked == []


@pytest.mark.parametrize("raises", [False, True])
def test_a_cap_is_a_problem_and_the_filters_reach_past_it(store, raises):
    def capped(limit=100, **filters):
        if raises and limit > 100:
            raise ValueError("too many")
        return store.list_run_index(limit=min(limit, 100), **filters)

    found = audit(seen_through(store, list_run_index=capped, list_runs=None))
    assert (problems(found), found.runs) == ({("capped", None)}, len(RUNS))


def test_an_old_store_with_few_keywords_or_no_index(store):
    def old_index(*, limit=100):
        return [{key: row[key] for key in row if key not in ATTRIBUTION} for row in store.list_run_index(limit=limit)]

    found = audit(seen_through(store, list_run_index=old_index, session_kinds=None))
    assert at_risk(found, "starts as a chat") == DISCUSSIONS and "oldest_first" in found.not_checked[0]
    found = audit(seen_through(store, list_run_index=None, session_kinds=None))
    assert len(at_risk(found, "refused")) == found.sessions and len(found.problems) == len(RUNS)
    with pytest.raises(CannotRun, match="nothing was audited"):
        audit(SimpleNamespace(load=store.load))


def test_a_writer_between_the_reads_of_a_session_raises_no_alarm_and_hides_no_fault(store):
    ticks, turn = iter(range(10**4, 10**9)), store.load(f"{ROOT['run_id']}-0")
    statuses = cycle([ref.RunStatus.RUNNING, ref.RunStatus.COMPLETED, ref.RunStatus.FAILED])

    def write():
        tick = next(ticks)
        store.save(replace(turn, status=next(statuses), updated_at=records.moment(tick)))
        store.save(replace(turn, run_id=f"new-{tick}", updated_at=records.moment(tick)))
        store.delete(f"new-{tick - 3}")

    def busy(method):
        def call(*arguments, **filters):
            if (
                not arguments
                or turn.run_id.startswith(arguments[0])
                or arguments[0].startswith(("new", turn.session_id))
            ):
                write()
            return method(*arguments, **filters)

        return call

    live = SimpleNamespace(**{name: busy(getattr(store, name)) for name in READS})
    assert audit(live).problems == []
    wrong = seen_through(live, lambda row: row | {"role": None} if row["run_id"] == turn.run_id else row)
    assert problems(audit(wrong)) == {("wrong-row", turn.run_id)}


def test_the_command_beside_a_writing_thread(store, tmp_path):
    done = threading.Event()

    def write():
        for tick, run in enumerate(cycle(RUNS), 10**4):
            store.save(replace(store.load(run["run_id"]), updated_at=records.moment(tick)))
            if done.wait(0.002):
                return

    writer = threading.Thread(target=write)
    writer.start()
    try:
        run = entitykit("audit-store", FACTORY, tmp_path / "data")
    finally:
        done.set()
        writer.join()
    assert run.code == 0 and f"no problem found in {len(RUNS)} runs" in run.output


def test_the_command_writes_the_right_rows_and_keeps_hostile_text_inert(store, tmp_path):
    hostile = replace(store.load(LONE["run_id"]), session_id="<script>\x1b[2J\nchat")
    store.save(hostile)
    (tmp_path / "defaulted.py").write_text(DEFAULTED)
    files = {option: tmp_path / option for option in ("json", "html", "backfill")}
    options = ["data", *(f"--{name}={path}" for name, path in files.items())]
    run = entitykit("audit-store", "defaulted:Store", *options, cwd=tmp_path)
    assert run.code == 1 and "<script>\\u001b[2J\\nchat" in run.output and "<script" not in files["html"].read_text()
    assert json.loads(files["json"].read_text())["sessions_at_risk"][0]["session_id"] == hostile.session_id
    assert json.loads(files["backfill"].read_text()) == ref.index_row(hostile)
    assert entitykit("audit-store", FACTORY, *options, cwd=tmp_path).code == 0 and files["backfill"].read_text() == ""


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["mistyped"], "is no directory"),
        (["empty"], "holds no such store"),
        (["."], "holds no such store"),
        ([], "uses its directory"),
        (["empty", "--json", "empty/audit.json"], "only read"),
    ],
)
def test_the_wrong_directory_is_left_as_it_is(tmp_path, arguments, words):
    (tmp_path / "empty").mkdir()
    run = entitykit("audit-store", FACTORY, *arguments, cwd=tmp_path)
    assert run.code == 2 and words in run.output
    assert [path.name for path in tmp_path.rglob("*")] == ["empty"]


@pytest.mark.parametrize("parameters", ["", "directory"])
def test_a_factory_that_needs_no_directory(store, tmp_path, parameters):
    source = f"import pathlib, entitykit_ref.run_store as ref\nopen = lambda {parameters}: "
    (tmp_path / "fixed.py").write_text(source + "ref.open_run_store(pathlib.Path('data'))")
    assert entitykit("audit-store", "fixed:open", cwd=tmp_path).code == 0
