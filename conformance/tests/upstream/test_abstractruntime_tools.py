"""The kit's verdict on how the released AbstractRuntime 0.13.0 treats a failed tool."""

import pytest

from harness.environments import environment
from harness.support import EXAMPLES, entitykit, note_finding

pytestmark = pytest.mark.upstream

EXAMPLE = EXAMPLES / "abstractruntime-tools"
FIXED_IN_0_18 = {"TF-JSON-OUTPUT", "TF-EXPLAIN", "TF-RECORDED"}
HARDENING = {"TF-ODD-ERROR", "TF-MESSAGE", "TF-ABORT"}


def check(*options):
    python = environment(packages=("pydantic", "httpx"), bare=("abstractruntime==0.13.0", "abstractcore==2.30.0"))
    return entitykit("check", "--profile", "tool-failure", *options, "--", python, EXAMPLE / "adapter.py")


def test_it_fails_just_the_rules_that_were_fixed_later():
    run = note_finding("AbstractRuntime 0.13.0, tool failures", check())
    assert (run.code, run.blamed("failed"), run.blamed("warned")) == (1, FIXED_IN_0_18, HARDENING)
    assert run.ids("errored", "skipped") == []


def test_strictly_it_fails_the_hardening_too_and_passes_the_rest():
    run = check("--strict")
    assert (run.code, run.blamed("failed")) == (1, FIXED_IN_0_18 | HARDENING)
    assert run.ids("warned", "errored", "skipped") == []


def test_the_baseline_lists_exactly_its_failures():
    run = check("--strict", "--baseline", EXAMPLE / "baseline.json")
    assert run.code == 0, run.output
    assert run.blamed("expected_failure") == FIXED_IN_0_18 | HARDENING
