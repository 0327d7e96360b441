"""The scripted backend of `spec/residency.md`: models that hold no weights, and that a case can hold up or fail."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from itertools import cycle
from typing import Any

PROVIDERS = {"mlx": True, "huggingface": True, "ollama": False}
"""Whether each one's models live in the process."""


class ScriptedFailure(Exception):
    def __str__(self) -> str:
        return "scripted failure"


_FAILURES = [
    type("ScriptedFailure", (ScriptedFailure, kind), {})
    for kind in (RuntimeError, OSError, TimeoutError, ValueError, KeyError, TypeError, MemoryError, ImportError)
]
"""A real backend raises all of these, so the scripted one takes them in turn."""


class Stage:
    """What the models of one case have been told to do, and what has happened to them."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.copies: Counter[str] = Counter()
        self.held: list[str] = []
        self.loads = self.doubled = self.interrupted = 0
        self.options: Mapping[str, Any] = {}
        self._script: dict[str, str] = {}
        self._failures = cycle(_FAILURES)

    def backends(self) -> dict[str, "ScriptedBackend"]:
        return {provider: ScriptedBackend(self, provider, in_process) for provider, in_process in PROVIDERS.items()}

    def report(self) -> dict[str, Any]:
        with self.changed:
            return {
                "copies": sorted(self.copies.elements()),
                "held": sorted(self.held),
                "loads": self.loads,
                "options": self.options,
                "doubled": self.doubled,
                "interrupted": self.interrupted,
            }

    def script(self, operation: str, to: str) -> None:
        with self.changed:
            self._script[operation] = to
            self.changed.notify_all()

    def clear_script(self) -> None:
        with self.changed:
            self._script.clear()
            self.changed.notify_all()

    def wake(self) -> None:
        with self.changed:
            self.changed.notify_all()

    def wait_for(self, condition: Callable[[], bool]) -> None:
        with self.changed:
            self.changed.wait_for(condition)

    def perform(self, operation: str) -> None:
        """Work, fail or wait, as scripted. The caller holds `changed`."""
        self.held.append(operation)
        self.changed.notify_all()
        self.changed.wait_for(lambda: self._script.get(operation) != "hold")
        self.held.remove(operation)
        if self._script.get(operation) == "fail":
            if operation.startswith("call "):
                del self._script[operation]  # It fails once, so that a retry shows as a success.
            raise next(self._failures)()


@dataclass(eq=False)
class ScriptedModel:
    stage: Stage
    name: str
    usable: bool = True
    calls: int = 0

    def generate(self, prompt: str) -> str:
        with self.stage.changed:
            self.stage.interrupted += not self.usable
            self.calls += 1
            try:
                self.stage.perform(f"call {prompt}")
            finally:
                self.calls -= 1
        return self.name

    def unload(self) -> None:
        with self.stage.changed:
            self.stage.interrupted += self.calls
            self.usable = False
            try:
                self.stage.perform(f"unload {self.name}")
            except ScriptedFailure:
                self.usable = True
                raise
            self.stage.copies[self.name] -= 1


@dataclass
class ScriptedBackend:
    stage: Stage
    provider: str
    in_process: bool

    def load(self, model: str, options: Mapping[str, Any]) -> ScriptedModel:
        stage, copy = self.stage, ScriptedModel(self.stage, f"{self.provider}/{model}")
        with stage.changed:
            stage.loads += 1
            stage.options = deepcopy(dict(options))
            stage.doubled += stage.copies[copy.name] > 0
            stage.copies[copy.name] += 1
            try:
                stage.perform(f"load {copy.name}")
            except ScriptedFailure:
                stage.copies[copy.name] -= 1
                raise
        return copy
