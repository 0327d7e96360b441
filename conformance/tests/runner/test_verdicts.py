"""How the results of a requirement's cases become a verdict."""

from types import SimpleNamespace

import pytest

from entitykit.contract.spec import Requirement
from entitykit.reports.model import STOP, TIME, CaseResult, Problem
from entitykit.reports.verdicts import verdicts

REQUIREMENTS = [
    Requirement("BASIC", "p", "MUST", "", affects=("use",)),
    Requirement("NEEDED", "p", "MUST", "", affects=("use (required)",)),
    Requirement("ADVISED", "p", "SHOULD", "", affects=("use",)),
]


def judged(statuses, filters=(), skipped_for=""):
    pairs = zip(statuses.split(), REQUIREMENTS, strict=True)
    cases = [CaseResult(each.id, "p", status, [each.id], "", skipped_for=skipped_for) for status, each in pairs]
    report = SimpleNamespace(requirements=REQUIREMENTS, cases=cases, shard=None, filters=filters)
    return [(verdict.name, verdict.status, verdict.requirements) for verdict in verdicts(report)]


@pytest.mark.parametrize(
    ("statuses", "status", "behind"),
    [
        ("passed passed passed", "safe", []),
        ("skipped passed skipped", "safe", []),
        ("passed passed warned", "at risk", ["ADVISED"]),
        ("passed passed failed", "at risk", ["ADVISED"]),
        ("passed skipped warned", "unsupported", ["NEEDED"]),
        ("errored passed passed", "unknown", ["BASIC"]),
        ("failed errored warned", "unsafe", ["BASIC"]),
        ("expected_failure skipped passed", "unsafe", ["BASIC"]),
    ],
)
def test_the_worst_evidence_decides(statuses, status, behind):
    assert judged(statuses) == [("use", status, behind)]


def test_what_was_not_checked_has_no_verdict():
    assert judged("skipped skipped skipped") == []


def test_a_requirement_whose_only_case_broke_off_over_another_is_not_called_safe():
    problem = Problem("mismatch", "OTHER", "", "OTHER")
    cases = [CaseResult("c", "p", "failed", ["BASIC", "OTHER"], "", problem=problem)]
    report = SimpleNamespace(requirements=REQUIREMENTS, cases=cases, shard=None, filters=())
    assert [(each.status, each.requirements) for each in verdicts(report)] == [("unknown", ["BASIC"])]


def test_a_partial_run_is_never_safe():
    assert judged("passed passed passed", filters=["--case x"]) == [("use", "unknown", [])]
    assert judged("passed passed skipped", skipped_for=TIME) == [("use", "unknown", [])]
    assert judged("skipped skipped skipped", skipped_for=STOP) == [("use", "unknown", [])]
