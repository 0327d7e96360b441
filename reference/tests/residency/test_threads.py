"""Many threads against the real clock and the real sweeper, with models that are always due."""

import random
import sys
import threading
import time
from collections import Counter

import pytest

from entitykit_ref.residency import IdleEngine, LoadFailed, Relay

MODELS = ["a", "b", "c"]
THREADS, ROUNDS = 8, 250


class Memory:
    """A backend that notes every broken invariant. Each of its operations lets other threads run."""

    in_process = True

    def __init__(self):
        self.live = []
        self.broken = []
        self.counts = Counter()
        self._chance = random.Random(0)

    def load(self, model, options):
        copy = Copy(self, model)
        self.live.append(copy)
        if self.names().count(model) > 1:
            self.broken.append(f"two copies of {model}")
        try:
            self.work("load")
        except OSError:
            self.live.remove(copy)
            raise
        return copy

    def names(self):
        return [copy.name for copy in list(self.live)]

    def work(self, operation):
        time.sleep(0.0001)
        if self._chance.random() < 0.05:
            raise OSError(f"{operation} failed")
        self.counts[operation] += 1


class Copy:
    def __init__(self, memory, name):
        self.memory, self.name, self.usable = memory, name, True

    def generate(self, prompt):
        usable_at_first = self.usable
        time.sleep(0.0001)
        if not (usable_at_first and self.usable):
            self.memory.broken.append(f"a call on {self.name} was interrupted")
        return prompt

    def unload(self):
        self.usable = False
        try:
            self.memory.work("unload")
        except OSError:
            self.usable = True
            raise
        self.memory.live.remove(self)


@pytest.fixture
def memory():
    return Memory()


@pytest.fixture
def engine(memory):
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    engine = IdleEngine({"mlx": memory})
    engine.set_idle_unload(1e-9)
    yield engine
    engine.close()
    sys.setswitchinterval(usual)


def run_together(work):
    """Run `work(number)` on each of many threads. Fails if one raises, or never ends."""
    finished = []

    def run(number):
        work(number)
        finished.append(number)

    threads = [threading.Thread(target=run, args=(number,), daemon=True) for number in range(THREADS)]
    for thread in threads:
        thread.start()
    deadline = time.monotonic() + 120
    for thread in threads:
        thread.join(deadline - time.monotonic())
    assert len(finished) == THREADS


def test_the_invariants_hold_under_stress(engine, memory):
    def work(number):
        chance, client = random.Random(number), Relay(engine)
        for _ in range(ROUNDS):
            pair = {"provider": "mlx", "model": chance.choice(MODELS)}
            match chance.choice(["call", "call", "sweep", "sweep", "unload", "lock", "keep"]):
                case "call":
                    try:
                        assert client.generate(**pair, prompt="x") == "x"
                    except LoadFailed as error:
                        assert str(error).endswith("load failed")
                case "sweep":
                    engine.sweep()
                case "unload":
                    client.unload_model_residency(**pair)
                case how:
                    answer = client.lock_model_residency(**pair) if how == "lock" else keep(client, pair)
                    engine.sweep()
                    assert not answer["ok"] or pair["model"] in memory.names()
                    client.close()

    run_together(work)
    assert memory.broken == []
    assert min(memory.counts["load"], memory.counts["unload"]) > 10
    rows = Relay(engine).list_model_residency()["models"]
    assert not any(row.get("in_use") or row.get("locked_by") for row in rows)


def keep(client, pair):
    return client.set_model_residency_locks([pair])


def test_racing_lists_of_locks_do_not_mix(engine):
    client = Relay(engine)

    def work(number):
        wanted = {"provider": "mlx", "model": MODELS[number % len(MODELS)]}
        for _ in range(50):
            assert keep(client, wanted)["locks"] in ([wanted], [])

    run_together(work)
