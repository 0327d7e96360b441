"""The command line. Each command imports what it needs when it runs, so that start-up stays short."""

import importlib
import signal
from typing import Any

import click

from entitykit import __version__
from entitykit.contract import SPEC_VERSION
from entitykit.errors import CannotRun
from entitykit.text import visible

EXIT_INTERRUPTED = 130
_COMMANDS = ("check", "check-store", "serve", "inspect", "fuzz", "explain", "report", "export", "init")


class _Commands(click.Group):
    """The command `a-b` is `command` in the module `a_b` of this package."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, signal.default_int_handler)
        if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # Not under nohup.
            signal.signal(signal.SIGHUP, signal.default_int_handler)
        try:
            return super().invoke(ctx)
        except CannotRun as error:
            click.echo(f"entitykit: {visible(str(error))}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("entitykit: interrupted", err=True)
            ctx.exit(EXIT_INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, message=f"entitykit %(version)s, spec {SPEC_VERSION}")
def main() -> None:
    """A conformance kit for persistent AI entities.

    \b
    Exit 0: conforms.
    Exit 1: a MUST failed, a case errored, or the baseline is stale.
    Exit 2: the check could not run.
    """
