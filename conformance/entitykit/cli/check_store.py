from typing import Any

import click

from entitykit.cli import options
from entitykit.wire import target


@click.command("check-store")
@click.argument("factory", metavar="[MODULE:FACTORY]", required=False)
@click.option("--ledger", metavar="MODULE:FACTORY", help="Check a ledger store, alone or as well.")
@click.option("--volatile", is_flag=True, help="The store keeps nothing on disk.")
@options.checking
def command(factory: str | None, ledger: str | None, volatile: bool, **settings: Any) -> None:
    """Check a custom run store, with no adapter to write.

    FACTORY(directory) returns the store. Calling it again with the same directory, from any process,
    reopens the same data.
    """
    from entitykit.cli.checking import check_and_exit

    if not factory and not ledger:
        raise click.UsageError("name a store as MODULE:FACTORY, or a ledger with --ledger")
    check_and_exit(target.store(factory, ledger=ledger, volatile=volatile), **settings)
