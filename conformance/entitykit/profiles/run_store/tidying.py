"""Leaves a store's server as it was found, as far as `--cleanup` allows, and counts what stays."""

import threading
from collections.abc import Iterable, Mapping
from pathlib import Path

from entitykit.contract import SCRATCH_VARIABLE
from entitykit.profiles.run_store.target import DONE, SAMPLES
from entitykit.text import plural
from entitykit.wire.connection import Connection
from entitykit.wire.messages import AdapterFault
from entitykit.wire.target import DEFAULT_TIMEOUT, python_adapter
from entitykit.wire.visit import Visit


class Tidying(Visit):
    """The function runs in a process of its own, which no case kills and no interrupt ends."""

    def __init__(self, cleanup: str | None, volatile: bool, environment: Mapping[str, str], timeout: float) -> None:
        self._cleanup, self._volatile, self._environment = cleanup, volatile, environment
        self._timeout = max(timeout, DEFAULT_TIMEOUT)
        self._samples = Path(environment[SCRATCH_VARIABLE], SAMPLES)
        self._cleaner: Connection | None = None
        self._guard = threading.Lock()
        self._handled: set[Path] = set()
        self._closes = True
        self._left, self._trouble = 0, ""
        self.done_with([], [], keep=False)

    def done_with(self, directories: Iterable[Path], connections: Iterable[Connection], *, keep: bool) -> None:
        for connection in (each for each in connections if each.reusable and self._closes):
            try:  # An open connection may keep a database from being dropped.
                connection.send("close", {})
                connection.receive()
            except AdapterFault:
                self._closes = False  # It is left to the next case to close, and so to report the hang.
        self._handle(directories, keep=keep)
        if self._cleanup:
            self._handle(mark.with_suffix("") for mark in self._samples.glob(f"*{DONE}"))

    def end(self, directories: Iterable[Path]) -> None:
        self._handle([*directories, *self._samples.glob("*/")])
        with self._guard:
            self._cleanup = None
            if self._cleaner:
                self._cleaner.close(grace=1)

    def notes(self) -> list[str]:
        left = plural(self._left, "store")
        if self._trouble:
            return [f"--cleanup failed, so {left} may be left: {self._trouble}"]
        advice = "--cleanup MODULE:FUNCTION removes them"
        return [f"If the data is on a server, this run left {left} there; {advice}."] if self._left else []

    def _handle(self, directories: Iterable[Path], *, keep: bool = False) -> None:
        with self._guard:
            for directory in {each for each in directories if each.suffix != DONE} - self._handled:
                self._handled.add(directory)
                if (keep or not self._clean(directory)) and not self._volatile:
                    self._left += 1

    def _clean(self, directory: Path) -> bool:
        if not self._cleanup:
            return False
        command = python_adapter("entitykit.profiles.run_store.binding.cleaning", self._cleanup)
        self._cleaner = self._cleaner or Connection(command, self._environment, self._timeout)
        try:
            self._cleaner.send("cleanup", {"directory": str(directory)})
            trouble = self._cleaner.receive().get("crash")
        except AdapterFault as fault:
            trouble, self._cleanup = fault.cause, None
        self._trouble = self._trouble or trouble or ""
        return not trouble
