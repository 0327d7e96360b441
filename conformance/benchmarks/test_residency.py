"""The residency reference with many resident models. Listing and sweeping ten times as many may cost twelve times."""

import itertools

import pytest

from entitykit_ref.residency import Host, IdleEngine, Relay

SIZE = 1000


class Weightless:
    """A backend, and its only model."""

    in_process = True

    def load(self, model, options):
        return self

    def generate(self, prompt):
        return prompt

    def unload(self):
        pass


def pairs(count):
    return [{"provider": "mlx", "model": f"org/model-{number}"} for number in range(count)]


def loaded(count, clock=lambda: 0):
    """An engine with no background sweeper to disturb the timing, and a client of it."""
    engine = IdleEngine({"mlx": Weightless()}, clock)
    engine.close()
    client = Relay(engine)
    for pair in pairs(count):
        client.load_model_residency(**pair)
    return engine, client


def test_list(growth):
    growth(lambda count: loaded(count)[1].list_model_residency, SIZE, rounds=30)


def test_sweep_with_nothing_due(growth):
    growth(lambda count: loaded(count)[0].sweep, SIZE, rounds=30)


def test_sweep_with_everything_due(growth):
    rounds = 10

    def prepare(count):
        hours = itertools.count(step=3600)
        engines = [loaded(count, lambda: next(hours))[0] for _ in range(rounds)]
        return lambda: engines.pop().sweep()

    growth(prepare, SIZE, rounds)


def test_set_locks(growth):
    def prepare(count):
        client, lists = loaded(count)[1], itertools.cycle([pairs(count)[::2], pairs(count)[1::2]])
        return lambda: client.set_model_residency_locks(next(lists))

    growth(prepare, SIZE, rounds=10)


def test_replay(growth):
    def prepare(count):
        engine = loaded(count)[0]
        host = Host(lambda: Relay(engine))
        host.call("set_model_residency_locks", locks=pairs(count))
        return lambda: (host.start(), host.stop())

    growth(prepare, SIZE)


ON_ONE_MODEL = {
    "generate": lambda client, pair: client.generate(**pair, prompt=""),
    "list": lambda client, pair: client.list_model_residency(**pair),
    "lock-unlock": lambda client, pair: (client.lock_model_residency(**pair), client.unlock_model_residency(**pair)),
    "unload-load": lambda client, pair: (client.unload_model_residency(**pair), client.load_model_residency(**pair)),
    "set-idle": lambda client, pair: client.set_model_idle_unload(600),
}


@pytest.mark.parametrize("operation", ON_ONE_MODEL)
def test_one_model_among_many(growth, operation):
    def prepare(count):
        client, pair = loaded(count)[1], pairs(1)[0]
        return lambda: ON_ONE_MODEL[operation](client, pair)

    growth(prepare, SIZE, rounds=50)
