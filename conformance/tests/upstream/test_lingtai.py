"""The kit's verdict on the avatar tool of the released LingTai 0.19.3."""

import pytest

from harness.environments import environment
from harness.support import EXAMPLES, entitykit, note_finding

pytestmark = pytest.mark.upstream

EXAMPLE = EXAMPLES / "lingtai"
LOOKUP = {"AV-ACTIVE", "AV-ORDER", "AV-LEDGER-READ"}
RAISES = {"AV-PARENT-SHAPE", "AV-LEDGER-JUNK", "AV-RESULT", "AV-LEFT-BEHIND"}
UNTOLD = {"AV-PRIVATE", "AV-DEEP-TOLD", "AV-READ-ERRORS"}
DEFECTS = {"AV-NAME", "AV-TYPES", "AV-REASONING", "AV-BRIEF", "AV-LEDGER-APPEND"} | LOOKUP
HARDENING = {"AV-DEEP-LINKS", "AV-PAD", "AV-LEDGER-BREAKS", "AV-NAME-BYTES", "AV-SURROGATE", "AV-BOM"}
MACHINE = {"AV-FAULT", "AV-POWER"}
BY_CHANCE = {"AV-RACE", "AV-BOOT-LAST-LOOK"}
NEWER = {"settings", "stand-ins", "psyche", "admission", "no-rules"}


def check(*options):
    python = environment(bare=("lingtai==0.19.3",), python="3.11")  # It does not install on 3.10.
    return entitykit("check", "--profile", "avatar", *options, "--", python, EXAMPLE / "adapter.py")


@pytest.fixture(scope="module")
def run():
    return note_finding("LingTai 0.19.3", check("--strict", "--baseline", EXAMPLE / "baseline.json"))


def test_the_baseline_lists_exactly_its_failures(run):
    assert run.code == 0, run.output
    assert run.blamed("expected_failure") - BY_CHANCE == DEFECTS | HARDENING | RAISES | UNTOLD | MACHINE


def test_of_all_bad_names_only_the_trailing_line_feed_passes(run):
    missed = [name for name in run.ids("expected_failure") if name.startswith("avatar/name-refused")]
    assert missed == ["avatar/name-refused/trailing-line-feed"]


def test_what_came_after_the_release_is_skipped(run):
    reasons = [case["reason"] for case in run.report["cases"] if case["status"] == "skipped"]
    reasons = [reason for reason in reasons if " capability. " in reason]
    assert {reason.split("`")[1] for reason in reasons} == NEWER


def test_two_spawns_win_one_name(run):
    (case,) = (case for case in run.report["cases"] if case["id"] == "avatar/interleaved")
    assert (case["status"], case["problem"]["requirement"]) == ("expected_failure", "AV-RACE")
