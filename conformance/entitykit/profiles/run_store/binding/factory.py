"""A store or a ledger as an adapter: `entitykit check-store MODULE:FACTORY`."""

import importlib
import importlib.util
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path

from entitykit.profiles.run_store.binding import PROFILE, probing
from entitykit.profiles.run_store.binding.ledgers import Ledgers
from entitykit.profiles.run_store.binding.models import Models
from entitykit.profiles.run_store.binding.objects import Factory, release
from entitykit.profiles.run_store.binding.presence import RUNTIME
from entitykit.profiles.run_store.binding.runs import RunStores
from entitykit.serve.ports import import_user_module
from entitykit.serve.server import Method, Offer, Unavailable, describe, serve


def offer(store_name: str, ledger_name: str, volatile: bool) -> Offer:
    with RUNTIME.watching():
        factories = {name: _factory(name) for name in (store_name, ledger_name) if name}
    models = _models()
    capabilities = ["threads", "python", *([] if volatile else ["durable"])]
    methods: dict[str, Method] = {}
    if store_name:
        with RUNTIME.watching(), _sample(store_name, factories[store_name]) as store:
            capabilities += ["runs", *probing.run_store_capabilities(store, models)]
        methods |= RunStores(factories[store_name], models).methods()
    if ledger_name:
        with _sample(ledger_name, factories[ledger_name]) as ledger:
            capabilities += ["ledger", *probing.ledger_capabilities(ledger, models)]
        methods |= Ledgers(factories[ledger_name], models).methods()
    return Offer({PROFILE: capabilities}, methods)


def _factory(name: str) -> Factory:
    module_name, _, attribute = name.partition(":")
    if not module_name or not attribute:
        raise Unavailable(f"`{name}` is not MODULE:FACTORY, such as my_package.stores:open_store")
    module = import_user_module(module_name)
    try:
        factory: Factory = attrgetter(attribute)(module)
    except AttributeError:
        raise Unavailable(f"no such factory: module {module_name} has no `{attribute}`") from None
    return factory


def _models() -> Models:
    """Upstream's own classes, wherever it is installed."""
    if importlib.util.find_spec("abstractruntime"):
        return Models(import_user_module("abstractruntime.core.models"))
    return Models(importlib.import_module("entitykit_ref.run_store"))


@contextmanager
def _sample(name: str, factory: Factory) -> Iterator[object]:
    """A store on a directory of its own, which shows that the factory works."""
    with tempfile.TemporaryDirectory(prefix="entitykit-", ignore_cleanup_errors=True) as directory:
        try:
            store = factory(Path(directory).resolve())
        except (Exception, SystemExit) as error:
            raise Unavailable(f"calling {name} with a directory raised {describe(error)}") from None
        if store is None:
            raise Unavailable(f"{name} returned None, not a store")
        yield store
        release(store)


def main() -> None:
    store, ledger, volatile = sys.argv[1:]
    serve(" and ".join(filter(None, (store, ledger))), "", lambda profiles: offer(store, ledger, bool(volatile)))
