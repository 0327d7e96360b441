"""How many deterministic faults the fuzzer finds with no fixture, and how far it shrinks them.

python -m conformance.detection.fuzz_power [PROFILE...] [--seconds 30] [--fault TEXT]
"""

import argparse
import os
import statistics
import time
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

from entitykit.fuzz.campaign import Campaign
from entitykit.fuzz.search import FEW_STEPS
from entitykit.profiles import PROFILES

from . import patches


class Hunt(NamedTuple):
    steps: int | None
    """The length of the finding, if there is one that recurs in a new process."""
    seconds: float
    """From the start of the adapters to the end of that replay."""


def hunt(profile: str, seconds: float, seed: int, fault: patches.Fault) -> Hunt:
    started = time.monotonic()
    with fault.target(profile) as target:
        campaign = Campaign(target, [profile], seed, seconds, strict=True, short_enough=FEW_STEPS)
        campaign.run()
    return Hunt(campaign.confirmed and len(campaign.confirmed.steps), time.monotonic() - started)


def measure(profile: str, options: argparse.Namespace, executor: Executor) -> list[Hunt]:
    chosen = [fault for fault in patches.of(profile).faults if fault.deterministic and options.fault in fault.name]
    running = executor.map(partial(hunt, profile, options.seconds, options.seed), chosen)
    hunts = []
    for fault, done in zip(chosen, running, strict=True):
        print(
            f"  {fault.name}: {f'{done.steps} steps' if done.steps else 'NOT FOUND'}, {done.seconds:.1f} s", flush=True
        )
        hunts.append(done)
    return hunts


def report(name: str, hunts: list[Hunt], seconds: float) -> bool:
    found = [each for each in hunts if each.steps]
    good = sum(each.steps <= FEW_STEPS and each.seconds <= seconds for each in found)
    median = f"; median {statistics.median(each.seconds for each in found):.1f} s" if found else ""
    shrunk = f"{good} of them shrunk to {FEW_STEPS} steps or fewer within {seconds:g} s"
    print(f"{name}: {len(found)} of {len(hunts)} found, {shrunk}{median}", flush=True)
    return good >= 0.8 * len(hunts) > 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", nargs="*", metavar="PROFILE", default=PROFILES)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fault", default="", help="only the faults with this in their name")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    everything = []
    with ProcessPoolExecutor(options.jobs) as executor:
        for profile in options.profiles:
            hunts = measure(profile, options, executor)
            report(profile, hunts, options.seconds)
            everything += hunts
    raise SystemExit(not report("in all", everything, options.seconds))


if __name__ == "__main__":
    main()
