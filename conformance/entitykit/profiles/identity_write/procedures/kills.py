"""Writers killed with SIGKILL."""

import time

from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Failure, Trial, expect, result_of
from entitykit.machine import crashes
from entitykit.profiles.identity.home import files_at
from entitykit.profiles.identity_write.procedures.history import identity_rows, stored_record, write
from entitykit.profiles.identity_write.procedures.machine import Birth, Changes
from entitykit.profiles.identity_write.procedures.order import paused_in_hook

_KILLS = 8
_QUEUE = 40


@procedure("identity-write/kill-in-hook", "The lock dies with its holder", ["IW-KILL"], added="1.0")
def kill_in_hook(trial: Trial) -> None:
    """A writer is killed while it holds the lock. Another must then write the next rev."""
    trial.home.write(files_at(1))
    with paused_in_hook(trial):
        trial.adapter.kill()
    expect(trial.process().call(*write(trial.home.path)), has({"rev": 2}), "the write after the kill went wrong")


@procedure("identity-write/leftovers", "What a killed writer left stops no write", ["IW-KILL"], added="1.0")
def leftovers(trial: Trial) -> None:
    """The home holds half-written temporary files under the likely names, and a lock file with text in it."""
    names = ("identity.json.tmp", ".identity.json.tmp", "identity.tmp", ".identity.json.x1.tmp", ".identity.lock")
    trial.home.write({**files_at(1), **dict.fromkeys(names, '{"schema_version": 1, ' * 100)})
    record = trial.adapter.call(*write(trial.home.path))
    expect(stored_record(trial.home.path), record, "the file is not the record that was answered")


@procedure("identity-write/kill-anywhere", "A writer killed at any moment loses nothing", ["IW-KILL"], added="1.0")
def kill_anywhere(trial: Trial) -> None:
    """Writers are killed, one after another, at different points of a series of writes to one home."""
    home = trial.home.path
    for kill in range(crashes.random_kills(trial, _KILLS, Birth, Changes)):
        writer = trial.process()
        used = max((row["rev"] for row in identity_rows(home)), default=0)
        started = time.monotonic()
        for number in range(_QUEUE):
            writer.send(*write(home, f"w{kill}-{number}"))
        answered = [writer.result(), writer.result()]
        expect(answered[0], has({"rev": used + 1}), "the write after a kill did not take the next rev")
        time.sleep(min(time.monotonic() - started, 0.05) * kill / _KILLS)
        answered += [result_of(outcome, "write_identity") for outcome in writer.kill()]
        record, recorded = stored_record(home), [row.get("to") for row in identity_rows(home)]
        if record not in recorded:
            raise Failure(f"after the kill the file had rev {record['rev']}, and the biography had no row for it")
        for each in answered:
            if each not in recorded or each["rev"] > record["rev"]:
                raise Failure(f"rev {each['rev']} was answered, and was not on disk after the kill")
