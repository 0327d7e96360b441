"""How long a case goes on writing: a slow implementation gets fewer writes, and not a timeout."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from entitykit.cases.trial import Trial

T = TypeVar("T")

_SECONDS = 25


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
