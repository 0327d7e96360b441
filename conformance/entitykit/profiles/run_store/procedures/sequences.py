"""Generated writes and queries, compared with the model."""

from collections.abc import Iterator
from random import Random

from entitykit.cases.matching import has, matches
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Peer, Trial, expect
from entitykit.profiles.run_store.generators import IDS, any_query, any_run
from entitykit.profiles.run_store.model import COLUMNS, Model, accepted
from entitykit.profiles.run_store.procedures import blame
from entitykit.profiles.run_store.records import Placements, index, load, opened, save, sorted_ids

_WRITES = 150
_QUERIES_A_WRITE = 4


@procedure(
    "run-store/sequence",
    "Every answer follows a long series of writes",
    ["RS-CURRENT"],
    added="1.0",
    eased="1.2",
    needs=["runs"],
)
def sequence(trial: Trial) -> None:
    """Six runs are saved, changed and deleted 150 times. After each write, queries are compared with a dictionary's.

    The series is the same in every check. A wrong answer is blamed on the column or the query at fault.
    """
    random, store = Random(1), opened(trial)
    for model in _writes(trial, random, _WRITES):
        for _ in range(_QUERIES_A_WRITE):
            _compare(store, model, any_query(random, trial.capabilities))


@procedure(
    "run-store/restart",
    "A new process gives the answers that the writer gave",
    ["RS-DURABLE"],
    added="1.0",
    eased="1.2",
    needs=["runs", "durable"],
)
def restart(trial: Trial) -> None:
    """After each of five generated series of writes, another process opens the directory and is asked the same."""
    random, writer, reader = Random(2), opened(trial), trial.process()
    for number, _ in enumerate(_writes(trial, random, 50), 1):
        if number % 10 == 0:
            opened(trial, peer=reader)
            for method, params in [*map(load, IDS), index(), *_lookups(trial, random)]:
                answer = blame.answer(writer, (method, params))
                same = accepted(method, answer) if method in ("store.list_children", "store.session_kinds") else answer
                expect(reader.call(method, params), same, f"`{method}` answers otherwise in another process")


@procedure(
    "run-store/create-columns", "A created run has the row of a saved one", ["RS-CREATE"], added="1.2", needs=["runs"]
)
def create_columns(trial: Trial) -> None:
    """Eight generated runs are each created and then saved. The row's columns, whichever it has, must stay."""
    random, store = Random(3), opened(trial)
    for tick in range(8):
        run = any_run(random, tick) | {"run_id": f"r{tick}"}
        store.call("store.create_if_absent", {"run": run})
        created = store.call(*index())
        store.call(*save(run))
        saved = [has({column: row[column] for column in COLUMNS if column in row}) for row in store.call(*index())]
        expect(created, saved, "`create_if_absent` indexes a run otherwise than `save` does")


def _lookups(trial: Trial, random: Random) -> list[Call]:
    """Queries with one right answer. The index's filters have their own cases."""
    queries = (any_query(random, trial.capabilities) for _ in range(30))
    return [query for query in queries if query[0] not in ("store.list_run_index", "store.probe_control")]


def _writes(trial: Trial, random: Random, count: int) -> Iterator[Model]:
    """Make each write, and give the model as it then stands."""
    model, placements = Model(), Placements()
    for tick in range(1, count + 1):
        run = placements.in_place(any_run(random, tick))
        if random.random() < 0.15 and "delete" in trial.capabilities:
            model.runs.pop(run["run_id"], None)
            placements.forget(run["run_id"])
            trial.adapter.call("store.delete", {"run_id": run["run_id"]})
        else:
            trial.adapter.call(*random.choice([save(run), ("store.update", {"run": run})]))
            model.runs[run["run_id"]] = run
        yield model


def _compare(store: Peer, model: Model, query: Call) -> None:
    method, params = query
    answer, expected = blame.answer(store, query), accepted(method, model.answer(method, params))
    if not matches(expected, answer):
        _compare_rows(store, model)
        expect(answer, expected, f"`{method}` does not fit the runs that are stored", blame.requirement_of(query))


def _compare_rows(store: Peer, model: Model) -> None:
    """Blame the index itself, where it is the cause of a wrong answer."""
    rows, expected = store.call(*index()), model.list_run_index()
    expect(sorted_ids(rows), sorted_ids(expected), "the index does not list the runs that are stored")
    by_id = {row["run_id"]: row for row in rows}
    for column, requirement in COLUMNS.items():
        columns = {row["run_id"]: has({column: row[column]}) for row in expected}
        message = f"`{column}` does not fit the run as it was last saved"
        expect({"result": by_id}, {"result": columns}, message, requirement)
    order = [row["run_id"] for row in expected]
    expect(list(by_id), order, "the rows are in the wrong order", "RS-ORDER")
