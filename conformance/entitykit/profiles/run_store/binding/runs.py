"""The `store.*` methods."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from entitykit.profiles.run_store.binding.models import Json, Models, mapping_json, row_columns
from entitykit.profiles.run_store.binding.objects import FIRST, Factory, Objects, has_method
from entitykit.profiles.run_store.binding.reuse import StoreReuse
from entitykit.serve.ports import is_a
from entitykit.serve.server import Method, Refusal

OPTIONAL: dict[str, Callable[[Any], object]] = {
    "session_kinds": lambda method: method("s"),
    "latest_occurrence_row": lambda method: method("a"),
    "list_runs": lambda method: method(),
    "list_due_wait_until": lambda method: method(now_iso="2026-01-01T00:00:00+00:00"),
    "list_children": lambda method: method(parent_run_id="r"),
    "list_event_waiters": lambda method: method(wait_keys=["k"]),
    "list_event_waiters_by_prefix": lambda method: method(prefix="k"),
    "list_mailbox_runs": lambda method: method(names=["m"]),
    "next_wait_deadline": lambda method: method(),
    "probe_control": lambda method: method("r"),
    "delete": lambda method: method("r"),
}
"""Each capability that is one optional method, with a harmless call of it."""

_REQUIRED = ("save", "update", "load", "list_run_index", "supports_create_if_absent", "create_if_absent")
_LISTINGS = [name for name in OPTIONAL if name.startswith("list_")]


class RunStores:
    """Every call gets objects made anew from its JSON, so the runner shares none with the store."""

    def __init__(self, factory: Factory, models: Models) -> None:
        self.objects = Objects(factory)
        self._models = models

    def methods(self) -> dict[str, Method]:
        methods: dict[str, Method] = {
            "open": self.objects.open,
            "habit": StoreReuse(self.objects, self._models).habit,
        }
        for name in (*_REQUIRED, *OPTIONAL):
            methods[name] = partial(self._runs, name) if name in _LISTINGS else getattr(self, name)
        return {f"store.{name}": method for name, method in methods.items()}

    def save(self, runs: list[Json], pause: float = 0, via: str = FIRST) -> None:
        for run in runs:
            if pause:
                time.sleep(pause)
            self.objects.method(via, "save")(self._models.run(run))

    def update(self, run: Json, via: str = FIRST) -> None:
        """As the runtime saves: it changes the loaded object, which may be the one in the store's cache."""
        wanted = self._models.run(run)
        loaded = self.objects.method(via, "load")(wanted.run_id)
        if loaded is not None:
            loaded.vars.clear()
            loaded.vars.update(vars(wanted).pop("vars"))
            for name, value in vars(wanted).items():
                setattr(loaded, name, value)
        self.objects.method(via, "save")(wanted if loaded is None else loaded)

    def load(self, run_id: str, via: str = FIRST) -> Json | None:
        return self._models.run_json(self.objects.method(via, "load")(run_id))

    def delete(self, run_id: str, via: str = FIRST) -> Any:
        return self.objects.method(via, "delete")(run_id)

    def supports_create_if_absent(self, via: str = FIRST) -> bool:
        store = self.objects.get(via)
        return has_method(store, "supports_create_if_absent") and bool(store.supports_create_if_absent())

    def create_if_absent(self, run: Json, via: str = FIRST) -> Json:
        try:
            stored, created = self.objects.method(via, "create_if_absent")(self._models.run(run))
        except Exception as error:
            if not is_a(error, "RunIdentityConflict") and getattr(error, "reason_code", None) != "identity_conflict":
                raise
            details = {name: getattr(error, name, None) for name in ("run_id", "field", "existing", "requested")}
            raise Refusal("identity_conflict", error, **details) from None
        return {"run": self._models.run_json(stored), "created": created}

    def list_run_index(self, via: str = FIRST, **filters: Any) -> list[Json | None]:
        return [_row(row) for row in self.objects.list_run_index(via, **self._models.arguments(filters))]

    def session_kinds(self, session_id: str, via: str = FIRST) -> list[Any]:
        return sorted(set(self.objects.method(via, "session_kinds")(session_id)), key=str)

    def latest_occurrence_row(self, automation_id: str, via: str = FIRST) -> Json | None:
        return _row(self.objects.method(via, "latest_occurrence_row")(automation_id))

    def next_wait_deadline(self, via: str = FIRST) -> Any:
        return self.objects.method(via, "next_wait_deadline")()

    def probe_control(self, run_id: str, via: str = FIRST) -> Any:
        return self.objects.method(via, "probe_control")(run_id)

    def _runs(self, name: str, via: str = FIRST, **filters: Any) -> list[Json | None]:
        runs = self.objects.method(via, name)(**self._models.arguments(filters))
        return [self._models.run_json(run) for run in runs]


def _row(row: object) -> Json | None:
    columns = mapping_json(row, "an index row")
    return columns and row_columns(columns)
