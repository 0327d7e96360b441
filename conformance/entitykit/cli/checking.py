"""What `check` and `check-store` do once they know their target."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from entitykit import userfiles
from entitykit.cli import EXIT_INTERRUPTED
from entitykit.reports import outputs
from entitykit.reports.model import Shard
from entitykit.runner.baseline import Baseline
from entitykit.runner.check import DEFAULT_JOBS, INTERRUPTED, Check, Progress
from entitykit.runner.selection import Selection
from entitykit.wire.target import Target


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar on a terminal, and nothing in a log."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.TextColumn(label, markup=False), progress.BarColumn(), progress.MofNCompleteColumn())
    with progress.Progress(*columns, progress.TimeElapsedColumn(), console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def check_and_exit(
    target: Target,
    *,
    profiles: tuple[str, ...],
    globs: tuple[str, ...],
    fixtures: tuple[Path, ...],
    spec_version: str,
    shard: tuple[int, int] | None,
    timeout: float,
    jobs: int | None,
    strict: bool,
    fail_fast: bool,
    keep: bool,
    baseline: Path | None,
    write_baseline: Path | None,
    **files: Path | None,
) -> NoReturn:
    userfiles.prepare(files.values(), inputs=[*fixtures, baseline, write_baseline])
    userfiles.prepare([write_baseline])
    known = Baseline.read(baseline) if baseline else Baseline()
    rewriting = write_baseline and write_baseline.is_file() and write_baseline.stat().st_size
    earlier = Baseline.read(write_baseline) if write_baseline and rewriting else known
    selection = Selection(profiles, globs, fixtures, spec_version)
    check = Check(
        target,
        selection,
        known,
        Shard(*shard) if shard else None,
        timeout,
        jobs or DEFAULT_JOBS,
        strict,
        fail_fast,
        keep,
    )
    with progress_bar("Checking") as progress:
        report = check.run(progress)
    if write_baseline:
        unmatched = earlier.unmatched(selection, report.implementation.profiles)
        report.notes.append(earlier.updated(report.cases, unmatched).write(write_baseline))
    outputs.publish(report, files)
    sys.exit(EXIT_INTERRUPTED if report.stopped == INTERRUPTED else report.exit_code)
