"""What a Python caller sees, and the protocol cannot show."""

import gc
import threading
from unittest.mock import Mock

import pytest

from entitykit.profiles.residency.binding.backend import Stage
from entitykit_ref.residency import Host, IdleEngine, InvalidLocks, LoadFailed, Relay

A = {"provider": "mlx", "model": "a"}


@pytest.fixture
def stage():
    return Stage()


@pytest.fixture
def engine(stage):
    engine = IdleEngine(stage.backends())
    yield engine
    engine.close()


@pytest.fixture
def host(engine):
    return Host(lambda: Relay(engine))


def locked(host):
    return [row["model"] for row in host.call("list_model_residency")["models"] if row["locked"]]


@pytest.mark.parametrize("seconds", [float("nan"), float("inf"), float("-inf"), 10**400, b"60"])
def test_a_setting_that_json_cannot_carry_is_refused(engine, seconds):
    answer = Relay(engine).set_model_idle_unload(seconds)
    assert (answer["ok"], answer["idle_unload_s"]) == (False, 3600)
    assert repr(seconds) in answer["error"]


@pytest.mark.parametrize("locks", [False, 0, "", {}, [("mlx", 7)]])
def test_an_odd_list_of_locks_unlocks_nothing(host, locks):
    host.start()
    host.call("set_model_residency_locks", locks=(("mlx", "a"),))
    with pytest.raises(InvalidLocks, match="got"):
        host.call("set_model_residency_locks", locks=locks)
    assert locked(host) == ["a"]


@pytest.mark.parametrize(
    ("provider", "cause"),
    [("mlx", "scripted failure"), ("mxl", "no provider 'mxl'"), (" ", "requires provider and model")],
)
def test_a_failed_load_names_its_cause(engine, stage, provider, cause):
    stage.script("load mlx/a", "fail")
    assert cause in Relay(engine).load_model_residency(provider=provider, model="a")["error"]
    with pytest.raises(LoadFailed, match=cause):
        Relay(engine).generate(provider=provider, model="a", prompt="")


def test_the_locks_of_a_collected_client_end(engine):
    client = Relay(engine, "bob")
    client.set_model_residency_locks([A])
    assert not Relay(engine).unload_model_residency(**A)["ok"]
    del client
    gc.collect()
    assert Relay(engine).unload_model_residency(**A)["unloaded"]


def test_an_explicit_unload_lets_a_running_call_end(engine, stage):
    client = Relay(engine)
    stage.script("call long", "hold")
    call = threading.Thread(target=client.generate, kwargs={**A, "prompt": "long"}, daemon=True)
    call.start()
    stage.wait_for(lambda: "call long" in stage.held)
    threading.Timer(0.05, stage.clear_script).start()
    assert client.unload_model_residency(**A)["unloaded"]
    assert (stage.report()["copies"], stage.interrupted) == ([], 0)


def test_a_failed_idle_unload_is_logged(engine, stage, caplog):
    stage.script("unload mlx/a", "fail")
    Relay(engine).load_model_residency(**A)
    engine.set_idle_unload(1e-9)
    while not caplog.records:
        engine.sweep()
    assert "mlx/a could not be unloaded" in caplog.text


def test_closing_an_engine_ends_its_sweeper():
    before = set(threading.enumerate())
    engine = IdleEngine({})
    (sweeper,) = set(threading.enumerate()) - before
    engine.close()
    sweeper.join(60)
    assert not sweeper.is_alive()


def test_a_host_starts_its_client_for_the_first_call_that_needs_one(host, stage):
    assert host.call("set_model_residency_locks", locks=[A]) is None
    assert stage.loads == 0
    assert locked(host) == ["a"]


def test_a_stopped_client_gives_up_its_locks(host, engine):
    old = host.start()
    host.call("set_model_residency_locks", locks=[A])
    host.stop()
    assert Relay(engine).unload_model_residency(**A)["unloaded"]
    assert host.start() is not old and locked(host) == ["a"]


def test_the_record_is_a_copy_of_what_was_sent(host):
    locks = [dict(A)]
    host.call("set_model_residency_locks", locks=locks)
    locks[0]["model"] = "b"
    assert locked(host) == ["a"]


def test_a_failed_build_keeps_the_record(engine):
    builds = iter([lambda: 1 / 0, lambda: Relay(engine)])
    host = Host(lambda: next(builds)())
    host.call("set_model_residency_locks", locks=[A])
    with pytest.raises(ZeroDivisionError):
        host.start()
    assert locked(host) == ["a"]


def test_an_interrupted_replay_keeps_the_record(host, monkeypatch):
    host.call("set_model_residency_locks", locks=[A])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Relay, "set_model_residency_locks", Mock(side_effect=KeyboardInterrupt))
        host.start()
    assert locked(host) == ["a"]


def test_a_replay_logs_what_did_not_come_back_and_drops_what_raised(host, stage, caplog):
    stage.script("load mlx/a", "fail")
    host.call("set_misspelled", seconds=1)
    host.call("set_model_residency_locks", locks=[A])
    for _ in range(2):
        host.start()
        host.stop()
    assert [record.exc_info is not None for record in caplog.records] == [True, False, False]
    assert "scripted failure" in caplog.records[-1].message
