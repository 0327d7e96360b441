"""The `residency` profile over the reference, with the scripted backend and a clock that cases move."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from entitykit.profiles.residency.binding.backend import ScriptedFailure, Stage
from entitykit.serve.careless import call_and_scribble
from entitykit.serve.server import Offer, Refusal
from entitykit_ref.residency import Host, IdleEngine, InvalidLocks, LoadFailed, Relay

CLOCK_START = 1_000_000_000.0

_OPERATIONS = [
    "set_model_idle_unload",
    "set_model_residency_locks",
    "load_model_residency",
    "unload_model_residency",
    "lock_model_residency",
    "unlock_model_residency",
    "list_model_residency",
]
_CONTROLS = ["generate", "begin_call", "end_call", "close_client", "script", "backend", "start", "poll"]
_CAPABILITIES = {"clock": ["move_clock", "elapse"], "host": ["stop_host", "restart_host"], "real-clock": []}


def reference(*, clock: bool = True) -> Offer:
    """Without `clock`, the reference runs on the real one."""
    scene = Scene(clock)

    def reset(real_clock: bool = False) -> None:
        nonlocal scene
        scene.discard()
        scene = Scene(clock and not real_clock)

    def perform(method: str, /, **params: Any) -> Any:
        return scene.perform(method, params)

    capabilities = list(_CAPABILITIES) if clock else ["host"]
    controls = [*_CONTROLS, *(name for capability in capabilities for name in _CAPABILITIES[capability])]
    methods = {name: partial(perform, name) for name in (*_OPERATIONS, *(f"residency.{name}" for name in controls))}
    return Offer({"residency": capabilities}, {**methods, "residency.reset": reset})


def _in_background(work: Callable[[], Any]) -> Future[Any]:
    """Not an executor, whose threads would keep the adapter from exiting when one of them hangs."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class Scene:
    """What one case works with. The main client is behind the host; named ones stand beside it on its engine."""

    def __init__(self, controlled_clock: bool) -> None:
        self._now = CLOCK_START
        self._clock = {"clock": lambda: self._now} if controlled_clock else {}
        self._stage = Stage()
        self._calls: dict[str, Future[Any]] = {}
        self._tasks: dict[str, Future[Any]] = {}
        self._clients: dict[str, Relay] = {}
        self._engine = IdleEngine(self._stage.backends(), **self._clock)
        self._host = Host(lambda: Relay(self._engine))
        self._host.start()

    def discard(self) -> None:
        self._engine.close()
        self._stage.clear_script()

    def perform(self, method: str, params: dict[str, Any]) -> Any:
        try:
            if method in _OPERATIONS:
                return call_and_scribble(partial(self._relay, method), **params)
            return getattr(self, method.removeprefix("residency."))(**params)
        except InvalidLocks as error:
            raise Refusal("invalid_locks", error) from None
        except LoadFailed as error:
            raise Refusal("load_failed", error) from None
        except ScriptedFailure as error:
            raise Refusal("call_failed", error) from None

    def _relay(self, method: str, client: str | None = None, **params: Any) -> Any:
        if client is None:
            return self._host.call(method, **params)
        if client not in self._clients:
            self._clients.setdefault(client, Relay(self._engine, label=client.partition("#")[0]))
        return getattr(self._clients[client], method)(**params)

    def generate(self, **params: Any) -> Any:
        return self._relay("generate", prompt="", **params)

    def begin_call(self, call: str, **params: Any) -> None:
        self.script(f"call {call}", "hold")
        future = self._calls[call] = _in_background(lambda: self._relay("generate", prompt=call, **params))
        future.add_done_callback(lambda _: self._stage.wake())
        self._stage.wait_for(lambda: future.done() or f"call {call}" in self._stage.held)
        if future.done():
            future.result()

    def end_call(self, call: str, fail: bool = False) -> Any:
        self.script(f"call {call}", "fail" if fail else "work")
        return self._calls.pop(call).result()

    def close_client(self, client: str) -> None:
        if relay := self._clients.pop(client, None):
            relay.close()

    def script(self, operation: str, to: str) -> None:
        self._stage.script(operation, to)

    def backend(self) -> dict[str, Any]:
        return self._stage.report()

    def start(self, task: str, method: str, params: dict[str, Any]) -> None:
        self._tasks[task] = _in_background(lambda: self.perform(method, params))

    def poll(self, task: str) -> dict[str, Any]:
        future = self._tasks[task]
        return {"done": True, "result": future.result()} if future.done() else {"done": False}

    def move_clock(self, seconds: float) -> None:
        self._now += seconds

    def elapse(self, seconds: float) -> dict[str, Any]:
        self._engine.sweep()
        self.move_clock(seconds)
        self._engine.sweep()
        return self.backend()

    def stop_host(self) -> None:
        """The models, the setting and the other clients go, as they would with the host's process."""
        self._host.stop()
        self._engine.close()
        self._clients.clear()
        self._stage.copies.clear()
        self._engine = IdleEngine(self._stage.backends(), **self._clock)

    def restart_host(self) -> None:
        self.stop_host()
        self._host.start()
