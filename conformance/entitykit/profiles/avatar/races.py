"""Spawns against each other."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from entitykit.cases.matching import has, one_of, unordered
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Failure, Trial, expect, result_of, together
from entitykit.profiles.avatar.network import FAILS, INIT, LAUNCHES, PARENT, ROOT, launch_rows, network, spawn

_RACERS = 4
_ROUNDS = 40
_SECONDS = 3.0
_PARENTS = (PARENT, f"{ROOT}/helen")
_LOST = one_of(has({"code": "already_exists"}), has({"status": "already_active"}))

Race = Callable[[Sequence[Call]], list[Any]]
"""Makes the calls all at once, and gives their results."""


def _on_processes(trial: Trial) -> Race:
    peers = trial.processes(_RACERS)
    return lambda calls: together([partial(peer.call, *call) for peer, call in zip(peers, calls, strict=True)])


def _on_threads(trial: Trial) -> Race:
    return lambda calls: [result_of(lane[0], "avatar") for lane in trial.adapter.threads([[call] for call in calls])]


def _race_for_names(trial: Trial, race: Race) -> None:
    # A child that exits at once keeps each round short. Its directory stays, so its name is won all the same.
    trial.home.write(network(FAILS) | {f"{parent}/init.json": INIT for parent in _PARENTS})
    deadline = time.monotonic() + _SECONDS
    for number in range(_ROUNDS):
        name = f"kid-{number}"
        answers = race([spawn(trial, _PARENTS[racer % 2], name=name) for racer in range(_RACERS)])
        if (winners := sum("pid" in answer for answer in answers)) != 1:
            raise Failure(f"{winners} of {_RACERS} spawns that raced for one name launched a child")
        losers = [answer for answer in answers if "pid" not in answer]
        expect(losers, [_LOST] * (_RACERS - 1), "a spawn that lost the race was not told that the name is taken")
        launches = (trial.home.path / LAUNCHES).read_text().count(f"/{name}\n")
        expect(launches, 1, "the number of children that were launched under one name is wrong")
        if time.monotonic() > deadline:
            return


@procedure("avatar/race-processes", "Racing processes: one wins the name", ["AV-RACE"], added="1.0", waits=True)
def race_processes(trial: Trial) -> None:
    """Four processes, for two parents, spawn one name at once. That is repeated 40 times, or for 3 s."""
    _race_for_names(trial, _on_processes(trial))


@procedure(
    "avatar/race-threads", "Racing threads: one wins the name", ["AV-RACE"], added="1.0", needs=["threads"], waits=True
)
def race_threads(trial: Trial) -> None:
    """Four threads, for two parents, spawn one name at once. That is repeated 40 times, or for 3 s."""
    _race_for_names(trial, _on_threads(trial))


@procedure("avatar/race-ledger", "Spawns side by side lose no row", ["AV-LEDGER-APPEND"], added="1.0", waits=True)
def race_ledger(trial: Trial) -> None:
    """Four processes spawn different names for one parent at once, eight times over, with long missions."""
    trial.home.write(network(FAILS))
    race = _on_processes(trial)
    rounds = [[f"kid-{number}-{racer}" for racer in range(_RACERS)] for number in range(8)]
    for names in rounds:
        race([spawn(trial, name=name, reasoning="Index the notes. " * 1000) for name in names])
    recorded = [row.get("name", "(a damaged line)") for row in launch_rows(trial)]
    expect(recorded, unordered([name for names in rounds for name in names]), "the ledger lacks a row for a launch")
