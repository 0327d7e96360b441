from typing import Any

import click

from entitykit.cli import options
from entitykit.cli.check import check_and_exit
from entitykit.cli.parsing import Command
from entitykit.profiles.run_store.target import Stores
from entitykit.wire.target import Target


@click.command("check-store", cls=Command)
@click.argument("factory", metavar="[MODULE:FACTORY]", required=False)
@click.option("--ledger", metavar="MODULE:FACTORY", help="Check a ledger store, alone or as well.")
@click.option("--upgrade-from", metavar="MODULE:FACTORY", help="Also check data that this older version wrote.")
@click.option("--ledger-upgrade-from", metavar="MODULE:FACTORY", help="The same, for a ledger beside a run store.")
@click.option("--cleanup", metavar="MODULE:FUNCTION", help="Call this with each directory that is done with.")
@click.option("--volatile", is_flag=True, help="The store keeps nothing on disk.")
@options.checking
def command(**settings: Any) -> None:
    """Check a custom run store, with no adapter to write.

    FACTORY(directory) returns the store, which must be empty for a new directory. Calling it again with the same
    directory, from any process, reopens the same data.
    """
    stores = Stores(**{name: settings.pop(name) for name in vars(Stores())})

    def choose_target() -> Target:
        if not stores.factory and not stores.ledger:
            raise click.UsageError("name a store as MODULE:FACTORY, or a ledger with --ledger")
        return stores.target(settings["spec_version"])

    check_and_exit(choose_target, **settings)
