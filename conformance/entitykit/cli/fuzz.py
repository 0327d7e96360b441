from pathlib import Path
from typing import Any

import click

from entitykit.cli import options
from entitykit.wire import target


@click.command("fuzz")
@options.implementation
@click.option("--store", metavar="MODULE:FACTORY", help="A run store, as for check-store.")
@click.option("--ledger", metavar="MODULE:FACTORY", help="A ledger store.")
@click.option("--volatile", is_flag=True, help="The store keeps nothing on disk.")
@options.profiles
@click.option("--seed", type=click.IntRange(0), help="The same seed generates the same steps.  [default: random]")
@click.option("--seconds", default=60.0, show_default=True, callback=options.seconds, help="The time budget.")
@click.option("--strict", is_flag=True, help="Also generate what only a SHOULD decides.")
@options.timeout
@click.option("--save", type=options.OUTPUT, help="Where to save a finding.  [default: fuzz-<hash>.json]")
def command(
    module: str | None,
    words: tuple[str, ...],
    store: str | None,
    ledger: str | None,
    volatile: bool,
    seed: int | None,
    save: Path | None,
    **settings: Any,
) -> None:
    """Run generated steps against the reference and a target.

    A disagreement is shrunk, saved as a case file that `check --fixtures` replays, and exits with 1.
    """
    from entitykit.cli.fuzzing import fuzz_and_exit

    if (store or ledger) and (module or words):
        raise click.UsageError("give one target: a store, --module or a command")
    stored = target.store(store, ledger=ledger, volatile=volatile)
    fuzz_and_exit(stored if store or ledger else options.chosen_target(module, words), seed, save, **settings)
