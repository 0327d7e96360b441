"""The run index: what a row holds, and which rows a filter selects."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from entitykit_ref.run_store.models import RunState, mapping_at
from entitykit_ref.text import is_integer, trim

Row = dict[str, Any]
Filter = str | Iterable[str] | None

EVERYTHING = 1_000_000
"""The limit with which the runtime asks for all rows."""


def index_row(run: RunState) -> Row:
    """All sixteen columns."""
    return {
        "run_id": run.run_id,
        "workflow_id": run.workflow_id,
        "status": run.status.value,
        "wait_reason": run.waiting.reason.value if run.waiting else None,
        "wait_until": run.waiting.until if run.waiting else None,
        "parent_run_id": run.parent_run_id,
        "actor_id": run.actor_id,
        "session_id": run.session_id,
        "created_at": run.created_at,
        "updated_at": run.updated_at,
        "run_lifecycle": mapping_at(run.vars, "_run_lifecycle") or None,
        **automation_index_fields(run.vars, run_id=run.run_id),
        **workspace_index_fields(run.vars),
    }


def automation_index_fields(vars_obj: object, *, run_id: str | None = None) -> Row:
    """`role`, `session_kind`, `automation_id` and `occurrence_index`, from the first key of `_meta` that applies."""
    meta = mapping_at(vars_obj, "_meta")
    if mapping_at(meta, "automation") is not None:
        return _attribution("controller", "automation", {"automation_id": run_id})
    if (occurrence := mapping_at(meta, "occurrence")) is not None:
        role = "descendant" if occurrence.get("role") == "descendant" else "occurrence"
        kind = occurrence.get("session_kind")
        return _attribution(role, kind if kind in ("automation", "chat") else "occurrence", occurrence)
    if (discussion := mapping_at(meta, "discussion")) is not None:
        return _attribution("discussion", "discussion", discussion)
    if (mapping_at(meta, "schedule") or {}).get("kind") == "scheduled_run":
        return _attribution("legacy_schedule", "automation", {})
    return _attribution(None, "chat", {})


def _attribution(role: str | None, session_kind: str, source: Mapping[str, Any]) -> Row:
    automation_id, index = source.get("automation_id"), source.get("occurrence_index")
    return {
        "automation_id": str(automation_id) if is_integer(automation_id) else _trimmed(automation_id),
        "role": role,
        "occurrence_index": index if is_integer(index) else None,
        "session_kind": session_kind,
    }


def workspace_index_fields(vars_obj: object) -> Row:
    return {"workspace_root": _trimmed((mapping_at(vars_obj) or {}).get("workspace_root"))}


def _trimmed(value: object) -> str | None:
    return (trim(value) or None) if isinstance(value, str) else None


def filter_values(want: Filter) -> frozenset[str] | None:
    """The values that a filter accepts; None when there is no filter."""
    if want is None:
        return None
    items = want.split(",") if isinstance(want, str) else want
    return frozenset(filter(None, map(trim, items)))


def row_matches(
    row: Mapping[str, Any], *, automation_id: Filter = None, role: Filter = None, session_kind: Filter = None
) -> bool:
    filters = {"automation_id": automation_id, "role": role, "session_kind": session_kind}
    accepted = {column: filter_values(want) for column, want in filters.items()}
    return all(values is None or row.get(column) in values for column, values in accepted.items())


def is_turn_root(*, parent_run_id: str | None, role: str | None) -> bool:
    return role == "occurrence" or (not parent_run_id and role != "controller")


def latest_occurrence_of(rows: Iterable[Row]) -> Row | None:
    """Of rows whose role is `occurrence`, the newest attempt at the highest index."""
    return max(rows, key=_recency, default=None)


def _recency(row: Row) -> tuple[float, str, str]:
    index = row["occurrence_index"]
    return -math.inf if index is None else index, row["created_at"], row["run_id"]
