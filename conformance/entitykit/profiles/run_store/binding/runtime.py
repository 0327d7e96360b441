"""The runtime's side, over a stand-in store that each request describes."""

import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from types import ModuleType
from typing import Any

from entitykit.profiles.run_store.binding.models import Json, Models
from entitykit.serve.ports import is_a
from entitykit.serve.server import Method, Refusal

_SCRIPTED = object()
"""The argument of an error that the stand-in was told to raise."""


class StandIn:
    """Its methods are attributes, so that it can be described anew and stay the same object."""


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
            return self._module.session_attribution(self._described(StandIn(), store, {}), session_id)

    def start_vars(self, store: Json, vars: Json, **ids: Any) -> Json:
        stand_in, runs = StandIn(), dict[str, Any]()
        for start in store.get("earlier", ()):
            with suppress(Refusal), _refusals():
                _empty(self._start(self._described(stand_in, start.pop("store"), runs), start.pop("vars"), **start))
        with _refusals():
            return self._start(self._described(stand_in, store, runs), vars, **ids)

    def _described(self, store: Any, described: Json, made: dict[str, Any]) -> Any:
        """`made` has the run objects of earlier descriptions, which the stand-in answers again as a cache would."""

        def list_run_index(*, limit: int = 100, **filters: Any) -> list[Json]:
            wanted = {column: value for column, value in filters.items() if value}
            return [row for row in described["rows"] if wanted.items() <= row.items()][:limit]

        runs = {run["run_id"]: made.setdefault(repr(run), self._models.run(run)) for run in described.get("runs", ())}
        store.__dict__ = {"load": runs.get}
        if "rows" in described:
            store.list_run_index = list_run_index
        if "kinds" in described:
            store.session_kinds = lambda session_id: frozenset(described["kinds"].get(session_id, ()))
        for method, error in described.get("raises", {}).items():
            if hasattr(store, method):
                setattr(store, method, partial(_raise, getattr(builtins, error)))
        return store


def _raise(kind: type[Exception], *_: object, **__: object) -> None:
    raise kind(_SCRIPTED)


def _empty(started: Json) -> None:
    """A run goes on to change its vars."""
    for part in (started.get("_runtime"), started.get("_meta"), started):
        if isinstance(part, dict):
            part.clear()


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not is_a(error, "SessionAttributionError") and error.args != (_SCRIPTED,):
            raise
        raise Refusal("session_attribution_failed", error, names=sorted(getattr(error, "lacks", ()))) from None
