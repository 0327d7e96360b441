"""The objects that a factory has made for the current case."""

import gc
import inspect
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

Factory = Callable[[Path], Any]
FIRST = "first"
_KEYWORDS = ("root_only", "oldest_first", "automation_id", "role", "session_kind")


class MissingMethod(Exception):
    """The object lacks a method that the spec requires."""


class Objects:
    def __init__(self, factory: Factory) -> None:
        self._factory = factory
        self._open: dict[str, Any] = {}
        gc.freeze()  # Keeps the imported modules out of the collection that each case begins with.

    def open(self, home: str) -> None:
        """Begin a case. The last case's objects go first, so that their files and connections do not pile up."""
        self.close()
        self._home = Path(home)
        self.get(FIRST)

    def close(self) -> None:
        if self._open:
            while self._open:
                release(self._open.popitem()[1])
            gc.collect()

    def get(self, via: str) -> Any:
        """The object of this name, made on first use."""
        if via not in self._open:
            self._open[via] = self._factory(self._home)
        return self._open[via]

    def method(self, via: str, name: str) -> Any:
        if not has_method(store := self.get(via), name):
            raise MissingMethod(f"{type(store).__name__} has no {name}(): add that method")
        return getattr(store, name)

    def list_run_index(self, via: str, **filters: Any) -> Any:
        """The keywords that the method lacks are one cause, whichever of them a call uses."""
        method = self.method(via, "list_run_index")
        try:
            return method(**filters)
        except TypeError:
            lacking = [keyword for keyword in _KEYWORDS if not _takes(method, keyword)]
            if filters.keys().isdisjoint(lacking):
                raise
            raise TypeError(f"list_run_index() lacks the keywords {', '.join(lacking)}") from None


def _takes(method: Callable[..., object], keyword: str) -> bool:
    parameters = inspect.signature(method).parameters
    return keyword in parameters or any(each.kind is each.VAR_KEYWORD for each in parameters.values())


def has_method(store: object, name: str) -> bool:
    return callable(getattr(store, name, None))


def release(store: Any) -> None:
    """`close` is no part of the contract, so it may be missing, and may fail now that the directory is gone."""
    with suppress(Exception):
        store.close()
