"""The `run-store` profile over any objects with upstream's method names."""

from pathlib import Path

from entitykit.profiles.run_store.binding import ledgers, runs, runtime
from entitykit.profiles.run_store.binding.models import Models
from entitykit.serve.server import Offer

PROFILE = "run-store"


def reference() -> Offer:
    from entitykit_ref import run_store

    def open_ledger(directory: Path) -> object:
        return run_store.ObservableLedgerStore(run_store.open_ledger(directory))

    models = Models(run_store)
    capabilities = ["runs", "ledger", "durable", "threads", "python", "attribution", "helpers"]
    capabilities += [*runs.OPTIONAL, *ledgers.OPTIONAL]
    methods = runs.RunStores(run_store.open_run_store, models).methods()
    methods |= ledgers.Ledgers(open_ledger, models).methods()
    methods |= runtime.Runtime(run_store, models, run_store.anchored_vars).methods()
    return Offer({PROFILE: capabilities}, methods)
