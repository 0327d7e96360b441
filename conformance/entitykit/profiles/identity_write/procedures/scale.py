"""Old homes, many writers and long waits."""

import fcntl
import os
import time
from datetime import datetime, timezone
from functools import partial

from entitykit.cases.matching import between, has
from entitykit.cases.model import procedure
from entitykit.cases.pacing import growing
from entitykit.cases.trial import Call, Failure, Trial, expect, result_of, together
from entitykit.cases.variations import DENSE, Buried, varied
from entitykit.profiles.identity.home import BIOGRAPHY, LOCK, RECORD, files_at, try_lock
from entitykit.profiles.identity.life import Life
from entitykit.profiles.identity_write.procedures.history import default_pass, expect_turns, write
from entitykit.profiles.identity_write.procedures.modelled import write_to
from entitykit.profiles.identity_write.procedures.order import paused_in_hook

_LANES = 12
_LONG_WAIT = 55
_LONG_AGO = (10**9, 10**9)
_OTHER_FILES = ("notes.tmp", ".diary.json.7f3a.tmp", "voice.yaml", ".state.lock", f"{BIOGRAPHY}.1", "logs/old.log")

buried = varied(
    "identity-write/buried",
    "Rows count wherever they stand in a long biography",
    ["IW-SCALE"],
    lambda: Buried({BIOGRAPHY: lambda number: {"state": "awake", "note": [number, DENSE * 9]}}, 2**17),
    of=["next-rev*", "torn-*", "damaged-line", "row-from", "default-after-burnt-rev", "append-only"],
    most=10,
    added="1.2",
)


