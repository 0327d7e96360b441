"""Writers on a machine that fails."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from entitykit.cases.matching import has, of_type, one_of
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Failure, Peer, Trial, expect, result_of
from entitykit.machine import crashes, faults, interleaving, leaks
from entitykit.machine.workload import Attempt, Race, Step, Workload, lay_out
from entitykit.profiles.identity.home import BIOGRAPHY, RECORD, files_at, record_at, try_lock
from entitykit.profiles.identity_write.procedures.history import default_pass, expect_turns, identity_rows, write
from entitykit.wire.messages import Outcome


def _read(home: Path) -> Call:
    return "read_identity", {"home": str(home)}


def _record_of(call: Call) -> Any:
    """What the record that this call writes looks like."""
    mark = {"voice": call[1]["voice"]} if call[0] == "write_identity" else {"set_by": "default"}
    return has({"rev": of_type("integer"), **mark})


class Birth(Workload):
    """The default, in an empty home."""

    first_record: Any = None

    def start(self, peer: Peer, home: Path) -> list[Step]:
        born = {"record": _record_of(default_pass(home))}
        return [Step(default_pass(home), born | {"written": True}, Step(default_pass(home), has(born)))]

    def audit(self, peer: Peer, home: Path, attempts: Sequence[Attempt]) -> None:
        rows = identity_rows(home)
        current, allowed = self.first_record, [self.first_record]
        for attempt in attempts:
            if not attempt.succeeded:
                allowed.append(_record_of(attempt.call))
                continue
            record = attempt.result.get("record", attempt.result)
            if (row := next((row for row in rows if row.get("to") == record), None)) is None:
                raise Failure(f"rev {record['rev']} had been answered, and the biography had no row for it")
            if current and record != current:
                expect(row.get("from"), one_of(*allowed), f"the row of rev {record['rev']} had the wrong `from`")
            current, allowed = record, [record]
        found = peer.call(*_read(home))
        expect(found, one_of(*allowed), f"{RECORD} was neither the last record that was answered nor a later one")
        if found and found not in [row.get("to") for row in rows]:
            raise Failure(f"{RECORD} had rev {found['rev']}, and the biography had no row for it")
        revs = [row["rev"] for row in rows]
        expect(revs, sorted(set(revs)), "a rev was given twice")

    def write_again(self, peer: Peer, home: Path) -> None:
        with try_lock(home) as free:
            if not free:
                raise Failure("the lock was still held")
        used = max((row["rev"] for row in identity_rows(home)), default=0)
        if (rev := peer.call(*write(home, "zed"))["rev"]) <= used:
            raise Failure(f"the next write gave rev {rev} again")


class Changes(Birth):
    """A default pass and a choice, in a home that has a record and a burnt rev."""

    first_record = record_at(1)

    def start(self, peer: Peer, home: Path) -> list[Step]:
        rows = [*files_at(1)[BIOGRAPHY]["jsonl"], *files_at(2)[BIOGRAPHY]["jsonl"]]
        lay_out(home, files_at(1) | {BIOGRAPHY: {"jsonl": rows}})
        kept = Step(default_pass(home), {"record": record_at(1), "written": False})
        return [kept, Step(write(home, "amy"), _record_of(write(home, "amy")))]


class TwoWrites(Race):
    def start(self, held: Peer, other: Peer, home: Path) -> tuple[list[Call], list[Call]]:
        return [write(home, "amy")], [write(home, "bob")]

    def audit(self, peer: Peer, home: Path, held: Sequence[Outcome], other: Sequence[Outcome]) -> None:
        expect_turns(home, [result_of(outcome, "write_identity") for outcome in (*held, *other)])


class TwoDefaults(Race):
    def start(self, held: Peer, other: Peer, home: Path) -> tuple[list[Call], list[Call]]:
        return [default_pass(home)], [default_pass(home)]

    def audit(self, peer: Peer, home: Path, held: Sequence[Outcome], other: Sequence[Outcome]) -> None:
        answers = [result_of(outcome, "record_default_identity") for outcome in (*held, *other)]
        written = [answer["record"] for answer in answers if answer["written"]]
        expect(len(written), 1, "not exactly one of two default passes wrote")
        expect_turns(home, written)


class ReadAndWrite(Race):
    def start(self, held: Peer, other: Peer, home: Path) -> tuple[list[Call], list[Call]]:
        lay_out(home, files_at(1))
        return [_read(home)], [write(home, "a-voice-whose-name-makes-the-record-longer")]

    def audit(self, peer: Peer, home: Path, held: Sequence[Outcome], other: Sequence[Outcome]) -> None:
        expect(other[0], {"result": of_type("object")}, "the write failed")
        expect(
            held[0], one_of({"result": record_at(1)}, other[0]), "the reader found neither the old record nor the new"
        )


@procedure("identity-write/failing-disk", "A write on a failing disk fails or is right", ["IW-FAULT"], added="1.2")
def failing_disk(trial: Trial) -> None:
    """Each call of a default pass and of a write is failed in turn, in an empty home and in one with a history."""
    faults.expect_truth(trial, Birth, Changes)


@procedure("identity-write/recovery", "A writer works again once its disk does", ["IW-RECOVER"], added="1.2")
def recovery(trial: Trial) -> None:
    """After each failed call, the same process makes that write again, and those that follow."""
    faults.expect_recovery(trial, Birth, Changes)


@procedure("identity-write/kill-at-each-call", "A writer killed at any call loses nothing", ["IW-KILL"], added="1.2")
def kill_at_each_call(trial: Trial) -> None:
    """Another process reads, and writes to, what a kill before each call would leave."""
    crashes.expect_to_survive_kills(trial, Birth, Changes)


@procedure("identity-write/power-loss", "A write reaches the disk in the documented order", ["IW-POWER"], added="1.2")
def power_loss(trial: Trial) -> None:
    """Another process reads, and writes to, what a power loss before each call may leave."""
    crashes.expect_to_survive_power_loss(trial, Birth, Changes)


@procedure("identity-write/interleaved", "Writers take turns wherever one is held", ["IW-RACE"], added="1.2")
def interleaved(trial: Trial) -> None:
    """A write, a default pass and a read are each held at every call, while another process writes."""
    interleaving.expect_every_order(trial, TwoWrites, TwoDefaults, ReadAndWrite)


@procedure("identity-write/leaks", "Writing leaves nothing open", ["IW-LEAK"], added="1.2")
def leaking(trial: Trial) -> None:
    """Writes, default passes on new homes and on old ones, and writes that are refused for each reason."""
    home = trial.home.path
    trial.home.write({f"damaged/{RECORD}": "{"})

    def birth() -> Call:
        return default_pass(Path(mkdtemp(dir=home)))

    refused = [write(home, cause=" "), write(home / "damaged"), write(home / "missing")]
    refused += [write(home, check={"log": str(home / "checked.jsonl"), "refuse": True})]
    leaks.expect_nothing_left_open(trial, trial.adapter, [write(home), default_pass(home), birth, *refused])
