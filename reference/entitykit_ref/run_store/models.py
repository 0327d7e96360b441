"""What stores keep: runs, and the records of their steps. Also when two runs with one id are the same."""

import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import Enum
from typing import Any

from entitykit_ref.text import trim
from entitykit_ref.times import utc_now


class RunStatus(str, Enum):
    RUNNING = "running"
    WAITING = "waiting"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"


class WaitReason(str, Enum):
    EVENT = "event"
    UNTIL = "until"
    USER = "user"
    JOB = "job"
    SUBWORKFLOW = "subworkflow"


class StepStatus(str, Enum):
    STARTED = "started"
    COMPLETED = "completed"
    WAITING = "waiting"
    FAILED = "failed"
    CANCELLED = "cancelled"


def _now() -> str:
    return utc_now().isoformat()


class _Model:
    def __eq__(self, other: Any) -> bool:
        """A model equals the runtime's own of that name, which a store may answer in its place."""
        return type(other).__name__ == type(self).__name__ and members_of(self) == members_of(other)


@dataclass(eq=False)
class WaitState(_Model):
    reason: WaitReason
    wait_key: str | None = None
    until: str | None = None
    resume_to_node: str | None = None
    result_key: str | None = None
    prompt: str | None = None
    choices: list[str] | None = None
    allow_free_text: bool = True
    details: dict[str, Any] | None = None


@dataclass(eq=False)
class RunState(_Model):
    run_id: str
    workflow_id: str
    status: RunStatus
    current_node: str
    vars: dict[str, Any] = field(default_factory=dict)
    waiting: WaitState | None = None
    output: dict[str, Any] | None = None
    error: str | None = None
    created_at: str = field(default_factory=_now)
    updated_at: str = field(default_factory=_now)
    actor_id: str | None = None
    session_id: str | None = None
    parent_run_id: str | None = None


@dataclass
class StepRecord:
    run_id: str
    step_id: str
    node_id: str
    status: StepStatus
    effect: dict[str, Any] | None = None
    result: dict[str, Any] | None = None
    error: str | None = None
    started_at: str = field(default_factory=_now)
    ended_at: str | None = None
    actor_id: str | None = None
    session_id: str | None = None
    attempt: int = 1
    idempotency_key: str | None = None
    prev_hash: str | None = None
    record_hash: str | None = None
    signature: str | None = None


def members_of(model: Any) -> dict[str, Any]:
    """Only the fields: the runtime also hangs live objects on a run."""
    return {each.name: getattr(model, each.name) for each in fields(model)}


def to_json(model: RunState | StepRecord) -> str:
    """The whole model as JSON. Raises TypeError or ValueError when it would not come back unchanged."""
    members = members_of(model)
    if waiting := members.get("waiting"):
        members["waiting"] = members_of(waiting)
    text = json.dumps(members, ensure_ascii=False, allow_nan=False)
    if (kept := json.loads(text)) != members:
        changed = next(name for name in members if kept[name] != members[name])
        raise TypeError(
            f"`{changed}` of run {model.run_id!r} holds what JSON changes: a tuple, or a key that is no text"
        )
    return text


def run_from_dict(members: Mapping[str, Any]) -> RunState:
    """Where AbstractRuntime is in use, the run is of its classes, since it tests for them."""
    models = sys.modules.get("abstractruntime.core.models", sys.modules[__name__])
    wait = members.get("waiting")
    waiting = models.WaitState(**{**wait, "reason": models.WaitReason(wait["reason"])}) if wait else None
    run: RunState = models.RunState(**{**members, "status": models.RunStatus(members["status"]), "waiting": waiting})
    return run


_MAPPINGS = (dict, Mapping)  # Testing for `dict` first is several times quicker.


def mapping_at(value: object, *path: str) -> Mapping[str, Any] | None:
    """The mapping that `path` leads to; None when anything on the way is no mapping."""
    for key in path:
        if not isinstance(value, _MAPPINGS) or (value := value.get(key)) is None:
            return None
    return value if isinstance(value, _MAPPINGS) else None


class RunIdentityConflict(ValueError):
    """The id is taken by a run that differs in `field`. Where AbstractRuntime is in use, this is its class too."""

    reason_code = "identity_conflict"

    def __new__(cls, *arguments: Any, **keywords: Any) -> "RunIdentityConflict":
        runtime = sys.modules.get("abstractruntime.core.run_identity")
        if runtime and not issubclass(cls, runtime.RunIdentityConflict):
            return super().__new__(type(cls.__name__, (cls, runtime.RunIdentityConflict), {}))
        return super().__new__(cls)

    def __init__(self, run_id: str, field: str, existing: Any, requested: Any) -> None:
        super().__init__(run_id, field, existing, requested)
        self.run_id, self.field, self.existing, self.requested = run_id, field, existing, requested

    def __reduce__(self) -> tuple[Any, ...]:
        return RunIdentityConflict, (self.run_id, self.field, self.existing, self.requested)

    def __str__(self) -> str:
        return f"run {self.run_id!r} exists with {self.field} {self.existing!r}, not {self.requested!r}"


IdentityConflict = RunIdentityConflict


def verify_run_identity(existing: RunState, requested: RunState) -> None:
    """Raise RunIdentityConflict for the first part of their identities that differs."""
    stored, wanted = _identity(existing), _identity(requested)
    for part in stored:
        if json.dumps(stored[part], sort_keys=True) != json.dumps(wanted[part], sort_keys=True):
            raise RunIdentityConflict(existing.run_id, part, stored[part], wanted[part])


def _identity(run: RunState) -> dict[str, Any]:
    ids = {"workflow_id": run.workflow_id, "session_id": run.session_id, "parent_run_id": run.parent_run_id}
    meta = mapping_at(run.vars, "_meta") or {}
    return {
        **{name: trim(value or "") or None for name, value in ids.items()},
        "vars._meta.occurrence": meta.get("occurrence"),
        "vars._meta.creation_digest": meta.get("creation_digest"),
    }


def store_supports_create_if_absent(store: object) -> bool:
    """Only the store's own word counts, since a wrapper has the method whatever it wraps."""
    supports = getattr(store, "supports_create_if_absent", None)
    return callable(supports) and bool(supports())


def require_create_if_absent(store: object) -> None:
    if not store_supports_create_if_absent(store):
        raise NotImplementedError(f"{type(store).__name__} does not support create_if_absent")