@procedure(
    "identity-write/long-life",
    "A write to an old home finds its highest rev, and loses nothing",
    ["IW-SCALE"],
    added="1.2",
)
def long_life(trial: Trial) -> None:
    """The highest rev is burnt, on a first line of megabytes. The last line is torn, and other files are old."""
    trial.home.write(dict.fromkeys(_OTHER_FILES, "kept"))
    for name in _OTHER_FILES:
        os.utime(trial.home.path / name, _LONG_AGO)
    for size in growing(trial, 10_500, 110_000):
        life = Life(trial.home.path)
        life.add(life.any_record(10**9), lands=False, cause=DENSE * size * 3)
        life.live(range(1, size // 8))
        for _ in range(size - len(life.rows)):
            life.add_state()
        life.save(block=2048 if size < 20_000 else 1024, tail=f'{{"note": "{DENSE * 2000}'.encode()[:-1])
        when = f"to a biography of {size:,} rows and {(life.home / BIOGRAPHY).stat().st_size:,} bytes"
        write_to(life, trial.adapter, life.any_record(1), when, {"cause": DENSE * size, "provenance": "p" * 70_000})
        write_to(life, trial.adapter, life.any_record(1), when)
        if found := list(trial.home.differences(dict.fromkeys(_OTHER_FILES, "kept"))):
            raise Failure(f"a write {when} touched another file of the home", found)


@procedure(
    "identity-write/many-writes", "A thousand writes of one process all stay", ["IW-SCALE"], added="1.2", thorough=True
)
def many_writes(trial: Trial) -> None:
    """One process writes to one home again and again, for at most 20 s."""
    life, deadline = Life(trial.home.path), time.monotonic() + 20
    while len(life.rows) < 1100 and time.monotonic() < deadline:
        write_to(life, trial.adapter, life.any_record(1), f"after {len(life.rows)} others")


@procedure(
    "identity-write/race-lanes",
    "Many lanes take turns, in one home and in several",
    ["IW-RACE"],
    added="1.2",
    needs=["threads"],
)
def race_lanes(trial: Trial) -> None:
    """Two processes of twelve threads race default passes, writes and refused writes, on new homes of one name."""
    peers = trial.adapter, trial.process()
    refusing = {"log": str(trial.home.path / "checked"), "refuse": True}
    for turn in range(20 if trial.thorough else 2):
        homes = [trial.home.path / f"{turn}-{number}" / "castor" for number in range(1 + turn % 2 * 3)]
        for home in homes:
            home.mkdir(parents=True)
        lanes: list[list[Call]] = [
            [write(home, f"w{lane}"), write(home, check=refusing), write(home, DENSE, cause=DENSE * 200)]
            for lane, home in zip(range(_LANES), homes * _LANES, strict=False)
        ]
        for lane, home in zip(lanes[::3], homes * _LANES, strict=False):
            lane.insert(0, default_pass(home))
        written: dict[str, list[object]] = {str(home): [] for home in homes}
        for outcomes in together([partial(peer.threads, lanes) for peer in peers]):
            for calls, answers in zip(lanes, outcomes, strict=True):
                for (method, params), outcome in zip(calls, answers, strict=True):
                    if "check" in params:
                        expect(outcome, {"error": has({"code": "check_refused"})}, "a write escaped its own hook")
                    elif method == "write_identity":
                        expect(
                            result_of(outcome, method), has({"voice": params["voice"]}), "a write got another's voice"
                        )
                        written[params["home"]].append(outcome["result"])
                    elif result_of(outcome, method).get("written"):
                        written[params["home"]].append(outcome["result"].get("record"))
        for home in homes:
            expect_turns(home, written[str(home)])


@procedure("identity-write/race-many-processes", "Nine processes take turns", ["IW-RACE"], added="1.2", thorough=True)
def race_many_processes(trial: Trial) -> None:
    """Each makes ten writes to one new home."""
    lanes = [
        partial(lambda peer: [peer.call(*write(trial.home.path)) for _ in range(10)], peer)
        for peer in trial.processes(9)
    ]
    expect_turns(trial.home.path, [record for lane in together(lanes) for record in lane])


def _wait_behind_the_runner(trial: Trial, seconds: float) -> None:
    home = trial.home.path
    trial.home.write({**files_at(1), LOCK: ""})
    writer, passer = trial.adapter, trial.process()
    for peer in writer, passer:  # Whatever a writer keeps from its last write, it has by now.
        peer.call(*write(home))
    trial.home.write({LOCK: None, RECORD: None, BIOGRAPHY: None})
    with try_lock(home):
        os.utime(home / LOCK, _LONG_AGO)
        writer.send(*write(home))
        passer.send(*default_pass(home))
        if writer.has_reply(within=seconds) or passer.has_reply() or (home / BIOGRAPHY).exists():
            raise Failure(f"a writer gave up or went ahead while the runner held an flock on {LOCK} for {seconds} s")
        trial.home.write(files_at(5))
        released = time.time()
    record = writer.result()
    expect(
        [record, passer.result()], [has({"rev": 6}), has({"written": False})], "a writer read before it had the lock"
    )
    lead = datetime.fromisoformat(record["set_at"][:19]).replace(tzinfo=timezone.utc).timestamp() - released
    expect(
        lead,
        between(-1.1, time.time() - released + 0.1),
        "`set_at` is this many seconds after the lock came free",
        "IW-CLOCK",
    )


@procedure(
    "identity-write/old-lock",
    "An old lock file is waited for like any other",
    ["IW-LOCK", "IW-CLOCK"],
    added="1.2",
    waits=True,
)
def old_lock(trial: Trial) -> None:
    """Both writers have written here. The runner makes the files anew, dates the lock back, and holds it for 2 s."""
    _wait_behind_the_runner(trial, 2)


@procedure(
    "identity-write/long-wait",
    "A writer never gives up on the lock",
    ["IW-LOCK", "IW-CLOCK"],
    added="1.2",
    waits=True,
    thorough=True,
)
def long_wait(trial: Trial) -> None:
    """The same, for 55 s."""
    _wait_behind_the_runner(trial, _LONG_WAIT)


@procedure(
    "identity-write/long-hook",
    "A slow hook is waited for, under the lock",
    ["IW-CHECK", "IW-LOCK"],
    added="1.2",
    waits=True,
    thorough=True,
)
def long_hook(trial: Trial) -> None:
    """A write waits in its hook for 55 s."""
    with paused_in_hook(trial):
        if trial.adapter.has_reply(within=_LONG_WAIT):
            raise Failure("the write ended while its check hook was still running")
        with try_lock(trial.home.path, fcntl.LOCK_SH) as free:
            if free:
                raise Failure(f"the lock was free after {_LONG_WAIT} s in the check hook", requirement="IW-LOCK")
    expect_turns(trial.home.path, [trial.adapter.result()])
    expect((trial.home.path / "checked.jsonl").read_bytes().count(b"\n"), 1, "a slow hook was called so many times")
