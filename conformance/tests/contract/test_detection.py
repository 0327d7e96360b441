"""Every realistic fault is caught and blamed on the right requirement, and no correct variant is."""

import pytest

from detection import patches
from entitykit.fuzz.campaign import Campaign
from entitykit.profiles import PROFILES
from entitykit.runner.check import Check
from entitykit.runner.judging import judge
from entitykit.runner.selection import Selection
from entitykit.wire import target
from entitykit.wire.pool import Pool


def each(kind):
    listed = [(profile, patch) for profile in PROFILES for patch in getattr(patches.of(profile), kind)]
    return pytest.mark.parametrize(("profile", "patch"), listed, ids=[f"{name}: {p.name}" for name, p in listed])


@each("faults")
def test_a_fault_is_caught(profile, patch):
    """A fault that only a race or a kill can show gets three tries, since a busy machine may keep threads apart."""
    tries = 1 if patch.deterministic else 3
    with patch.target() as faulty, Pool(faulty, [profile]) as pool:
        cases = [case for case in Selection([profile]).choose(pool.greeting) if patch.requirement in case.requirements]
        problems = (judge(case, pool).problem for case in sorted(cases, key=lambda case: case.waits) * tries)
        assert any(
            problem and (problem.requirement == patch.requirement or problem.kind == "timeout")
            for problem in problems
            if not (problem and problem.cause.startswith(("NameError", "ImportError")))  # The patch itself is broken.
        )


@each("variants")
def test_a_correct_variant_passes(profile, patch):
    with patch.target() as variant:
        report = Check(variant, Selection([profile]), strict=True).run()
        assert [(case.id, case.problem.summary) for case in report.cases if case.problem] == []
        assert report.exit_code == 0
        campaign = Campaign(variant, [profile], seed=1, seconds=2, strict=True)
        campaign.run()
        assert campaign.finding is None


@pytest.mark.parametrize("profile", PROFILES)
def test_the_fuzzer_finds_no_fault_in_the_reference(profile):
    campaign = Campaign(target.reference(), [profile], seed=1, seconds=2)
    campaign.run()
    assert campaign.tried and campaign.finding is None
