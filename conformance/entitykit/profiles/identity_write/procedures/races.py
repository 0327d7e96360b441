"""Writers against each other, and against a reader."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Failure, Peer, Trial, expect, result_of, together
from entitykit.profiles.identity.home import files_at, try_lock
from entitykit.profiles.identity_write.procedures.history import (
    default_pass,
    expect_turns,
    identity_rows,
    stored_record,
    write,
)

_RACERS = 4
_WRITES = 15
_ROUNDS = 12

Race = Callable[[Sequence[Sequence[Call]]], list[Any]]
"""Runs lanes of calls side by side, and gives all their results."""


def _on_processes(trial: Trial) -> Race:
    def run(peer: Peer, lane: Sequence[Call]) -> list[Any]:
        return [peer.call(*call) for call in lane]

    peers = trial.processes(_RACERS)
    return lambda lanes: [
        result
        for results in together([partial(run, *pair) for pair in zip(peers, lanes, strict=True)])
        for result in results
    ]


def _on_threads(trial: Trial) -> Race:
    return lambda lanes: [result_of(outcome, "a write") for lane in trial.adapter.threads(lanes) for outcome in lane]


def _race_writes(trial: Trial, race: Race) -> None:
    home = trial.home.path
    expect_turns(home, race([[write(home, f"w{racer}-{n}") for n in range(_WRITES)] for racer in range(_RACERS)]))


def _race_defaults(trial: Trial, race: Race) -> None:
    for number in range(_ROUNDS):
        home = trial.home.path / f"home-{number}"
        home.mkdir()
        answers = race([[default_pass(home)]] * _RACERS)
        written = [answer["record"] for answer in answers if answer["written"]]
        expect(len(written), 1, f"of {_RACERS} racing default passes, not exactly one wrote")
        expect([answer["record"] for answer in answers], written * _RACERS, "the default passes disagree on the record")
        expect_turns(home, written)


@procedure("identity-write/race-processes", "Racing processes take turns", ["IW-RACE"], added="1.0")
def race_processes(trial: Trial) -> None:
    """Four processes write to one home at once, and then make default passes on new homes at once."""
    race = _on_processes(trial)
    _race_writes(trial, race)
    _race_defaults(trial, race)


@procedure("identity-write/race-threads", "Racing threads take turns", ["IW-RACE"], added="1.0", needs=["threads"])
def race_threads(trial: Trial) -> None:
    """Four threads write to one home at once, and then make default passes on new homes at once."""
    _race_writes(trial, _on_threads(trial))
    _race_defaults(trial, _on_threads(trial))


def _watch(trial: Trial, look: Callable[[], None], writes: int = 60) -> None:
    """Look at the home again and again while one writer works through a queue."""
    trial.home.write(files_at(1))
    writer = trial.adapter
    for _ in range(writes):
        writer.send(*write(trial.home.path))
    for _ in range(writes):
        deadline = time.monotonic() + writer.connection.timeout
        while not writer.has_reply() and time.monotonic() < deadline:
            look()
        writer.result()


@procedure(
    "identity-write/reader-meanwhile",
    "A reader always finds a whole record, and its row",
    ["IW-ATOMIC", "IW-ROW-FIRST"],
    added="1.0",
)
def reader_meanwhile(trial: Trial) -> None:
    """The runner reads the file, and then the biography, all through a series of writes."""
    known = {1}

    def look() -> None:
        rev = stored_record(trial.home.path)["rev"]
        if rev not in known:
            known.update(row["rev"] for row in identity_rows(trial.home.path))
        if rev not in known:
            raise Failure(f"rev {rev} was in the file before its row was written", requirement="IW-ROW-FIRST")

    _watch(trial, look)


@procedure("identity-write/lock-to-the-end", "The lock is held until the file is replaced", ["IW-LOCK"], added="1.0")
def lock_to_the_end(trial: Trial) -> None:
    """Whenever the runner gets the lock during a series of writes, the file must match the last row."""

    def look() -> None:
        with try_lock(trial.home.path) as free:
            if free:
                rev = stored_record(trial.home.path)["rev"]
                expect(rev, identity_rows(trial.home.path)[-1]["rev"], "the lock was free between a row and its file")
        time.sleep(0.0002)

    _watch(trial, look, writes=30)
