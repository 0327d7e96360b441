"""How many deterministic faults the fuzzer finds with no fixture, and how far it shrinks them.

python -m conformance.benchmarks.detection.fuzz_power [PROFILE...] [--seconds 30] [--fault TEXT]
"""

import argparse
import time

from entitykit.contract import PROFILES
from entitykit.fuzz.campaign import Campaign

from . import faults

MAX_STEPS = 5


def measure(profile: str, seconds: float, seed: int, name: str) -> tuple[int, int]:
    """How many were found and shrunk to `MAX_STEPS`, and how many were tried."""
    chosen = [fault for fault in faults.of(profile).faults if fault.deterministic and name in fault.name]
    lengths = []
    for fault in chosen:
        started = time.monotonic()
        with fault.target() as target:
            campaign = Campaign(target, [profile], seed, seconds, strict=True, short_enough=MAX_STEPS)
            campaign.run()
        outcome = f"{len(campaign.finding.steps)} steps" if campaign.finding else "NOT FOUND"
        print(f"  {fault.name}: {outcome}, {time.monotonic() - started:.1f} s", flush=True)
        lengths += [len(campaign.finding.steps)] if campaign.finding else []
    short = sum(length <= MAX_STEPS for length in lengths)
    print(f"{profile}: {len(lengths)} of {len(chosen)} found, {short} in at most {MAX_STEPS} steps", flush=True)
    return short, len(chosen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", nargs="*", metavar="PROFILE", default=PROFILES)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fault", default="", help="only the faults with this in their name")
    options = parser.parse_args()
    counts = [measure(profile, options.seconds, options.seed, options.fault) for profile in options.profiles]
    found, tried = map(sum, zip(*counts, strict=True))
    print(f"in all: {found} of {tried} ({found / tried:.0%})")
    raise SystemExit(found < 0.8 * tried)


if __name__ == "__main__":
    main()
