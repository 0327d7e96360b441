"""When two requests to create a run mean the same run."""

import json
import sys
from typing import Any

from entitykit_ref.run_store.models import RunState, mapping_at
from entitykit_ref.text import trim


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
    for field in stored:
        if json.dumps(stored[field], sort_keys=True) != json.dumps(wanted[field], sort_keys=True):
            raise RunIdentityConflict(existing.run_id, field, stored[field], wanted[field])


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
