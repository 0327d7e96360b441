"""`store.habit` and `ledger.habit`: what the Python runtime does with a store, and JSON cannot show.

Each habit answers a sentence for each thing that the runtime would trip over, or None when it cannot tell.
"""

import inspect
import json
import sys
import threading
from collections.abc import Iterator
from dataclasses import asdict, fields, is_dataclass
from enum import Enum
from typing import Any

from entitykit.profiles.run_store.binding.models import Json, Models, row_columns
from entitykit.profiles.run_store.binding.objects import FIRST, Objects, has_method
from entitykit.profiles.run_store.binding.presence import RUNTIME

_PROTOCOLS_SKIP_GETATTR = sys.version_info >= (3, 12)
_TIME = "2026-01-01T00:00:00+00:00"
# It has no float, so a whole float in an answer was an integer.
_VALUE = {"list": [1, ["a"], {"object": {}}], "text": "a", "time": _TIME, "yes": True}
_RUN = {
    "run_id": "r",
    "workflow_id": "w",
    "status": "waiting",
    "current_node": "n",
    "session_id": "s",
    "parent_run_id": "p",
    "created_at": _TIME,
    "updated_at": _TIME,
    "output": _VALUE,
    "waiting": {"reason": "event", "wait_key": "k", "until": _TIME, "choices": ["yes"], "details": _VALUE},
    "vars": {
        **_VALUE,
        "events_mailbox": ["m"],
        "_run_lifecycle": {"purpose": "draft_test"},
        "_meta": {"occurrence": {"automation_id": "a", "occurrence_index": 1}},
    },
}
_RECORD = {
    "run_id": "r",
    "step_id": "s",
    "node_id": "n",
    "status": "completed",
    "started_at": _TIME,
    "effect": {"type": "llm_call", "payload": _VALUE},
    "result": _VALUE,
    "idempotency_key": "k",
}
_NUMBERS = [1, 1.0, 1e22, -0.0, 0.1, 2**70]
_LISTINGS: dict[str, Json] = {
    "list_runs": {},
    "list_due_wait_until": {"now_iso": _TIME},
    "list_children": {"parent_run_id": "p"},
    "list_event_waiters": {"wait_keys": ["k"]},
    "list_event_waiters_by_prefix": {"prefix": "k"},
    "list_mailbox_runs": {"names": ["m"]},
}
_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}


class StoreHabits:
    def __init__(self, objects: Objects, models: Models) -> None:
        self._objects = objects
        self._models = models

    def habit(self, name: str, **details: Any) -> list[str] | None:
        complaints: list[str] | None = getattr(self, f"_{name}")(**details)
        return complaints

    def _call(self, method: str, /, *arguments: Any, **keywords: Any) -> Any:
        return self._objects.method(FIRST, method)(*arguments, **keywords)

    def _stored(self, method: str, via: str, /, *arguments: Any, **keywords: Any) -> Any:
        """What a method answers about the sample run."""
        self._call("save", self._models.run(_RUN))
        return self._objects.method(via, method)(*arguments, **keywords)

    def _live_objects(self) -> list[str]:
        run: Any = self._stored("load", FIRST, "r") or self._models.run(_RUN)
        try:
            run._runtime_run_store = self._objects.get(FIRST)
            run._runtime_event_inbox = threading.Lock()
            run._runtime_run_id = run.run_id
            run.current_node = "next"
        except AttributeError:
            return [f"the {type(run).__name__} that `load` answers takes no new attribute"]
        self._call("save", run)
        saved = getattr(self._call("load", "r"), "current_node", None) == "next"
        return [] if saved else ["a run with live objects on it was not saved"]

    def _run_types(self, via: str = FIRST) -> list[str]:
        return list(_strangers_in_run(self._stored("load", via, "r"), "load()"))

    def _listing_types(self, method: str, via: str = FIRST) -> list[str]:
        runs = self._stored(method, via, **_LISTINGS[method])
        if not isinstance(runs, list):
            return [_stranger(runs, f"{method}()", "a list")]
        return [complaint for run in runs for complaint in _strangers_in_run(run, f"{method}()[0]")]

    def _row_types(self, via: str = FIRST) -> list[str]:
        rows = self._stored("list_run_index", via)
        if not isinstance(rows, list):
            return [_stranger(rows, "list_run_index()", "a list")]
        return [complaint for row in rows for complaint in _strangers_in_row(row, "list_run_index()[0]")]

    def _latest_types(self, via: str = FIRST) -> list[str]:
        return list(_strangers_in_row(self._stored("latest_occurrence_row", via, "a"), "latest_occurrence_row()"))

    def _filter(self, keyword: str, collection: str) -> list[str]:
        values = ["occurrence", "descendant", "a"]
        self._call("save", self._models.run(_RUN))
        usual = len(list(self._objects.list_run_index(FIRST, **{keyword: values})))
        found = len(list(self._objects.list_run_index(FIRST, **{keyword: _COLLECTIONS[collection](values)})))
        return [] if found == usual else [f"`{keyword}` selects {usual} as a list, and {found} as a {collection}"]

    def _conflict_class(self) -> list[str] | None:
        self._call("save", self._models.run(_RUN))
        create = self._objects.method(FIRST, "create_if_absent")
        try:
            with RUNTIME.watching():
                create(self._models.run({**_RUN, "workflow_id": "other"}))
        except Exception as error:
            return self._foreign(error, "core.run_identity", "RunIdentityConflict")
        return None

    def _wait_class(self, via: str = FIRST) -> list[str] | None:
        with RUNTIME.watching():
            waiting = getattr(self._stored("load", via, "r"), "waiting", None)
        return self._foreign(waiting, "core.models", "WaitState") if waiting else None

    def _foreign(self, value: object, module: str, name: str) -> list[str] | None:
        """Without the runtime, a store that looked for it may well use its class where it is there."""
        if isinstance(value, RUNTIME.class_named(module, name)):
            return []
        if RUNTIME.missed:
            return None
        kind = type(value)
        return [f"{kind.__module__}.{kind.__qualname__} is no abstractruntime.{module}.{name}"]

    def _declared(self) -> list[str]:
        store = self._objects.get(FIRST)
        return [
            f"{type(store).__name__} has `{name}` only through `__getattr__`"
            for name in ("list_runs", "list_due_wait_until", "list_children")
            if _PROTOCOLS_SKIP_GETATTR and has_method(store, name) and inspect.getattr_static(store, name, None) is None
        ]


