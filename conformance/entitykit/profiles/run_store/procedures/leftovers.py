"""Runs that a listing once selected, and no longer does, must not use up its `limit`."""

from itertools import cycle

from entitykit.cases.matching import unordered
from entitykit.cases.model import Case, procedure
from entitykit.cases.trial import Call, Peer, Trial, expect
from entitykit.profiles.run_store.procedures import blame
from entitykit.profiles.run_store.records import Json, batches, index, moment, opened, plucked, run, save, wait

_NOW = 10_000
_LIVE = ["first", "last"]
_ENDINGS: list[Json] = [
    {"status": "completed", "waiting": None},
    {"status": "cancelled"},
    {"status": "running", "waiting": None, "vars": {}},
]
_WAITING_ANEW = {"waiting": wait("until", wait_key="other", until=moment(2 * _NOW)), "vars": {}}
_HINT = "Take a run out of each lookup in the write that ends its match. To filter a page once it is cut is too late."


def _waiting(run_id: str, tick: int, **fields: str) -> Json:
    waiting = wait("event", wait_key="key", until=moment(tick))
    return run(
        run_id, tick, status="waiting", waiting=waiting, vars={"events_mailbox": "key"}, session_id="s", **fields
    )


def _leave_behind(trial: Trial, endings: list[Json]) -> tuple[Peer, int]:
    """Two runs wait. Between them, by time and by deadline, are so many others that waited as they do."""
    store, count = opened(trial), 1_100 if trial.thorough else 120
    others = [_waiting(f"r{tick}", tick, workflow_id="gone") for tick in range(1, count + 1)]
    first, last = (_waiting(name, tick) for name, tick in zip(_LIVE, (0, _NOW), strict=True))
    for batch in batches([first, *others, last]):
        store.call(*save(*batch))
    for each, ending in zip(others, cycle([*endings, *[{}] * ("delete" in trial.capabilities)])):
        if ending:
            store.call("store.update", {"run": each | ending})
        else:
            store.call("store.delete", {"run_id": each["run_id"]})
    return store, count


def _expect_live(store: Peer, query: Call, count: int, requirement: str) -> None:
    message = f"`{query[0]}` is wrong once {count:,} runs between two that it selects have gone on"
    expect(blame.answer(store, query), plucked("run_id", unordered(_LIVE)), message, requirement)


@procedure(
    "run-store/leftovers/run-index",
    "Runs that have gone on take no place in a page of rows",
    ["RS-LIMIT"],
    added="1.2",
    needs=["runs"],
    hint=_HINT,
)
def leftover_rows(trial: Trial) -> None:
    """120 waiting runs, or 1,100 with `--thorough`, go on, end or are deleted. Two others remain."""
    store, count = _leave_behind(trial, _ENDINGS)
    for filters in ({}, {"session_id": "s"}, {"oldest_first": True}):
        _expect_live(store, index(status="waiting", limit=2, **filters), count, "RS-LIMIT")
    if "delete" in trial.capabilities:
        for row in store.call(*index(workflow_id="gone")):
            store.call("store.delete", {"run_id": row["run_id"]})
        if len(store.call(*index())) == len(_LIVE):  # Otherwise `delete` is at fault, which has its own cases.
            for filters in ({}, {"session_id": "s"}, {"root_only": True}):
                _expect_live(store, index(limit=2, **filters), count, "RS-LIMIT")


def _case(name: str, params: Json) -> Case:
    query = f"store.{name}", {**params, "limit": 2}
    requirement = blame.requirement_of(query)

    def check(trial: Trial) -> None:
        """120 waiting runs, or 1,100 with `--thorough`, go on, end, wait anew or are deleted. Two others remain."""
        store, count = _leave_behind(trial, [*_ENDINGS, _WAITING_ANEW])
        _expect_live(store, query, count, requirement)

    title = f"Runs that have gone on take no place in a page of `{name}`"
    case_id = f"run-store/leftovers/{name.removeprefix('list_').replace('_', '-')}"
    return procedure(case_id, title, [requirement], added="1.2", needs=["runs", name], hint=_HINT)(check)


CASES = [
    _case("list_runs", {"status": "waiting", "wait_reason": "event"}),
    _case("list_due_wait_until", {"now_iso": moment(_NOW)}),
    _case("list_event_waiters", {"wait_keys": ["key"]}),
    _case("list_event_waiters_by_prefix", {"prefix": "k"}),
    _case("list_mailbox_runs", {"names": ["key"]}),
]
