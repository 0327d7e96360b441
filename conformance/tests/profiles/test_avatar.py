"""The `avatar` cases start real, detached children. A run must leave none, however it ends."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from entitykit.profiles.avatar.network import BOOTS, network, request, spawning
from harness.support import ENTITYKIT, entitykit

# The child lives for 25 s, so only the runner can have ended it in time.
LONG_LIVED = BOOTS.replace("sleep 5", "sleep 25")


def children(tag):
    """The command lines of the living children of the run whose environment has this tag."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.name() in ("sh", "sleep") and process.environ().get("AVATAR_TEST") == tag:
                found.append(process.cmdline())
    return found


def comes_true(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


@pytest.fixture
def options(tmp_path):
    """Selects one case, which leaves a long-lived child."""
    call = {
        "call": "avatar",
        "params": request("${home}", spawning()),
        "expect": {"result": {"$has": {"status": "ok"}}},
    }
    case = {"id": "long-lived", "title": "A child lives on", "steps": [{"write": network(LONG_LIVED)}, call]}
    (tmp_path / "mine.json").write_text(json.dumps({"format": 1, "profile": "avatar", "cases": [case]}))
    return ["--fixtures", str(tmp_path), "--case", "avatar/long-lived"]


def test_a_finished_run_leaves_no_child(options, tmp_path):
    run = entitykit("check", *options, env={"AVATAR_TEST": tmp_path})
    assert run.ids("passed") == ["avatar/long-lived"]
    assert comes_true(lambda: not children(str(tmp_path)), 5)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
def test_an_interrupted_run_leaves_no_child(options, tmp_path, ending):
    tag = str(tmp_path)
    command = [*ENTITYKIT, "check", *options, "--case", "avatar/boot-slow"]
    with subprocess.Popen(
        command,
        env={**os.environ, "AVATAR_TEST": tag},
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job inherits "ignore".
    ) as run:
        assert comes_true(lambda: ["sleep", "25"] in children(tag), 30)
        run.send_signal(ending)
    assert run.returncode != 0
    assert comes_true(lambda: not children(tag), 5)
