import shlex
from pathlib import Path

import click

from entitykit.cli import options
from entitykit.cli.parsing import Command
from entitykit.files.writing import copy_files

_STARTERS = Path(__file__).parents[1] / "starters"
_BUILD_AND_RUN = {
    "python": ("", "python3 adapter.py"),
    "node": ("", "node adapter.mjs"),
    "go": ("\n  go build -o adapter .", "./adapter"),
}


@click.command("init", cls=Command)
@click.argument("language", type=click.Choice(list(_BUILD_AND_RUN), case_sensitive=False))
@click.argument("directory", metavar="DIR", type=options.PATH)
def command(language: str, directory: Path) -> None:
    """Write a starter adapter that passes its first cases."""
    copies = copy_files(_STARTERS / language, [_STARTERS / language], directory)
    build, run = _BUILD_AND_RUN[language]
    click.echo(f"Wrote {', '.join(copy.name for copy in copies)} to {directory}.\n")
    click.echo(f"See the recorded default pass:\n  cd {shlex.quote(str(directory))}{build}")
    click.echo(f"  entitykit check --case 'identity/default-*' -- {run}\n")
    click.echo(f"Then see what to write next:\n  entitykit check -- {run}\n  entitykit explain identity")
