"""A command line in which nothing is passed over, even when a shell variable in it was empty."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from entitykit.errors import CannotRun
from entitykit.files.writing import Kind, Output

_MAY_BE_EMPTY = "--build"


class OutputFile(click.ParamType):  # type: ignore[type-arg]
    name = "file"

    def __init__(self, kind: Kind) -> None:
        self.kind = kind

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Output:
        return Output(Path(value), self.kind)


class Command(click.Command):
    """Give it to `click.command` as `cls`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = list(self._given(args))
        try:
            rest = super().parse_args(ctx, list(args))
            self._refuse_slips(given, ctx)
        except click.UsageError:
            self._clear_outputs(given)
            raise
        return rest

    def _given(self, args: list[str]) -> Iterator[tuple[click.Option | None, str]]:
        """Each option's value, and each other word, up to and with the `--`; that comes as "" if nothing follows."""
        options = {name: each for each in self.params if isinstance(each, click.Option) for name in each.opts}
        words = list(args)
        while words:
            word = words.pop(0)
            name, equals, value = word.partition("=")
            if word == "--":
                yield from [] if words else [(None, "")]
                return
            if name not in options:
                yield None, word
            elif not options[name].is_flag:
                follows = not equals and words and not words[0].startswith("--")
                yield options[name], words.pop(0) if follows else value

    def _refuse_slips(self, given: list[tuple[click.Option | None, str]], ctx: click.Context) -> None:
        first: dict[click.Option, str] = {}
        for option, value in given:
            if not value and not (option and _MAY_BE_EMPTY in option.opts and ctx.params["build"] == ""):
                what = f"{option.opts[0]} has no value" if option else "an argument, or the command after --, is empty"
                raise click.UsageError(f"{what}; is a variable unset?", ctx)
            if option and not option.multiple and first.setdefault(option, value) != value:
                raise click.UsageError(f"{option.opts[0]} is given twice, and takes one value", ctx)

    def _clear_outputs(self, given: list[tuple[click.Option | None, str]]) -> None:
        """So that an earlier run's green report is not taken for this one's."""
        named = [(option.type if option else None, value) for option, value in given if value]
        inputs = {os.path.realpath(value) for type_, value in named if not isinstance(type_, OutputFile)}
        for type_, value in named:
            if isinstance(type_, OutputFile) and os.path.realpath(value) not in inputs:
                with suppress(CannotRun):
                    Output(Path(value), type_.kind).clear()
