"""AbstractRuntime's classes where it is installed, and otherwise whether a store has looked for them."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_PACKAGE = "abstractruntime"


class Presence:
    missed = False
    """The store's code tried to import the runtime, which is not there."""

    def class_named(self, module: str, name: str) -> type:
        """The reference's class stands in for the runtime's, since it becomes that where the runtime is in use."""
        found: type = getattr(
            sys.modules.get(f"{_PACKAGE}.{module}") or importlib.import_module("entitykit_ref.run_store"), name
        )
        return found

    @contextmanager
    def watching(self) -> Iterator[None]:
        """As the last finder, this object is asked only for the modules that no other has."""
        sys.meta_path.append(self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        self.missed |= name.partition(".")[0] == _PACKAGE


RUNTIME = Presence()
