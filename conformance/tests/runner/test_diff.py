"""`entitykit diff` tells a regression from a fix, and a changed result from a changed set of cases."""

import json

import pytest

from harness.support import entitykit, misbehaving

REFS = ["--case", "identity/parse-ref"]


@pytest.fixture(scope="module")
def diff(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    for name, options, habit, capabilities in [
        ("good", REFS, "none", ["prelude"]),
        ("bad", REFS, "refuses", ["prelude"]),
        ("poorer", REFS, "none", []),
        ("fewer", ["--case", "identity/parse-ref/entity"], "refuses", ["prelude"]),
        ("other", ["--case", "identity/format-ref"], "none", ["prelude"]),
    ]:
        greeting = json.dumps({"name": "<b>", "version": "1", "profiles": {"identity": capabilities}})
        entitykit("check", *options, "--json", name, *misbehaving(habit), env={"GREETING": greeting}, cwd=folder)
    return lambda *arguments: entitykit("diff", *arguments, cwd=folder)


@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        ("good", "good", 0, "no regression"),
        ("bad", "bad", 0, "no regression"),
        ("good", "bad", 1, "Newly failing ID-REF-PARSE"),
        ("bad", "good", 0, "Fixed ID-REF-PARSE"),
        ("good", "poorer", 1, "Lost the capability prelude of identity"),
        ("poorer", "good", 0, "Gained the capability prelude"),
        ("fewer", "bad", 0, "Failing, and not checked before ID-REF-PARSE"),
        ("bad", "fewer", 0, "removed 16 cases"),
        ("good", "other", 2, "no case in common"),
        ("good", "absent", 2, "cannot read absent"),
    ],
)
@pytest.mark.slow
def test_what_changed(diff, old, new, code, words):
    run = diff(old, new)
    assert run.code == code and words in run.words
    assert ("Fixed" in run.words) == ("Fixed" in words)


def test_markdown_for_a_pull_request(diff, tmp_path):
    assert diff("good", "good", "--markdown", tmp_path / "d.md").code == 0
    assert diff("good", "bad", "--markdown", tmp_path / "d.md").code == 1
    assert (tmp_path / "d.md").read_text().startswith("## `<b> 1` → `<b> 1`: regression\n\n### Newly failing")
