"""Runs correct implementations again and again with every core busy. Any case that does not pass is a false alarm.

python -m conformance.detection.false_alarms [TARGET...] [--runs 50 | --fuzz SECONDS]
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial

from entitykit.contract import ROOT
from entitykit.fuzz.campaign import Campaign
from entitykit.profiles import PROFILES
from entitykit.profiles.run_store.target import Stores
from entitykit.runner.check import Check
from entitykit.runner.selection import Selection
from entitykit.wire import target
from entitykit.wire.target import Target

from . import patches

EXAMPLES = ROOT / "conformance" / "examples"

Subject = tuple[str, Callable[[], AbstractContextManager[Target]], list[str]]


def subjects() -> Iterator[Subject]:
    yield "reference", partial(nullcontext, target.reference()), []
    yield "node", partial(nullcontext, target.command(["node", str(EXAMPLES / "node" / "adapter.mjs")])), []
    if "STORE_DSN" in os.environ:  # A database to throw away.
        store = replace(
            Stores("postgres_store:open_store").target(), environment={"PYTHONPATH": str(EXAMPLES / "postgres")}
        )
        yield "postgres", partial(nullcontext, store), []
    for profile in PROFILES:
        for variant in patches.of(profile).variants:
            yield f"variant of {profile}: {variant.name}", partial(variant.target, profile), [profile]


@contextmanager
def busy_cores(count: int) -> Iterator[None]:
    with ExitStack() as spinners:
        for _ in range(count):
            spinner = spinners.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            spinners.callback(spinner.kill)
        yield


def count_alarms(subject: Subject, runs: int) -> int:
    name, start, profiles = subject
    alarms, started = 0, time.monotonic()
    with start() as implementation:
        for _ in range(runs):
            report = Check(implementation, Selection(profiles), strict=True).run()
            for case in report.cases:
                if case.problem:
                    print(f"  {case.id}: {case.problem.summary}", flush=True)
            if report.stopped:
                raise SystemExit(f"{name}: {report.stopped}")
            alarms += report.exit_code != 0
    print(f"{name}: {runs - alarms} of {runs} runs clean, in {time.monotonic() - started:.0f} s", flush=True)
    return alarms


def count_findings(subject: Subject, seconds: float, seed: int) -> int:
    name, start, profiles = subject
    alarms = 0
    with start() as implementation:
        for strict in (False, True):
            campaign = Campaign(implementation, profiles, seed, seconds, strict)
            campaign.run()
            found = campaign.finding.case_file() if campaign.finding else "nothing"
            print(f"{name}{', strict' * strict}: {campaign.tried} scripts found {found}", flush=True)
            alarms += campaign.finding is not None
    return alarms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TARGET", default=[""], help="the start of a target's name")
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--fuzz", type=float, metavar="SECONDS", help="fuzz instead, with and without SHOULDs")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--spinners", type=int, default=os.cpu_count(), help="0 on a machine that is busy already")
    options = parser.parse_args()
    chosen = [subject for subject in subjects() if subject[0].startswith(tuple(options.names))]
    with busy_cores(options.spinners):
        alarms = sum(
            count_findings(subject, options.fuzz, options.seed) if options.fuzz else count_alarms(subject, options.runs)
            for subject in chosen
        )
    raise SystemExit(alarms > 0 or not chosen)


if __name__ == "__main__":
    main()
