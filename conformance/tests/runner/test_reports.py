import json
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from entitykit import __version__
from entitykit.contract import SPEC_VERSION
from entitykit.contract.schemas import violation
from harness.support import entitykit, misbehaving

REFS = ["--case", "identity/parse-ref"]
FORMATS = {"junit": "r.xml", "html": "r.html", "markdown": "r.md", "badge": "r.svg"}


def outputs(folder):
    return [word for option, name in FORMATS.items() for word in (f"--{option}", folder / name)]


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """A run whose implementation has markup and control characters in its name and in an answer."""
    folder = tmp_path_factory.mktemp("reports") / "made-on-demand"
    greeting = json.dumps({"name": "<b>`[x](y)`\x07\n# @me |"})
    run = entitykit("check", *REFS, *outputs(folder), *misbehaving("hostile-text"), env={"GREETING": greeting})
    return run, folder


def test_the_json_report_follows_its_schema(hostile):
    run, _ = hostile
    assert violation("report.json", run.report) is None
    assert run.report["partial"] == ["only --case identity/parse-ref"]


def test_the_terminal_gets_no_control_character(hostile):
    run, _ = hostile
    assert not {"\x1b", "\0", "\x07"} & set(run.output)
    assert "[bold]" in run.output


@pytest.mark.parametrize("name", FORMATS.values())
def test_each_format_says_what_ran(hostile, name):
    run, folder = hostile
    text = (folder / name).read_text()
    assert __version__ in text and f"spec {SPEC_VERSION}" in text and run.report["cases_digest"] in text
    assert "partial" in text.lower()


def test_junit_and_the_badge_are_valid_xml(hostile):
    run, folder = hostile
    root = ElementTree.parse(folder / "r.xml").getroot()
    assert (root.get("tests"), root.get("failures")) == (str(len(run.report["cases"])), "1")
    assert "</pre><script>" in root.find(".//failure").text
    assert ElementTree.parse(folder / "r.svg").getroot().get("aria-label").endswith("16/17 (partial)")


def test_junit_has_only_what_jenkins_allows(hostile):
    """As in `junit-10.xsd`: no count of skips at the top, and at most three decimals in a time."""
    root = ElementTree.parse(hostile[1] / "r.xml").getroot()
    assert set(root.attrib) == {"name", "time", "tests", "failures", "errors"}
    assert all({"name", "tests", "failures", "errors"} <= set(suite.attrib) for suite in root)
    assert {len(each.get("time").partition(".")[2]) for each in root.iter() if each.get("time")} == {3}


def test_a_failure_that_upstream_shares_says_so():
    run = entitykit("check", "--case", "identity-write/torn*", *misbehaving("always-refuses"))
    assert "Upstream departs from this rule too: AbstractRuntime appends its row straight after" in run.words
    assert "See spec/deviations.md." in run.words


def test_markdown_keeps_text_as_text(hostile):
    page = MarkdownIt("commonmark").enable("table").render((hostile[1] / "r.md").read_text())
    assert "&lt;script&gt;" in page
    assert not any(tag in page for tag in ("<script", "<a ", "<b>", "<h1"))


def test_a_stale_baseline_is_a_failure_in_junit(tmp_path):
    (tmp_path / "b.json").write_text('{"format": 1, "known_failures": [{"case": "identity/gone", "reason": "x"}]}')
    entitykit("check", *REFS, "--baseline", tmp_path / "b.json", "--junit", tmp_path / "r.xml")
    assert ElementTree.parse(tmp_path / "r.xml").getroot().get("failures") == "1"


def test_every_format_can_be_made_from_the_json_report(hostile, tmp_path):
    run, folder = hostile
    (tmp_path / "r.json").write_text(json.dumps(run.report))
    again = entitykit("report", tmp_path / "r.json", *outputs(tmp_path))
    assert (again.code, again.output, again.report) == (1, run.output, run.report)
    assert all((tmp_path / name).read_text() == (folder / name).read_text() for name in FORMATS.values())


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shards")
    for index in (1, 2, 3):
        entitykit("check", *REFS, "--shard", f"{index}/3", "--json", folder / f"{index}.json", *misbehaving("refuses"))
    entitykit("check", "--case", "identity/format-ref", "--shard", "3/3", "--json", folder / "other.json")
    older = ["--build", "older", "--shard", "3/3", "--json", folder / "older.json"]
    entitykit("check", *REFS, *older, *misbehaving("refuses"))
    return folder


@pytest.mark.slow
def test_merged_shards_are_the_whole_run(shards):
    whole = entitykit("check", *REFS, *misbehaving("refuses"))
    merged = entitykit("report", "3.json", "1.json", "2.json", cwd=shards)
    assert merged.code == whole.code == 1
    assert (merged.ids("passed"), merged.ids("failed")) == (whole.ids("passed"), whole.ids("failed"))
    assert all(merged.report[key] == whole.report[key] for key in ("cases_digest", "partial", "requirements"))


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["1", "3"], "shard 2/3 is missing"),
        (["1"], "shard 2/3, 3/3 is missing"),
        (["1", "2", "2"], "shard 2/3 is given twice"),
        (["1", "2", "other"], "from different runs"),
        (["1", "2", "older"], "they differ in build"),
        (["1", "2", "absent"], "cannot read absent.json"),
    ],
)
def test_an_incomplete_set_of_shards_is_refused(shards, names, cause):
    run = entitykit("report", *(f"{name}.json" for name in names), cwd=shards)
    assert run.code == 2
    assert cause in run.words
