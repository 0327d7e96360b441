"""Checks that each fault fails as it says it will, and that each correct variant passes. Exits with 1 on a miss.

python -m conformance.detection.faults [PROFILE [NAME]] [--only faults|variants] [--variants N] [--static]
"""

import argparse
import json
import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from entitykit.cases.model import Case
from entitykit.contract import ROOT
from entitykit.errors import CannotRun
from entitykit.fuzz.campaign import Campaign
from entitykit.profiles import PROFILES
from entitykit.runner.check import Check
from entitykit.runner.judging import judge
from entitykit.runner.selection import Selection
from entitykit.wire.pool import Pool
from entitykit.wire.target import DEFAULT_TIMEOUT

from . import patches
from .editing import StaleEdit
from .patches import Fault, Patch, Variant

_CATCHERS = ROOT / ".cache" / "faults"
_HANG_SECONDS = 3
_RACE_TRIES = 3  # A busy machine may keep threads apart.


class Corpus:
    """A profile's patches. It remembers which case caught each fault, and tries that one first the next time."""

    def __init__(self, profile: str) -> None:
        self.profile = profile
        self._memory = _CATCHERS / f"{profile}.json"
        self._catchers = json.loads(self._memory.read_text()) if self._memory.exists() else {}

    def remember(self) -> None:
        _CATCHERS.mkdir(parents=True, exist_ok=True)
        self._memory.write_text(json.dumps(self._catchers, indent=0))

    def miss(self, patch: Patch, *, static: bool = False) -> str | None:
        """What went wrong with a patch, if anything."""
        try:
            if static:
                patch.changes(self.profile)
                return None
            return self._escape(patch) if isinstance(patch, Fault) else self._false_alarm(patch)
        except StaleEdit as error:
            return f"STALE {error}"
        except CannotRun as error:
            return f"BROKEN {patch.name}: {error}"

    def _escape(self, fault: Fault) -> str | None:
        timeout = _HANG_SECONDS if fault.hangs else DEFAULT_TIMEOUT
        others = {}
        with fault.target(self.profile) as faulty, Pool(faulty, [self.profile], timeout) as pool:
            chosen = Selection([self.profile], thorough=fault.thorough).choose(pool.greeting)
            cases = self._likeliest_first([case for case in chosen if fault.requirement in case.requirements], fault)
            for case in cases * (1 if fault.deterministic else _RACE_TRIES):
                if problem := judge(case, pool, thorough=fault.thorough).problem:
                    if fault.fails_as_declared(problem):
                        self._catchers[fault.name] = case.id
                        return None
                    others.setdefault((problem.kind, problem.cause), f"{case.id} ({problem.kind}) {problem.summary}")
        seen = "".join(f"\n    but {other}" for other in list(others.values())[:3])
        return f"MISSED {fault.name}: none of the {len(cases)} cases of {fault.requirement} fails as declared{seen}"

    def _likeliest_first(self, cases: list[Case], fault: Fault) -> list[Case]:
        """Last time's catcher; the kind of case that suits the fault, quick ones first; a row of each table in turn."""
        rows: Counter[str] = Counter()

        def rank(case: Case) -> tuple[bool, bool, bool, int]:
            rows[case.table] += 1
            is_new = case.id != self._catchers.get(fault.name)
            return is_new, case.waits, fault.deterministic and not case.source, rows[case.table]

        return sorted(cases, key=rank)

    def _false_alarm(self, variant: Variant) -> str | None:
        with variant.target(self.profile) as correct:
            report = Check(correct, Selection([self.profile]), strict=True).run()
            if report.exit_code:
                problems = [f"\n    {case.id}: {case.problem.summary}" for case in report.cases if case.problem]
                return f"FALSE ALARM {variant.name}: {report.stopped or ''}{''.join(problems[:5])}"
            campaign = Campaign(correct, [self.profile], seed=1, seconds=2, strict=True)
            campaign.run()
        return campaign.finding and f"FALSE ALARM {variant.name}: the fuzzer found {campaign.finding.case_file()}"


def chosen_patches(profile: str, options: argparse.Namespace) -> tuple[list[Fault], list[Variant]]:
    listed = patches.of(profile)
    faults = [each for each in listed.faults if options.name in each.name or options.name == each.requirement]
    variants = [each for each in listed.variants if options.name in each.name]
    return faults * (options.only != "variants"), variants[: options.variants] * (options.only != "faults")


def measure(profile: str, options: argparse.Namespace) -> list[bool]:
    """Whether each chosen patch did as it should."""
    corpus = Corpus(profile)
    faults, variants = chosen_patches(profile, options)

    def holds(patch: Patch) -> bool:
        if miss := corpus.miss(patch, static=options.static):
            print(f"  {miss}", flush=True)
        return not miss

    with ThreadPoolExecutor(options.jobs) as executor:
        caught = list(executor.map(holds, faults))
    corpus.remember()
    passed = list(map(holds, variants))  # A check has its own threads, and Hypothesis wants to be alone.
    verb = "apply" if options.static else "do as they should"
    print(
        f"{profile}: {sum(caught)} of {len(caught)} faults and {sum(passed)} of {len(passed)} variants {verb}",
        flush=True,
    )
    return caught + passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile", nargs="?", choices=list(PROFILES))
    parser.add_argument("name", nargs="?", default="", help="a part of a patch's name, or a requirement")
    parser.add_argument("--only", choices=["faults", "variants"])
    parser.add_argument("--variants", type=int, metavar="N", help="only the first N variants of each profile")
    parser.add_argument("--static", action="store_true", help="only see that the edits apply")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    profiles = [options.profile] if options.profile else PROFILES
    held = [each for profile in profiles for each in measure(profile, options)]
    raise SystemExit(not (held and all(held)))


if __name__ == "__main__":
    main()
