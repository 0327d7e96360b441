"""A process that daemonizes keeps only the thread that forked."""

import subprocess
import sys

FORK = """
import os, signal, threading, time
from entitykit.profiles.residency.binding.backend import Stage
from entitykit_ref.residency import Host, IdleEngine, Relay

A, B = ({"provider": "mlx", "model": model} for model in "ab")
stage = Stage()
engine = IdleEngine(stage.backends())
host = Host(lambda: Relay(engine))
host.start()

def held_on_a_thread(operation, method, **params):
    stage.script(operation, "hold")
    threading.Thread(target=host.call, args=[method], kwargs=params, daemon=True).start()
    stage.wait_for(lambda: operation in stage.held)

held_on_a_thread("call long", "generate", **A, prompt="long")
held_on_a_thread("load mlx/b", "set_model_residency_locks", locks=[B])
if child := os.fork():
    os._exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
signal.alarm(30)
stage.clear_script()
print(host.call("set_model_residency_locks", locks=[B])["ok"])
host.call("set_model_idle_unload", seconds=0.01)
while host.call("list_model_residency", **A)["models"]:
    time.sleep(0.01)
print([row["model"] for row in host.call("list_model_residency")["models"]])
"""


def test_the_child_sweeps_and_waits_for_no_thread_that_is_gone():
    run = subprocess.run([sys.executable, "-c", FORK], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "True\n['b']\n"), run.stderr
