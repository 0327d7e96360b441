"""Cuts an adapter's connections to its server."""

import os
import socket
import sys
from contextlib import suppress

import psutil

from entitykit.cases.trial import Failure, Peer, Trial
from entitykit.machine.bench import Bench, Unchecked, family
from entitykit.machine.findings import Finding, fail_on
from entitykit.machine.kernel import PIDFD_GETFD, PIDFD_OPEN, syscall
from entitykit.machine.playing import Play
from entitykit.machine.workload import Workload
from entitykit.wire.messages import AdapterFault, AdapterTimeout


def cut_between_steps(trial: Trial, kind: type[Workload]) -> bool:
    """Before each step in turn. One call may fail for each connection. False when there was none to cut."""
    if sys.platform != "linux":
        return False
    with Bench(trial) as bench:
        peer = trial.process()
        rehearsal = Play(bench, kind, peer)
        rehearsal.succeed(rehearsal.steps)
        if not any(_streams(process) for process in family(peer)):
            return False
        bench.callback(peer.connection.kill)
        return any([_cut_before(trial, Play(bench, kind, peer), step) for step in range(1, len(rehearsal.steps))])  # noqa: C419


def _cut_before(trial: Trial, play: Play, index: int) -> bool:
    play.succeed(play.steps[:index])
    allowed = cut = _cut(play.peer)
    try:
        for step in play.steps[index:]:
            while not play.attempt(step):
                if (allowed := allowed - 1) < 0:
                    raise play.last_failure()
                step = step.again or step
        play.audit()
    except (Failure, AdapterTimeout) as wrong:
        request = play.steps[index].call
        text = f"The connections to the server were cut before `{request[0]}`, and it never recovered: {{}}. "
        fail_on(Finding.of(wrong, text + "Connect again, or use a pool that checks its connections.", request), trial)
    except AdapterFault:  # The connection may have been the adapter's own, as it is behind `ssh`.
        raise Unchecked("the adapter ends when its connections are cut") from None
    return cut > 0


def _streams(process: psutil.Process) -> list[int]:
    with suppress(psutil.Error):
        return [each.fd for each in process.net_connections("all") if each.type == socket.SOCK_STREAM and each.fd > 2]
    return []


def _cut(peer: Peer) -> int:
    """Shut down each connection that the adapter's processes have to a named address, and count them."""
    cut = 0
    for process in family(peer):
        for descriptor in _streams(process):
            with suppress(OSError), _borrowed(process.pid, descriptor) as connection:
                if connection.getpeername():
                    connection.shutdown(socket.SHUT_RDWR)
                    cut += 1
    return cut


def _borrowed(pid: int, descriptor: int) -> socket.socket:
    process = syscall(PIDFD_OPEN, pid, 0)
    try:
        return socket.socket(fileno=syscall(PIDFD_GETFD, process, descriptor, 0))
    finally:
        os.close(process)
