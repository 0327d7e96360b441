"""What a store answers about a history, in a form that two stores must agree on. Each survey is for some verdicts."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from entitykit.cases.trial import Failure, Peer
from entitykit.profiles.run_store.model import Model
from entitykit.profiles.run_store.records import EVERYTHING, Json, moment, record

_KINDS = "each session's kinds"
_DISCUSSIONS = "the discussions that start as chats"
_ATTRIBUTION = ("session_kind", "role", "automation_id", "occurrence_index", "workspace_root")
_HISTORY = ("workflow_id", "status", "parent_run_id", "actor_id", "session_id", "created_at", "updated_at")
_LATER = moment(10**7)
_NAMED = 5


class Asker:
    """An error is an answer too: a store that fails in the same way on its own data has no fault of upgrading."""

    def __init__(self, peer: Peer, capabilities: Collection[str]) -> None:
        self._peer = peer
        self.capabilities = capabilities

    def __call__(self, method: str, shape: Callable[[Any], Any] = lambda answer: answer, **params: Any) -> Any:
        try:
            outcome = self._peer.poll(method, params)
        except Failure as failure:
            return _Error(failure.cause)
        return shape(outcome["result"]) if "result" in outcome else _Error(outcome["error"]["code"])

    def optional(self, method: str, shape: Callable[[Any], Any] = lambda answer: answer, **params: Any) -> Any:
        offered = method.removeprefix("store.").replace(".", "_") in self.capabilities
        return self(method, shape, **params) if offered else None

    def rows(self, *columns: str, **filters: Any) -> Any:
        """These columns of each row by its run's id, or without any the ids in their order."""

        def shape(rows: list[Json]) -> Any:
            return (
                {row["run_id"]: {name: _value(row, name) for name in columns} for row in rows}
                if columns
                else _ids(rows)
            )

        return self("store.list_run_index", shape, limit=EVERYTHING, **filters)


class _Error(dict[str, str]):
    """Equal to any other, since a message may name a directory."""

    def __init__(self, message: str) -> None:
        super().__init__(error=message)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Error)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = None


Survey = Callable[[Asker, list[Json]], Json]


def runs(ask: Asker, saved: list[Json]) -> Json:
    """Each run loads. Some are then finished or deleted, which must clear them from wherever they were entered."""
    found: Json = {"load": {run["run_id"]: ask("store.load", run_id=run["run_id"]) for run in saved}}
    found["load, after a second opening"] = [
        ask("store.load", run_id=run["run_id"], via="again") for run in saved[::50]
    ]
    changed = [{**run, "status": "completed", "waiting": None, "updated_at": _LATER} for run in saved[::37]]
    found["save"] = [ask("store.update", run=run) for run in changed]
    found["delete"] = [ask.optional("store.delete", run_id=run["run_id"]) for run in saved[1::37]]
    found["load, after those writes"] = [ask("store.load", run_id=run["run_id"]) for run in changed + saved[1::37]]
    return found


def attribution(ask: Asker, saved: list[Json]) -> Json:
    """The index comes first, since a store may mend a row when its run is loaded, and the runtime loads none."""
    model = Model()
    model.runs = {run["run_id"]: run for run in saved}
    right = model.list_run_index()
    kinds = _kinds(ask, _distinct(right, "session_id"))
    discussions = _distinct((row for row in right if row["role"] == "discussion"), "session_id")
    automations = _distinct(right, "automation_id")
    latest = {name: ask.optional("store.latest_occurrence_row", _id, automation_id=name) for name in automations}
    found = {
        _KINDS: kinds,
        _DISCUSSIONS: [
            name for name in discussions if isinstance(kinds[name], list) and "discussion" not in kinds[name]
        ],
        "list_run_index": ask.rows(*_ATTRIBUTION),
        "a discussion's members": {name: ask.rows(session_id=name, role="discussion") for name in discussions},
        "an automation's runs": {name: ask.rows(automation_id=name) for name in automations},
        "latest_occurrence_row": latest,
        "the turn roots": ask.rows(root_only=True),
        **{f"the role {name}": ask.rows(role=name) for name in _distinct(right, "role")},
        **{
            f"the kind {name}": ask.rows(session_kind=name)
            for name in _distinct(right, "session_kind")
            if name != "chat"
        },
        "list_run_index, after a second opening": ask.rows(*_ATTRIBUTION, via="again"),
    }
    replays = (run for run in saved[::29] if "_meta" in run["vars"])
    return found | {"create_if_absent": [ask("store.create_if_absent", run=run) for run in replays]}


def chats(ask: Asker, saved: list[Json]) -> Json:
    """Only the sessions in which no automation has run."""
    others = _distinct((run for run in saved if "_meta" in run["vars"]), "session_id")
    sessions = sorted(set(_distinct(saved, "session_id")) - set(others))
    return {
        _KINDS: _kinds(ask, sessions),
        "a chat's rows": {name: ask.rows(*_HISTORY, "run_lifecycle", session_id=name) for name in sessions},
        "a chat's turns": {name: ask.rows(session_id=name, root_only=True) for name in sessions},
    }


