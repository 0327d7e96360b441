"""Which requirement a query stands for, so that a procedure's failure lowers only the verdicts that it should."""

from typing import Any

from entitykit.cases.trial import Call, Failure, Peer
from entitykit.profiles.run_store.model import SET_FILTERS

_BY_METHOD = {
    "store.load": "RS-REPLACE",
    "store.session_kinds": "RS-KINDS",
    "store.latest_occurrence_row": "RS-LATEST",
    "store.list_runs": "RS-LIST-RUNS",
    "store.list_due_wait_until": "RS-DUE",
    "store.list_children": "RS-CHILDREN",
    "store.list_event_waiters": "RS-WAITERS",
    "store.list_event_waiters_by_prefix": "RS-WAITERS",
    "store.list_mailbox_runs": "RS-MAILBOX",
    "store.next_wait_deadline": "RS-NEXT-DEADLINE",
    "store.probe_control": "RS-PROBE",
}
_BY_FILTER = {**dict.fromkeys(SET_FILTERS, "RS-FILTER-SET"), "root_only": "RS-TURN-ROOTS", "oldest_first": "RS-ORDER"}


def requirement_of(query: Call) -> str:
    method, params = query
    return _BY_METHOD.get(method) or next((_BY_FILTER[name] for name in _BY_FILTER if name in params), "RS-FILTER")


def answer(store: Peer, query: Call) -> Any:
    """The query's result. A crash is blamed on the query's own requirement."""
    try:
        return store.call(*query)
    except Failure as failure:
        failure.requirement = requirement_of(query)
        raise
