"""The command line. Each command imports what it needs when it runs, so that start-up stays short."""

import importlib
import signal
import sys
from types import FrameType
from typing import Any, NoReturn

import click

from entitykit import __version__
from entitykit.cli.streams import guard_streams
from entitykit.contract import SPEC_VERSION
from entitykit.errors import own_trouble
from entitykit.text import visible

EXIT_INTERRUPTED = 130
_COMMANDS = (
    "check",
    "check-store",
    "audit-store",
    "serve",
    "inspect",
    "fuzz",
    "explain",
    "report",
    "diff",
    "export",
    "init",
)
_ENDINGS = [ending for ending in signal.Signals if ending.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")]


class _Commands(click.Group):
    """The command `a-b` is `command` in the module `a_b` of this package."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def main(self, *arguments: Any, **options: Any) -> Any:
        stdout = guard_streams()
        try:
            return super().main(*arguments, **options)
        except SystemExit as ending:
            sys.stdout.flush()
            if stdout.lost_output:
                _exit(ending.code or 2, f"cannot write to stdout: {stdout.error}")
            raise

    def invoke(self, ctx: click.Context) -> Any:
        for ending in _ENDINGS:
            if ending.name != "SIGHUP" or signal.getsignal(ending) == signal.SIG_DFL:  # Not under nohup.
                signal.signal(ending, _interrupt)
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:
            _exit(2, str(own_trouble(error)))
        except KeyboardInterrupt:
            _exit(EXIT_INTERRUPTED, "interrupted")


def _interrupt(number: int, frame: FrameType | None) -> NoReturn:
    """Only the first signal counts, so that a second cannot cut the cleaning up short."""
    for ending in _ENDINGS:
        signal.signal(ending, lambda *_: None)
    raise KeyboardInterrupt


def _exit(code: str | int, message: str) -> NoReturn:
    click.echo(f"entitykit: {visible(message)}", err=True)
    sys.exit(code)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, message=f"entitykit %(version)s, spec {SPEC_VERSION}")
def main() -> None:
    """A conformance kit for persistent AI entities.

    \b
    Exit 0: conforms.
    Exit 1: a MUST failed, a case errored, something required is missing, or the baseline is stale.
    Exit 2: the check could not run, or gave no verdict.
    """