def waits(ask: Asker, saved: list[Json]) -> Json:
    """Asked again once some of the waiting runs have gone on."""
    waiting = [run for run in saved if run["waiting"]]
    keys = sorted({run["waiting"]["wait_key"] for run in waiting} - {None})
    mailboxes = sorted({run["vars"].get("events_mailbox") for run in saved} - {None})
    listings: dict[str, Json] = {
        "list_runs": {"status": "waiting", "wait_reason": "event"},
        "list_due_wait_until": {"now_iso": _LATER},
        "list_event_waiters": {"wait_keys": keys},
        "list_event_waiters_by_prefix": {"prefix": "evt:"},
        "list_mailbox_runs": {"names": mailboxes},
    }

    def listed(when: str) -> Json:
        return {
            f"{name}{when}": ask.optional(f"store.{name}", _ids, limit=EVERYTHING, **params)
            for name, params in listings.items()
        } | {f"the waiting rows{when}": ask.rows("wait_reason", status="waiting")}

    def children(parent: str) -> Any:
        return ask.optional("store.list_children", lambda runs: sorted(_ids(runs)), parent_run_id=parent)

    def is_misreported(run: Json) -> Any:
        right = [run["status"], run["vars"].get("_runtime", {}).get("control", {}).get("paused", False)]
        return ask.optional("store.probe_control", lambda answer: answer not in (None, right), run_id=run["run_id"])

    found = listed("") | {
        "next_wait_deadline": ask.optional("store.next_wait_deadline"),
        "list_children": {parent: children(parent) for parent in _distinct(saved, "parent_run_id")},
        "whether probe_control is wrong": {
            run["run_id"]: is_misreported(run) for run in saved if not run["session_id"]
        },
    }
    for tick, run in enumerate(waiting[::7], 10**7):
        ask("store.update", run={**run, "status": "completed", "waiting": None, "updated_at": moment(tick)})
    return found | listed(", after some runs went on")


def index(ask: Asker, saved: list[Json]) -> Json:
    """Whatever a backfill may have had to write."""
    return attribution(ask, saved) | {"the rows": ask.rows(*_HISTORY, "run_lifecycle")} | waits(ask, saved)


def ledger(ask: Asker, appended: list[Json]) -> Json:
    """Each run's records, by every method. One more is then appended to each, and must come last."""
    run_ids = _distinct(appended, "run_id")
    keys = {each["run_id"]: each["idempotency_key"] for each in appended if each["status"] == "completed"}
    found: Json = {
        "metrics_many": ask.optional("ledger.metrics_many", run_ids=run_ids),
        "count_many": ask.optional("ledger.count_many", run_ids=run_ids),
        "find_completed_result": {
            run_id: ask.optional("ledger.find_completed_result", run_id=run_id, idempotency_key=key)
            for run_id, key in keys.items()
        },
    }
    for when in ("", ", after one more append"):
        found |= {
            f"list{when}": {each: ask("ledger.list", run_id=each) for each in run_ids},
            f"count{when}": {each: ask.optional("ledger.count", run_id=each) for each in run_ids},
            f"last_record{when}": {each: ask.optional("ledger.last_record", run_id=each) for each in run_ids},
            f"list_after{when}": {each: ask.optional("ledger.list_after", run_id=each, after=3) for each in run_ids},
        }
        if not when:
            found["append"] = [ask("ledger.append", records=[record("new", each)]) for each in run_ids]
    return found | {"list, after a second opening": ask("ledger.list", run_id=run_ids[0], via="again")}


def explained(got: Json, wanted: Json) -> str:
    """What the sessions' kinds show of the backfill, and who would suffer. Empty if they are right."""
    kinds = got.get(_KINDS, {})
    wrong = [name for name in kinds if kinds[name] != wanted[_KINDS][name]]
    if not wrong:
        return ""
    answers = {tuple(each) for each in kinds.values()}
    if answers <= {(None,), ()}:
        diagnosis = "no old session has a kind, as if nothing was backfilled"
    elif len(answers) == 1 and isinstance(kinds[wrong[0]], list):
        diagnosis = f"every old session is of the kind `{kinds[wrong[0]][0]}`, as if a default stood in for a backfill"
    else:
        diagnosis = (
            f"{len(wrong):,} of {len(kinds):,} old sessions have a wrong kind or none, as after a partial backfill"
        )
    if not (harmed := [name for name in got.get(_DISCUSSIONS, ()) if name not in wanted[_DISCUSSIONS]]):
        return diagnosis
    more = f" and {len(harmed) - _NAMED:,} more" if len(harmed) > _NAMED else ""
    return f"{diagnosis}. These discussions would start as chats: {', '.join(harmed[:_NAMED])}{more}"


def _kinds(ask: Asker, sessions: list[str]) -> Json:
    """As the runtime finds them."""

    def of_rows(rows: list[Json]) -> list[Any]:
        return sorted({row.get("session_kind") for row in rows}, key=str)

    if "session_kinds" in ask.capabilities:
        return {name: ask("store.session_kinds", session_id=name) for name in sessions}
    return {name: ask("store.list_run_index", of_rows, session_id=name, limit=EVERYTHING) for name in sessions}


def _value(row: Json, column: str) -> Any:
    value = row.get(column)
    return value.get("purpose") if column == "run_lifecycle" and isinstance(value, dict) else value


def _distinct(rows: Iterable[Json], column: str) -> list[str]:
    return sorted({row[column] for row in rows} - {None})


def _ids(rows: list[Json]) -> list[str]:
    return [row["run_id"] for row in rows]


def _id(row: Json | None) -> str | None:
    return row["run_id"] if row else None
