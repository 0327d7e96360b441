"""Spawns against each other."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from entitykit.cases.matching import has, one_of, unordered
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Failure, Peer, Trial, expect, result_of, together
from entitykit.profiles.avatar.network import FAILS, INIT, LAUNCHES, PARENT, ROOT, launch_rows, network, spawn

_PROCESSES = 4
_THREADS = 10
_NAMES_A_ROUND = 4
_ROUNDS = 12
_SECONDS = 3.5
_PARENTS = (PARENT, f"{ROOT}/helen")
_LOST = one_of(has({"code": "already_exists"}), has({"status": "already_active"}))

Race = Callable[[Sequence[Sequence[Call]]], list[list[Any]]]
"""Runs lanes of calls side by side, and gives the results of each lane."""


def _on_processes(trial: Trial) -> Race:
    def run(peer: Peer, lane: Sequence[Call]) -> list[Any]:
        for call in lane:
            peer.send(*call)
        return [peer.result() for _ in lane]

    peers = trial.processes(_PROCESSES)
    return lambda lanes: together([partial(run, *pair) for pair in zip(peers, lanes, strict=True)])


def _on_threads(trial: Trial) -> Race:
    return lambda lanes: [[result_of(outcome, "avatar") for outcome in lane] for lane in trial.adapter.threads(lanes)]


def _race_for_names(trial: Trial, race: Race, racers: int) -> None:
    """All racers try the same names in turn, so those who lose one reach the next together."""
    # A child that exits at once keeps each round short. Its directory stays, so its name is won all the same.
    trial.home.write(network(FAILS) | {f"{parent}/init.json": INIT for parent in _PARENTS})
    deadline = time.monotonic() + _SECONDS
    for number in range(_ROUNDS):
        names = [f"kid-{number}-{turn}" for turn in range(_NAMES_A_ROUND)]
        lanes = race([[spawn(trial, _PARENTS[racer % 2], name=name) for name in names] for racer in range(racers)])
        for name, *answers in zip(names, *lanes, strict=True):
            _expect_one_winner(trial, name, answers)
        if time.monotonic() > deadline:
            return


def _expect_one_winner(trial: Trial, name: str, answers: list[Any]) -> None:
    losers = [answer for answer in answers if "pid" not in answer]
    if (winners := len(answers) - len(losers)) != 1:
        raise Failure(f"{winners} of {len(answers)} spawns that raced for one name launched a child")
    expect(losers, [_LOST] * len(losers), "a spawn that lost the race was not told that the name is taken")
    launches = (trial.home.path / LAUNCHES).read_text().count(f"/{name}\n")
    expect(launches, 1, "the number of children that were launched under one name is wrong")


@procedure(
    "avatar/race-processes", "Racing processes: one wins the name", ["AV-RACE"], added="1.0", eased="1.2", waits=True
)
def race_processes(trial: Trial) -> None:
    """Four processes, for two parents, race for each of 48 names, or as many as 3.5 s allow."""
    _race_for_names(trial, _on_processes(trial), _PROCESSES)


@procedure(
    "avatar/race-threads",
    "Racing threads: one wins the name",
    ["AV-RACE"],
    added="1.0",
    eased="1.2",
    needs=["threads"],
    waits=True,
)
def race_threads(trial: Trial) -> None:
    """Ten threads, for two parents, race for each of 48 names, or as many as 3.5 s allow."""
    _race_for_names(trial, _on_threads(trial), _THREADS)


@procedure(
    "avatar/race-ledger", "Spawns side by side lose no row", ["AV-LEDGER-APPEND"], added="1.0", eased="1.2", waits=True
)
def race_ledger(trial: Trial) -> None:
    """Four processes spawn different names for one parent at once, eight times over, with long missions."""
    trial.home.write(network(FAILS))
    race = _on_processes(trial)
    rounds = [[f"kid-{number}-{racer}" for racer in range(_PROCESSES)] for number in range(8)]
    for names in rounds:
        race([[spawn(trial, name=name, reasoning="Index the notes. " * 1000)] for name in names])
    recorded = [row.get("name", "(a damaged line)") for row in launch_rows(trial)]
    expect(recorded, unordered([name for names in rounds for name in names]), "the ledger lacks a row for a launch")
