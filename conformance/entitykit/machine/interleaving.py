"""Holds one process at each call, while another runs."""

import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path

import psutil

from entitykit.cases.trial import Failure, Peer, Trial, unless_crash
from entitykit.machine.bench import Bench, NoFiles, family, raw_outcome, undisturbed
from entitykit.machine.calls import ON_DATA, FileCall, Orders
from entitykit.machine.findings import Finding, excerpt, fail_on, spelled
from entitykit.machine.sampling import in_turn, varied
from entitykit.machine.workload import Race
from entitykit.wire.messages import AdapterTimeout, Outcome

_LOOKS_ASLEEP = 4
_LOOK_SECONDS = 0.001
_LONGEST_HOLD = 1.0
"""Well below the time for which anything waits for a lock."""


def expect_every_order(trial: Trial, *races: type[Race]) -> None:
    on_data = False
    with Bench(trial) as bench:
        processes = family(bench.witness)
        for kind in races:
            places = _by_promise(_rehearse(bench, kind))
            on_data |= any(call.place.kind in ON_DATA for _, call in places)
            for step, call in islice(places, None if trial.thorough else kind.most_trials):
                fail_on(_interleave(bench, kind, step, call, processes), trial)
    if not on_data:
        raise NoFiles


def _by_promise(places: Sequence[tuple[int, FileCall]]) -> list[tuple[int, FileCall]]:
    """Where the locks that are held have just changed, in turn with each kind of call on each file."""
    turns = [
        place
        for (_, before), place in pairwise(places)
        if before.place.kind in ("lock", "unlock") and place[1].place.kind not in (before.place.kind, "unlock")
    ]
    return list(dict.fromkeys(in_turn([turns, varied(places, lambda place: (place[0], place[1].site))])))


def _rehearse(bench: Bench, kind: type[Race]) -> list[tuple[int, FileCall]]:
    """One after the other. Gives the calls of the process that is to be held."""
    race, home = kind(bench.trial.capabilities), bench.trial.subdirectory()
    with undisturbed():
        ours, theirs = race.start(bench.subject.peer, bench.witness, home)
        watched = [bench.subject.perform(request, Orders(str(home), race.unwatched)) for request in ours]
        other = [raw_outcome(bench.witness, request) for request in theirs]
        race.audit(bench.witness, home, [outcome for outcome, _ in watched], other)
    return [(step, call) for step, (_, report) in enumerate(watched) for call in report.calls]


def _interleave(
    bench: Bench, kind: type[Race], step: int, call: FileCall, processes: Sequence[psutil.Process]
) -> Finding | None:
    race, home, subject, witness = (
        kind(bench.trial.capabilities),
        bench.trial.subdirectory(),
        bench.subject,
        bench.witness,
    )
    with undisturbed():
        ours, theirs = race.start(subject.peer, witness, home)
    held = [raw_outcome(subject.peer, request) for request in ours[:step]]
    subject.tell(Orders(str(home), race.unwatched, hold=call.place))
    subject.peer.connection.send(*ours[step])
    subject.reaches_hold(bench.trial)
    for request in theirs:
        witness.connection.send(*request)
    other = _outcomes_until_blocked(witness, len(theirs), processes)
    subject.tell("release")
    calls = [call._replace(staged="held")]
    try:
        held.append(subject.peer.connection.receive())
        calls = subject.report().calls
        held += [raw_outcome(subject.peer, request) for request in ours[step + 1 :]]
        other += [witness.connection.receive() for _ in theirs[len(other) :]]
        for outcome, (method, _) in zip([*held, *other], [*ours, *theirs], strict=True):
            unless_crash(outcome, method)
        race.audit(witness, home, held, other)
    except (Failure, AdapterTimeout) as wrong:
        at = next((index for index, each in enumerate(calls) if each.staged), len(calls))
        methods = ", ".join(f"`{method}`" for method, _ in theirs)
        where = f"before `{spelled(calls[at])}`" if at < len(calls) else "at its end"
        text = f"One process was held in `{ours[step][0]}`, {where}, while another ran {methods}. Then {{}}."
        shown = calls[: at + 1] + calls[at + 2 :]  # A held call is reported again when it goes on.
        return Finding.of(wrong, text, ours[step], excerpt(shown, "held while the other process ran", at))
    return None


def _outcomes_until_blocked(peer: Peer, count: int, processes: Sequence[psutil.Process]) -> list[Outcome]:
    """A process that waits for a lock sleeps, and one that waits for a processor does not, so load changes nothing."""
    outcomes: list[Outcome] = []
    asleep, deadline = 0, time.monotonic() + _LONGEST_HOLD
    while len(outcomes) < count and asleep < _LOOKS_ASLEEP and time.monotonic() < deadline:
        if peer.has_reply(_LOOK_SECONDS):
            outcomes.append(peer.connection.receive())
            asleep = 0
        else:
            asleep = asleep + 1 if all(map(_sleeps, processes)) else 0
    return outcomes


def _sleeps(process: psutil.Process) -> bool:
    with suppress(OSError):
        for thread in Path(f"/proc/{process.pid}/task").iterdir():
            if (thread / "stat").read_bytes().rpartition(b") ")[2][:1] in (b"R", b"D"):
                return False
    return True
