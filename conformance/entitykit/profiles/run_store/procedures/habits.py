"""The Python runtime's habits. The binding acts each one out, since JSON cannot show them."""

from typing import Any

from entitykit.cases.model import procedure
from entitykit.cases.trial import Inconclusive, Trial, expect
from entitykit.profiles.run_store.records import opened

_STORE = ["runs", "python"]
_LEDGER = ["ledger", "python"]
_SCHEDULER = ("list_runs", "list_due_wait_until", "list_children")
_LISTINGS = (*_SCHEDULER, "list_event_waiters", "list_event_waiters_by_prefix", "list_mailbox_runs")


def _bears(trial: Trial, kind: str, habit: str, **details: Any) -> None:
    complaints = opened(trial, kind).call(f"{kind}.habit", {"name": habit, **details})
    if complaints is None:
        raise Inconclusive("which class it uses under the runtime cannot be told here; install abstractruntime")
    expect(complaints, [], complaints[0] if complaints else "")


def _uncached(trial: Trial) -> dict[str, str]:
    """An object that cannot answer with the very objects that were saved."""
    return {"via": "reopened"} if "durable" in trial.capabilities else {}


@procedure("run-store/live-objects", "A run with live objects on it is saved", ["RS-FIELDS"], added="1.2", needs=_STORE)
def live_objects(trial: Trial) -> None:
    """A loaded run gets attributes that hold the store and a lock, as in every tick, and is saved."""
    _bears(trial, "store", "live_objects")


@procedure("run-store/run-types", "A loaded run holds plain types", ["RS-RUN-TYPES"], added="1.2", needs=_STORE)
def run_types(trial: Trial) -> None:
    """A run with nested lists and objects is saved and loaded."""
    _bears(trial, "store", "run_types", **_uncached(trial))


@procedure("run-store/wait-class", "A loaded wait is the runtime's", ["RS-WAIT-CLASS"], added="1.2", needs=_STORE)
def wait_class(trial: Trial) -> None:
    """A waiting run is saved and loaded."""
    _bears(trial, "store", "wait_class", **_uncached(trial))


@procedure("run-store/row-types", "Rows are dicts of plain values", ["RS-ROW-TYPES"], added="1.2", needs=_STORE)
def row_types(trial: Trial) -> None:
    """A waiting occurrence is saved and listed."""
    _bears(trial, "store", "row_types", **_uncached(trial))


@procedure(
    "run-store/latest-types",
    "The latest occurrence's row is a dict of plain values",
    ["RS-LATEST"],
    added="1.2",
    needs=[*_STORE, "latest_occurrence_row"],
)
def latest_types(trial: Trial) -> None:
    """A waiting occurrence is saved and looked up."""
    _bears(trial, "store", "latest_types", **_uncached(trial))


@procedure("run-store/listing-types", "Listings are lists of runs", ["RS-LISTING-TYPES"], added="1.2", needs=_STORE)
def listing_types(trial: Trial) -> None:
    """Each listing that the store has is asked for one waiting run."""
    methods = [method for method in _LISTINGS if method in trial.capabilities]
    if not methods:
        raise Inconclusive("the store has no listing of runs")
    for method in methods:
        _bears(trial, "store", "listing_types", method=method, **_uncached(trial))


@procedure("run-store/role-tuple", "`role` takes a tuple", ["RS-FILTER-TUPLE"], added="1.2", needs=_STORE)
def role_tuple(trial: Trial) -> None:
    """Rows are listed by two roles, as for an automation's pending approvals."""
    _bears(trial, "store", "filter", keyword="role", collection="tuple")


@procedure("run-store/collections", "Filters take any collection", ["RS-FILTER-ANY"], added="1.2", needs=_STORE)
def collections(trial: Trial) -> None:
    """Each of the three filters is given as a tuple, a set and a frozenset."""
    for keyword in ("automation_id", "role", "session_kind"):
        for collection in ("tuple", "set", "frozenset"):
            _bears(trial, "store", "filter", keyword=keyword, collection=collection)


@procedure("run-store/conflict-class", "A conflict is the runtime's", ["RS-CONFLICT-CLASS"], added="1.2", needs=_STORE)
def conflict_class(trial: Trial) -> None:
    """A run is created under a taken id, with another workflow."""
    _bears(trial, "store", "conflict_class")


@procedure(
    "run-store/declared-methods",
    "The scheduler's methods are declared",
    ["RS-DECLARED"],
    added="1.2",
    needs=[*_STORE, *_SCHEDULER],
)
def declared_methods(trial: Trial) -> None:
    """The three methods are looked up as a runtime-checkable protocol does on the store's own Python."""
    _bears(trial, "store", "declared")


@procedure("run-store/record-types", "Records are plain dicts", ["RS-RECORD-TYPES"], added="1.2", needs=_LEDGER)
def record_types(trial: Trial) -> None:
    """A record is appended, and read by each method that the runtime reads it with."""
    for method in ("list", "last_record", "find_completed_result"):
        if method == "list" or f"ledger_{method}" in trial.capabilities:
            _bears(trial, "ledger", "record_types", method=method, **_uncached(trial))


@procedure("run-store/hashed", "A listed record has the hash that it had", ["RS-HASHED"], added="1.2", needs=_LEDGER)
def hashed(trial: Trial) -> None:
    """A record with null fields, integers and whole floats is appended, and compared as JSON text."""
    _bears(trial, "ledger", "hashed", **_uncached(trial))


@procedure(
    "run-store/hashed-in-chain",
    "The hash function gets the record as it is listed",
    ["RS-HASHED"],
    added="1.2",
    needs=[*_LEDGER, "ledger_append_chained"],
)
def hashed_in_chain(trial: Trial) -> None:
    """What `append_chained` gives its hash function is compared with what `list` answers."""
    _bears(trial, "ledger", "hashed_in_chain", **_uncached(trial))


@procedure(
    "run-store/chain-heard",
    "A subscriber hears a chained append",
    ["RS-SUBSCRIBE"],
    added="1.2",
    needs=[*_LEDGER, "ledger_append_chained", "ledger_subscribe"],
)
def chain_heard(trial: Trial) -> None:
    """One subscribes, and a record is appended by `append_chained`."""
    _bears(trial, "ledger", "chain_heard")
