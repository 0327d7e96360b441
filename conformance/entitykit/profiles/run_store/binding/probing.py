"""Finds out which optional methods a store has. A wrapper defines them all, so only a call can tell."""

import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from entitykit.profiles.run_store.binding import ledgers, runs
from entitykit.profiles.run_store.binding.models import Models
from entitykit.profiles.run_store.binding.objects import has_method
from entitykit.serve.server import Unavailable, describe

_TURN_SECONDS = 0.05
_IDLE_SECONDS = 0.5
_BUSY_SECONDS = 3.0
_TIME = "2026-01-01T00:00:00+00:00"
# Saving a controller is what makes upstream's JSON store import its own dependencies.
_RUN = {"run_id": "r", "workflow_id": "w", "status": "running", "current_node": "n"}
_CONTROLLER = {**_RUN, "vars": {"_meta": {"automation": {}}}, "created_at": _TIME, "updated_at": _TIME}
_RECORD = {"run_id": "r", "step_id": "s", "node_id": "n", "status": "completed"}
_METHODS = {"ledger_subscribe_many": "subscribe"}
"""For a capability that is not named after its method."""


def run_store_capabilities(store: Any, models: Models) -> list[str]:
    def is_absent(name: str, outcome: object) -> bool:
        # The runtime calls a wrapper's `session_kinds` whatever it wraps, so that one must work.
        return name != "session_kinds" and _inner_lacks(name, outcome)

    return _offered(store, runs.OPTIONAL, lambda: store.save(models.run(_CONTROLLER)), is_absent)


def ledger_capabilities(ledger: Any, models: Models) -> list[str]:
    def is_absent(name: str, outcome: object) -> bool:
        return _inner_lacks(name, outcome) or (name == "metrics_many" and outcome == {})

    return _offered(ledger, ledgers.OPTIONAL, lambda: ledger.append(models.record(_RECORD)), is_absent)


def _offered(
    store: object,
    calls: Mapping[str, Callable[[Any], object]],
    write: Callable[[], object],
    is_absent: Callable[[str, object], bool],
) -> list[str]:
    """A method that hangs or fails in another way is there, and its cases will say what is wrong with it."""
    names = {capability: _METHODS.get(capability, capability.removeprefix("ledger_")) for capability in calls}
    present = {capability: name for capability, name in names.items() if has_method(store, name)}
    outcomes = _outcomes({"write": write})
    outcomes |= _outcomes({each: partial(calls[each], getattr(store, name)) for each, name in present.items()})
    for outcome in outcomes.values():
        if isinstance(outcome, ImportError):
            raise Unavailable(f"{type(store).__name__} lacks a dependency: {describe(outcome)}")
    return [
        capability
        for capability, name in present.items()
        if not isinstance(outcomes.get(capability), NotImplementedError)
        and not is_absent(name, outcomes.get(capability))
    ]


def _outcomes(calls: Mapping[str, Callable[[], object]]) -> dict[str, object]:
    """What each call returns or raises. One that hangs is left behind, so that the greeting is still answered."""
    outcomes: dict[str, object] = {}

    def attempt(name: str) -> None:
        try:
            outcomes[name] = calls[name]()
        except Exception as error:
            outcomes[name] = error

    threads = []
    for name in calls:
        threads.append(threading.Thread(target=attempt, args=(name,), daemon=True))
        threads[-1].start()
        threads[-1].join(_TURN_SECONDS)
    _wait_while_busy(threads)
    return dict(outcomes)


def _wait_while_busy(threads: list[threading.Thread]) -> None:
    """A slow import uses the processor, and a hang does not."""
    deadline = time.monotonic() + _BUSY_SECONDS
    for thread in threads:
        while thread.is_alive():
            used = time.process_time()
            thread.join(_IDLE_SECONDS)
            if thread.is_alive() and (time.process_time() - used < 0.01 or time.monotonic() > deadline):
                return


def _inner_lacks(name: str, outcome: object) -> bool:
    return isinstance(outcome, AttributeError) and outcome.name == name
