"""The cases that an implementation without the `clock` capability gets."""

import sys

import pytest

from detection.patches import Variant
from detection.residency.faults import FAULTS, SHIPPED, VARIANTS
from entitykit.fuzz.campaign import Campaign
from entitykit.runner.check import Check
from entitykit.runner.judging import judge
from entitykit.runner.selection import Selection
from entitykit.wire import target
from entitykit.wire.pool import Pool
from entitykit.wire.target import Target

RESIDENCY = Selection(["residency"])
CORRECT = [Variant("the reference"), *VARIANTS]
ALSO_TIMED = [fault for fault in FAULTS if fault.name in ("the sweep ignores locks", "0 unloads at once")]

_SERVE = """\
from entitykit.profiles.residency import binding as residency
from entitykit.serve import server
server.serve("real-clock", "0", lambda profiles: residency.reference(clock=False))
"""


def on_the_real_clock(patch):
    command = (sys.executable, "-c", _SERVE)
    return patch.target("residency", Target(command, "on the real clock", ("--", *command)))


def named(patches):
    return pytest.mark.parametrize("patch", patches, ids=lambda patch: patch.name)


def test_with_the_clock_the_exact_cases_replace_the_rough_ones():
    with Pool(target.reference(), ["residency"]) as pool:
        chosen = RESIDENCY.choose(pool.greeting)
    assert chosen and [case.id for case in chosen if case.run.__module__.endswith("real_clock")] == []


@pytest.mark.slow
@named(CORRECT)
def test_a_correct_implementation_passes_on_the_real_clock(patch):
    with on_the_real_clock(patch) as served:
        report = Check(served, RESIDENCY, strict=True).run()
    assert [(case.id, case.problem.summary) for case in report.cases if case.problem] == []
    statuses = {case.id: case.status for case in report.cases}
    assert {statuses[case.id] for case in RESIDENCY.known("residency") if case.unless} == {"passed"}
    assert statuses["residency/idle/loaded"] == "skipped"


@pytest.mark.slow
@named([*SHIPPED, *ALSO_TIMED])
def test_the_faults_of_shipped_servers_are_caught_on_the_real_clock(patch):
    with on_the_real_clock(patch) as served, Pool(served, ["residency"]) as pool:
        cases = [case for case in RESIDENCY.choose(pool.greeting) if patch.requirement in case.requirements]
        problems = (judge(case, pool).problem for case in sorted(cases, key=lambda case: not case.unless))
        assert any(problem and problem.requirement == patch.requirement for problem in problems)


def test_the_fuzzer_blames_nothing_on_the_real_clock():
    with on_the_real_clock(CORRECT[0]) as served:
        campaign = Campaign(served, ["residency"], seed=1, seconds=2, strict=True)
        campaign.run()
    assert campaign.tried and campaign.finding is None
