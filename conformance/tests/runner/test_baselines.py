import json
import sys

import pytest

from entitykit.contract.schemas import violation
from harness.support import entitykit, misbehaving

REFS = ["--case", "identity/parse-ref"]
FAILING = "identity/parse-ref/two-digits"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "baseline.json"


@pytest.fixture
def check(path):
    def run(entries, habit="refuses", options=REFS):
        known = [entry if isinstance(entry, dict) else {"case": entry, "reason": "known"} for entry in entries]
        path.write_text(json.dumps({"format": 1, "known_failures": known}))
        return entitykit("check", *options, "--baseline", path, *misbehaving(habit))

    return run


def entries(path):
    return {entry["case"]: entry["reason"] for entry in json.loads(path.read_text())["known_failures"]}


def test_a_written_baseline_works_as_it_is(path):
    assert entitykit("check", *REFS, "--write-baseline", path, *misbehaving("refuses")).code == 1
    assert violation("baseline.json", json.loads(path.read_text())) is None
    assert list(entries(path)) == [FAILING] and "ID-REF-PARSE" in entries(path)[FAILING]
    run = entitykit("check", *REFS, "--baseline", path, *misbehaving("refuses"))
    assert (run.code, run.ids("expected_failure")) == (0, [FAILING])


def test_a_new_failure_still_fails(check):
    assert check([FAILING], "always-refuses").code == 1


@pytest.mark.parametrize("entry", ["identity/parse-ref", "identity/parse-re*", "*/parse-ref/*"])
def test_an_entry_may_cover_many_cases(check, entry):
    assert check([entry], "always-refuses", [*REFS, "--case", "identity/parse-bad-rev"]).code == 0


def test_a_listed_case_that_passes_is_stale(check):
    run = check([FAILING], "none")
    assert run.code == 1
    assert f"{FAILING} now passes" in run.words


def test_a_flaky_entry_may_pass(check):
    assert check([{"case": FAILING, "reason": "a race", "flaky": True}], "none").code == 0


@pytest.mark.parametrize("entry", ["identity/no-such-case", "no-such-profile/x", "identity-write/nothing-*"])
def test_an_entry_that_matches_nothing_is_stale(check, entry):
    run = check([FAILING, entry])
    assert run.code == 1
    assert f"{entry} matches no case" in run.words


def test_an_entry_outside_the_selection_is_not_stale(check):
    assert check([FAILING, "identity/read-again", "identity-write/clock"]).code == 0


def test_a_crashed_adapter_is_never_excused(check, path):
    run = check([FAILING], "dies")
    assert (run.code, run.ids("errored")) == (1, [FAILING])
    path.unlink()
    entitykit("check", *REFS, "--write-baseline", path, *misbehaving("dies"))
    assert entries(path) == {}


def test_rewriting_keeps_reasons_and_entries_that_did_not_run(check, path):
    check([FAILING, "identity/read-again", "identity/parse-ref/entity", "identity/gone"])
    entitykit("check", *REFS, "--write-baseline", path, *misbehaving("refuses"))
    assert entries(path) == {FAILING: "known", "identity/read-again": "known"}


def test_rewriting_names_what_is_new(check, path):
    check(["identity/parse-ref/entity"])
    run = entitykit("check", *REFS, "--write-baseline", path, *misbehaving("refuses"))
    assert f"1 new ({FAILING}), 1 dropped" in run.words


def test_an_unwritten_method_is_one_entry_until_it_is_written(path, tmp_path):
    entitykit("init", "python", tmp_path)
    options = [*REFS, "--case", "identity/default-color", "--case", "identity/format-ref"]
    starter = ["--", sys.executable, tmp_path / "adapter.py"]
    entitykit("check", *options, "--write-baseline", path, *starter)
    listed = json.loads(path.read_text())["known_failures"]
    assert [entry["missing_method"] for entry in listed] == ["identity_ref", "parse_identity_ref"]
    assert entitykit("check", *options, "--baseline", path, *starter).code == 0
    run = entitykit("check", *REFS, "--baseline", path, *misbehaving("refuses"))
    assert run.ids("failed") == [FAILING] and len(run.report["stale"]) == 1


def test_a_baseline_as_windows_saves_it(path):
    text = json.dumps({"format": 1, "known_failures": [{"case": FAILING, "reason": "déjà vu"}]}, indent=2)
    path.write_text(text + "\n\n", encoding="utf-8-sig", newline="\r\n")
    assert entitykit("check", *REFS, "--baseline", path, *misbehaving("refuses")).code == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"format": 1, "known_failures": [],}', "line 1 column"),
        ("{}".encode("utf-16"), "is not UTF-8"),
        (b'{"format": 2}', "upgrade entitykit"),
        (b'{"format": 1, "known_failures": [{"case": "a"}]}', "'reason' is a required property"),
        (b'{"format": 1, "known_failures": [], "known_failures": []}', "appears twice"),
        (b"[" * 100_000, "nested more than 200 deep"),
    ],
    ids=range(6),
)
@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
def test_a_bad_baseline_is_named_and_left_alone(path, option, content, cause):
    path.write_bytes(content)
    run = entitykit("check", *REFS, option, path)
    assert run.code == 2
    assert cause in run.words and path.name in run.words
    assert path.read_bytes() == content


def test_a_report_may_not_overwrite_the_baseline(check, path):
    assert check([FAILING], options=[*REFS, "--json", path]).code == 2
    assert list(entries(path)) == [FAILING]
