"""The background thread that makes models idle out when nobody is asking."""

import threading
from collections.abc import Callable

SHORTEST_PERIOD_S = 0.05
LONGEST_PERIOD_S = 60.0


class Sweeper:
    def __init__(self, sweep: Callable[[], object], idle_unload_s: float) -> None:
        self._sweep = sweep
        self._woken = threading.Event()
        self._stopped = False
        self.pace(idle_unload_s)
        threading.Thread(target=self._run, daemon=True).start()

    def pace(self, idle_unload_s: float | None) -> None:
        """Sweep now, and from then on as often as this setting needs."""
        self._period = min(max(idle_unload_s / 4, SHORTEST_PERIOD_S), LONGEST_PERIOD_S) if idle_unload_s else None
        self._woken.set()

    def stop(self) -> None:
        self._stopped = True
        self._woken.set()

    def _run(self) -> None:
        while not self._stopped:
            self._sweep()
            self._woken.wait(self._period)
            self._woken.clear()
