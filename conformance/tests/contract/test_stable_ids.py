"""A project that pins a spec version, or keeps a baseline, meets the same case ids in every later kit."""

from pathlib import Path

from entitykit.cases import loading
from entitykit.contract import SPEC_VERSIONS
from entitykit.profiles import PROFILES


def released():
    """Each line is a spec version, a table's id, and the names of its rows, if it has any."""
    for line in Path(__file__).with_name("released_cases.txt").read_text().splitlines():
        version, table, *rows = line.split()
        yield from ((version, case_id) for case_id in [f"{table}/{row}" for row in rows] or [table])


def test_a_released_version_has_exactly_the_cases_that_it_had():
    listed = set(released())
    versions = {version for version, _ in listed}
    assert versions >= set(SPEC_VERSIONS[:-1])  # Only the newest may be unreleased.
    cases = (case for profile in PROFILES for case in loading.bundled(profile))
    assert {(case.added, case.id) for case in cases if case.added in versions} == listed
