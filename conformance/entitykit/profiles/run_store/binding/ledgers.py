"""The `ledger.*` methods."""

from collections.abc import Callable
from functools import partial
from typing import Any

from entitykit.profiles.run_store.binding.models import Json, Models, mapping_json
from entitykit.profiles.run_store.binding.objects import FIRST, Factory, Objects
from entitykit.profiles.run_store.binding.reuse import LedgerReuse
from entitykit.serve.server import Method

OPTIONAL: dict[str, Callable[[Any], object]] = {
    "ledger_find_completed_result": lambda method: method("r", "k"),
    "ledger_count": lambda method: method("r"),
    "ledger_count_many": lambda method: method(["r"]),
    "ledger_last_record": lambda method: method("r"),
    "ledger_list_after": lambda method: method(run_id="r", after=0),
    "ledger_metrics_many": lambda method: method(["r"]),
    "ledger_append_chained": lambda method: method(None, None),  # Only how it fails matters.
    "ledger_subscribe": lambda method: method(print, run_id="nobody"),
    "ledger_subscribe_many": lambda method: method(print, run_id="nobody"),
    "ledger_delete": lambda method: method("nobody"),
}
"""Each capability that is one optional method, with a harmless call of it."""

# These answer plain JSON, and take their params by position.
_POSITIONAL = {
    "find_completed_result": ("run_id", "idempotency_key"),
    "count": ("run_id",),
    "count_many": ("run_ids",),
    "last_record": ("run_id",),
    "metrics_many": ("run_ids",),
    "delete": ("run_id",),
}


class Ledgers:
    def __init__(self, factory: Factory, models: Models) -> None:
        self.objects = Objects(factory)
        self._models = models

    def methods(self) -> dict[str, Method]:
        methods: dict[str, Method] = {name: partial(self._positional, name) for name in _POSITIONAL}
        methods |= {"open": self.objects.open, "append": self.append, "append_chained": self.append_chained}
        methods |= {"list": self.records, "list_after": self.list_after, "subscribe": self.subscribe}
        methods |= {"subscribe_many": self.subscribe_many, "habit": LedgerReuse(self.objects, self._models).habit}
        return {f"ledger.{name}": method for name, method in methods.items()}

    def append(self, records: list[Json], via: str = FIRST) -> None:
        for record in records:
            self.objects.method(via, "append")(self._models.record(record))

    def append_chained(self, records: list[Json], via: str = FIRST) -> None:
        for record in records:
            self.objects.method(via, "append_chained")(self._models.record(record), _chain_hash)

    def records(self, run_id: str, via: str = FIRST) -> list[Json | None]:
        return _dicts(self.objects.method(via, "list")(run_id))

    def list_after(self, via: str = FIRST, **page: Any) -> Json:
        records, cursor = self.objects.method(via, "list_after")(**page)
        return {"records": _dicts(records), "next_cursor": cursor}

    def subscribe(self, during: list[Json], after: list[Json], via: str = FIRST, **scope: Any) -> list[Json | None]:
        heard: list[Any] = []
        unsubscribe = self.objects.method(via, "subscribe")(heard.append, **scope)
        self.append(during, via)
        unsubscribe()
        self.append(after, via)
        return _dicts(heard)

    def subscribe_many(
        self, run_ids: list[str | None], records: list[Json], via: str = FIRST
    ) -> list[list[Json | None]]:
        subscribe = self.objects.method(via, "subscribe")
        heard: list[list[Any]] = [[] for _ in run_ids]
        scopes = ({} if run_id is None else {"run_id": run_id} for run_id in run_ids)
        unsubscribes = [subscribe(own.append, **scope) for own, scope in zip(heard, scopes, strict=True)]
        for record in records:
            self.append([record], via)
            if unsubscribes:
                unsubscribes.pop(0)()
        return [_dicts(own) for own in heard]

    def _positional(self, name: str, via: str = FIRST, **params: Any) -> Any:
        return self.objects.method(via, name)(*(params[key] for key in _POSITIONAL[name]))


def _dicts(records: Any) -> list[Json | None]:
    return [mapping_json(record, "a ledger record") for record in records]


def _chain_hash(record: Json, previous: str | None) -> str:
    return f"{previous or ''}/{record['step_id']}"
