"""The kit's verdict on the released `3tears-agent-identity`, on PostgreSQL."""

import pytest

from harness.databases import scratch_database
from harness.environments import environment
from harness.support import EXAMPLES, entitykit, note_finding

pytestmark = pytest.mark.upstream

EXAMPLE = EXAMPLES / "threetears"
SIBLINGS = ("", "-agent-acl", "-langgraph", "-observe", "-nats", "-media-contracts")
DEFECTS = {
    "blocks/failed-write/nul-in-content": "BL-ATOMIC",
    "blocks/failed-tool-call": "BL-ATOMIC",
    "blocks/reader-meanwhile": "BL-ATOMIC",
    "blocks/veto/reinforcement": "BL-VETO",
    "blocks/foreign-consent/customer": "BL-FOREIGN",
    "blocks/foreign-reject/customer": "BL-FOREIGN",
    "blocks/foreign-rollback/customer": "BL-FOREIGN",
    "blocks/now": "BL-NOW",
    "blocks/tool-dedup/tier-1": "BL-TOOL-DEDUP",
    "blocks/event-consenter/user": "BL-EVENT-CONSENTER",
}


@pytest.fixture(scope="module")
def database():
    with scratch_database() as url:
        yield url


def check(database, release, *options, siblings=None):
    packages = (f"3tears-agent-identity=={release}", *(f"3tears{name}=={siblings or release}" for name in SIBLINGS))
    adapter = (environment(packages=packages, python="3.14"), EXAMPLE / "adapter.py", database)
    return entitykit("check", "--profile", "blocks", "--timeout", 60, *options, "--", *adapter)


@pytest.fixture(scope="module", params=["0.16.0", "0.79.0"])
def release(request):
    return request.param


@pytest.fixture(scope="module")
def run(database, release):
    run = check(database, release, "--strict", "--baseline", EXAMPLE / f"baseline-{release}.json")
    return note_finding(f"3tears-agent-identity {release}", run)


@pytest.fixture
def problems(run):
    return {case["id"]: case["problem"] for case in run.report["cases"] if case["status"] == "expected_failure"}


def test_the_baseline_lists_exactly_its_failures(run):
    assert run.code == 0, run.output
    assert run.ids("errored") == []
    assert {case["skipped_for"] for case in run.report["cases"] if case["status"] == "skipped"} == {"supervision"}


def test_each_known_defect_is_found(problems):
    assert {case: problems.get(case, {}).get("requirement") for case in DEFECTS} == DEFECTS


@pytest.mark.parametrize(
    ("race", "finding"),
    [
        ("consent-and-reject", "no active version"),
        ("seeds-null-customer", "2 active versions"),
        ("proposals-null-user", "2 active versions"),
    ],
)
def test_races_leave_a_block_with_none_active_and_with_two(problems, race, finding):
    assert finding in problems[f"blocks/race/{race}"]["message"]


def test_only_the_older_release_applies_a_stale_proposal(run, release):
    assert ("BL-STALE" in run.blamed("expected_failure")) == (release == "0.16.0")


def test_the_older_release_refuses_its_owner_beside_newer_siblings(database):
    run = check(database, "0.16.0", "--case", "blocks/owner", siblings="0.79.0")
    assert (run.code, run.blamed()) == (1, {"BL-OWNER"})
    assert "access_denied" in run.words
