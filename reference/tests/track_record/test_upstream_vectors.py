"""Upstream's answers, recorded from AbstractRuntime 0.18.0's logic, against the reference.

This runs on the reference's stores. Where AbstractRuntime is installed, it runs on its three kinds of store too.
"""

import importlib.util
import json
from contextlib import closing
from pathlib import Path

import pytest

from entitykit_ref import run_store, track_record

LINES = Path(__file__).with_name("upstream_vectors.jsonl").read_text().splitlines()
VECTORS = {vector["id"]: vector for vector in map(json.loads, LINES)}
KINDS = ["reference", *(["sqlite", "json", "memory"] if importlib.util.find_spec("abstractruntime") else [])]

# By vector: the answers that `spec/deviations.md` changes, and the key in which each must differ.
DEVIATIONS = {
    "occurrence-of-a-wake": {"track_record": "runs", "reputation": "overall"},
    "occurrence-payload-not-object": {"track_record": "error", "reputation": "error"},
    "trust-overall-on-a-tie": {"reputation": "overall"},
    "since-started-earlier": {"track_record": "successes", "reputation": "overall"},
    "since-with-z": {"track_record": "runs", "reputation": "overall"},
    "mixed-offsets": {"track_record": "recent_outcomes", "reputation": "evidence", "acquaintances": "humans"},
    "acquaintances-older-entity-id": {"acquaintances": "entities"},
}
LATER_AS_OF = {
    "occurrence-grouping",
    "task-inbox-as-of",
    "session-scope",
    "acquaintances",
    "acquaintances-task-from-entity",
}


@pytest.fixture(params=KINDS)
def stores(request, tmp_path):
    """The module with the models, a run store and a ledger."""
    kit = models = run_store
    if request.param != "reference":
        kit, models = map(importlib.import_module, ("abstractruntime", "abstractruntime.core.models"))
    if request.param == "memory":
        yield models, kit.InMemoryRunStore(), kit.InMemoryLedgerStore()
    elif request.param == "json":
        yield models, kit.JsonFileRunStore(tmp_path / "runs"), kit.JsonlLedgerStore(tmp_path / "ledger")
    else:
        with closing(kit.SqliteDatabase(tmp_path / "stores.sqlite3")) as database:
            yield models, kit.SqliteRunStore(database), kit.SqliteLedgerStore(database)


def answer(ask):
    try:
        found = ask().to_dict()
    except ValueError as error:
        return {"error": type(error).__name__}
    assert json.loads(json.dumps(found)) == found
    return {key: value for key, value in found.items() if key != "computed_at"}


@pytest.mark.parametrize("name", VECTORS)
def test_the_answers_are_upstreams(name, stores, tmp_path):
    vector, (models, runs, ledger) = VECTORS[name], stores
    for file, text in vector["files"].items():
        (tmp_path / file).write_bytes(text.encode())
    for run in vector["runs"]:
        runs.save(models.RunState(**{"current_node": "end", **run, "status": models.RunStatus(run["status"])}))
    for number, record in enumerate(vector["ledger"]):
        step = {"step_id": str(number), "node_id": "node", **record, "status": models.StepStatus(record["status"])}
        ledger.append(models.StepRecord(**step))
    options = dict(vector["subject"])
    kind, who = options.pop("kind"), options.pop("session_id", tmp_path)

    def record():
        return getattr(track_record, f"{kind}_track_record")(who, runs, ledger, since=vector["since"], **options)

    ours = {
        "track_record": answer(record),
        "reputation": answer(lambda: track_record.compute_reputation(record())),
        "acquaintances": answer(lambda: getattr(track_record, f"{kind}_acquaintances")(who, runs)),
    }
    for part, found in ours.items():
        theirs = {key: value for key, value in vector["expected"][part].items() if key != "reason"}
        if key := DEVIATIONS.get(name, {}).get(part):
            assert found[key] != theirs[key]
            continue
        if part == "track_record" and name in LATER_AS_OF:
            assert found.pop("as_of") > (theirs.pop("as_of") or "")
        if "overall" in theirs:
            theirs["overall"] = {**theirs["overall"], "trust": pytest.approx(theirs["overall"]["trust"], abs=1e-12)}
        assert found == theirs
    assert track_record.read_work_order_verdicts(tmp_path) == vector["expected"].get("work_order_verdicts", [])
