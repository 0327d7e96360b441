"""A run as the rules see it: its index row and a few marks from its `vars`, with no payload."""

from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any

from msgspec import UNSET, Struct

from entitykit_ref.identity import IDENTITY_REF_KEY, IdentityRef
from entitykit_ref.run_store import is_turn_root
from entitykit_ref.text import MAX_INTEGER, is_integer, trim
from entitykit_ref.track_record.values import Moment, TrackRecordError, moment, trimmed

COUNTED_ORIGIN_KINDS = ("person", "trigger")

_VISIT_WORKFLOW = "entity-visit@1"
_PHASES = {"": "visit", "resident": "personal", "own_time": "personal", "tasked": "work"} | {
    phase: phase for phase in ("visit", "work", "personal", "sleep")
}

# Most runs carry the same ref. `typed` keeps a rev of `true` or `1.0` apart from 1.
_checked_ref = lru_cache(typed=True)(IdentityRef)


class Marks(Struct, frozen=True):
    """What the rules read of `vars`. It is unchecked: a fault matters only once a rule needs the value."""

    origin: object
    actor: object
    phase: str | None
    """None with no stamp."""
    participants: object
    ref: Any
    """UNSET with no such key."""
    turns: object


class Run(Struct, frozen=True):
    run_id: str
    workflow_id: str
    status: str
    parent_run_id: str | None
    session_id: str | None
    role: str | None
    automation_id: str | None
    occurrence_index: int | None
    created: Moment | None
    updated: Moment | None
    marks: Marks | None
    """None for a run that is no candidate."""

    def span(self) -> tuple[Moment, Moment]:
        if not self.created or not self.updated:
            raise self.fault("its created_at or updated_at is no time with an offset", "invalid_time")
        return self.created, self.updated

    def order(self) -> tuple[datetime, str]:
        return self.span()[0].instant, self.run_id

    def task_kind(self) -> str:
        assert self.marks
        return _task_kind(self.run_id, self.workflow_id, self.role, self.marks)

    def is_silent_visit(self) -> bool:
        if not self.marks or self.workflow_id != _VISIT_WORKFLOW:
            return False
        turns = self.marks.turns
        if turns is not None and not (is_integer(turns) and turns >= 0):
            raise self.fault("its `_visit.turn_n` is no integer of 0 or more", "malformed_turn_count")
        return not turns

    def identity_ref(self) -> IdentityRef | None:
        if not self.marks or self.marks.ref is UNSET:
            return None
        try:
            return _checked_ref(**self.marks.ref)
        except (TypeError, ValueError):
            raise self.fault("its identity_ref is not exactly a valid `of` and `rev`", "malformed_ref") from None

    def fault(self, cause: str, reason: str) -> TrackRecordError:
        return _fault(self.run_id, cause, reason)


def listed_runs(run_store: Any, session_id: str | None) -> list[Run]:
    """Every run of the session, or of the store. Only candidates are loaded, one at a time."""
    if not callable(getattr(run_store, "list_run_index", None)):
        raise TrackRecordError(f"{type(run_store).__name__} has no list_run_index()", "no_run_index")
    rows = run_store.list_run_index(session_id=session_id, limit=MAX_INTEGER)
    return [run_of(row, _loaded_marks(run_store, row["run_id"]) if is_counted_candidate(row) else None) for row in rows]


def run_of(row: Mapping[str, Any], marks: Marks | None) -> Run:
    return Run(
        row["run_id"],
        row["workflow_id"],
        row["status"],
        row["parent_run_id"],
        row["session_id"],
        row.get("role"),
        row.get("automation_id"),
        row.get("occurrence_index"),
        moment(row["created_at"]),
        moment(row["updated_at"]),
        marks,
    )


def is_counted_candidate(row: Mapping[str, Any]) -> bool:
    """A turn root whose workflow is not one of the runtime's own, such as `__session_memory__`."""
    if row["workflow_id"].startswith("__") and row["workflow_id"].endswith("__"):
        return False
    return is_turn_root(parent_run_id=trim(row.get("parent_run_id") or ""), role=row.get("role"))


def marks_of(run_vars: Mapping[str, Any]) -> Marks:
    origin, runtime = _object(_object(run_vars.get("_meta")).get("origin")), _object(run_vars.get("_runtime"))
    phase = participants = None
    if isinstance(stamp := runtime.get("entity"), dict):
        phase, participants = trimmed(stamp.get("phase")), stamp.get("participants")
    ref, turns = runtime.get(IDENTITY_REF_KEY, UNSET), _object(run_vars.get("_visit")).get("turn_n")
    return Marks(origin.get("kind"), origin.get("actor"), phase, participants, ref, turns)


def has_counted_origin(run: Any) -> bool:
    return marks_of(run.vars).origin in COUNTED_ORIGIN_KINDS


def task_kind_of(run: Any, *, role: str | None) -> str:
    """`<phase or role>/<workflow_id>`, for a run as a store loads it."""
    return _task_kind(run.run_id, run.workflow_id, role, marks_of(run.vars))


def _task_kind(run_id: str, workflow_id: str, role: str | None, marks: Marks) -> str:
    head = (role or "chat") if marks.phase is None else _PHASES.get(marks.phase.lower())
    if head is None:
        raise _fault(run_id, f"its stamp has the unknown phase `{marks.phase}`", "unknown_phase")
    if not (workflow := trim(workflow_id)):
        raise _fault(run_id, "its workflow_id is blank", "blank_workflow_id")
    return f"{head}/{workflow}"


def _loaded_marks(run_store: Any, run_id: str) -> Marks:
    try:
        run = run_store.load(run_id)
    except ValueError as error:
        raise _fault(run_id, f"it cannot be loaded: {error}", "run_unloadable") from error
    if run is None:
        raise _fault(run_id, "it is listed, but cannot be loaded", "run_unloadable")
    return marks_of(run.vars)


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _fault(run_id: str, cause: str, reason: str) -> TrackRecordError:
    return TrackRecordError(f"run {run_id}: {cause}", reason)
