"""The runtime's side, over a stand-in store that each request describes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType, SimpleNamespace
from typing import Any

from entitykit.profiles.run_store.binding.models import Json, Models
from entitykit.serve.ports import is_a
from entitykit.serve.server import Method, Refusal


class Runtime:
    """`module` has upstream's attribution functions; `start(store, vars, **ids)` gives a new run's vars."""

    def __init__(self, module: ModuleType, models: Models, start: Callable[..., Json]) -> None:
        self._module = module
        self._models = models
        self._start = start

    def methods(self) -> dict[str, Method]:
        return {
            "session_attribution": self.session_attribution,
            "start_vars": self.start_vars,
            "row_matches": self._module.row_matches,
            "latest_occurrence_of": self._module.latest_occurrence_of,
        }

    def session_attribution(self, store: Json, session_id: str) -> Any:
        with _refusals():
            return self._module.session_attribution(self._stand_in(store), session_id)

    def start_vars(self, store: Json, vars: Json, **ids: Any) -> Json:
        with _refusals():
            return self._start(self._stand_in(store), vars, **ids)

    def _stand_in(self, described: Json) -> SimpleNamespace:
        def list_run_index(*, limit: int = 100, **filters: Any) -> list[Json]:
            wanted = {column: value for column, value in filters.items() if value}
            return [row for row in described["rows"] if wanted.items() <= row.items()][:limit]

        store = SimpleNamespace(load={run["run_id"]: self._models.run(run) for run in described.get("runs", ())}.get)
        if "rows" in described:
            store.list_run_index = list_run_index
        if "kinds" in described:
            store.session_kinds = lambda session_id: frozenset(described["kinds"].get(session_id, ()))
        return store


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except LookupError as error:
        if not is_a(error, "SessionAttributionError"):
            raise
        raise Refusal("session_attribution_failed", error, names=sorted(getattr(error, "lacks", ()))) from None
