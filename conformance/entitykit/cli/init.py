import shlex
from pathlib import Path

import click

from entitykit.cli import options
from entitykit.cli.parsing import Command
from entitykit.files.writing import create_files
from entitykit.profiles import PROFILES
from entitykit.starters.languages import LANGUAGES


@click.command("init", cls=Command)
@click.argument("language", type=click.Choice(LANGUAGES, case_sensitive=False))
@click.argument("directory", metavar="DIR", type=options.PATH)
@click.option(
    "--profile", "profiles", multiple=True, default=["identity"], type=click.Choice(PROFILES), metavar="NAME",
    help=f"The profile to port; repeatable. One of {', '.join(PROFILES)}. The default is identity.",
)  # fmt: skip
def command(language: str, directory: Path, profiles: tuple[str, ...]) -> None:
    """Write a starter adapter, with a stub for each method."""
    from entitykit.starters import making

    tools, chosen = LANGUAGES[language], making.starters(profiles)
    written = create_files(making.files(tools, chosen), directory)
    click.echo(f"Wrote {', '.join(path.name for path in written)} to {directory}.\n")
    steps = [f"cd {shlex.quote(str(directory))}", *filter(None, [tools.build])]
    if any(starter.profile == "identity" for starter in chosen):
        _show("See the recorded default pass", [*steps, f"entitykit check --case 'identity/default-*' -- {tools.run}"])
        steps = []
    explanations = (f"entitykit explain {starter.profile}" for starter in chosen)
    _show("See what to write next", [*steps, f"entitykit check -- {tools.run}", *explanations])
    click.echo(f"The rules go in {', '.join(starter.module + tools.suffix for starter in chosen)}.")


def _show(purpose: str, commands: list[str]) -> None:
    click.echo("\n  ".join([f"{purpose}:", *commands]) + "\n")
