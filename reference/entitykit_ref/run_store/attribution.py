"""The runtime's side: what kind of session a start names, and the anchor that a discussion puts on it."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from entitykit_ref.run_store.index import EVERYTHING, automation_index_fields
from entitykit_ref.run_store.models import RunState, mapping_at

_PRECEDENCE = ("discussion", "automation", "occurrence")
_POLICY = (
    "workspace_root",
    "workspace_access_mode",
    "workspace_allowed_paths",
    "workspace_read_only",
    "workspace_builtin_allow",
)
_MOUNTS = "workspace_read_only_paths"
_RUNTIME_POLICY = ("workspace_read_only", _MOUNTS)


class SessionAttributionError(LookupError):
    """A session's kind cannot be told, so no run may start in it."""

    reason_code = "session_attribution_failed"
    lacks: tuple[str, ...] = ()
    """The methods or the column that the store should add."""


def store_session_kinds(run_store: Any, session_id: str) -> frozenset[str]:
    """The kinds of the session's runs: the store's own answer, or else that of its index rows."""
    store = type(run_store).__name__
    if callable(getattr(run_store, "session_kinds", None)):
        kinds = frozenset(run_store.session_kinds(session_id))
    elif callable(getattr(run_store, "list_run_index", None)):
        rows = run_store.list_run_index(session_id=session_id, limit=EVERYTHING)
        kinds = frozenset(row.get("session_kind") for row in rows)
    else:
        reason = f"{store} has neither session_kinds() nor list_run_index()"
        raise _refusal(session_id, reason, "list_run_index", "session_kinds")
    if not all(kinds):
        raise _refusal(session_id, f"runs in {store} lack session_kind; fill it in, and role", "session_kind")
    return kinds


def session_attribution(run_store: Any, session_id: str) -> dict[str, Any] | None:
    """The session's kind, with its anchor if it is a discussion; None when it has no run yet."""
    kinds = store_session_kinds(run_store, session_id)
    if not kinds:
        return None
    kind = next((kind for kind in _PRECEDENCE if kind in kinds), "chat")
    if kind != "discussion":
        return {"kind": kind}
    root, discussion = resolve_discussion_root(run_store, session_id)
    fields = automation_index_fields(root.vars)
    return {
        "kind": kind,
        "discussion_root_run_id": root.run_id,
        "automation_id": fields["automation_id"],
        "occurrence_index": fields["occurrence_index"],
        "revision": discussion.get("revision"),
        "workspace_root": root.vars.get("workspace_root"),
        "discussion": {key: value for key, value in discussion.items() if key != "seed_messages"},
        "workspace_policy": {
            "top": _picked(root.vars, _POLICY),
            "runtime": _picked(mapping_at(root.vars, "_runtime") or {}, _RUNTIME_POLICY),
        },
    }


def resolve_discussion_root(run_store: Any, session_id: str) -> tuple[RunState, Mapping[str, Any]]:
    """The root that every member of a discussion names, and its `_meta.discussion`."""
    if not callable(getattr(run_store, "list_run_index", None)):
        raise _refusal(session_id, f"{type(run_store).__name__} has no list_run_index()", "list_run_index")
    rows = run_store.list_run_index(session_id=session_id, role="discussion", limit=EVERYTHING)
    members = {row["run_id"]: run_store.load(row["run_id"]) for row in rows}
    named = [_discussion(member).get("discussion_root_run_id") for member in members.values()]
    if not named or not all(isinstance(name, str) and name == named[0] for name in named):
        raise _refusal(session_id, "its discussion runs do not all load and name one root")
    root = members.get(named[0])
    if root is None or root.parent_run_id or "seed_messages" not in _discussion(root):
        raise _refusal(session_id, f"its root {named[0]!r} is outside it, has a parent, or lacks seed_messages")
    return root, _discussion(root)


def anchored_vars(
    run_store: Any,
    vars: Mapping[str, Any],
    *,
    session_id: str | None = None,
    parent_run_id: str | None = None,
    run_id: str | None = None,
) -> dict[str, Any]:
    """The vars with which a run starts: as requested, unless it is a later turn of a discussion."""
    found = session_attribution(run_store, session_id) if session_id and not parent_run_id else None
    if not found or found["kind"] != "discussion" or found["discussion_root_run_id"] == run_id:
        return deepcopy(dict(vars))
    if not found["workspace_root"]:
        raise _refusal(session_id, "its root has no workspace_root")
    policy = found["workspace_policy"]
    requested = mapping_at(vars, "_runtime") or {}
    runtime = {**requested, **policy["runtime"]}
    if added := requested.get(_MOUNTS):
        runtime[_MOUNTS] = list(dict.fromkeys([*(runtime[_MOUNTS] or ()), *added]))
    meta = {**(mapping_at(vars, "_meta") or {}), "discussion": found["discussion"]}
    return deepcopy({**vars, **policy["top"], "_runtime": runtime, "_meta": meta})


def _discussion(run: RunState | None) -> Mapping[str, Any]:
    return (mapping_at(run.vars, "_meta", "discussion") if run else None) or {}


def _picked(source: Mapping[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: source[key] for key in keys if key in source}


def _refusal(session_id: str | None, reason: str, *lacks: str) -> SessionAttributionError:
    error = SessionAttributionError(f"session {session_id!r} cannot be attributed: {reason}")
    error.lacks = lacks
    return error
