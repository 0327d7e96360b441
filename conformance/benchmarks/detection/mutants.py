"""Judges mechanical mutants of the reference by the conformance suite alone.

python -m conformance.benchmarks.detection.mutants [PROFILE...] [--survivors] [--file TEXT]
"""

import argparse
import json
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

from entitykit import spec
from entitykit.cases.model import Case
from entitykit.contract import PROFILES, ROOT
from entitykit.errors import CannotRun
from entitykit.runner.judging import judge
from entitykit.wire.pool import Pool

from . import faults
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
        """The requirement that the mutant fails, `error` if it dies or hangs, or None if it survives."""
        place = (mutant.file, mutant.function)
        running = {case.id for line in mutant.statement for case in self._covering.get((mutant.file, str(line)), [])}
        cases = self._likeliest_first([case for case in self.cases if case.id in running or not mutant.function], place)
        if not cases:
            return None
        try:
            with patched({mutant.file: mutant.source()}) as target, Pool(target, self.profiles) as pool:
                for case in cases:
                    if problem := judge(case, pool).problem:
                        self._catches[place][case.id] += 1
                        return problem.requirement or "error"
        except CannotRun:
            return "error"
        return None

    def _likeliest_first(self, cases: list[Case], place: tuple[str, str]) -> list[Case]:
        """Cases that caught a neighbour, then one row of each table in turn, and slow procedures last."""
        rows: Counter[str] = Counter()

        def rank(case: Case) -> tuple[bool, bool, int, int]:
            rows[case.table] += 1
            catches = self._catches[place][case.id]
            return case.waits, not case.source and not catches, -catches, rows[case.table]

        return sorted(cases, key=rank)


def measure(profile: str, *, survivors_only: bool, file: str, jobs: int) -> bool:
    path = RESULTS / f"{profile}.json"
    earlier = json.loads(path.read_text()) if path.exists() else {}
    everyone = list(mutants(profile))
    chosen = [m for m in everyone if file in m.file and not (survivors_only and (earlier.get(m.key) or m.unobservable))]
    with ThreadPoolExecutor(jobs) as executor:
        fresh = dict(zip(map(id, chosen), executor.map(Judge(profile).blame, chosen), strict=True))
    blamed = [(m, fresh.get(id(m), earlier.get(m.key))) for m in everyone if id(m) in fresh or m.key in earlier]
    RESULTS.mkdir(parents=True, exist_ok=True)
    # Two mutants may share a key; the survivor's entry is written last, and stands.
    path.write_text(json.dumps({m.key: blame for m, blame in sorted(blamed, key=lambda pair: not pair[1])}, indent=0))
    return _report(profile, blamed)


def _report(profile: str, blamed: list[tuple[Mutant, str | None]]) -> bool:
    caught = sum(blame is not None for _, blame in blamed)
    survivors = [mutant for mutant, blame in blamed if blame is None and not mutant.unobservable]
    for mutant in survivors:
        print(f"survived, line {mutant.line}: {mutant.key}")
    failed = {blame for _, blame in blamed} | {fault.requirement for fault in faults.of(profile).faults}
    musts = [each.id for each in spec.requirements(profile).values() if each.level == "MUST"]
    never_failed = [name for name in musts if name not in failed]
    observable = caught + len(survivors)
    print(
        f"{profile}: {len(blamed)} mutants, {caught} caught ({caught / len(blamed):.1%} raw); "
        f"{len(blamed) - observable} unobservable, {len(survivors)} survivors ({caught / observable:.1%}); "
        f"MUSTs that no fault or mutant fails: {', '.join(never_failed) or 'none'}",
        flush=True,
    )
    return caught / observable >= 0.95 and not never_failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", nargs="*", metavar="PROFILE", default=PROFILES)
    parser.add_argument("--survivors", action="store_true", help="rerun only new mutants and the last run's survivors")
    parser.add_argument("--file", default="", help="rerun only the files with this in their path")
    parser.add_argument("--jobs", type=int, default=3)
    options = parser.parse_args()
    passed = [
        measure(profile, survivors_only=options.survivors, file=options.file, jobs=options.jobs)
        for profile in options.profiles
    ]
    raise SystemExit(not all(passed))


if __name__ == "__main__":
    main()
