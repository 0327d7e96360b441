"""Runs, ledger records and calls, for the procedures."""

from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from typing import Any

from entitykit.cases.matching import Pattern
from entitykit.cases.trial import Call, Peer, Trial

Json = dict[str, Any]

EVERYTHING = 1_000_000
PAUSE = 0.012  # Seconds between saves, for a store that pages by its files' times.
DISCUSSION = {"_meta": {"discussion": {"automation_id": "a1", "occurrence_index": 1}}}

_START = datetime(2026, 11, 4, 9, tzinfo=timezone.utc)
_UNSET = dict.fromkeys(("waiting", "output", "error", "actor_id", "session_id", "parent_run_id"))
_WAIT_UNSET = dict.fromkeys(("wait_key", "until", "resume_to_node", "result_key", "prompt", "choices", "details"))
_BATCH = 25


def moment(tick: int) -> str:
    """Later ticks give later times."""
    return (_START + timedelta(milliseconds=tick)).isoformat(timespec="microseconds")


def run(run_id: str, tick: int = 0, **fields: Any) -> Json:
    """A run with every field, as `load` answers it."""
    ids = {"run_id": run_id, "workflow_id": "w", "status": "running", "current_node": "n"}
    return {**ids, "vars": {}, **_UNSET, "created_at": moment(0), "updated_at": moment(tick), **fields}


def wait(reason: str, **fields: Any) -> Json:
    return {"reason": reason, **_WAIT_UNSET, "allow_free_text": True, **fields}


def record(step_id: str, run_id: str = "r", **fields: Any) -> Json:
    ids = {"run_id": run_id, "step_id": step_id, "node_id": "n"}
    return {**ids, "status": "completed", "started_at": moment(0), **fields}


def save(*runs: Json) -> Call:
    return "store.save", {"runs": runs}


def load(run_id: str) -> Call:
    return "store.load", {"run_id": run_id}


def index(**filters: Any) -> Call:
    return "store.list_run_index", {"limit": EVERYTHING, **filters}


def append(*records: Json) -> Call:
    return "ledger.append", {"records": records}


def opened(trial: Trial, kind: str = "store", peer: Peer | None = None) -> Peer:
    """A process with a `store` or a `ledger` open on the case's directory."""
    peer = peer or trial.adapter
    peer.call(f"{kind}.open", {"home": str(trial.home.path)})
    return peer


class Placements:
    """Keeps each stored run in its workflow, session and parent, as the runtime does."""

    def __init__(self) -> None:
        self._places: dict[str, Json] = {}

    def in_place(self, run: Json) -> Json:
        place = {key: run[key] for key in ("workflow_id", "session_id", "parent_run_id")}
        return run | self._places.setdefault(run["run_id"], place)

    def forget(self, run_id: str) -> None:
        self._places.pop(run_id, None)


def batches(items: Sequence[Json]) -> list[Sequence[Json]]:
    """Few enough to a call that a slow store still answers in time."""
    return [items[start : start + _BATCH] for start in range(0, len(items), _BATCH)]


def plucked(key: str, values: Any) -> Pattern:
    return Pattern("$pluck", {key: values})


def sorted_ids(rows: Sequence[Json]) -> list[str]:
    return sorted(row["run_id"] for row in rows)
