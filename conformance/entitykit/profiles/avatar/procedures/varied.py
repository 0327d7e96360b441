"""The plain cases again: in a network that is made anew at one path, and on a long ledger."""

from collections.abc import Sequence
from typing import Any

from entitykit.cases.trial import Trial
from entitykit.cases.variations import DENSE, Buried, SameHome, varied

_READING = ("active", "not-active", "ledger-row-found", "parent-*", "psyche-unreadable", "manual-exact", "outside")
_SPAWNING = ("init-*", "env-file", "preset-*", "psyche", "derived", "exists", "ledger-append", "name-free-again")
_LEDGER = ("active", "not-active", "ledger-row-found", "ledger-append", "exists-in-the-ledger")
_STALE = "Read the ledger, the parent's files and the links of each path anew in every call."
_WINDOW = "Read every row of the ledger, decode whole lines only, and never rotate or compact it."


def _row(number: int) -> dict[str, Any]:
    """A launch of an avatar that is long gone. One in fifty had the name that the cases ask for."""
    name = "kid" if number % 50 == 0 else f"kid-{number}"
    launch = {"name": name, "working_dir": f"gone-{number}", "type": "shallow", "pid": 1, "boot_status": "ok"}
    return {"ts": 1_000_000_000 + number % 7, "event": "avatar", "mission": DENSE, **launch}


class _LongLedger(Buried):
    """A reply may take longer than usual. The pool sets the timeout again for the next case."""

    def __init__(self, mebibytes: int) -> None:
        super().__init__({"ledger.jsonl": _row}, mebibytes * 2**20)
        self._timeout = 0.0

    def begin(self, trial: Trial, sent: Sequence[Any]) -> bool:
        self._timeout = trial.adapter.connection.timeout = self._timeout or 6 * trial.adapter.connection.timeout
        return super().begin(trial, sent)


same_home = varied(
    "avatar/same-home",
    "An answer owes nothing to the network that was at its path before",
    ["AV-FRESH"],
    SameHome,
    of=_READING,
    but=["parent-kept"],
    most=40,
    added="1.2",
    waits=True,
    hint=_STALE,
)
same_home_spawns = varied(
    "avatar/same-home-spawns",
    "A child owes nothing to the network that was at its path before",
    ["AV-FRESH"],
    SameHome,
    of=_SPAWNING,
    most=18,
    added="1.2",
    waits=True,
    hint=_STALE,
)
buried = varied(
    "avatar/buried",
    "Thousands of other rows change nothing",
    ["AV-LONG-LEDGER"],
    lambda: _LongLedger(1),
    of=_LEDGER,
    most=14,
    added="1.2",
    waits=True,
    hint=_WINDOW,
)
buried_deep = varied(
    "avatar/buried-deep",
    "A ledger of over 20 MiB changes nothing",
    ["AV-LONG-LEDGER"],
    lambda: _LongLedger(11),
    of=("active", "ledger-append"),
    most=2,
    added="1.2",
    thorough=True,
    waits=True,
    hint=_WINDOW,
)
