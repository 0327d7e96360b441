"""Data that an old version of a store wrote, read by the new one. It must answer as it does for its own data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from entitykit.cases.matching import differences
from entitykit.cases.model import Case
from entitykit.cases.trial import Failure, Peer, Trial
from entitykit.errors import CannotRun
from entitykit.profiles.run_store import history, surveys
from entitykit.profiles.run_store.records import Json, batches
from entitykit.profiles.run_store.surveys import Survey

_SIZE, _THOROUGH_SIZE = 2_600, 12_000
_FIRST_KILL, _MOST_KILLS = 0.002, 14
_UPGRADE_REPLIES = 30
"""An upgrade may write thousands of rows in one call, so it has the time of so many replies."""


@dataclass(frozen=True)
class _Kind:
    name: str
    capability: str
    history: Callable[[int], list[Json]]
    write: str
    items: str
    read: str


_STORE = _Kind("store", "upgrade", history.runs, "save", "runs", "load")
_LEDGER = _Kind("ledger", "ledger_upgrade", history.records, "append", "records", "list")


def _upgraded(kind: _Kind, survey: Survey, trial: Trial) -> None:
    """The old version writes thousands of entries, and the new one the same in another directory. Both are read."""
    items = kind.history(_THOROUGH_SIZE if trial.thorough else _SIZE)
    old, own = trial.home.path, trial.another_directory()
    _write_old(kind, trial.adapter, old, items)
    _write(kind.name, kind, trial.adapter, own, items)
    _compare(trial, kind, survey, items, old, own, "the new version's own data")


def _interrupted(kind: _Kind, survey: Survey, trial: Trial) -> None:
    """Of two copies of the old data, one is opened by processes that are killed ever later, until one gets through."""
    items = kind.history(_THOROUGH_SIZE if trial.thorough else _SIZE)
    disturbed, calm = trial.home.path, trial.another_directory()
    for directory in (disturbed, calm):
        _write_old(kind, trial.adapter, directory, items)
    for attempt in range(_MOST_KILLS):
        opener = trial.process()
        opener.send(f"{kind.name}.open", {"home": str(disturbed)})
        opener.send(f"{kind.name}.{kind.read}", {"run_id": items[0]["run_id"]})  # It may upgrade on first use.
        if all(_answers_within(opener, _FIRST_KILL * 2**attempt) for _ in range(2)):
            opener.call("close", {})
            break
        opener.kill()
    _compare(trial, kind, survey, items, disturbed, calm, "an upgrade that was not interrupted")


def _answers_within(peer: Peer, seconds: float) -> bool:
    return peer.has_reply(seconds) and bool(peer.outcome())


def _write(prefix: str, kind: _Kind, peer: Peer, directory: Path, items: Sequence[Json]) -> None:
    peer.call(f"{prefix}.open", {"home": str(directory)})
    for batch in batches(items):
        peer.poll(f"{prefix}.{kind.write}", {kind.items: batch})
    peer.call("close", {})


def _write_old(kind: _Kind, peer: Peer, directory: Path, items: Sequence[Json]) -> None:
    """The old version is not on trial, but it must be able to play its part."""
    prefix = f"old.{kind.name}"
    try:
        _write(prefix, kind, peer, directory, items)
        peer.call(f"{prefix}.open", {"home": str(directory)})
        kept = peer.call(f"{prefix}.{kind.read}", {"run_id": items[-1]["run_id"]})
        peer.call("close", {})
    except Failure as failure:
        raise CannotRun(f"the old {kind.name} cannot write the history: {failure.cause or failure}") from None
    if not kept:
        raise CannotRun(f"the old {kind.name} does not keep what it is given, so there is nothing to upgrade")


def _compare(trial: Trial, kind: _Kind, survey: Survey, items: list[Json], found: Path, right: Path, like: str) -> None:
    def surveyed(directory: Path) -> Json:
        trial.adapter.call(f"{kind.name}.open", {"home": str(directory)})
        return survey(surveys.Asker(trial.adapter, trial.capabilities), items)

    trial.adapter.connection.timeout *= _UPGRADE_REPLIES
    wanted, got = surveyed(right), surveyed(found)
    if wrong := [name for name in wanted if got[name] != wanted[name]]:
        message = surveys.explained(got, wanted) or f"{wrong[0]} is not answered as for {like}"
        raise Failure(message, differences({wrong[0]: wanted[wrong[0]]}, {wrong[0]: got[wrong[0]]}))


def _case(name: str, title: str, requirement: str, run: Callable[..., None], kind: _Kind, survey: Survey) -> Case:
    bound = partial(run, kind, survey)
    bound.__doc__ = run.__doc__
    needs = [kind.capability]
    return Case(f"run-store/upgrade/{name}", "run-store", title, [requirement], bound, "1.2", needs, only_with=needs[0])


CASES = [
    _case("runs", "Old runs load, and go on", "RS-OLD-RUNS", _upgraded, _STORE, surveys.runs),
    _case("kinds", "Old sessions keep their kind", "RS-OLD-KINDS", _upgraded, _STORE, surveys.attribution),
    _case("chats", "Old chats keep their history", "RS-OLD-CHATS", _upgraded, _STORE, surveys.chats),
    _case("waits", "Old waits are woken", "RS-OLD-WAITS", _upgraded, _STORE, surveys.waits),
    _case("killed", "An upgrade that was killed is finished later", "RS-OLD-KILL", _interrupted, _STORE, surveys.index),
    _case("ledger", "Old records are read, and appended to", "RS-OLD-LEDGER", _upgraded, _LEDGER, surveys.ledger),
    _case("ledger-killed", "So are those of a killed upgrade", "RS-OLD-LEDGER", _interrupted, _LEDGER, surveys.ledger),
]
