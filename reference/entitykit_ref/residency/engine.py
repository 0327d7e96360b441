"""The models of one process: it loads each once, counts their calls and locks, and unloads the idle ones.

Two things guard them. `_changed` is held for moments, around the bookkeeping. A model's *turn* is held while it is
loaded, unloaded or locked, and while a call starts on it; so these wait for each other, but not for other models.
"""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from entitykit_ref.residency.pairs import Pair
from entitykit_ref.residency.threads import AFTER_FORK, Sweeper
from entitykit_ref.text import is_number

DEFAULT_IDLE_UNLOAD_S = 3600.0

_log = logging.getLogger(__name__)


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


class LoadFailed(Exception):
    """The model is not resident, and could not be loaded."""


class UnloadFailed(Exception):
    """The model's memory was not returned, so it is still resident."""


@dataclass(eq=False)
class Owner:
    """Holds locks. Two owners with one label are still two."""

    label: str


@dataclass
class Locked(Exception):
    """These owners' locks keep a model from being unloaded."""

    owners: set[Owner]


@dataclass
class _Copy:
    model: Model
    idle_since: float
    last_used_at: float | None = None
    calls: list[int] = field(default_factory=list)  # The thread of each.


class IdleEngine:
    def __init__(self, backends: Mapping[str, Backend], clock: Callable[[], float] = time.time) -> None:
        """`backends` is keyed by provider, in lower case. `clock` gives epoch seconds."""
        self.idle_unload_s: float | None = DEFAULT_IDLE_UNLOAD_S
        self._backends = backends
        self._clock = clock
        self._changed = threading.Condition()
        self._copies: dict[Pair, _Copy] = {}
        self._turns: dict[Pair, int] = {}  # The thread that has each.
        self._locks: WeakKeyDictionary[Owner, set[Pair]] = WeakKeyDictionary()
        self._sweeper = Sweeper(self.sweep, DEFAULT_IDLE_UNLOAD_S)
        AFTER_FORK[self] = IdleEngine._after_fork

    def close(self) -> None:
        """Stop the background sweeper."""
        self._sweeper.stop()

    def set_idle_unload(self, seconds: object) -> None:
        """None or 0 turns the idle unload off. Anything but a finite number from 0 up raises `ValueError`."""
        if seconds is not None and not (is_number(seconds) and 0 <= seconds <= sys.float_info.max):
            raise ValueError(f"idle unload must be 0 or more seconds (0 or None turns it off), got {seconds!r}")
        with self._changed:
            self.idle_unload_s = float(seconds) if seconds else None
            self._sweeper.pace(self.idle_unload_s)

    def in_process(self, pair: Pair) -> bool:
        return self._backends[pair.provider].in_process

    def load(self, pair: Pair, options: Mapping[str, Any], lock_for: Owner | None = None) -> bool:
        """True if it was not resident before. No sweep can come between the load and the lock."""
        with self._turn(pair):
            loaded_new = self._load(pair, options)
            if lock_for:
                self._add_lock(pair, lock_for)
            return loaded_new

    @contextmanager
    def use(self, pair: Pair) -> Iterator[Model]:
        """The model, loaded if need be, and kept for the length of one call."""
        with self._turn(pair):
            self._load(pair, {})
            copy, caller = self._copies[pair], threading.get_ident()
            self._count_call(copy, copy.calls.append, caller)
        try:
            yield copy.model
        finally:
            self._count_call(copy, copy.calls.remove, caller)

    def unload(self, pair: Pair, owner: Owner, force: bool) -> bool:
        """True if it was resident. Running calls end first. Raises `Locked`, unless forced, or `UnloadFailed`."""
        with self._turn(pair):
            if not force and (owners := self._owners(pair)):
                raise Locked(owners)
            if resident := pair in self._copies:
                with self._changed:
                    self._changed.wait_for(lambda: not self._copies[pair].calls)
                self._unload(pair)
            self.unlock(pair, owner)
            return resident

    def lock(self, pair: Pair, owner: Owner) -> bool:
        """False if it is not resident."""
        with self._turn(pair):
            if resident := pair in self._copies:
                self._add_lock(pair, owner)
            return resident

    def unlock(self, pair: Pair, owner: Owner) -> None:
        with self._changed:
            self._locks.get(owner, set()).discard(pair)

    def locks(self, owner: Owner) -> set[Pair]:
        with self._changed:
            return set(self._locks.get(owner, ()))

    def pairs(self) -> list[Pair]:
        """Every model that is resident or locked."""
        with self._changed:
            locked = {pair for pairs in self._locks.values() for pair in pairs if pair not in self._copies}
            return [*self._copies, *locked]

    def status(self, pair: Pair, owner: Owner) -> dict[str, Any]:
        """What the model's row tells `owner`, at one moment."""
        with self._changed:
            copy, owners = self._copies.get(pair), self._owners(pair)
            status: dict[str, Any] = {
                "resident": bool(copy),
                "loaded": bool(copy),
                "state": "provider_loaded" if copy else "provider_not_loaded",
                "locked": owner in owners,
                "pinned": owner in owners,
            }
            if copy and self.in_process(pair):
                status["idle_unload_s"] = self.idle_unload_s
                status["last_used_at"] = copy.last_used_at
                status["idle_unload_at"] = self._deadline(pair)
                status["in_use"] = bool(copy.calls)
                status["locked_by"] = sorted({owner.label for owner in owners})
            return status

    def sweep(self) -> None:
        """Unload every model that is due. The background sweeper calls this, and so may anyone."""
        for pair in filter(self._is_due, self.pairs()):
            with self._turn(pair):
                try:
                    if self._is_due(pair):  # A call, a lock or another sweep may have had its turn first.
                        self._unload(pair)
                except UnloadFailed:
                    _log.exception("an idle model stays loaded")

    def _deadline(self, pair: Pair) -> float | None:
        copy = self._copies.get(pair)
        if not (copy and self.in_process(pair) and self.idle_unload_s) or copy.calls or self._owners(pair):
            return None
        return copy.idle_since + self.idle_unload_s

    def _is_due(self, pair: Pair) -> bool:
        with self._changed:
            deadline = self._deadline(pair)
        return deadline is not None and self._clock() >= deadline

    def _owners(self, pair: Pair) -> set[Owner]:
        with self._changed:
            return {owner for owner, pairs in self._locks.items() if pair in pairs}

    def _add_lock(self, pair: Pair, owner: Owner) -> None:
        with self._changed:
            self._locks.setdefault(owner, set()).add(pair)

    def _count_call(self, copy: _Copy, change: Callable[[int], None], caller: int) -> None:
        with self._changed:
            change(caller)
            copy.idle_since = copy.last_used_at = self._clock()
            self._changed.notify_all()

    @contextmanager
    def _turn(self, pair: Pair) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: pair not in self._turns)
            self._turns[pair] = threading.get_ident()
        try:
            yield
        finally:
            with self._changed:
                del self._turns[pair]
                self._changed.notify_all()

    def _load(self, pair: Pair, options: Mapping[str, Any]) -> bool:
        if pair in self._copies:
            return False
        if pair.provider not in self._backends:
            raise LoadFailed(f"Provider model load failed: there is no provider {pair.provider!r}")
        try:
            model = self._backends[pair.provider].load(pair.model, options)
        except Exception as error:
            raise LoadFailed(f"Provider model load failed: {error}") from error
        with self._changed:
            self._copies[pair] = _Copy(model, idle_since=self._clock())
        return True

    def _unload(self, pair: Pair) -> None:
        try:
            self._copies[pair].model.unload()
        except Exception as error:
            raise UnloadFailed(f"{pair} could not be unloaded: {error}") from error
        with self._changed:
            del self._copies[pair]

    def _after_fork(self) -> None:
        """The other threads are gone, with their calls and turns. A copy that one of them was changing is given up."""
        self._changed, survivor = threading.Condition(), threading.get_ident()
        for pair in [pair for pair, thread in self._turns.items() if thread != survivor]:
            del self._turns[pair]
            self._copies.pop(pair, None)
        for copy in self._copies.values():
            copy.calls = [thread for thread in copy.calls if thread == survivor]
        if not self._sweeper.stopped:
            self._sweeper = Sweeper(self.sweep, self.idle_unload_s)
