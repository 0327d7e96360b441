"""Spawns that fail after the child's directory is made."""

import os
from pathlib import Path
from typing import Any

from entitykit.cases.matching import Difference, has, render
from entitykit.cases.model import procedure
from entitykit.cases.trial import Failure, Trial, expect
from entitykit.profiles.avatar.network import BOOTS, KID, LEDGER, PARENT, ROOT, network, spawn


def _expect_told(answer: Any, target: Path) -> None:
    """An answer with a `pid` tells of its child, and any other must name a directory that it left."""
    expect(answer, has({}), "the spawn gave no answer")
    if target.exists() and "pid" not in answer and str(target) not in str(answer.get("error")):
        found = [Difference("error", f"to hold {target}", render(answer))]
        raise Failure("the spawn failed and took the name, without saying so", found, requirement="AV-LEFT-BEHIND")


@procedure("avatar/halfway-launch", "A failed launch frees its name, or says not", ["AV-LEFT-BEHIND"], added="1.2")
def halfway_launch(trial: Trial) -> None:
    """The command does not exist."""
    trial.home.write(network(BOOTS))
    method, params = spawn(trial)
    answer = trial.adapter.call(method, params | {"command": [str(trial.home.path / "nowhere")]})
    _expect_told(answer, trial.home.path / KID)


@procedure("avatar/halfway-ledger", "A child that got no row is kept and told of", ["AV-LEFT-BEHIND"], added="1.2")
def halfway_ledger(trial: Trial) -> None:
    """Before its heartbeat, the child puts a directory in the ledger's place."""
    ledger = f'"${{0%/*}}/{LEDGER}"'
    trial.home.write(network(f"rm -f {ledger}; mkdir -p {ledger}; {BOOTS}"))
    answer = trial.adapter.call(*spawn(trial))
    if not (trial.home.path / KID / "init.json").exists():
        raise Failure("the files of a child that had been launched were removed")
    _expect_told(answer, trial.home.path / KID)


@procedure("avatar/halfway-copy", "An error in the copy is told", ["AV-DEEP-TOLD", "AV-LEFT-BEHIND"], added="1.2")
def halfway_copy(trial: Trial) -> None:
    """A file's path just fits the system's limit under the parent, and not under the child, whose name is longer."""
    name, note = "k" * 64, Path("knowledge")
    room = os.pathconf(trial.home.path, "PC_PATH_MAX") - len(bytes(trial.home.path / PARENT)) - 10
    while len(str(note)) < room - 200:
        note /= "n" * 100
    note /= "f" * (room - len(str(note)))
    trial.home.write(network(BOOTS) | {f"{PARENT}/{note}": "kept"})
    kid = trial.home.path / ROOT / name
    try:
        answer = trial.adapter.call(*spawn(trial, name=name, type="deep"))
        _expect_told(answer, kid)
        if answer.get("status") == "ok" and "warning" not in answer and not _holds(kid, note.name):
            raise Failure("a file could not be copied, and the answer was a plain `ok`")
    finally:
        if kid.exists():
            kid.rename(kid.with_name("k"))  # So that every path in the case's directory can be read again.


def _holds(folder: Path, name: str) -> bool:
    return any(name in files for _, _, files, _ in os.fwalk(folder))
