"""What `check` and `check-store` do once they know their target."""

import sys
from pathlib import Path
from typing import NoReturn

from entitykit.cli import EXIT_INTERRUPTED
from entitykit.cli.progress import Reading, progress_bar
from entitykit.files import reading as userfiles
from entitykit.reports import outputs
from entitykit.reports.model import Shard
from entitykit.runner.baseline import Baseline
from entitykit.runner.check import DEFAULT_JOBS, INTERRUPTED, Check
from entitykit.runner.selection import Selection
from entitykit.wire.target import Target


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
    thorough: bool,
    fail_fast: bool,
    keep: bool,
    build: str,
    baseline: Path | None,
    write_baseline: Path | None,
    **files: Path | None,
) -> NoReturn:
    userfiles.prepare(files.values(), inputs=[*fixtures, baseline, write_baseline])
    userfiles.prepare([write_baseline])
    known = Baseline.read(baseline) if baseline else Baseline()
    rewriting = write_baseline and write_baseline.is_file() and write_baseline.stat().st_size
    earlier = Baseline.read(write_baseline) if write_baseline and rewriting else known
    selection = Selection(profiles, globs, fixtures, spec_version, thorough)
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
        build,
    )
    reading: Reading = (0, None, "starting")

    def advance(done: int, total: int) -> None:
        nonlocal reading
        reading = (done, total, f"{done:,} of {total:,} cases")

    with progress_bar(lambda: reading):
        report = check.run(advance)
    if write_baseline:
        unmatched = earlier.unmatched(selection, report.implementation.profiles)
        report.notes.append(earlier.updated(report.cases, unmatched).write(write_baseline, earlier))
    outputs.publish(report, files)
    sys.exit(EXIT_INTERRUPTED if report.stopped == INTERRUPTED else report.exit_code)
