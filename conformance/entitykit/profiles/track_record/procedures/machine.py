"""An entity's record, read on a machine that fails."""

from pathlib import Path

from entitykit.cases.matching import has, of_type
from entitykit.cases.model import procedure
from entitykit.cases.trial import Peer, Trial
from entitykit.machine import faults, leaks
from entitykit.machine.workload import Step, Workload, lay_out
from entitykit.profiles.identity.home import RECORD, record_at
from entitykit.profiles.track_record.records import MANIFEST, Document, time_at

_TASK = [
    {"event": "added", "task_id": "t1", "at": time_at(0), "by": "entity:lyra"},
    {"event": "status", "task_id": "t1", "status": "done", "at": time_at(1)},
]
_MANIFEST: Document = {"manifest.json": {"json": MANIFEST}}
_FILES = _MANIFEST | {
    RECORD: {"json": record_at(2)},
    "task_inbox.jsonl": {"jsonl": _TASK},
    "work_order.done.md": f"Fix the build.\n\n---\n[{time_at(2)}] blocked: no access\n",
}


class Reads(Workload):
    def start(self, peer: Peer, home: Path) -> list[Step]:
        lay_out(home, _FILES)
        return self.steps(home)

    def steps(self, home: Path) -> list[Step]:
        entity, ref = {"home": str(home), "runs": []}, {"identity_ref": has({"rev": 2})}
        record = ("entity_track_record", {**entity, "ledger": [], "book_head": None, "since": None})
        verdicts = Step(("read_work_order_verdicts", {"home": str(home)}), [has({"verdict": "blocked"})])
        return [
            Step(record, has({**ref, "successes": 1, "failures": 1})),
            Step(("entity_acquaintances", entity), has({**ref, "entities": [of_type("object")]})),
            *[verdicts] * ("verdicts" in self.capabilities),
        ]


@procedure("track-record/failing-disk", "A file that cannot be read is never left out", ["TR-FAULT"], added="1.2")
def failing_disk(trial: Trial) -> None:
    """Each call that reading the manifest, the identity, the inbox and the work orders makes is failed in turn."""
    faults.expect_truth(trial, Reads)


@procedure("track-record/recovery", "The record can be read again once the disk can", ["TR-RECOVER"], added="1.2")
def recovery(trial: Trial) -> None:
    """After each failed call, the same process is asked again."""
    faults.expect_recovery(trial, Reads)


@procedure("track-record/leaks", "Reading a record leaves nothing open", ["TR-LEAK"], added="1.2")
def leaking(trial: Trial) -> None:
    """Reads of a full home, of one with only a manifest, and of one whose inbox is refused."""
    homes = {"full": _FILES, "bare": _MANIFEST, "damaged": _FILES | {"task_inbox.jsonl": "{\n{\n"}}
    trial.home.write({f"{home}/{name}": content for home, files in homes.items() for name, content in files.items()})
    calls = [step.call for home in homes for step in Reads(trial.capabilities).steps(trial.home.path / home)]
    leaks.expect_nothing_left_open(trial, trial.adapter, calls)
