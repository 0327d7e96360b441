"""The `runtime.*` methods: the installed AbstractRuntime, at work on the case's store or ledger."""

import gc
import importlib
import importlib.metadata
from contextlib import suppress
from typing import Any

from entitykit.profiles.run_store.binding.objects import FIRST, Objects
from entitykit.profiles.run_store.workflows import USES, NotDriven, drive
from entitykit.profiles.run_store.workflows.use import Surprise
from entitykit.serve.server import Method, describe

_LATE_IMPORTS = ("abstractruntime.utils", "abstractruntime.automations", "abstractruntime.visualflow_compiler")


def runtime_name() -> str:
    try:
        return f"AbstractRuntime {importlib.metadata.version('abstractruntime')}"
    except importlib.metadata.PackageNotFoundError:
        return f"AbstractRuntime {getattr(importlib.import_module('abstractruntime'), '__version__', 'from source')}"


class Driver:
    """`subjects` has the objects of the `store`, of the `ledger`, or both."""

    def __init__(self, subjects: dict[str, Objects], *, durable: bool) -> None:
        self._subjects = subjects
        self._durable = durable

    def methods(self) -> dict[str, Method]:
        return {"runtime.load": self.load, "runtime.drive": self.drive}

    def load(self) -> None:
        """What the runtime imports in the middle of a tick, so that a slow import is not taken for a slow store."""
        for module in _LATE_IMPORTS:
            with suppress(Exception):
                importlib.import_module(module)
        gc.freeze()

    def drive(self, use: str, home: str) -> dict[str, str] | None:
        objects = self._subjects[USES[use].subject]
        objects.open(home)

        def reopened() -> Any:
            if self._durable:
                objects.close()
            return objects.get(FIRST)

        try:
            drive(USES[use], reopened)
        except NotDriven as reason:
            return {"skipped": str(reason)}
        except Surprise as surprise:
            return {"what": surprise.what, "expected": repr(surprise.expected), "got": repr(surprise.got)}
        except Exception as error:
            return {"raised": describe(error)}
        return None
