"""Checks that each faulty sample is caught in every run, and that each sound one passes in every run.

python -m conformance.detection.machine [SAMPLE...] [--faulty 20 --sound 50 --spinners 2 --minutes 30]
"""

import argparse
import math
import os
import tempfile
import time
from fnmatch import fnmatch
from pathlib import Path

from ..false_alarms import busy_cores
from .samples import Sample, command, samples


def is_judged_right(sample: Sample, build: Path) -> bool:
    misjudged = sample.misjudged(command(sample.language, build))
    for case in misjudged:
        print(
            f"{sample.name}: {case.id} {case.status}", case.problem.summary if case.problem else case.reason, flush=True
        )
    return not misjudged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("globs", nargs="*", metavar="SAMPLE", default=["*"], help="such as node/race, or 'go/*'")
    parser.add_argument("--faulty", type=int, default=1, help="runs of each faulty sample")
    parser.add_argument("--sound", type=int, default=1, help="runs of each sound sample")
    parser.add_argument("--spinners", type=int, default=0, help="processes that keep the cores busy")
    parser.add_argument("--minutes", type=float, default=math.inf, help="start no run after this long")
    options = parser.parse_args()
    chosen = (each for each in samples() if any(fnmatch(each.name, glob) for glob in options.globs))
    wanted = {each: options.faulty if each.faulty else options.sound for each in chosen}
    results: dict[Sample, list[bool]] = {}
    deadline = time.monotonic() + 60 * options.minutes
    with tempfile.TemporaryDirectory() as build, busy_cores(options.spinners):
        for turn in range(max(options.faulty, options.sound)):
            for sample in (each for each in wanted if turn < wanted[each] and time.monotonic() < deadline):
                results.setdefault(sample, []).append(is_judged_right(sample, Path(build)))
    for sample, runs in results.items():
        print(f"{sample.name}: {'caught' if sample.faulty else 'passed'} in {sum(runs)} of {len(runs)} runs")
    print(f"Run as user {os.getuid()}.")
    raise SystemExit(not results or not all(map(all, results.values())))


if __name__ == "__main__":
    main()
