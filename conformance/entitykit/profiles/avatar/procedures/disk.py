"""What a data case cannot lay out or look at: modes, special files, and the packaged manual."""

import os
import stat
from pathlib import Path

from entitykit.cases.files import read
from entitykit.cases.matching import has, of_type
from entitykit.cases.model import procedure
from entitykit.cases.trial import Failure, Trial, expect
from entitykit.profiles.avatar.network import BOOTS, KID, PARENT, network, request, spawn


def _spawn_deep(trial: Trial) -> Path:
    expect(trial.adapter.call(*spawn(trial, type="deep")), has({"status": "ok"}), "the deep spawn did not succeed")
    return trial.home.path / KID


@procedure("avatar/manual-file", "The manual is the text of the file that it names", ["AV-MANUAL"], added="1.0")
def manual_file(trial: Trial) -> None:
    """The runner reads the file at `manual_path` itself."""
    trial.home.write(network(BOOTS))
    arguments = {"action": "manual", "input": {}, "reasoning": "read the guidance"}
    answer = trial.adapter.call("avatar", request(trial.home.path, arguments))
    expect(answer, has({"manual": of_type("string"), "manual_path": of_type("string")}), "there is no manual")
    if read(Path(answer["manual_path"]).resolve()) != answer["manual"].encode():
        raise Failure(f"`manual` is not the text of {answer['manual_path']}")


@procedure("avatar/deep-modes", "Copies keep their permission bits", ["AV-DEEP-MODES"], added="1.0", eased="1.2")
def deep_modes(trial: Trial) -> None:
    """The payload has a script, a private file and a private folder."""
    modes = {"system/run.sh": 0o755, "knowledge/diary.md": 0o600, "knowledge": 0o700}
    trial.home.write(network(BOOTS) | {f"{PARENT}/system/run.sh": "", f"{PARENT}/knowledge/diary.md": ""})
    for name, mode in modes.items():
        (trial.home.path / PARENT / name).chmod(mode)
    kid = _spawn_deep(trial)
    found = {name: oct(stat.S_IMODE((kid / name).stat().st_mode)) for name in modes if (kid / name).exists()}
    expect(found, {name: oct(mode) for name, mode in modes.items()}, "the copies have other modes")


@procedure("avatar/deep-pipe", "A named pipe is left out", ["AV-DEEP-LINKS"], added="1.0", eased="1.2")
def deep_pipe(trial: Trial) -> None:
    """The payload has a named pipe beside a file. A copy that opens the pipe waits for ever."""
    trial.home.write(network(BOOTS) | {f"{PARENT}/knowledge/a.md": ""})
    os.mkfifo(trial.home.path / PARENT / "knowledge" / "pipe")
    expect(read(_spawn_deep(trial) / "knowledge"), {"dir": ["a.md"]}, "the copy of `knowledge` is wrong")
