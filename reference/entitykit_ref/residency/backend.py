"""What the engine needs of whatever holds the models."""

from collections.abc import Mapping
from typing import Any, Protocol


class Model(Protocol):
    def generate(self, prompt: str) -> str:
        """Several threads may call this at once."""

    def unload(self) -> None:
        """Return the memory, or raise and stay usable. No call is running."""


class Backend(Protocol):
    in_process: bool
    """Its models live in this process, so they idle out. A server such as Ollama keeps its own time."""

    def load(self, model: str, options: Mapping[str, Any]) -> Model:
        """Load a new copy, or raise and leave nothing behind."""
