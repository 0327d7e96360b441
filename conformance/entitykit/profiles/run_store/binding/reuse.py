"""More habits: the runtime changes its objects in place, and what it passes to a store may raise."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Any

from entitykit.profiles.run_store.binding.habits import LedgerHabits, StoreHabits
from entitykit.profiles.run_store.binding.models import Json
from entitykit.profiles.run_store.binding.objects import FIRST, has_method


def morph(old: Any, new: Any) -> Any:
    """`new`, in the very objects, dicts and lists of `old` wherever it has them."""
    if is_dataclass(old) and is_dataclass(new):
        for name, value in vars(new).items():
            setattr(old, name, morph(getattr(old, name, None), value))
    elif isinstance(old, dict) and isinstance(new, dict):
        members = {key: morph(old.get(key), value) for key, value in new.items()}
        old.clear()
        old.update(members)
    elif isinstance(old, list) and isinstance(new, list):
        old[:] = [*map(morph, old, new), *new[len(old) :]]
    else:
        return new
    return old


def _fail(*_: object) -> str:
    raise RuntimeError("the caller's own function failed")


class StoreReuse(StoreHabits):
    def _saved_in_place(self, runs: list[Json], loaded: bool) -> list[str]:
        """One object, the saved or the loaded one, is changed into each run and saved."""
        self._call("save", run := self._models.run(runs[0]))
        run = (loaded and self._call("load", run.run_id)) or run
        for members in runs[1:]:
            self._call("save", morph(run, self._models.run(members)))
        return []

    def _failed_saves(self, runs: list[Json]) -> list[str]:
        """Each run holds what is not JSON. It is unspecified whether the store takes it."""
        for members in runs:
            for method in ("save", "create_if_absent"):
                with suppress(Exception):
                    self._call(method, self._models.run({**members, "vars": {"a": "b", ("no", "key"): object()}}))
        return []


class LedgerReuse(LedgerHabits):
    def _appended_in_place(self, records: list[Json]) -> Iterator[str]:
        """One object is changed into each record and appended, as a step's is when it starts and when it ends."""
        record = None
        for members in records:
            self._objects.method(FIRST, "append")(record := morph(record, self._models.record(members)))
        yield from ()

    def _failed_appends(self, records: list[Json]) -> Iterator[str]:
        """Each record holds what is not JSON, and is then chained by a hash function that raises."""
        ledger = self._objects.get(FIRST)
        for members in records:
            with suppress(Exception):
                ledger.append(self._models.record({**members, "result": {("no", "key"): object()}}))
            if has_method(ledger, "append_chained"):
                with suppress(Exception):
                    ledger.append_chained(self._models.record(members), _fail)
        yield from ()

    def _unruly_subscribers(self, records: list[Json]) -> Iterator[str]:
        """Plain subscribers stand between one that leaves while it is called, one that raises, and one that reads."""
        ledger = self._objects.get(FIRST)
        heard: list[Any] = []
        note = heard.append
        unruly: list[Callable[[Any], object]] = [lambda _: leave[0](), _fail, lambda _: ledger.list("r")]
        leave = [ledger.subscribe(callback) for each in unruly for callback in (each, note)]
        for number, members in enumerate(records):
            if number == 1:
                leave[1]()  # The same function is still subscribed twice.
            with suppress(RuntimeError):
                ledger.append(self._models.record(members))
            if len(heard) != (listening := len(unruly) - bool(number)):
                yield f"{len(heard)} of {listening} subscribers heard record {number + 1}, beside unruly ones"
                return
            heard.clear()
