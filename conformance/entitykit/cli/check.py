from typing import Any

import click

from entitykit.cli import options


@click.command("check")
@options.implementation
@options.checking
def command(module: str | None, words: tuple[str, ...], **settings: Any) -> None:
    """Check an implementation against the spec.

    \b
    entitykit check                       the bundled reference
    entitykit check -- node adapter.mjs   any command that speaks the protocol
    entitykit check --module my_port      a Python port, from this directory or PYTHONPATH
    """
    from entitykit.cli.checking import check_and_exit

    check_and_exit(options.chosen_target(module, words), **settings)
