"""Who can read a child's files, judged by their modes. Any way of keeping them closed will do."""

from pathlib import Path

from entitykit.cases.matching import Difference, has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Failure, Trial, expect
from entitykit.profiles.avatar.network import BOOTS, KID, LEDGER, PARENT, ROOT, STDERR, network, spawn

_PSYCHE = "settings/psyche.json"
_WRITTEN = [f"{KID}/init.json", f"{KID}/.prompt", f"{KID}/{STDERR}", LEDGER]
_WATCHED_FILES = 200


def _lay_out(trial: Trial, files: dict[str, object], modes: dict[str, int]) -> None:
    """All of the parent's is open to everyone, but for `modes`."""
    trial.home.write(network(BOOTS) | {f"{PARENT}/{name}": content for name, content in files.items()})
    parent = trial.home.path / PARENT
    for path in (parent, *parent.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    for name, mode in modes.items():
        (parent / name).chmod(mode)


def _start(trial: Trial, **options: str) -> None:
    trial.adapter.send(*spawn(trial, **options))


def _finish(trial: Trial) -> None:
    expect(trial.adapter.result(), has({"status": "ok"}), "the spawn did not succeed")


def _is_open(trial: Trial, name: str) -> bool:
    """Whether the group or others can read it."""
    path = trial.home.path / name
    folders = [folder for folder in path.parents if trial.home.path / ROOT in folder.parents]
    try:
        passable = 0o011
        for folder in reversed(folders):
            passable &= folder.stat().st_mode
        status = path.stat()
    except FileNotFoundError:
        return False
    return bool(status.st_mode & passable << 2) and (status.st_size > 0 or path.name == Path(STDERR).name)


def _expect_closed(trial: Trial, names: list[str], when: str) -> None:
    """A mode may change in the middle of a look, so a file is open only if it is found so twice."""
    exposed = [name for name in names if _is_open(trial, name) and _is_open(trial, name)]
    if found := [Difference(name, "closed to group and others", "readable") for name in exposed]:
        raise Failure(f"other users could read what the parent keeps from them, {when}", found)


@procedure("avatar/private-directory", "A closed parent has a closed child", ["AV-PRIVATE"], added="1.2")
def private_directory(trial: Trial) -> None:
    """The parent's directory is 0700, and the files in it are 0644."""
    _lay_out(trial, {}, {".": 0o700})
    _start(trial)
    _finish(trial)
    expect(
        oct((trial.home.path / KID).stat().st_mode & 0o777),
        oct(0o700),
        "the child's directory is more open than its parent's",
    )


@procedure("avatar/private-files", "Keys and missions stay closed", ["AV-PRIVATE"], added="1.2")
def private_files(trial: Trial) -> None:
    """The parent's directory is 0755, and its `init.json` is 0600."""
    _lay_out(trial, {}, {"init.json": 0o600})
    _start(trial)
    _finish(trial)
    _expect_closed(trial, _WRITTEN, "after the spawn")


@procedure("avatar/private-psyche", "A closed covenant stays closed", ["AV-PRIVATE"], added="1.2", needs=["psyche"])
def private_psyche(trial: Trial) -> None:
    """The parent's `settings/psyche.json` is closed by its own mode, and then by its folder's."""
    for kid, modes in (("first", {_PSYCHE: 0o600}), ("second", {"settings": 0o700})):
        _lay_out(trial, {_PSYCHE: {"json": {"schema_version": 1, "covenant": "Share."}}}, modes)
        _start(trial, name=kid)
        _finish(trial)
        _expect_closed(trial, [f"{ROOT}/{kid}/{_PSYCHE}"], "after the spawn")


@procedure("avatar/private-copies", "A deep copy is closed at every moment", ["AV-PRIVATE"], added="1.2")
def private_copies(trial: Trial) -> None:
    """The runner watches a 0700 folder of 0644 files being copied. A link in an open folder leads to one of them."""
    notes = [f"knowledge/diary/{number}.md" for number in range(_WATCHED_FILES)]
    link = {"exports/day.md": {"link": f"../{notes[0]}"}}
    _lay_out(trial, {**dict.fromkeys(notes, "Dear diary."), **link}, {"knowledge/diary": 0o700, "init.json": 0o600})
    watched = [f"{KID}/{name}" for name in ("init.json", *link, *notes[:: _WATCHED_FILES // 10])]

    def answered() -> bool:
        _expect_closed(trial, watched, "during the spawn")
        return trial.adapter.has_reply()

    _start(trial, type="deep")
    trial.wait_until(answered, "the spawn to be answered")
    _finish(trial)
    _expect_closed(trial, watched, "after the spawn")
