"""Readers beside a writer."""

from typing import Any

from entitykit.cases.model import procedure
from entitykit.cases.trial import Failure, Trial
from entitykit.profiles.identity.home import files_at, try_lock


@procedure("identity/reads-take-no-lock", "Reads answer while a writer holds the lock", ["ID-READ-PURE"], added="1.0")
def reads_take_no_lock(trial: Trial) -> None:
    """The runner holds the lock, and asks for the record, a rev and the cue."""
    trial.home.write(files_at(1))
    home = {"home": str(trial.home.path)}
    reader = trial.adapter
    calls: dict[str, dict[str, Any]] = {
        "read_identity": home,
        "identity_at_rev": {**home, "rev": 1},
        "identity_change_cue": {**home, "since": None, "now": "2026-11-04T12:00:00+00:00"},
    }
    for method, params in calls.items():
        with try_lock(trial.home.path):
            reader.send(method, params)
            answered = reader.has_reply(within=reader.connection.timeout)
        reader.result()
        if not answered:
            raise Failure(f"`{method}` answered only once the runner had released the writers' lock")
