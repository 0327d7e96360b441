import random
import sys
from pathlib import Path
from typing import Any

import click

from entitykit.cli import EXIT_INTERRUPTED, options
from entitykit.cli.parsing import Command, OutputFile
from entitykit.cli.progress import Reading, progress_bar
from entitykit.errors import require_posix
from entitykit.files import kinds, writing
from entitykit.files.writing import Output
from entitykit.profiles.run_store.target import Stores
from entitykit.text import plural


@click.command("fuzz", cls=Command)
@options.implementation
@click.option("--store", metavar="MODULE:FACTORY", help="A run store, as for check-store.")
@click.option("--ledger", metavar="MODULE:FACTORY", help="A ledger store.")
@click.option("--cleanup", metavar="MODULE:FUNCTION", help="Call this with each directory that a store is done with.")
@click.option("--volatile", is_flag=True, help="The store keeps nothing on disk.")
@options.profiles
@click.option("--seed", type=click.IntRange(0), help="The same seed generates the same steps.  [default: random]")
@click.option("--seconds", default=60.0, show_default=True, callback=options.seconds, help="The time budget.")
@click.option("--strict", is_flag=True, help="Also generate what only a SHOULD decides.")
@options.timeout
@click.option("--save", type=OutputFile(kinds.FINDING), help="Where to save a finding.  [default: fuzz-<hash>.json]")
def command(
    module: str | None,
    words: tuple[str, ...],
    store: str | None,
    ledger: str | None,
    cleanup: str | None,
    volatile: bool,
    seed: int | None,
    save: Output | None,
    **settings: Any,
) -> None:
    """Run generated steps against the reference and a target.

    A disagreement is shrunk, saved as a case file that `check --fixtures` replays, and exits with 1.
    """
    require_posix()
    from entitykit.fuzz import terminal
    from entitykit.fuzz.campaign import Campaign

    if (store or ledger) and (module or words):
        raise click.UsageError("give one target: a store, --module or a command")
    if (volatile or cleanup) and not (store or ledger):
        raise click.UsageError("--volatile and --cleanup are for a store or a ledger")
    stored = Stores(store, ledger, cleanup=cleanup, volatile=volatile).target()
    chosen = stored if store or ledger else options.chosen_target(module, words)
    writing.prepare([save])
    campaign = Campaign(chosen, seed=random.randrange(10**6) if seed is None else seed, **settings)

    def reading() -> Reading:
        doing = "shrinking" if campaign.finding else "fuzzing"
        return campaign.elapsed, campaign.seconds, f"{doing}: {plural(campaign.tried, 'script')}"

    status = 0
    try:
        with progress_bar(reading):
            campaign.run()
    except KeyboardInterrupt:
        status = EXIT_INTERRUPTED
    if finding := campaign.finding:
        save = save or Output(Path(f"{finding.result.id.partition('/')[2]}.json"), kinds.FINDING)
        writing.prepare([save])
        writing.write({save: finding.case_file()})
    terminal.show(campaign, save.path if save else None)
    sys.exit(status or int(finding is not None))
