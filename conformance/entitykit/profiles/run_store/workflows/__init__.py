"""Real workflows on the installed AbstractRuntime. The runner reads their names, and the child runs them."""

import tempfile
from pathlib import Path

from entitykit.profiles.run_store.workflows import automations, chats, ledgers, scheduling
from entitykit.profiles.run_store.workflows.host import Host, Opener, upstream
from entitykit.profiles.run_store.workflows.use import Use

USES = {
    each.name: each
    for module in (chats, automations, scheduling, ledgers)
    for each in vars(module).values()
    if isinstance(each, Use)
}


class NotDriven(Exception):
    """The use fails on the runtime's own stores too, so it says nothing about any other."""


def drive(use: Use, open_subject: Opener) -> None:
    """Raises what went wrong. `open_subject` gives the store or ledger on trial, on the same data each time."""
    try:
        _run(use, {use.subject: open_subject})
    except Exception:
        try:
            _run(use, {})
        except Exception as error:
            raise NotDriven(f"the installed runtime cannot do this on its own store either: {error!r}") from error
        raise


def _run(use: Use, on_trial: dict[str, Opener]) -> None:
    with tempfile.TemporaryDirectory(prefix="entitykit-") as name:
        folder = Path(name).resolve()
        database = upstream("storage.sqlite.SqliteDatabase")(folder / "own.db")
        open_store = on_trial.get("store", lambda: upstream("storage.sqlite.SqliteRunStore")(database))
        open_ledger = on_trial.get("ledger", lambda: upstream("storage.sqlite.SqliteLedgerStore")(database))
        use.script(Host(open_store, open_ledger, folder))
