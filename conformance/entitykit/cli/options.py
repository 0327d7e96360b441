"""Options that several commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from entitykit.cli.parsing import OutputFile
from entitykit.contract import SPEC_VERSION, SPEC_VERSIONS
from entitykit.files import kinds
from entitykit.profiles import PROFILES
from entitykit.wire import target
from entitykit.wire.target import DEFAULT_JOBS, DEFAULT_TIMEOUT, Target

F = TypeVar("F", bound=Callable[..., Any])

FORMATS = ("json", "junit", "html", "markdown", "badge")
PATH = click.Path(path_type=Path)


def combined(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _shard(ctx: click.Context, param: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter("give I/N with I from 1 to N, such as 2/4")
    return int(match[1]), int(match[2])


def seconds(ctx: click.Context, param: click.Parameter, value: float) -> float:
    if not 0 < value <= 86_400:
        raise click.BadParameter("give a number of seconds above 0 and at most 86400")
    return value


def chosen_target(module: str | None, words: tuple[str, ...]) -> Target:
    if module is not None and words:
        raise click.UsageError("give --module or a command, not both")
    if module is not None:
        return target.module(module)
    return target.command(words) if words else target.reference()


implementation = combined(
    click.option("--module", metavar="NAME", help="A Python port that exports upstream's function names."),
    click.argument("words", metavar="[-- COMMAND...]", nargs=-1),
)
profiles = click.option(
    "--profile", "profiles", multiple=True, type=click.Choice(PROFILES), metavar="NAME",
    help=f"Only this profile, which must be claimed; repeatable. One of {', '.join(PROFILES)}.",
)  # fmt: skip
timeout = click.option(
    "--timeout", default=DEFAULT_TIMEOUT, show_default=True, callback=seconds, metavar="SECONDS",
    help="How long to wait for one reply.",
)  # fmt: skip
outputs = combined(
    click.option("--json", type=OutputFile(kinds.JSON_REPORT), help="Write the report as JSON."),
    click.option("--junit", type=OutputFile(kinds.JUNIT), help="Write JUnit XML."),
    click.option("--html", type=OutputFile(kinds.REPORT_PAGE), help="Write one self-contained page."),
    click.option("--markdown", type=OutputFile(kinds.SUMMARY), help="Write a Markdown job summary."),
    click.option("--badge", type=OutputFile(kinds.BADGE), help="Write an SVG badge."),
)
checking = combined(
    profiles,
    click.option("--case", "globs", multiple=True, metavar="GLOB", help="Only the cases with such an id; repeatable."),
    click.option("--fixtures", multiple=True, type=PATH, help="Add your own case file or folder; repeatable."),
    click.option(
        "--spec-version",
        type=click.Choice(SPEC_VERSIONS),
        default=SPEC_VERSION,
        help="Leave out the cases that came after this version of the spec.",
    ),
    click.option("--shard", callback=_shard, metavar="I/N", help="Run the I-th of N equal parts."),
    click.option(
        "--build",
        default="",
        envvar=["GITHUB_SHA", "CI_COMMIT_SHA"],
        metavar="ID",
        help="Name the build under test; shards of different builds do not merge.  [default: the CI job's commit]",
    ),
    timeout,
    click.option(
        "--jobs",
        type=click.IntRange(1, 64),
        default=DEFAULT_JOBS,
        show_default=True,
        metavar="N",
        help="Cases to run side by side. With 1, only one adapter process runs at a time.",
    ),
    click.option(
        "--require",
        "required",
        multiple=True,
        metavar="NAME",
        help="Fail without this capability or use, such as scheduler; repeatable.",
    ),
    click.option("--strict", is_flag=True, help="A missed SHOULD fails, too."),
    click.option("--thorough", is_flag=True, help="Also run what is slow: more faults, larger data, longer waits."),
    click.option("--fail-fast", is_flag=True, help="Stop at the first failure."),
    click.option("--keep", is_flag=True, help="Keep the directory of each case that did not pass."),
    click.option("--baseline", type=PATH, metavar="FILE", help="Excuse the known failures in this file."),
    click.option("--write-baseline", type=OutputFile(kinds.BASELINE), help="Record today's results as a baseline."),
    outputs,
)
