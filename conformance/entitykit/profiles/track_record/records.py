"""Runs and ledger records, as the profile's methods take them."""

from datetime import datetime, timedelta, timezone
from typing import Any

Document = dict[str, Any]

MANIFEST = {"slug": "vega", "entity_id": "entity:vega", "home_id": "home-7c1e", "spark_hash": "3b3b"}
PERSON = {"kind": "person", "actor": "acme:mina"}

_DAWN = datetime(2026, 12, 1, 8, tzinfo=timezone.utc)


def time_at(seconds: int) -> str:
    return (_DAWN + timedelta(seconds=seconds)).isoformat()


def run(run_id: str, seconds: int = 0, **changes: Any) -> Document:
    """A run that a person started, and that completed at once."""
    return {
        "run_id": run_id,
        "workflow_id": "help",
        "status": "completed",
        "parent_run_id": None,
        "session_id": "s1",
        "created_at": time_at(seconds),
        "updated_at": time_at(seconds),
        "vars": {"_meta": {"origin": PERSON}},
        **changes,
    }


def llm_call(run_id: str, usage: Any, status: str = "completed", effect: str = "llm_call") -> Document:
    return {"run_id": run_id, "status": status, "effect": {"type": effect}, "result": {"usage": usage}}


def decision(automation_id: str, body: Any, name: str = "automation.completed") -> Document:
    effect = {"type": "emit_event", "payload": {"name": name, "payload": body}}
    return {"run_id": automation_id, "status": "completed", "effect": effect, "result": None}
