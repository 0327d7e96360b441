"""Compares a store with the model where times are tied, so that several orders are right."""

from collections import Counter
from collections.abc import Collection, Iterable

from entitykit.cases.matching import Difference, render
from entitykit.cases.trial import Call, Failure, Peer, expect
from entitykit.profiles.run_store.model import Model, accepted
from entitykit.profiles.run_store.procedures import blame
from entitykit.profiles.run_store.records import Json, index


def offered(queries: Iterable[Call], capabilities: Collection[str]) -> list[Call]:
    names = {"load", "list_run_index", *capabilities}
    return [query for query in queries if query[0].removeprefix("store.") in names]


def compare(store: Peer, model: Model, queries: Iterable[Call], when: str) -> None:
    """`when` completes a sentence. A wrong answer is blamed on its query."""
    for query in queries:
        method, params = query
        answer, right = blame.answer(store, query), model.answer(method, params)
        message = f"`{method}` is wrong {when}"
        requirement = "RS-INDEX" if query == index() else blame.requirement_of(query)
        if method.startswith("store.list_"):
            _compare_listings(query, answer, right, message, requirement)
        else:
            expect(answer, accepted(method, right), message, requirement)


def _compare_listings(query: Call, answer: list[Json], selected: list[Json], message: str, requirement: str) -> None:
    method, params = query
    page = selected[: params.get("limit")]
    by_id = {each["run_id"]: each for each in selected}
    listed = Counter(each["run_id"] for each in answer)
    problems = {
        "runs listed twice": [name for name, times in listed.items() if times > 1],
        "runs that it does not select": [name for name in listed if name not in by_id],
        "runs left out": [name for name in by_id if name not in listed] if len(answer) < len(page) else [],
    }
    if found := [Difference(what, "none", f"{len(ids):,}: {render(ids[:5])}") for what, ids in problems.items() if ids]:
        raise Failure(message, found, requirement=requirement)

    def place(run: Json) -> object:
        return run["waiting"]["until"] if method == "store.list_due_wait_until" else run["updated_at"]

    if method != "store.list_children":
        order = [place(by_id[name]) for name in listed]
        expect(order, list(map(place, page)), f"{message}: the runs' times are not in order", requirement)
    if method != "store.list_run_index":
        for run in answer:
            if run != by_id[run["run_id"]]:
                expect(run, by_id[run["run_id"]], f"{message}: a run is not as it was last saved", requirement)
