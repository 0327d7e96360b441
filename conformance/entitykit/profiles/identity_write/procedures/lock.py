"""The lock, with the runner as the other writer."""

import fcntl
import os
import time
from collections.abc import Callable
from typing import Any

from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Failure, Trial, expect
from entitykit.profiles.identity.home import LOCK, RECORD, files_at, record_at, try_lock
from entitykit.profiles.identity_write.procedures.history import default_pass, identity_rows, write
from entitykit.profiles.identity_write.procedures.order import paused_in_hook


def _behind_the_runner(trial: Trial, request: Callable[..., Call], seconds: float) -> Any:
    """Make a call while the runner holds the lock and, just before releasing it, writes rev 5."""
    home, writer = trial.home.path, trial.adapter
    with try_lock(home):
        writer.send(*request(home))
        started = time.monotonic()
        if writer.has_reply(within=seconds):
            waited = time.monotonic() - started
            ending = "gave up" if "error" in writer.outcome() else "went ahead"
            raise Failure(f"the writer {ending} after {waited:.1f} s, while the runner held an flock on {LOCK}")
        if (home / RECORD).exists() or identity_rows(home):
            raise Failure(f"the writer wrote while the runner held an flock on {LOCK}")
        trial.home.write(files_at(5))
    return writer.result()


@procedure("identity-write/lock-waits", "A writer waits for the lock, then reads", ["IW-LOCK"], added="1.0", waits=True)
def lock_waits(trial: Trial) -> None:
    """The runner holds the lock for 3 s and writes rev 5. The waiting write must come after it."""
    record = _behind_the_runner(trial, write, seconds=3)
    message = "the writer read the home before it had the lock"
    expect(record, has({"rev": 6}), message)
    expect(identity_rows(trial.home.path)[-1], has({"from": record_at(5)}), message)


@procedure(
    "identity-write/lock-waits-default", "A default pass waits for the lock", ["IW-LOCK"], added="1.0", waits=True
)
def lock_waits_default(trial: Trial) -> None:
    """The runner holds the lock and writes a record. The waiting default pass must find it."""
    answer = _behind_the_runner(trial, default_pass, seconds=0.5)
    expect(answer, {"record": record_at(5), "written": False}, "the default pass looked before it had the lock")


@procedure("identity-write/lock-held", "The hook runs under an exclusive lock", ["IW-LOCK"], added="1.0")
def lock_held(trial: Trial) -> None:
    """While a write waits in its hook, the runner must not get even a shared `flock`."""
    with paused_in_hook(trial), try_lock(trial.home.path, fcntl.LOCK_SH) as free:
        pass
    trial.adapter.result()
    if free:
        raise Failure(f"in the middle of a write, the writer held no exclusive flock on {LOCK}")


@procedure("identity-write/lock-released", "The lock is released, and its file stays", ["IW-UNLOCK"], added="1.0")
def lock_released(trial: Trial) -> None:
    """After each way in which a write can end, the runner must get the lock on the same file at once."""
    home = trial.home.path
    endings = {
        "a default pass": default_pass(home),
        "a default pass that found a record": default_pass(home),
        "a write": write(home),
        "a write out of bounds": write(home, ""),
        "a write that the hook refused": write(home, check={"log": str(home / "checked.jsonl"), "refuse": True}),
    }
    with (home / LOCK).open("a") as first_file:
        for ending, request in endings.items():
            trial.adapter.ask(*request)
            if os.fstat(first_file.fileno()).st_nlink == 0:
                raise Failure(f"{ending} removed or replaced {LOCK}")
            with try_lock(home) as free:
                if not free:
                    raise Failure(f"the lock was still held after {ending}")
