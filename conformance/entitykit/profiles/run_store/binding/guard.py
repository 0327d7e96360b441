"""Makes sure that a new directory gives an empty store, since the cases write thousands of runs into it."""

import gc
import signal
import sys
import uuid
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path, PosixPath
from typing import Any, ClassVar, NoReturn

from entitykit.profiles.run_store.binding import samples
from entitykit.profiles.run_store.binding.models import Models
from entitykit.profiles.run_store.binding.objects import Factory, release
from entitykit.serve.server import Unavailable

_PATIENCE = 2.0
_IN_MEMORY = {"builtins", "collections", "datetime", "itertools", "re", "sys", "time", "_abc", "_json", "_thread"}
"""Modules whose C functions reach no file or server."""


class Guard:
    """For a factory of run stores."""

    def __init__(self, name: str, factory: Factory, models: Models, volatile: bool) -> None:
        self._name, self._factory, self._models, self._volatile = name, factory, models, volatile
        self._id = f"entitykit-{uuid.uuid4()}"

    def lists_anything(self, store: Any) -> bool:
        return bool(
            _quietly(lambda: list(store.list_run_index(limit=1))) or _quietly(lambda: list(store.list_runs(limit=1)))
        )

    def write(self, store: Any) -> None:
        store.save(
            self._models.run({"run_id": self._id, "workflow_id": "w", "status": "completed", "current_node": "n"})
        )

    def read(self, store: Any) -> bool:
        return bool(store.load(self._id).run_id == self._id)

    def look(self, cleanups: ExitStack) -> None:
        """All that can be told without writing."""
        self._one, self._other = (cleanups.enter_context(samples.new_directory()) for _ in range(2))
        directory = _Watched(self._one)
        _Watched.used = False
        self._store = self._open(directory)
        cleanups.callback(lambda: release(vars(self).pop("_store")))
        kept = weakref.ref(directory)
        del directory
        if self.lists_anything(self._store):
            self._refuse("gave a store that already holds runs, for a new directory. Nothing was written")
        if not (self._volatile or _Watched.used or kept()) and self._keeps_data_elsewhere():
            self._refuse("ignores its directory. Nothing was written (if the store keeps nothing, add --volatile)")

    def try_a_write(self) -> None:
        """For a factory that uses its directory, but not to tell stores apart."""
        _quietly(lambda: self.write(self._store))
        other = self._open(self._other)
        if _quietly(lambda: self.read(other)):
            _quietly(lambda: self._store.delete(self._id))
            left = f"; remove the run {self._id}" if _quietly(lambda: self.read(other)) else ", and is deleted again"
            self._refuse(f"gave the same data for two directories. One entry was written to find that out{left}")
        release(other)

    def _keeps_data_elsewhere(self) -> bool:
        """One that only forgets everything can do no harm, and its cases will say so."""
        called: set[str] = set()

        def note(frame: object, event: str, function: Any) -> None:
            if event == "c_call" and function.__name__ not in ("urandom", "getpid"):
                called.add(function.__module__ or _owner(function).__module__)

        sys.setprofile(note)
        try:
            other = self._open(self._other)
            _quietly(lambda: self.read(other))
        finally:
            sys.setprofile(None)
        release(other)
        return other is self._store or not called <= {*_IN_MEMORY, "_signal"}

    def _open(self, directory: Path) -> Any:
        return samples.made(self._name, self._factory, directory)

    def _refuse(self, what: str) -> NoReturn:
        raise Unavailable(
            f"{self._name} {what}.\n"
            "Each directory must stand for an empty store of its own: name a file, a schema or a key prefix after it.\n"
            "To examine existing runs, use `entitykit audit-store`, which only reads."
        )


class LedgerGuard(Guard):
    def lists_anything(self, store: Any) -> bool:
        """A ledger cannot list its runs, but reading may be what first uses the directory."""
        _quietly(lambda: self.read(store))
        return False

    def write(self, store: Any) -> None:
        store.append(self._models.record({"run_id": self._id, "step_id": "s", "node_id": "n", "status": "completed"}))

    def read(self, store: Any) -> bool:
        return bool(store.list(self._id))


def require_empty_stores(guards: Sequence[Guard]) -> None:
    with ExitStack() as cleanups:
        for guard in guards:
            guard.look(cleanups)
        for guard in guards:
            guard.try_a_write()
    gc.collect()  # A store without `close` lets go of its connections only now.


class _Watched(PosixPath):
    """A path that notes whether anything is done with it, other than to make sure that it is there."""

    used: ClassVar[bool] = False

    def __getattribute__(self, name: str) -> Any:
        _Watched.used |= name not in ("__class__", "mkdir")
        return super().__getattribute__(name)

    def mkdir(self, *arguments: Any, **options: Any) -> None:
        used = _Watched.used
        super().mkdir(*arguments, **options)
        _Watched.used = used


def _owner(method: Any) -> type:
    """The built-in class that a C method comes from."""
    kind = method.__self__ if isinstance(method.__self__, type) else type(method.__self__)
    return next((base for base in kind.__mro__ if method.__name__ in vars(base)), type)


class _TooLong(BaseException):
    pass


def _quietly(call: Callable[[], object]) -> object:
    """None if it fails or hangs, which the cases will report. It runs on this thread, as some connections demand."""

    def give_up(*_: object) -> NoReturn:
        raise _TooLong

    usual = signal.signal(signal.SIGALRM, give_up)
    try:
        with suppress(Exception, SystemExit, _TooLong):
            signal.setitimer(signal.ITIMER_REAL, _PATIENCE)
            return call()
        return None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)
