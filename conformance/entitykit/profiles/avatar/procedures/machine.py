"""Spawns on a machine that fails."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from entitykit.cases.files import Home, parse_lines, read
from entitykit.cases.matching import Pattern, has, unordered
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Failure, Peer, Trial, expect, result_of
from entitykit.machine import crashes, faults, interleaving, leaks
from entitykit.machine.workload import Attempt, Race, Step, Workload, lay_out
from entitykit.profiles.avatar.network import (
    HEARTBEAT,
    LAUNCHES,
    LEDGER,
    MISSION,
    PARENT,
    ROOT,
    SCRIPT,
    network,
    request,
    spawning,
)
from entitykit.wire.messages import Outcome

_CHILDS_OWN = frozenset({SCRIPT, LAUNCHES, HEARTBEAT})
_BOOTS_AND_ENDS = f": > {HEARTBEAT}"
_PAYLOAD = {"knowledge/a.md": "Site A is dry.\n"}
_ELDER = {"ts": 1, "event": "avatar", "name": "twin", "working_dir": "elder"}
_PARENT = {
    "init.json": {"json": {"manifest": {"language": "fr"}}},
    "settings/psyche.json": {"json": {"schema_version": 1, "covenant": "Be kind."}},
    **_PAYLOAD,
}
_FILES = network(_BOOTS_AND_ENDS) | {f"{PARENT}/{name}": content for name, content in _PARENT.items()}
_FILES |= {LEDGER: {"jsonl": [_ELDER]}, f"{ROOT}/elder/.agent.json": "{}"}


def _spawn(home: Path, name: str, **options: Any) -> Call:
    return "avatar", request(home, spawning(name=name, **options))


def _launched(home: Path) -> list[Any]:
    content = read(home / LEDGER)
    rows = parse_lines(content) if isinstance(content, bytes) else []
    return [row.get("name") for row in rows if isinstance(row, dict) and row.get("event") == "avatar"]


class Spawns(Workload):
    """A deep spawn."""

    unwatched = _CHILDS_OWN
    most_trials = 100

    def start(self, peer: Peer, home: Path) -> list[Step]:
        lay_out(home, _FILES)
        return [Step(_spawn(home, "kid", type="deep"), has({"address": "kid"}), Step(_spawn(home, "other")))]

    def succeeded(self, outcome: Outcome) -> bool:
        """A child that ends at once may be reported as a failed boot, which has a `pid` too."""
        answer = outcome.get("result")
        return isinstance(answer, dict) and ("pid" in answer or answer.get("status") == "already_active")

    def audit(self, peer: Peer, home: Path, attempts: Sequence[Attempt]) -> None:
        booted = [each for each in attempts if each.succeeded and each.result.get("status") == "ok"]
        born = {each.result["address"]: each.result.get("type") for each in booted}
        if lost := [name for name in ("twin", *born) if name not in _launched(home)]:
            raise Failure(f"the ledger had no row for the avatar `{lost[0]}`")
        if changed := list(Home(home / PARENT).differences(_PARENT)):
            raise Failure("the parent's files had changed", changed)
        for name, kind in born.items():
            files = {
                "init.json": {"json": has({"manifest": has({"agent_name": name, "language": "fr"})})},
                ".prompt": Pattern("$contains", MISSION),
                **(_PAYLOAD if kind == "deep" else {}),
            }
            if "psyche" in self.capabilities:
                files["settings/psyche.json"] = {"json": has({"covenant": "Be kind."})}
            if wrong := list(Home(home / ROOT / name).differences(files)):
                raise Failure("the spawn had answered `ok`, and the avatar's files were not whole", wrong)


class Twins(Spawns):
    """A spawn under the name of a live avatar."""

    most_trials = 12

    def start(self, peer: Peer, home: Path) -> list[Step]:
        lay_out(home, _FILES)
        return [Step(_spawn(home, "twin"), has({"status": "already_active"}))]


class CrashingSpawns(Spawns):
    most_trials = 16

    def write_again(self, peer: Peer, home: Path) -> None:
        expect(peer.call(*_spawn(home, "later")), has({"address": "later"}), "the next spawn launched nothing")
        if "later" not in _launched(home):
            raise Failure("the next spawn's row could not be read")


class OneName(Race):
    unwatched = _CHILDS_OWN
    most_trials = 24
    names = ("kid", "kid")

    def start(self, held: Peer, other: Peer, home: Path) -> tuple[list[Call], list[Call]]:
        lay_out(home, network(_BOOTS_AND_ENDS))
        return [_spawn(home, self.names[0])], [_spawn(home, self.names[1])]

    def audit(self, peer: Peer, home: Path, held: Sequence[Outcome], other: Sequence[Outcome]) -> None:
        answers = [result_of(outcome, "avatar") for outcome in (*held, *other)]
        once_each = unordered(sorted(set(self.names)))
        expect([each["address"] for each in answers if "pid" in each], once_each, "not each name had one launch")
        expect(_launched(home), once_each, "the ledger did not have one row for each launch")


class TwoNames(OneName):
    names = ("kid", "other")


@procedure("avatar/failing-disk", "A spawn on a failing disk fails or is right", ["AV-FAULT"], added="1.2", waits=True)
def failing_disk(trial: Trial) -> None:
    """Each call of a deep spawn, and of one that must find a live avatar, is failed in turn."""
    faults.expect_truth(trial, Spawns, Twins)


@procedure("avatar/recovery", "Spawning works again once the disk does", ["AV-RECOVER"], added="1.2", waits=True)
def recovery(trial: Trial) -> None:
    """After each failed spawn, the same process spawns under another name."""
    faults.expect_recovery(trial, Spawns, Twins)


@procedure("avatar/kill-at-each-call", "A killed spawn harms no other", ["AV-KILL"], added="1.2", waits=True)
def kill_at_each_call(trial: Trial) -> None:
    """Another process spawns in what a kill before each call would leave."""
    crashes.expect_to_survive_kills(trial, CrashingSpawns)


@procedure("avatar/power-loss", "An avatar survives a power loss", ["AV-POWER"], added="1.2", waits=True)
def power_loss(trial: Trial) -> None:
    """The runner reads, and another process spawns in, what a power loss before each call may leave."""
    crashes.expect_to_survive_power_loss(trial, CrashingSpawns)


@procedure(
    "avatar/interleaved",
    "One spawn wins a name wherever another is held",
    ["AV-RACE", "AV-LEDGER-APPEND"],
    added="1.2",
    waits=True,
)
def interleaved(trial: Trial) -> None:
    """A parent's first spawn is held at each call, while another process spawns under that name, or another."""
    interleaving.expect_every_order(trial, OneName, TwoNames)


@procedure("avatar/leaks", "Spawning leaves nothing open", ["AV-LEAK"], added="1.2", waits=True)
def leaking(trial: Trial) -> None:
    """Spawns that launch a child, that find their name taken or alive, and dry runs."""
    home = trial.home.path
    trial.home.write(_FILES)
    names = (f"kid-{number}" for number in count())
    calls = [_spawn(home, "twin"), _spawn(home, "elder"), _spawn(home, "kid", dry_run=True)]
    leaks.expect_nothing_left_open(trial, trial.adapter, [*calls, lambda: _spawn(home, next(names))])
