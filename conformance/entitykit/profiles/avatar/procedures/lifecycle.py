"""The child as a real process, on the real clock."""

import os
import time
from pathlib import Path

import psutil

from entitykit.cases.matching import ABSENT, has, of_type
from entitykit.cases.model import procedure
from entitykit.cases.trial import Failure, Peer, Trial, expect
from entitykit.profiles.avatar.network import (
    BOOTS,
    HEARTBEAT,
    KID,
    LEDGER,
    ROOT,
    STDERR,
    launch_rows,
    network,
    spawn,
)

_OK = {"status": "ok", "address": "kid", "agent_name": "kid", "type": "shallow", "pid": of_type("integer")}
_BOOT_WAIT = 5.0
_LIVE_SECONDS = 2.0
_TRIES = 5

# Lives for at most half a minute, and ends sooner once it is pinged or its directory is gone.
_AWAIT_PING = "n=0; while [ $((n += 1)) -le 150 ] && [ -e init.json ] && [ ! -e ping ]; do sleep 0.2; done"
_ANSWER_PING = f"{_AWAIT_PING}; echo alive; echo alive >&2; : > pong"


def _expect_alive(trial: Trial, when: str) -> None:
    """The child must still answer a ping, and be able to write to stdout and stderr."""
    kid = trial.home.path / KID
    (kid / "ping").touch()
    trial.wait_until(lambda: (kid / "pong").exists() or _has_ended(_pid(kid)), "the child to answer")
    if not (kid / "pong").exists():
        raise Failure(f"the child was dead {when}")
    expect((kid / STDERR).read_text(), "alive\n", f"what the child logged {when} is not in {STDERR}")


def _pid(kid: Path) -> int:
    return int((kid / "pid").read_text())


def _has_ended(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _booted(trial: Trial, peer: Peer, child: str) -> Path:
    trial.home.write(network(child))
    expect(peer.call(*spawn(trial)), _OK, "the spawn did not succeed", "AV-SPAWN")
    return trial.home.path / KID


@procedure(
    "avatar/boot-slow",
    "A silent child is left running after 5 s",
    ["AV-BOOT-SLOW"],
    added="1.0",
    eased="1.2",
    waits=True,
)
def boot_slow(trial: Trial) -> None:
    """The child writes no heartbeat. The answer must come after 5 s (8 s on a busy machine), and the child live on."""
    trial.home.write(network(f"echo $$ > pid; {_ANSWER_PING}"))
    adapter, started = trial.adapter, time.monotonic()
    adapter.send(*spawn(trial))
    adapter.has_reply(within=_BOOT_WAIT)
    answer, waited = adapter.result(), time.monotonic() - started
    if not _BOOT_WAIT - 0.15 <= waited <= _BOOT_WAIT + 3:
        raise Failure(f"the tool watched a silent child for {waited:.1f} s, instead of {_BOOT_WAIT:g} s")
    expect(answer, {**_OK, "warning": of_type("string")}, "a slow boot was answered wrongly")
    expect(launch_rows(trial), [has({"boot_status": "slow", "boot_error": ABSENT})], "the ledger's row is wrong")
    _expect_alive(trial, "after its slow boot")


@procedure(
    "avatar/boot-prompt", "The answer follows the boot at once", ["AV-BOOT-OK"], added="1.0", eased="1.2", waits=True
)
def boot_prompt(trial: Trial) -> None:
    """The child boots after 0.2 s. In one of five tries, the answer must come within 0.5 s of its heartbeat."""
    trial.home.write(network(f"sleep 0.2; {BOOTS}"))
    adapter = trial.adapter
    for number in range(_TRIES):
        heartbeat = trial.home.path / ROOT / f"kid-{number}" / HEARTBEAT
        adapter.send(*spawn(trial, name=heartbeat.parent.name))
        expect(adapter.result(), has({"status": "ok"}), "the spawn did not succeed")
        if not heartbeat.exists():
            raise Failure("the tool answered before the child had a heartbeat")
        if time.time() - heartbeat.stat().st_mtime < 0.5:
            return
    raise Failure(f"in each of {_TRIES} spawns, the answer came more than 0.5 s after the heartbeat")


@procedure("avatar/detached", "The child outlives its parent", ["AV-DETACHED"], added="1.0", eased="1.2", waits=True)
def detached(trial: Trial) -> None:
    """After a spawn the runner kills the adapter and its process group. The child must still run, and log."""
    parent = trial.process(fresh=True)
    devices = "[ -c /dev/fd/0 ] || : > stdin; [ -c /dev/fd/1 ] || : > stdout"
    kid = _booted(trial, parent, f"{devices}; echo $$ > pid; : > {HEARTBEAT}; {_ANSWER_PING}")
    for stream in ("stdin", "stdout"):
        if (kid / stream).exists():
            raise Failure(f"the child's {stream} is not the null device")
    if not _has_ended(_pid(kid)) and os.getsid(_pid(kid)) == os.getsid(parent.connection.pid):
        raise Failure("the child is in its parent's session")
    parent.kill()
    _expect_alive(trial, "after its parent was killed")


@procedure(
    "avatar/parent-exits",
    "The parent can exit and leave its child",
    ["AV-DETACHED"],
    added="1.0",
    eased="1.2",
    waits=True,
)
def parent_exits(trial: Trial) -> None:
    """After a spawn the runner closes the adapter's stdin. It must exit without waiting for the child, or ending it."""
    parent = trial.process(fresh=True)
    _booted(trial, parent, f"echo $$ > pid; : > {HEARTBEAT}; {_ANSWER_PING}")
    parent.connection.end_input()
    try:
        trial.wait_until(lambda: _has_ended(parent.connection.pid), "the adapter to exit; does it wait for its child?")
    finally:
        parent.connection.kill()
    _expect_alive(trial, "after its parent had exited")


@procedure("avatar/environment", "The child inherits the environment", ["AV-ENVIRONMENT"], added="1.0", eased="1.2")
def environment(trial: Trial) -> None:
    """The runner gives each adapter a `TZ`, which the child must have too."""
    kid = _booted(trial, trial.adapter, f'printf %s "$TZ" > zone; {BOOTS}')
    expect((kid / "zone").read_text(), trial.environment["TZ"], "the child's `TZ` is not the adapter's")


@procedure("avatar/heartbeat-age", "A heartbeat is live for 2 s", ["AV-ACTIVE"], added="1.0", eased="1.2")
def heartbeat_age(trial: Trial) -> None:
    """The runner writes heartbeats of several ages. One that turned 2 s old during the call is not judged."""
    row = {"event": "avatar", "name": "kid", "working_dir": "kid"}
    trial.home.write({**network(BOOTS), LEDGER: {"jsonl": [row]}, KID: {"dir": []}})
    adapter = trial.adapter
    for age, text in ((0.0, "{:.6f}"), (1.0, "{:.3f}\n"), (1.7, "{:.6f}"), (2.1, "{:.6f}"), (60.0, "{:.0f}")):
        beat = time.time() - age
        (trial.home.path / KID / HEARTBEAT).write_text(text.format(beat))
        answer = adapter.call(*spawn(trial, dry_run=True))
        if age > _LIVE_SECONDS:
            expect(answer, has({"status": "dry_run"}), f"a heartbeat that is {age:g} s old counted as live")
        elif time.time() - beat < _LIVE_SECONDS - 0.01:
            expect(answer, has({"status": "already_active"}), f"a heartbeat that is {age:g} s old did not count")
