"""How much a case sends, and how long it goes on: a slow implementation gets less, and not a timeout."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from entitykit.cases.trial import Trial

T = TypeVar("T")

_SECONDS = 25
_TIMEOUTS_TO_SPEND = 4


def in_time(items: Iterable[T], seconds: float = _SECONDS) -> Iterator[T]:
    """The first item, and as many more as the loop gets through in that time."""
    deadline = time.monotonic() + seconds
    for item in items:
        yield item
        if time.monotonic() > deadline:
            return


def rounds(trial: Trial, usual: int, seconds: float = _SECONDS) -> Iterator[int]:
    """Their numbers, ten times as many with `--thorough`. The usual ones get longer, so a busy machine makes them."""
    started = time.monotonic()
    yield from in_time(range(usual), 3 * seconds)
    if trial.thorough and (left := started + seconds - time.monotonic()) > 0:
        yield from in_time(range(usual, 10 * usual), left)


def growing(trial: Trial, usual: int, thorough: int, *, power: int = 1) -> Iterator[int]:
    """A tenth of the usual size, then that size, then the thorough one. The loop's body is timed for each.

    A size is cut down to what would take a few timeouts if time grew with its `power`. A reply gets twice that long.
    """
    connection = trial.adapter.connection
    budget = connection.timeout * _TIMEOUTS_TO_SPEND
    connection.timeout = 2 * budget  # The pool sets it again for the next case.
    affordable = usual
    for wanted in (usual // 10, usual, *[thorough] * trial.thorough):
        size, started = min(wanted, affordable), time.perf_counter()
        yield size
        affordable = int(size * (budget / (time.perf_counter() - started)) ** (1 / power))
        if size < wanted or affordable <= size:
            return
