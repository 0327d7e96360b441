"""How much data a case may send: a slow implementation gets less, and not a timeout."""

import time
from collections.abc import Iterator

from entitykit.cases.trial import Trial

_TIMEOUTS_TO_SPEND = 3


def growing(trial: Trial, usual: int, thorough: int) -> Iterator[int]:
    """A tenth of the usual size, then that size, then the thorough one. The loop's body is timed for each.

    A size is cut down to what would take a few timeouts if time grew with its square. A reply gets twice that long.
    """
    connection = trial.adapter.connection
    budget = connection.timeout * _TIMEOUTS_TO_SPEND
    connection.timeout = 2 * budget  # The pool sets it again for the next case.
    affordable = usual
    for wanted in (usual // 10, usual, *[thorough] * trial.thorough):
        size, started = min(wanted, affordable), time.perf_counter()
        yield size
        affordable = int(size * (budget / (time.perf_counter() - started)) ** 0.5)
        if size < wanted or affordable <= size:
            return
