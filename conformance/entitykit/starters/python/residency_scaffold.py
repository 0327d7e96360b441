"""The scripted backend and clock, and the methods that drive them. The greeting must claim `clock`."""

from concurrent.futures import Future
from threading import Condition, Thread

from protocol import call


class Backend:
    def __init__(self):
        self.changed = Condition()
        self.script, self.copies, self.held, self.over = {}, [], [], False
        self.counts = {"loads": 0, "options": {}, "doubled": 0, "interrupted": 0}

    def load(self, provider, model, options=None):
        copy = Copy(self, f"{provider}/{model}")
        with self.changed:
            self.counts["loads"] += 1
            self.counts["options"] = options or {}
            self.counts["doubled"] += any(other.name == copy.name for other in self.copies)
            self.copies.append(copy)
            try:
                self.perform(f"load {copy.name}")
            except RuntimeError:
                self.drop(copy)
                raise
        return copy

    def lose_copies(self):
        """As the death of the host's process would."""
        self.copies = []

    def drop(self, copy):
        self.copies = [other for other in self.copies if other is not copy]

    def perform(self, operation):
        """Work, wait or fail, as the script says. The caller holds `changed`."""
        self.held.append(operation)
        self.changed.notify_all()
        self.changed.wait_for(lambda: self.over or self.script.get(operation) != "hold")
        self.held.remove(operation)
        if self.script.get(operation) == "fail":
            raise RuntimeError("scripted failure")

    def direct(self, operation, to):
        with self.changed:
            self.script[operation] = to
            self.changed.notify_all()

    def wake(self, _=None):
        with self.changed:
            self.changed.notify_all()


class Copy:
    def __init__(self, backend, name):
        self.backend, self.name, self.calls, self.going = backend, name, 0, False

    def generate(self, prompt=None):
        with self.backend.changed:
            self.backend.counts["interrupted"] += self.going
            self.calls += 1
            try:
                self.backend.perform(f"call {prompt}")
            finally:
                self.calls -= 1
        return self.name

    def unload(self):
        with self.backend.changed:
            self.backend.counts["interrupted"] += self.calls
            self.going = True
            try:
                self.backend.perform(f"unload {self.name}")
            except RuntimeError:
                self.going = False
                raise
            self.backend.drop(self)


class Scaffold:
    def __init__(self, make_runtime):
        self.make_runtime, self.runtime, self.backend = make_runtime, None, Backend()

    def with_runtime(self, rule):
        return lambda params: rule(params, self.runtime)

    def residency_reset(self, params):
        self.backend.over = True
        self.backend.wake()
        if self.runtime:
            self.runtime.close()
        self.backend, self.time, self.tasks, self.calls = Backend(), 1_000_000_000, {}, {}
        clock = () if params.get("real_clock") else (lambda: self.time,)
        self.runtime = self.make_runtime(self.backend, *clock)

    def residency_script(self, params):
        self.backend.direct(params["operation"], params["to"])

    def residency_begin_call(self, params):
        backend, operation = self.backend, f"call {params['call']}"
        backend.direct(operation, "hold")
        running = self.calls[params["call"]] = _in_thread("residency.generate", params | {"prompt": params["call"]})
        running.add_done_callback(backend.wake)
        with backend.changed:
            backend.changed.wait_for(lambda: operation in backend.held or running.done())
        if running.done():
            running.result()

    def residency_end_call(self, params):
        self.backend.direct(f"call {params['call']}", "fail" if params.get("fail") else "work")
        return self.calls.pop(params["call"]).result()

    def residency_start(self, params):
        self.tasks[params["task"]] = _in_thread(params["method"], params["params"])

    def residency_poll(self, params):
        task = self.tasks[params["task"]]
        return {"done": True, "result": task.result()} if task.done() else {"done": False}

    def residency_backend(self, _):
        backend = self.backend
        with backend.changed:
            copies = sorted(copy.name for copy in backend.copies)
            return {"copies": copies, "held": sorted(backend.held), **backend.counts}

    def residency_move_clock(self, params):
        self.time += params["seconds"]

    def residency_elapse(self, params):
        runtime = self.runtime
        runtime.sweep()
        self.residency_move_clock(params)
        runtime.sweep()
        return self.residency_backend(params)


def _in_thread(method, params):
    """The thread is a daemon, so that a held one does not keep the process alive."""
    future = Future()

    def run():
        try:
            future.set_result(call(method, params))
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future
