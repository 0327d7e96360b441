"""More runs, records, sub-runs and acquaintances than any default limit allows."""

from typing import Any

from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Trial, expect
from entitykit.profiles.track_record.records import MANIFEST, Document, decision, llm_call, run

_MANY_RUNS = 10_001
_BATCHES = 1_001
"""Above the usual sizes of a batch, a page and a stack."""
_USAGE = {"input_tokens": 2, "output_tokens": 1, "total_tokens": 3}


def _entity(trial: Trial) -> dict[str, Any]:
    trial.home.write({"manifest.json": {"json": MANIFEST}})
    return {"home": str(trial.home.path)}


def _session_record(trial: Trial, runs: list[Document], ledger: list[Document], **more: str) -> Any:
    params = {"session_id": "s1", "runs": runs, "ledger": ledger, "since": None, **more}
    return trial.adapter.call("session_track_record", params)


def _tokens_of(calls: int) -> dict[str, int]:
    return {"input": 2 * calls, "output": calls, "total": 3 * calls}


@procedure("track-record/many-runs", "Ten thousand runs are all counted", ["TR-EVERY-RUN"], added="1.0")
def many_runs(trial: Trial) -> None:
    """An entity has 10,001 completed runs that one person started. Its record and its acquaintances count them all."""
    params = {**_entity(trial), "runs": [run(f"r{number}", number) for number in range(_MANY_RUNS)]}
    record = trial.adapter.call("entity_track_record", {**params, "ledger": [], "book_head": None, "since": None})
    expect(record, has({"runs": _MANY_RUNS, "successes": _MANY_RUNS}), "the track record leaves runs out")
    met = trial.adapter.call("entity_acquaintances", params)
    expect(met, has({"humans": [has({"interactions": _MANY_RUNS})]}), "the acquaintances leave runs out")


@procedure("track-record/many-met", "A thousand acquaintances are all listed", ["TR-MET-NAMES"], added="1.1")
def many_met(trial: Trial) -> None:
    """One visit has 1,001 humans and 1,001 entities as its participants."""
    humans, entities = ([f"{kind}:n{number:04}" for number in range(_BATCHES)] for kind in ("person", "entity"))
    stamp = {"entity_id": MANIFEST["entity_id"], "phase": "visit", "participants": humans + entities}
    visit = run("r", vars={"_runtime": {"entity": stamp}})
    met = trial.adapter.call("entity_acquaintances", {**_entity(trial), "runs": [visit]})
    wanted = {"humans": [has({"id": name}) for name in humans], "entities": [has({"id": name}) for name in entities]}
    expect(met, has(wanted), "some acquaintances are left out")


@procedure("track-record/deep-tree", "Tokens come up from any depth", ["TR-EVERY-RUN"], added="1.0")
def deep_tree(trial: Trial) -> None:
    """One counted run heads a chain of 1,001 runs, each with one model call."""
    runs = [run(f"r{depth}", parent_run_id=f"r{depth - 1}" if depth else None) for depth in range(_BATCHES)]
    record = _session_record(trial, runs, [llm_call(each["run_id"], _USAGE) for each in runs])
    expect(record, has({"runs": 1, "tokens": _tokens_of(_BATCHES)}), "the tokens of deep sub-runs are left out")


@procedure("track-record/long-ledgers", "Long ledgers are read to both ends", ["TR-EVERY-RUN"], added="1.0")
def long_ledgers(trial: Trial) -> None:
    """An automation has 1,001 decided occurrences, and the first of them made 1,001 model calls."""
    runs, ledger = [], [llm_call("r0", _USAGE)] * _BATCHES
    for index in range(_BATCHES):
        meta = {"occurrence": {"automation_id": "auto", "occurrence_index": index}}
        runs.append(attempt := run(f"r{index}", index, parent_run_id="auto", vars={"_meta": meta}))
        body = {"index": index, "run_id": f"r{index}", "status": "completed", "finished_at": attempt["updated_at"]}
        ledger.append(decision("auto", body))
    wanted = {"successes": _BATCHES, "tokens": _tokens_of(_BATCHES)}
    expect(_session_record(trial, runs, ledger), has(wanted), "a part of a long ledger is left out")


@procedure(
    "track-record/many-runs-sqlite", "Tokens are summed past any batch", ["TR-EVERY-RUN"], added="1.0", needs=["sqlite"]
)
def many_runs_sqlite(trial: Trial) -> None:
    """A session has 1,001 runs in SQLite stores, each with one model call."""
    runs = [run(f"r{number}", number) for number in range(_BATCHES)]
    record = _session_record(trial, runs, [llm_call(each["run_id"], _USAGE) for each in runs], store="sqlite")
    expect(record, has({"runs": _BATCHES, "tokens": _tokens_of(_BATCHES)}), "the tokens of some runs are left out")
