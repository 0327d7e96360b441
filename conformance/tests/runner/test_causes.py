"""Failures that differ in the same way are one cause, named in words; other bugs stay apart."""

import sys

import pytest

from entitykit.cases.matching import ABSENT, differences
from entitykit.reports.model import CaseResult, Problem
from entitykit.reports.slips import shared_slips
from harness.support import entitykit


@pytest.mark.parametrize(
    ("expected", "actual", "words"),
    [
        ("a", "\x1fa", "over which characters are whitespace (U+001F)"),
        ("a b", "a  b", "only in whitespace"),
        ([], None, "by null for an empty list or object"),
        ({"a": 1, "b": 2}, {}, "by the missing key `a`"),
        ({"a": ABSENT}, {"a": 1}, "by the extra key `a`"),
        ("Kiss", "kiss", "only in letter case"),
        ("\u00e9", "e\u0301", "only in Unicode normal form"),
        ("r&d", "r\\u0026d", "only in escaping"),
        ("<a>", "&lt;a&gt;", "only in escaping"),
        (["a", "b"], ["b", "a"], "only in order"),
        (2 / 3, 0.67, "only by rounding"),
        (2**53 + 1, 2**53, "only by rounding"),
        ("at 2026-01-01T00:00:00Z", "at 2026-01-01T14:00:00Z", "only by a time zone"),
        ("2026-01-01T02:00:00+02:00", "2026-01-01T00:00:00Z", "only by a time zone"),
        ("2026-01-01T00:00:00Z", "2026-01-01T01:00:00Z", None),
        ({"won": 1, "lost": 0}, {"won": 0, "lost": 1}, None),
        (1_000_000, 1_000_001, None),
        ("a", "b", None),
    ],
)
def test_the_slip_behind_a_difference(expected, actual, words):
    problem = Problem("mismatch", "R", "", "R", list(differences(expected, actual, "result")))
    slip = shared_slips([CaseResult("x", "p", "failed", ["R"], "", problem=problem)]).get("x")
    assert (slip and slip.words) == words


@pytest.mark.slow
def test_one_wrong_trim_is_one_cause_and_hides_no_other_bug():
    source = """
from entitykit_ref import text
text.WHITESPACE = text.WHITESPACE.replace("\\x1c\\x1d\\x1e\\x1f", "").replace("\\x85\\xa0", "")
from entitykit.profiles import PROFILES
from entitykit.serve.server import serve
offer = PROFILES["track-record"].reference()
offer.methods["outcome_signals"] = lambda: ["none"]
serve("go-like", "", lambda profiles: offer)
"""
    options = ["--profile", "track-record", "--spec-version", "1.1", "--strict"]
    summary = entitykit("check", *options, "--", sys.executable, "-c", source).output.partition("What to do")[2]
    headlines = [line for line in summary.partition("\n\n")[0].splitlines() if line[:1].isdigit()]
    assert len(headlines) == 2
    assert sum("which characters are whitespace" in line for line in headlines) == 1
