"""The spec's store as a dictionary: what each query must answer, given the runs that are stored."""

from collections.abc import Callable
from typing import Any

from entitykit.cases.matching import has, one_of, unordered
from entitykit.profiles.run_store.records import Json

COLUMNS = {
    **dict.fromkeys(("run_id", "workflow_id", "status", "parent_run_id", "actor_id", "session_id"), "RS-COLUMNS"),
    **dict.fromkeys(("created_at", "updated_at", "wait_reason"), "RS-COLUMNS"),
    "session_kind": "RS-SESSION-KIND",
    "role": "RS-ROLE",
    "automation_id": "RS-OCCURRENCE",
    "occurrence_index": "RS-OCCURRENCE",
    "workspace_root": "RS-WORKSPACE",
    "run_lifecycle": "RS-LIFECYCLE",
}
"""The columns that the spec fixes for every generated run, each with its requirement."""

SET_FILTERS = ("automation_id", "role", "session_kind")


def accepted(method: str, answer: Any) -> Any:
    """A pattern for every answer that the spec allows in place of this right one."""
    match method:
        case "store.list_run_index":
            return [_row_pattern(row) for row in answer]
        case "store.latest_occurrence_row" if answer:
            return _row_pattern(answer)
        case "store.list_children" | "store.session_kinds":
            return unordered(answer)
        case "store.probe_control" if answer:
            return one_of(answer, None)
    return answer


def _row_pattern(row: Json) -> Any:
    return has({column: row[column] for column in COLUMNS})


class Model:
    """Each query is the method of its name. It applies no limit."""

    def __init__(self) -> None:
        self.runs: dict[str, Json] = {}

    def answer(self, method: str, params: Json) -> Any:
        query = getattr(self, method.removeprefix("store."))
        return query(**{key: value for key, value in params.items() if key != "limit"})

    def load(self, run_id: str) -> Json | None:
        return self.runs.get(run_id)

    def list_run_index(self, root_only: bool = False, oldest_first: bool = False, **filters: Any) -> list[Json]:
        rows = [row for row in map(_row, self._newest(lambda run: True)) if _selects(filters, row)]
        rows = [row for row in rows if not root_only or _is_turn_root(row)]
        return rows[::-1] if oldest_first else rows

    def session_kinds(self, session_id: str) -> list[str]:
        return sorted({row["session_kind"] for row in self.list_run_index(session_id=session_id)})

    def latest_occurrence_row(self, automation_id: str) -> Json | None:
        rows = self.list_run_index(automation_id=[automation_id], role="occurrence")
        return max(rows, key=lambda row: (row["occurrence_index"], row["created_at"], row["run_id"]), default=None)

    def list_runs(self, **filters: Any) -> list[Json]:
        return self._newest(lambda run: _selects(filters, _row(run)))

    list_children = list_runs

    def list_due_wait_until(self, now_iso: str) -> list[Json]:
        return sorted(self._newest(lambda run: "" < _deadline(run) <= now_iso), key=_deadline)

    def next_wait_deadline(self) -> str | None:
        return min(filter(None, map(_deadline, self.runs.values())), default=None)

    def list_event_waiters(self, wait_keys: list[str]) -> list[Json]:
        return self._newest(lambda run: _waits_for(run, "event") and run["waiting"]["wait_key"] in wait_keys)

    def list_event_waiters_by_prefix(self, prefix: str) -> list[Json]:
        return self._newest(lambda run: _waits_for(run, "event") and run["waiting"]["wait_key"].startswith(prefix))

    def list_mailbox_runs(self, names: list[str]) -> list[Json]:
        def listens(run: Json) -> bool:
            mailbox = run["vars"].get("events_mailbox", [])
            return not set(names).isdisjoint([mailbox] if isinstance(mailbox, str) else mailbox)

        return self._newest(lambda run: run["status"] in ("running", "waiting") and listens(run))

    def probe_control(self, run_id: str) -> list[Any] | None:
        run = self.runs.get(run_id)
        return [run["status"], run["vars"].get("_runtime", {}).get("control", {}).get("paused", False)] if run else None

    def _newest(self, test: Callable[[Json], bool]) -> list[Json]:
        return sorted(filter(test, self.runs.values()), key=lambda run: run["updated_at"], reverse=True)


def _row(run: Json) -> Json:
    return {
        **run,
        "wait_reason": run["waiting"] and run["waiting"]["reason"],
        "workspace_root": run["vars"].get("workspace_root", "").strip() or None,
        "run_lifecycle": run["vars"].get("_run_lifecycle"),
        **dict(zip(("role", "session_kind", "automation_id", "occurrence_index"), _attribution(run), strict=True)),
    }


def _attribution(run: Json) -> tuple[Any, ...]:
    match run["vars"].get("_meta"):
        case {"automation": dict()}:
            return "controller", "automation", run["run_id"], None
        case {"occurrence": dict(note)}:
            role = "descendant" if note.get("role") == "descendant" else "occurrence"
            kind = note["session_kind"] if note.get("session_kind") in ("automation", "chat") else "occurrence"
            return role, kind, note["automation_id"], note["occurrence_index"]
        case {"discussion": dict(note)}:
            return "discussion", "discussion", note.get("automation_id"), note.get("occurrence_index")
        case {"schedule": {"kind": "scheduled_run"}}:
            return "legacy_schedule", "automation", None, None
    return None, "chat", None, None


def _selects(filters: Json, row: Json) -> bool:
    def values(column: str, wanted: Any) -> list[str]:
        if column not in SET_FILTERS:
            return [wanted]
        return [item.strip() for item in (wanted.split(",") if isinstance(wanted, str) else wanted)]

    return all(row[column] in values(column, wanted) for column, wanted in filters.items())


def _is_turn_root(row: Json) -> bool:
    return row["role"] == "occurrence" or (row["parent_run_id"] is None and row["role"] != "controller")


def _waits_for(run: Json, *reasons: str) -> bool:
    return run["status"] == "waiting" and run["waiting"]["reason"] in reasons


def _deadline(run: Json) -> str:
    """Empty when the run has none."""
    return (run["waiting"]["until"] or "") if _waits_for(run, "until", "event") else ""
