import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import click

from entitykit.cli import EXIT_INTERRUPTED, options
from entitykit.cli.parsing import Command
from entitykit.cli.progress import Reading, progress_bar
from entitykit.errors import require_posix
from entitykit.files import writing
from entitykit.files.writing import Output
from entitykit.wire.target import Target


@click.command("check", cls=Command)
@options.implementation
@options.checking
def command(module: str | None, words: tuple[str, ...], **settings: Any) -> None:
    """Check an implementation against the spec.

    \b
    entitykit check                       the bundled reference
    entitykit check -- node adapter.mjs   any command that speaks the protocol
    entitykit check --module my_port      a Python port, from this directory or PYTHONPATH
    """
    check_and_exit(lambda: options.chosen_target(module, words), **settings)


def check_and_exit(
    choose_target: Callable[[], Target],
    *,
    profiles: tuple[str, ...],
    globs: tuple[str, ...],
    fixtures: tuple[Path, ...],
    spec_version: str,
    thorough: bool,
    baseline: Path | None,
    write_baseline: Output | None,
    **settings: Any,
) -> NoReturn:
    """Takes the values of `options.checking`. The outputs are cleared before anything can be refused."""
    files: dict[str, Output | None] = {name: settings.pop(name) for name in options.FORMATS}
    writing.prepare(files.values(), inputs=[*fixtures, baseline, write_baseline.path if write_baseline else None])
    require_posix()
    from entitykit.reports import outputs
    from entitykit.runner.baseline import Baseline
    from entitykit.runner.check import INTERRUPTED, Check
    from entitykit.runner.selection import Selection

    known = Baseline.read(baseline) if baseline else Baseline()
    earlier = Baseline.read_if_any(write_baseline.path) if write_baseline else None
    writing.prepare([write_baseline])
    selection = Selection(profiles, globs, fixtures, spec_version, thorough)
    check = Check(choose_target(), selection, known, **settings)
    reading: Reading = (0, None, "starting")

    def advance(done: int, total: int) -> None:
        nonlocal reading
        reading = (done, total, f"{done:,} of {total:,} cases")

    with progress_bar(lambda: reading):
        report = check.run(advance)
    if write_baseline:
        report.notes.append((earlier or known).rewrite(write_baseline, report, selection))
    outputs.publish(report, files)
    sys.exit(EXIT_INTERRUPTED if report.stopped == INTERRUPTED else report.exit_code)
