"""Checks that each faulty sample is caught in every run, and that each sound one passes in every run.

python -m conformance.detection.machine [SAMPLE...] [--faulty 20 --sound 50 --spinners 2]

Root can run it as another user with `setpriv --reuid nobody --regid nogroup --clear-groups env HOME=$(mktemp -u) ...`.
"""

import argparse
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from ..false_alarms import busy_cores
from .samples import Sample, command, samples


def count_wrong_runs(sample: Sample, runs: int, start: list[str]) -> int:
    wrong = 0
    for _ in range(runs):
        for case in (misjudged := sample.misjudged(start)):
            print(f"  {case.id}: {case.status} {case.problem.summary if case.problem else case.reason}")
        wrong += bool(misjudged)
    print(f"{sample.name}: {'caught' if sample.faulty else 'passed'} in {runs - wrong} of {runs} runs", flush=True)
    return wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("globs", nargs="*", metavar="SAMPLE", default=["*"], help="such as node/race, or 'go/*'")
    parser.add_argument("--faulty", type=int, default=1, help="runs of each faulty sample")
    parser.add_argument("--sound", type=int, default=1, help="runs of each sound sample")
    parser.add_argument("--spinners", type=int, default=0, help="processes that keep the cores busy")
    options = parser.parse_args()
    runs = {each: options.faulty if each.faulty else options.sound for each in samples()}
    chosen = [each for each in runs if runs[each] and any(fnmatch(each.name, glob) for glob in options.globs)]
    with tempfile.TemporaryDirectory() as build, busy_cores(options.spinners):
        wrong = sum(count_wrong_runs(each, runs[each], command(each.language, Path(build))) for each in chosen)
    raise SystemExit(wrong > 0 or not chosen)


if __name__ == "__main__":
    main()
