"""A correct upgrade: the old version kept lines of JSON, and the new one moves them into the reference's stores."""

import json
from dataclasses import asdict

from entitykit_ref import run_store as ref


class Old:
    """It serves as a run store and as a ledger."""

    def __init__(self, directory):
        self._path = directory / "old.jsonl"

    def save(self, item):
        with self._path.open("a") as file:
            print(json.dumps(asdict(item)), file=file)

    append = save

    def list(self, run_id):
        return [each for each in _lines(self._path) if each["run_id"] == run_id]

    def load(self, run_id):
        return next(map(ref.run_from_dict, self.list(run_id)[-1:]), None)


def open_store(directory):
    store = ref.open_run_store(directory)
    for run in _lines(directory / "old.jsonl"):
        store.save(ref.run_from_dict(run))
    (directory / "old.jsonl").unlink(missing_ok=True)
    return store


def open_ledger(directory):
    ledger, records = ref.open_ledger(directory), _lines(directory / "old.jsonl")
    for run_id in {record["run_id"] for record in records}:
        own = [record for record in records if record["run_id"] == run_id]
        for record in own[ledger.count(run_id) :]:
            ledger.append(ref.StepRecord(**{**record, "status": ref.StepStatus(record["status"])}))
    (directory / "old.jsonl").unlink(missing_ok=True)
    return ledger


def _lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