class LedgerHabits:
    def __init__(self, objects: Objects, models: Models) -> None:
        self._objects = objects
        self._models = models

    def habit(self, name: str, **details: Any) -> list[str]:
        return list(getattr(self, f"_{name}")(**details))

    def _record_types(self, method: str, via: str = FIRST) -> Iterator[str]:
        self._objects.method(FIRST, "append")(self._models.record(_RECORD))
        arguments = ("r", "k") if method == "find_completed_result" else ("r",)
        answer = self._objects.method(via, method)(*arguments)
        # The runtime compares a record's status with `==`, so it may be an enum.
        return _strangers(answer, f"{method}()", enums=True)

    def _hashed(self, via: str = FIRST) -> Iterator[str]:
        record = self._models.record({**_RECORD, "result": {"numbers": _NUMBERS, "none": None}})
        hashed = asdict(record)
        self._objects.method(FIRST, "append")(record)
        return self._unlike(hashed, via)

    def _hashed_in_chain(self, via: str = FIRST) -> Iterator[str]:
        hashed: Json = {}

        def compute_hash(members: Json, previous: str | None) -> str:
            hashed.update(members, prev_hash=previous, record_hash="hash", signature=None)
            return "hash"

        self._objects.method(FIRST, "append_chained")(self._models.record(_RECORD), compute_hash)
        return self._unlike(hashed, via)

    def _unlike(self, hashed: Json, via: str) -> Iterator[str]:
        """How the listed record's JSON text differs from that of the record that was hashed."""
        for listed in self._objects.method(via, "list")("r"):
            for key in sorted({*hashed, *listed} - _unhashed_keys()):
                if key not in listed or key not in hashed:
                    yield f"`list` {'adds' if key in listed else 'drops'} the key `{key}`"
                elif (after := _text(listed[key])) != (before := _text(hashed[key])):
                    yield f"`{key}` was hashed as {before}, and is listed as {after}"

    def _chain_heard(self) -> Iterator[str]:
        heard: list[Any] = []
        self._objects.method(FIRST, "subscribe")(heard.append)
        self._objects.method(FIRST, "append_chained")(self._models.record(_RECORD), lambda members, previous: "hash")
        if len(heard) != 1:
            yield f"a subscriber heard one chained append {len(heard)} times"


def _unhashed_keys() -> set[str]:
    """A runtime whose own ledgers add `seq` leaves it out of the hash."""
    chain = sys.modules.get("abstractruntime.storage.ledger_chain")
    digests = [chain.compute_record_hash(record=each, prev_hash=None) for each in ({}, {"seq": 1})] if chain else []
    return {"record_hash", "signature", *(["seq"] if len(set(digests)) == 1 else [])}


def _text(value: object) -> str:
    return json.dumps(value, sort_keys=True, default=repr)


def _strangers_in_run(run: Any, path: str) -> Iterator[str]:
    for model, place in ((run, path), (getattr(run, "waiting", None), f"{path}.waiting")):
        if is_dataclass(model):
            for name in (field.name for field in fields(model) if field.name != "waiting"):
                yield from _strangers(getattr(model, name), f"{place}.{name}", enums=name in ("status", "reason"))
        elif model is not None:
            yield _stranger(model, place, "a data class")


def _strangers_in_row(row: object, path: str) -> Iterator[str]:
    return _strangers(row_columns(row) if isinstance(row, dict) else row, path)


def _strangers(value: object, path: str, *, enums: bool = False) -> Iterator[str]:
    """The places where a value is not of the type that `json.loads` gives."""
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _strangers(member, f"{path}[{key!r}]", enums=enums)
    elif isinstance(value, str):
        if str(value) != value and not (enums and isinstance(value, Enum)):
            yield _stranger(value, path, "plain text")
    elif value is not None and not isinstance(value, int):
        yield _stranger(value, path, "a dict, a list, a str or an int, as it was given")


def _stranger(value: object, path: str, wanted: str) -> str:
    return f"{path} is of type {type(value).__name__}, and the runtime needs {wanted}"
