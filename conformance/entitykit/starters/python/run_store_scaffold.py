"""Keeps a case's store objects by their `via`, and makes the stand-in stores."""

from threading import Lock
from types import SimpleNamespace


class Scaffold:
    def __init__(self, make_store, make_ledger):
        stores, ledgers = _Objects(make_store), _Objects(make_ledger)
        self.store_open, self.with_store = stores.open, stores.giving
        self.ledger_open, self.with_ledger = ledgers.open, ledgers.giving

    @staticmethod
    def with_stand_in(rule):
        """Gives the rule a store whose `load`, `list_run_index` and `session_kinds` are None where it lacks them."""
        return lambda params: rule(params, _stand_in(**params["store"]))


class _Objects:
    def __init__(self, make):
        self.make, self.home, self.by_name, self.lock = make, None, {}, Lock()

    def open(self, params):
        while self.by_name:
            self.by_name.popitem()[1].close()
        self.home = params["home"]
        self.named("first")

    def giving(self, rule):
        return lambda params: rule(params, self.named(params.get("via", "first")))

    def named(self, name):
        with self.lock:
            if name not in self.by_name:
                self.by_name[name] = self.make(self.home)
            return self.by_name[name]


def _stand_in(runs=None, rows=None, kinds=None):
    def load(run_id):
        return next((run for run in runs if run["run_id"] == run_id), None)

    def list_run_index(session_id=None, role=None, limit=100):
        found = (row for row in rows if session_id in (None, row.get("session_id")) and role in (None, row.get("role")))
        return list(found)[:limit]

    return SimpleNamespace(
        load=None if runs is None else load,
        list_run_index=None if rows is None else list_run_index,
        session_kinds=None if kinds is None else lambda session_id: kinds.get(session_id, []),
    )
