"""The machinery under the rules: the background sweeper, and what lets threads' state outlive a fork."""

import os
import sys
import threading
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

SHORTEST_PERIOD_S = 0.05
LONGEST_PERIOD_S = 60.0

AFTER_FORK: WeakKeyDictionary[Any, Callable[[Any], None]] = WeakKeyDictionary()
"""What to do with each object in the child of a fork, where only the thread that forked lives on."""

if sys.platform != "win32":
    os.register_at_fork(after_in_child=lambda: [mend(each) for each, mend in list(AFTER_FORK.items())])


class Mutex:
    """A lock that is free in the child of a fork."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        AFTER_FORK[self] = Mutex.__init__


class Sweeper:
    def __init__(self, sweep: Callable[[], object], idle_unload_s: float | None) -> None:
        self._sweep = sweep
        self._woken = threading.Event()
        self.stopped = False
        self.pace(idle_unload_s)
        threading.Thread(target=self._run, daemon=True).start()

    def pace(self, idle_unload_s: float | None) -> None:
        """Sweep now, and from then on as often as this setting needs."""
        self._period = min(max(idle_unload_s / 4, SHORTEST_PERIOD_S), LONGEST_PERIOD_S) if idle_unload_s else None
        self._woken.set()

    def stop(self) -> None:
        self.stopped = True
        self._woken.set()

    def _run(self) -> None:
        while not self.stopped:
            self._sweep()
            self._woken.wait(self._period)
            self._woken.clear()
