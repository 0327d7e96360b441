"""How much data a case may send: a slow implementation gets less, and not a timeout."""

import time
from collections.abc import Iterator

from entitykit.cases.trial import Trial


def growing(trial: Trial, usual: int, thorough: int) -> Iterator[int]:
    """A tenth of the usual size, then that size, then the thorough one, for as long as the next is sure to be quick.

    The caller does its work for each size in the loop's body, which is timed.
    """
    sizes = [usual // 10, usual, *([thorough] if trial.thorough else [])]
    timeout = trial.adapter.connection.timeout
    for size, following in zip(sizes, [*sizes[1:], 0], strict=True):
        started = time.monotonic()
        yield size
        if (time.monotonic() - started) * following / size > timeout:
            return
