"""Exit 0 means that what was asked for was checked, and that nothing which the baseline had is lost."""

import json
from xml.etree import ElementTree

import msgspec
import pytest

from entitykit.cases.model import Case
from entitykit.contract import spec
from entitykit.reports.model import CaseResult
from entitykit.runner.baseline import Baseline, Entry
from entitykit.runner.check import Check
from entitykit.runner.selection import Selection
from entitykit.wire import target
from entitykit.wire.greeting import Greeting
from harness.support import entitykit, misbehaving

REFS = ["--case", "identity/parse-ref"]


def claiming(profiles, *arguments, cwd=None):
    greeting = {"GREETING": json.dumps({"profiles": profiles})}
    return entitykit("check", *arguments, *misbehaving("none"), env=greeting, cwd=cwd)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "--"], "is a variable unset"),
        (["fuzz", "--"], "is a variable unset"),
        (["check", "--fixtures", ""], "--fixtures has no value"),
        (["check", "--junit", "--strict"], "--junit has no value"),
        (["check-store", "a:b", "--ledger="], "--ledger has no value"),
        (["check", "--baseline", "a", "--baseline", "b"], "given twice"),
        (["check", "--profile", "blocks", "--profile", "identity", *REFS], "no --case selects a case of blocks"),
        (["check", "--require", "schedular"], "did you mean scheduler"),
        (["check", "--require", "blocks"], "--profile blocks"),
        (["check", "--require", "scheduler", "--profile", "identity"], "which this run leaves out"),
        (["check", "--require", "scheduler", "--case", "run-store/*"], "gives no verdict"),
        (["fuzz", "--volatile"], "for a store"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_what_cannot_be_honoured_is_refused(arguments, cause, tmp_path):
    run = entitykit(*arguments, cwd=tmp_path)
    assert run.code == 2 and cause in run.words


def test_a_case_file_is_never_passed_over(tmp_path):
    case = {"id": "mine", "title": "t", "steps": [{"call": "blocks.content_hash"}]}
    (tmp_path / "mine.json").write_text(json.dumps({"format": 1, "profile": "blocks", "cases": [case]}))
    (tmp_path / "none.json").write_text(json.dumps({"format": 1, "profile": "identity"}))
    for options, cause in [
        (["mine.json"], "does not claim"),
        (["mine.json", "--profile", "identity"], "--profile leaves out"),
        (["none.json"], "there is no case in"),
    ]:
        run = claiming({"identity": []}, "--fixtures", *options, cwd=tmp_path)
        assert run.code == 2 and cause in run.words


def test_a_run_in_which_nothing_passed_is_not_green(tmp_path):
    (tmp_path / "b.json").write_text('{"format": 1, "known_failures": [{"case": "identity/*", "reason": "all"}]}')
    run = entitykit("check", *REFS, "--baseline", tmp_path / "b.json", *misbehaving("always-refuses"))
    assert (run.code, run.report["conclusion"]) == (2, "no verdict, since no case passed")


def test_a_selection_that_was_wholly_skipped_is_not_green():
    run = claiming({"identity": []}, *REFS, "--case", "identity/prelude-*")
    assert run.code == 2 and "every case of --case identity/prelude-* was skipped" in run.words


def test_a_required_capability():
    assert claiming({"identity": ["prelude"]}, *REFS, "--require", "prelude").code == 0
    run = claiming({"identity": ["prelude"]}, *REFS, "--require", "prelude", "--require", "visit")
    assert (run.code, run.report["unmet"]) == (1, ["`visit` is required, and is not claimed for identity"])


@pytest.mark.slow
def test_a_baseline_holds_on_to_profiles_and_capabilities(tmp_path):
    whole, options = {"identity": ["prelude"], "identity-write": []}, ["--case", "*/parse-ref"]
    claiming(whole, *options, "--write-baseline", "b.json", cwd=tmp_path)
    assert (
        claiming(whole | {"identity": ["prelude", "visit"]}, *options, "--baseline", "b.json", cwd=tmp_path).code == 0
    )
    run = claiming({"identity": []}, *options, "--baseline", "b.json", "--junit", "j.xml", cwd=tmp_path)
    assert run.code == 1 and "`prelude` in identity" in run.words and "the profile identity-write" in run.words
    assert ElementTree.parse(tmp_path / "j.xml").getroot().get("failures") == "2"
    assert claiming({"identity": ["prelude"]}, *REFS, "--baseline", "b.json", cwd=tmp_path).code == 0
    run = claiming({"identity": []}, *REFS, "--write-baseline", "b.json", cwd=tmp_path)
    assert "It no longer has `prelude` in identity." in run.words
    assert json.loads((tmp_path / "b.json").read_text())["profiles"] == {"identity-write": [], "identity": []}


def store_report(lacks=(), results=(), **settings):
    """The report of a store that has every capability but `lacks`, before any case but `results` has run."""
    greeting = Greeting(
        1, "store", {"run-store": [name for name in spec.capabilities("run-store") if name not in lacks]}
    )
    check = Check(target.reference(), Selection(["run-store"]), **settings)
    return check.report(greeting, list(results), check.selection.choose(greeting))


def a_case_of(requirement, status, **details):
    case = next(case for case in Selection().known("run-store") if requirement in case.requirements)
    return CaseResult(case.id, case.profile, status, [requirement], case.title, **details)


def test_a_required_use_must_be_usable_even_in_a_shard_or_with_an_excuse():
    assert store_report(required=["scheduler"]).unmet == []
    lacking = store_report(["list_due_wait_until"], required=["scheduler"], shard=(1, 9))
    assert lacking.unmet == ["scheduler is required, and is unsupported"]
    excused = store_report(results=[a_case_of("RS-SESSION-KIND", "expected_failure")], required=["discussions"])
    assert excused.unmet == ["discussions is required, and is unsafe"]


def test_a_baseline_holds_on_to_verdicts():
    baseline = Baseline(verdicts={"scheduler": "safe", "discussions": "safe"})
    lost = store_report(["list_due_wait_until"], baseline=baseline)
    assert lost.unmet == ["the baseline has scheduler as safe, and it is now unsupported"]
    assert store_report(results=[a_case_of("RS-SESSION-KIND", "expected_failure")], baseline=baseline).unmet == []


def test_supervision_can_be_insisted_on():
    skipped = [a_case_of("RS-SESSION-KIND", "skipped", skipped_for="supervision", reason="no seccomp")]
    assert store_report(results=skipped).not_staged == ["1 case: no seccomp"]
    assert store_report(results=skipped).unchecked == []
    assert store_report(results=skipped, required=["supervision"]).unchecked != []


def test_an_old_baseline_is_not_stale_through_the_kit_or_the_machine(monkeypatch):
    case = Case("identity/x", "identity", "", (), print, "1.0", eased="1.2")
    monkeypatch.setattr(Selection, "known", lambda self, profile: [case])
    passed, entries = CaseResult(case.id, "identity", "passed", [], ""), [Entry(case.id, "known")]
    assert Baseline(entries).outdated([passed], Selection()) == []
    current = Baseline(entries, spec_version="1.2")
    assert current.outdated([passed], Selection()) != []
    assert (
        current.outdated([msgspec.structs.replace(passed, status="skipped", skipped_for="machine")], Selection()) == []
    )


@pytest.mark.slow
def test_the_badge_and_junit_show_volatile_and_the_verdicts(tmp_path):
    options = ["--volatile", "--badge", "b.svg", "--junit", "j.xml"]
    assert entitykit("check-store", "--ledger", "entitykit_ref.run_store:open_ledger", *options, cwd=tmp_path).code == 0
    assert ElementTree.parse(tmp_path / "b.svg").getroot().get("aria-label").endswith("(volatile); safe for ledger")
    properties = {
        each.get("name"): each.get("value") for each in ElementTree.parse(tmp_path / "j.xml").iter("property")
    }
    assert (properties["volatile"], properties["verdict: ledger"]) == ("true", "safe")
