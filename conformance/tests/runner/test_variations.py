"""Each variation passes a right implementation, and catches one that every plain case passes."""

import sys

import pytest

from entitykit.cases.variations import DENSE, Buried, Repeated, SameHome, Twins, varied
from entitykit.runner.judging import judge
from entitykit.wire import target
from entitykit.wire.pool import Pool

ADAPTER = """
import functools, itertools, pathlib, unicodedata
from entitykit.profiles import PROFILES
from entitykit.serve.server import serve
offer = PROFILES[{profile!r}].reference()
right = offer.methods[{method!r}]
{fault}
offer.methods[{method!r}] = wrong
serve("faulty", "", lambda profiles: offer)
"""
STAT_CACHE = """
cache = {}
def wrong(home):
    path = pathlib.Path(home, "identity.json")
    key = (home, path.stat().st_size, path.stat().st_mtime_ns)
    return cache[key] if key in cache else cache.setdefault(key, right(home=home))
"""
ONCE = """
asked = set()
def wrong(home):
    return None if home in asked else asked.add(home) or right(home=home)
"""
TAIL = """
def wrong(home, rev):
    path = pathlib.Path(home, "state_history.jsonl")
    if path.is_file():
        path.write_bytes(path.read_bytes()[-500_000:])
    return right(home=home, rev=rev)
"""
NORMALISES = """
def wrong(run_id, **more):
    return right(run_id=unicodedata.normalize("NFC", run_id), **more)
"""


def history():
    return Buried({"state_history.jsonl": lambda number: {"state": "awake", "note": f"{DENSE}{number}"}})


@pytest.mark.parametrize(
    ("variation", "profile", "of", "method", "fault", "words"),
    [
        (SameHome, "identity", "good-*", "read_identity", STAT_CACHE, "same size and modification time"),
        (lambda: Repeated("read_identity"), "identity", "good-*", "read_identity", ONCE, "made twice"),
        (history, "identity", "at-rev*", "identity_at_rev", TAIL, "1 MiB of other rows"),
        (lambda: Twins("run_id", families=["normal form"]), "run-store", "round*", "store.load", NORMALISES, "normal"),
    ],
    ids=["same home", "repeated", "buried", "twins"],
)
def test_a_variation_tells_right_from_wrong(variation, profile, of, method, fault, words):
    case = varied(f"{profile}/varied", "Varied", (), variation, of=[of], most=6, added="1.2")
    with Pool(target.reference(), [profile]) as pool:
        assert judge(case, pool).status == "passed"
    source = ADAPTER.format(profile=profile, method=method, fault=fault)
    with Pool(target.command([sys.executable, "-c", source]), [profile]) as pool:
        problem = judge(case, pool).problem
    assert "passes alone, but fails" in problem.message and words in problem.message
    assert len("".join(problem.sent)) < 5000


def test_a_case_that_fails_alone_is_not_reported_again():
    case = varied("identity/varied", "Varied", (), SameHome, of=["good-*"], most=3, added="1.2")
    source = ADAPTER.format(profile="identity", method="read_identity", fault="wrong = lambda home: None")
    with Pool(target.command([sys.executable, "-c", source]), ["identity"]) as pool:
        assert judge(case, pool).status == "skipped"
