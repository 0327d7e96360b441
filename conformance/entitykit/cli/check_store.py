from typing import Any

import click

from entitykit.cli import options
from entitykit.cli.check import check_and_exit
from entitykit.cli.parsing import Command
from entitykit.wire import target


@click.command("check-store", cls=Command)
@click.argument("factory", metavar="[MODULE:FACTORY]", required=False)
@click.option("--ledger", metavar="MODULE:FACTORY", help="Check a ledger store, alone or as well.")
@click.option("--volatile", is_flag=True, help="The store keeps nothing on disk.")
@options.checking
def command(factory: str | None, ledger: str | None, volatile: bool, **settings: Any) -> None:
    """Check a custom run store, with no adapter to write.

    FACTORY(directory) returns the store. Calling it again with the same directory, from any process,
    reopens the same data.
    """

    def choose_target() -> target.Target:
        if not factory and not ledger:
            raise click.UsageError("name a store as MODULE:FACTORY, or a ledger with --ledger")
        return target.store(factory, ledger=ledger, volatile=volatile)

    check_and_exit(choose_target, **settings)
