"""Readers on a machine that fails."""

from pathlib import Path

from entitykit.cases.matching import has, of_type
from entitykit.cases.model import procedure
from entitykit.cases.trial import Peer, Trial
from entitykit.machine import faults, leaks
from entitykit.machine.workload import Step, Workload, lay_out
from entitykit.profiles.identity.home import BIOGRAPHY, RECORD, files_at, record_at

_NOW = "2026-11-04T12:00:00+00:00"


class Reads(Workload):
    def start(self, peer: Peer, home: Path) -> list[Step]:
        (first,), (second,) = (files_at(rev)[BIOGRAPHY]["jsonl"] for rev in (1, 2))
        rows = [first, {"state": "awake"}, second | {"from": record_at(1)}]
        lay_out(home, files_at(2) | {BIOGRAPHY: {"jsonl": rows}})
        here = {"home": str(home)}
        steps = [
            Step(("read_identity", here), record_at(2)),
            Step(("identity_at_rev", {**here, "rev": 1}), record_at(1)),
            Step(("identity_change_cue", {**here, "since": None, "now": _NOW}), of_type("string")),
        ]
        return steps + [Step(("life_sleep_stats", here), has({"wakes": 1}))] * ("sleep-stats" in self.capabilities)


@procedure("identity/failing-disk", "A read that fails is never taken for no identity", ["ID-FAULT"], added="1.2")
def failing_disk(trial: Trial) -> None:
    """Each call that reading the record, an old rev, the cue and the sleep statistics makes is failed in turn."""
    faults.expect_truth(trial, Reads)


@procedure("identity/recovery", "A reader works again once its disk does", ["ID-RECOVER"], added="1.2")
def recovery(trial: Trial) -> None:
    """After each failed call, the same process is asked again."""
    faults.expect_recovery(trial, Reads)


@procedure("identity/leaks", "Reading leaves nothing open", ["ID-LEAK"], added="1.2")
def leaking(trial: Trial) -> None:
    """Reads of a sound home, of an empty one, of an unreadable one, and of a rev that is not there."""
    home = trial.home.path
    trial.home.write({"empty": {"dir": []}, f"damaged/{RECORD}": "{", f"large/{RECORD}": " " * 5000})
    calls = [step.call for step in Reads(trial.capabilities).start(trial.adapter, home)]
    calls += [("read_identity", {"home": str(home / name)}) for name in ("empty", "damaged", "large")]
    leaks.expect_nothing_left_open(trial, trial.adapter, [*calls, ("identity_at_rev", {"home": str(home), "rev": 9})])
