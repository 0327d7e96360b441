"""A writer remembers nothing: not the home as it last saw it, not the last call, not a refusal."""

from typing import Any

from entitykit.cases import files
from entitykit.cases.lookalikes import CASE_LOOKALIKES, LOOKALIKES, SPACES
from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Failure, Trial, expect
from entitykit.cases.variations import SameHome, varied
from entitykit.profiles.identity.home import LOCK, ODD_FOLDER, RECORD, record_at, try_lock
from entitykit.profiles.identity.life import TWINS, Life, with_value
from entitykit.profiles.identity_write.procedures.history import default_pass, write
from entitykit.profiles.identity_write.procedures.modelled import write_to

_ROUND_REVS = (9, 99, 999, 1023, 9999, 2**16 - 1, 10**6 - 1, 2**31 - 1, 2**32 - 1, 10**15 - 1)

same_home = varied(
    "identity-write/same-home",
    "A home made again at the same path is a new home",
    ["IW-FRESH"],
    SameHome,
    of=["default*", "next-rev*", "first-*", "row-f*", "unreadable", "check-*", "no-home"],
    most=16,
    added="1.2",
)


@procedure("identity-write/changing-homes", "Each write starts from the home as it is now", ["IW-FRESH"], added="1.2")
def changing_homes(trial: Trial) -> None:
    """Two processes write to two homes of one name, each call twice. The runner changes the home between writes."""
    lives = [Life(trial.home.path / f"{ODD_FOLDER} {seed}" / "castor", seed) for seed in (1, 2)]
    first, second = trial.adapter, trial.process()
    for turn in range(100 if trial.thorough else 10):
        for life in lives[: 2 if trial.thorough or turn < 2 else 1]:
            how = life.change(turn)
            life.save()
            choice = life.any_record(1)
            for writer in first, first, second:
                write_to(life, writer, choice, f"to a home written to before, after {how}")
            life.check(first, "after another process wrote", [life.next_rev() - 2])
            if not (life.home / LOCK).exists():
                raise Failure(f"after {how}, the writers did not lock the home's {LOCK}")


@procedure("identity-write/default-again", "A default pass looks for the file each time", ["IW-FRESH"], added="1.2")
def default_again(trial: Trial) -> None:
    """One process makes the same default pass after the file was changed, deleted and damaged, and in another home."""
    for home in (files.Home(trial.home.path / name / "castor") for name in ("one", "two")):
        home.path.mkdir(parents=True)
        for record, wanted in (
            (None, {"result": {"record": has({"rev": 1}), "written": True}}),
            ({"json": record_at(7)}, {"result": {"record": record_at(7), "written": False}}),
            (None, {"result": {"record": has({"rev": 2}), "written": True}}),
            ("{", {"error": has({"code": "identity_unreadable"})}),
        ):
            home.write({RECORD: record})
            expect(trial.ask(*default_pass(home.path)), wanted, "a default pass went by what an earlier one had found")


@procedure("identity-write/round-revs", "Revs rise past every round number", ["IW-REV"], added="1.2")
def round_revs(trial: Trial) -> None:
    """A burnt row puts the next rev at a power of ten or of two, where a counter overflows or a tidy-up is due."""
    life = Life(trial.home.path)
    for rev in _ROUND_REVS:
        life.add(life.any_record(rev), lands=False)
        life.save()
        for _ in range(2):
            write_to(life, trial.adapter, life.any_record(1), f"after the rev {rev}")


@procedure(
    "identity-write/twins", "Values that look alike are written as they are given", ["IW-WRITE", "IW-ROW"], added="1.2"
)
def twins(trial: Trial) -> None:
    """Each write differs from the last in one field, and barely. Each kind of whitespace pads the row's texts."""
    life, texts, spaces = Life(trial.home.path), [*LOOKALIKES, *CASE_LOOKALIKES], SPACES + "\x1c\x1d\x1e\x1f"
    choices = [with_value(record_at(1), field, value) for field, *values in TWINS for value in values]
    for number, choice in enumerate(choices):
        notes = {"cause": texts[number % len(texts)], "provenance": texts[-number % len(texts)]}
        write_to(life, trial.adapter, choice, "of values that look alike", notes, spaces[number % len(spaces)])


def _refuse_often(trial: Trial, refusals: dict[str, Call], times: int) -> None:
    """Each refusal so many times, and then an ordinary write. A hook that is given logs to the file `checked`."""
    life, log = Life(trial.home.path / "castor"), trial.home.path / "checked"
    life.live([1])
    life.save()
    for name, call in refusals.items():
        code = name.partition(" ")[0]
        log.write_bytes(b"")
        for _ in range(times):
            expect(trial.ask(*call), {"error": has({"code": code})}, f"a write was not refused with `{code}` each time")
        calls = log.read_bytes().count(b"\n")
        expect(calls, times * (code == "check_refused"), f"{times} refusals with `{code}` called the hook so often")
        with try_lock(life.home) as free:
            if not free:
                raise Failure(f"the lock was still held after {times} refusals with `{code}`")
        write_to(life, trial.adapter, life.any_record(1), f"after {times} refusals with `{code}`")
        expect(log.read_bytes().count(b"\n"), calls, "a write with no hook called the hook of an earlier one")


@procedure("identity-write/many-refusals", "Refusals leave nothing behind", ["IW-FRESH"], added="1.2")
def many_refusals(trial: Trial) -> None:
    """Each kind of refusal comes many times in a row. The next write must be an ordinary one."""
    top = trial.home.path
    hook: dict[str, Any] = {"log": str(top / "checked")}
    trial.home.write({f"damaged/{RECORD}": "{", "new": {"dir": []}})
    refusals = {
        "check_refused": write(top / "castor", check=hook | {"refuse": True}),
        "check_refused in a default pass": default_pass(top / "new", check=hook | {"refuse": True}),
        "identity_invalid": write(top / "castor", "", check=hook),
        "identity_unreadable": write(top / "damaged", check=hook),
        "no_home": write(top / "nobody", check=hook),
    }
    _refuse_often(trial, refusals, 1100 if trial.thorough else 105)
    trial.home.write({f"damaged/{RECORD}": None, "nobody": {"dir": []}})
    for name in "damaged", "nobody", "new":
        write_to(Life(top / name), trial.adapter, record_at(1), "to a home that had refused, and was then mended")


@procedure(
    "identity-write/hook-errors",
    "Any error of the hook passes through, and nothing is tried again",
    ["IW-CHECK"],
    added="1.2",
    needs=["hook-errors"],
)
def hook_errors(trial: Trial) -> None:
    """The hook raises errors of the classes that a writer also meets on the disk, at the lock and in its own checks."""
    hook = {"log": str(trial.home.path / "checked"), "refuse": True}
    trial.home.write({"new": {"dir": []}})
    refusals = {
        f"check_refused {number} {name}": request(trial.home.path / name, check=hook | {"error": number})
        for number in range(1, 9)
        for request, name in ((write, "castor"), (default_pass, "new"))
    }
    _refuse_often(trial, refusals, 2)
