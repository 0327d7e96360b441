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
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from entitykit_ref.residency.backend import Backend, Model
from entitykit_ref.residency.errors import LoadFailed, UnloadFailed
from entitykit_ref.residency.pairs import Pair
from entitykit_ref.residency.sweeper import Sweeper
from entitykit_ref.text import is_number

DEFAULT_IDLE_UNLOAD_S = 3600.0

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Owner:
    """Holds locks. Two owners with one label are still two."""

    label: str


class Locked(Exception):
    """These owners' locks keep a model from being unloaded."""

    def __init__(self, owners: set[Owner]) -> None:
        self.owners = owners


class State(NamedTuple):
    resident: bool
    owners: set[Owner]
    idle_fields: dict[str, Any]
    """The five fields of a resident in-process model's row; empty for any other."""


@dataclass
class _Copy:
    model: Model
    idle_since: float
    last_used_at: float | None = None
    calls: int = 0


class IdleEngine:
    def __init__(self, backends: Mapping[str, Backend], clock: Callable[[], float] = time.time) -> None:
        """`backends` is keyed by provider, in lower case. `clock` gives epoch seconds."""
        self.idle_unload_s: float | None = DEFAULT_IDLE_UNLOAD_S
        self._backends = backends
        self._clock = clock
        self._changed = threading.Condition()
        self._copies: dict[Pair, _Copy] = {}
        self._turns: set[Pair] = set()
        self._locks: WeakKeyDictionary[Owner, set[Pair]] = WeakKeyDictionary()
        self._sweeper = Sweeper(self.sweep, DEFAULT_IDLE_UNLOAD_S)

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
            copy = self._copies[pair]
            self._count_call(copy, +1)
        try:
            yield copy.model
        finally:
            self._count_call(copy, -1)

    def unload(self, pair: Pair, force: bool) -> bool:
        """True if it was resident. Running calls end first. Raises `Locked`, unless forced, or `UnloadFailed`."""
        with self._turn(pair):
            if not force and (owners := self._owners(pair)):
                raise Locked(owners)
            if pair not in self._copies:
                return False
            with self._changed:
                self._changed.wait_for(lambda: not self._copies[pair].calls)
            self._unload(pair)
            return True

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

    def state(self, pair: Pair) -> State:
        with self._changed:
            copy, owners = self._copies.get(pair), self._owners(pair)
            if not (copy and self.in_process(pair)):
                return State(copy is not None, owners, {})
            idle_fields = {
                "idle_unload_s": self.idle_unload_s,
                "last_used_at": copy.last_used_at,
                "idle_unload_at": self._deadline(pair),
                "in_use": copy.calls > 0,
                "locked_by": sorted({owner.label for owner in owners}),
            }
            return State(True, owners, idle_fields)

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

    def _count_call(self, copy: _Copy, change: int) -> None:
        with self._changed:
            copy.calls += change
            copy.idle_since = copy.last_used_at = self._clock()
            self._changed.notify_all()

    @contextmanager
    def _turn(self, pair: Pair) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: pair not in self._turns)
            self._turns.add(pair)
        try:
            yield
        finally:
            with self._changed:
                self._turns.remove(pair)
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
