"""A store or a ledger as an adapter: `entitykit check-store MODULE:FACTORY`."""

import importlib.util
import json
import sys

from entitykit.profiles.run_store.binding import PROFILE, probing, samples
from entitykit.profiles.run_store.binding.driving import Driver, runtime_name
from entitykit.profiles.run_store.binding.guard import Guard, LedgerGuard, require_empty_stores
from entitykit.profiles.run_store.binding.ledgers import Ledgers
from entitykit.profiles.run_store.binding.loading import function_named, installed_models
from entitykit.profiles.run_store.binding.presence import RUNTIME
from entitykit.profiles.run_store.binding.runs import RunStores
from entitykit.profiles.run_store.target import Stores
from entitykit.serve.server import Offer, serve


def offer(stores: Stores) -> Offer:
    is_first = samples.none_yet()
    guards = [(Guard, stores.factory), (LedgerGuard, stores.ledger)]
    guards += [(Guard, stores.upgrade_from), (LedgerGuard, stores.ledger_upgrade_from)]
    with RUNTIME.watching():
        factories = {name: function_named(name) for _, name in guards if name}
    models = installed_models()
    if is_first:
        if stores.cleanup:
            function_named(stores.cleanup, "function")
        with RUNTIME.watching():
            require_empty_stores(
                [guard(name, factories[name], models, stores.volatile) for guard, name in guards if name]
            )

    capabilities = ["store_only", "threads", "python", *([] if stores.volatile else ["durable"])]
    served: dict[str, RunStores | Ledgers] = {}
    if name := stores.factory:
        with RUNTIME.watching(), samples.sample(name, factories[name]) as store:
            capabilities += ["runs", *probing.run_store_capabilities(store, models)]
        served["store"] = RunStores(factories[name], models)
    if name := stores.ledger:
        with samples.sample(name, factories[name]) as ledger:
            capabilities += ["ledger", *probing.ledger_capabilities(ledger, models)]
        served["ledger"] = Ledgers(factories[name], models)
    old: list[RunStores | Ledgers] = []
    if name := stores.upgrade_from:
        capabilities.append("upgrade")
        old.append(RunStores(factories[name], models))
    if name := stores.ledger_upgrade_from:
        capabilities.append("ledger_upgrade")
        old.append(Ledgers(factories[name], models))

    def close() -> None:
        for each in (*served.values(), *old):
            each.objects.close()

    offered = Offer({PROFILE: capabilities}, {"close": close})
    offered.methods |= {name: method for each in served.values() for name, method in each.methods().items()}
    offered.methods |= {f"old.{name}": method for each in old for name, method in each.methods().items()}
    if importlib.util.find_spec("abstractruntime"):
        capabilities.append("runtime")
        subjects = {subject: each.objects for subject, each in served.items()}
        offered.methods |= Driver(subjects, durable=not stores.volatile).methods()
        offered.runs_on = runtime_name() if is_first else ""  # Slow to look up, and only the first greeting is read.
    return offered


def main() -> None:
    stores = Stores(**json.loads(sys.argv[1]))
    serve(" and ".join(filter(None, (stores.factory, stores.ledger))), "", lambda profiles: offer(stores))
