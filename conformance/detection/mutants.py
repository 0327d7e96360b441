"""Judges mechanical mutants of the reference by the conformance suite alone.

python -m conformance.detection.mutants [PROFILE...] [--sample FRACTION] [--resume] [--survivors]
"""

import argparse
import json
import math
import random
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

from entitykit.cases.model import Case
from entitykit.contract import ROOT
from entitykit.errors import CannotRun
from entitykit.profiles import PROFILES
from entitykit.runner.judging import judge
from entitykit.wire.pool import Pool

from .coverage import covering_cases
from .mutation import Mutant, mutants
from .patching import patched

RESULTS = ROOT / ".cache" / "mutants"
_ALSO_JUDGED_BY = {"identity": ["identity-write"], "run-store": ["track-record"]}


class Judge:
    def __init__(self, profile: str) -> None:
        self.profiles = [profile, *_ALSO_JUDGED_BY.get(profile, [])]
        self.cases, self._covering = covering_cases(self.profiles)
        self._catches: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def blame(self, mutant: Mutant) -> str | None:
        """The requirement that the mutant fails, how else it went wrong, or None if it survives."""
        place = (mutant.module_name, mutant.definition[0])
        running = {case.id for line in mutant.statement for case in self._covering.get((place[0], str(line)), [])}
        cases = self._likeliest_first(
            [case for case in self.cases if case.id in running or not mutant.in_function], place
        )
        if not cases:
            return None
        try:
            with patched({mutant.module_name: mutant.source()}) as target, Pool(target, self.profiles) as pool:
                for case in cases:
                    if problem := judge(case, pool).problem:
                        self._catches[place][case.id] += 1
                        return problem.requirement or problem.kind
        except CannotRun:
            return "no greeting"
        return None

    def _likeliest_first(self, cases: list[Case], place: tuple[str, str]) -> list[Case]:
        """Cases that caught a neighbour, then one row of each table in turn, and slow procedures last."""
        rows: Counter[str] = Counter()

        def rank(case: Case) -> tuple[bool, bool, int, int]:
            rows[case.table] += 1
            catches = self._catches[place][case.id]
            return case.waits, not case.source and not catches, -catches, rows[case.table]

        return sorted(cases, key=rank)


def measure(profile: str, *, resume: bool, survivors: bool, sample: float, jobs: int) -> bool:
    """Results are kept even when the run is interrupted. Mutants go in a shuffled order, so any part is a sample."""
    path = RESULTS / f"{profile}.json"
    blames = json.loads(path.read_text()) if (resume or survivors) and path.exists() else {}
    repeats: Counter[str] = Counter()
    everyone = {}
    for mutant in mutants(profile):
        repeats[mutant.key] += 1
        everyone[mutant.key + " (again)" * (repeats[mutant.key] - 1)] = mutant
    names = random.Random(0).sample(list(everyone), math.ceil(sample * len(everyone)))
    retried = {
        name for name, mutant in everyone.items() if survivors and not blames.get(name) and not mutant.unobservable
    }
    pending = [name for name in names if name not in blames or name in retried]
    if pending:
        judge = Judge(profile)
        executor = ThreadPoolExecutor(jobs)
        try:
            for name, blame in zip(pending, executor.map(judge.blame, map(everyone.get, pending)), strict=True):
                blames[name] = blame
        finally:
            RESULTS.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(blames, indent=0))
            executor.shutdown(cancel_futures=True)
    return _report(profile, [(everyone[name], blames[name]) for name in names])


def _report(profile: str, blamed: list[tuple[Mutant, str | None]]) -> bool:
    caught = sum(blame is not None for _, blame in blamed)
    survivors = [mutant for mutant, blame in blamed if blame is None and not mutant.unobservable]
    for mutant in survivors:
        print(f"survived, {mutant.module_name}:{mutant.line}: {mutant.key}")
    observable = caught + len(survivors)
    share = caught / observable if observable else 1
    print(
        f"{profile}: {len(blamed)} mutants, {caught} caught ({caught / len(blamed):.1%} raw); "
        f"{sum(blame == 'timeout' for _, blame in blamed)} of those by a timeout; "
        f"{len(blamed) - observable} unobservable, {len(survivors)} survivors ({share:.1%})",
        flush=True,
    )
    return share >= 0.95


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", nargs="*", metavar="PROFILE", default=PROFILES)
    parser.add_argument("--sample", type=float, default=1, metavar="FRACTION", help="judge only this share, seeded")
    parser.add_argument("--resume", action="store_true", help="run only the mutants that have no result yet")
    parser.add_argument("--survivors", action="store_true", help="run those, and the last run's survivors again")
    parser.add_argument("--jobs", type=int, default=3)
    options = parser.parse_args()
    passed = [
        measure(profile, resume=options.resume, survivors=options.survivors, sample=options.sample, jobs=options.jobs)
        for profile in options.profiles
    ]
    raise SystemExit(not all(passed))


if __name__ == "__main__":
    main()
