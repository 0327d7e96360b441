"""Nothing that one call read, was given or refused shows in the next."""

from entitykit.cases.model import procedure
from entitykit.cases.trial import Trial
from entitykit.cases.variations import Careless, Insistent, SameHome, spelled, varied
from entitykit.profiles.identity.home import BIOGRAPHY, ODD_FOLDER, RECORD
from entitykit.profiles.identity.life import Life

same_home = varied(
    "identity/same-home",
    "A home made again at the same path is read anew",
    ["ID-FRESH"],
    SameHome,
    of=["read*", "good-*", "bad-rev", "not-json", "at-rev*", "cue-*", "sleep-*", "prelude-*"],
    but=["*-far-back", "*-long-life"],
    most=50,
    added="1.2",
)
many_refusals = varied(
    "identity/many-refusals",
    "Refusals leave nothing behind",
    ["ID-FRESH"],
    Insistent,
    of=["at-rev-unknown", "at-rev-bad-row", "cue-bad-at", "not-a-file", "not-json", "too-large", "read-again"],
    most=7,
    added="1.2",
)
careless_caller = varied(
    "identity/careless-caller",
    "What a caller passed in and got back stays its own",
    ["ID-OWN-OBJECTS"],
    Careless,
    of=["read", "at-rev", "sleep-[ns]*", "default-voice", "fingerprint", "prelude-*", "*-ref", "stamp", "visit-*"],
    most=45,
    added="1.2",
    needs=["careless"],
)


@procedure("identity/changing-homes", "Each answer is of the home as it is now", ["ID-FRESH"], added="1.2")
def changing_homes(trial: Trial) -> None:
    """Two homes of one name have the same revs. The runner changes each in turn, and then asks about it."""
    lives = [Life(trial.home.path / f"{ODD_FOLDER} {seed}" / "castor", seed) for seed in (1, 2)]
    sleep = "sleep-stats" in trial.capabilities
    for turn in range(200 if trial.thorough else 12):
        for life in lives:
            how = life.change(turn)
            life.save()
            life.check(trial.adapter, f"for a home asked about before, after {how}", range(1, 5), sleep=sleep)


@procedure(
    "identity/growing-biography", "A row that was half written is read once it is whole", ["ID-FRESH"], added="1.2"
)
def growing_biography(trial: Trial) -> None:
    """The runner appends each row in two halves, as a reader may find it, and asks after each half."""
    life = Life(trial.home.path)
    life.live([1])
    life.save()
    with (life.home / BIOGRAPHY).open("ab", buffering=0) as biography:
        for rev in range(2, 6):
            record = life.any_record(rev)
            life.add(record, lands=False)
            line = spelled(row := life.rows.pop(), rev)
            biography.write(line[: 9 + rev])
            life.check(trial.adapter, "while a row was half written", [rev - 1, rev])
            biography.write(line[9 + rev :])
            life.rows.append(row)
            life.record = record
            trial.home.write({RECORD: {"json": record}})
            life.check(trial.adapter, "for a row that was half written at the last call", [rev - 1, rev])
