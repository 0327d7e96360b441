"""Counts what stays open. This needs no supervisor."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import count, repeat

import psutil

from entitykit.cases.trial import Call, Peer, Trial
from entitykit.machine.bench import family, raw_outcome
from entitykit.machine.findings import Finding, fail_on

_BATCH = 16
_THOROUGH_CALLS = 400
_NOISE = 4
_TOO_MANY = 200
"""Growth past this, without one fall, is no pool that fills and no garbage that waits to be collected."""


Chore = Callable[[], Call]


def expect_nothing_left_open(trial: Trial, peer: Peer, calls: Sequence[Call | Chore]) -> None:
    """Each call is made again and again, whatever its outcome. With `threads`, the first two also on new threads."""
    chores = [call if callable(call) else repeat(call).__next__ for call in calls]
    if "threads" in trial.capabilities:
        chores += [partial(_on_a_thread, chore) for chore in chores[:2]]
    processes = family(peer)
    for chore in chores:
        if leak := _leak(peer, chore, processes, _THOROUGH_CALLS if trial.thorough else 0):
            peer.connection.kill()
            call = chore()
            which = "on threads that then ended" if call[0] == "threads" else f"of `{call[0]}`"
            fail_on(Finding(f"With each batch of calls {which}, more stayed open: {leak}.", call), trial)


def _on_a_thread(chore: Chore) -> Call:
    method, params = chore()
    return "threads", {"lanes": [[{"method": method, "params": params}]]}


def _leak(peer: Peer, chore: Chore, processes: Sequence[psutil.Process], at_least: int) -> str:
    """It goes on for as long as a count grows."""
    start = last = _open_in(processes)
    for made in count(_BATCH, _BATCH):
        for _ in range(_BATCH):
            raw_outcome(peer, chore())
        now = _open_in(processes)
        if leaked := [what for what in now if now[what] - start[what] >= _TOO_MANY]:
            return f"{now[leaked[0]] - start[leaked[0]]} {leaked[0]} after {made} calls"
        if made >= at_least and all(now[what] - last[what] < _NOISE for what in now):
            break
        start, last = start if all(now[what] >= last[what] for what in now) else now, now
    return ""


def _open_in(processes: Sequence[psutil.Process]) -> dict[str, int]:
    counts = {"descriptors": 0, "threads": 0}
    for process in processes:
        with suppress(psutil.Error):
            counts["descriptors"] += process.num_fds()
            counts["threads"] += process.num_threads()
    return counts
