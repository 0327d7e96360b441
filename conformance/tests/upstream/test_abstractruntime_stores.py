"""The kit's verdict on the stores, the ledgers and the runtime of released AbstractRuntime versions."""

import pytest

from harness.environments import KIT_DEPENDENCIES, environment, with_runtime
from harness.support import EXAMPLES, entitykit, note_finding

pytestmark = pytest.mark.upstream

EXAMPLE = EXAMPLES / "abstractruntime-stores"


def bare(release):
    return environment(packages=KIT_DEPENDENCIES, bare=(f"abstractruntime=={release}",))


def check(python, *arguments):
    return entitykit("check-store", *arguments, cwd=EXAMPLE, launcher=[python, "-m", "entitykit"])


POWER = {"RS-POWER", "RS-LEDGER-POWER"}


@pytest.mark.parametrize(
    ("arguments", "missed", "verdict"),
    [
        ("stores:sqlite --ledger stores:sqlite_ledger", {"RS-TOKEN-SPLIT", "RS-ODD-USAGE", *POWER}, "at risk"),
        (
            "stores:json_files --ledger stores:jsonl_ledger",
            {"RS-BACKDATED", "RS-FAULT", "RS-LEDGER-FAULT", *POWER},
            "unsafe",
        ),
        ("stores:offloading_sqlite", {"RS-POWER"}, "at risk"),
        ("stores:offloading_json_files", {"RS-BACKDATED", "RS-FAULT", "RS-POWER"}, "unsafe"),
        ("--ledger stores:observable_memory_ledger --volatile", set(), "safe"),
    ],
    ids=["sqlite", "json", "offloading-sqlite", "offloading-json", "observable-ledger"],
)
def test_what_the_stores_of_0_13_miss(arguments, missed, verdict, request):
    name = request.node.callspec.id
    baseline = ["--strict", "--baseline", f"baseline-{name}.json"] if name in ("sqlite", "json") else []
    run = note_finding(f"AbstractRuntime 0.13.0, {name} store", check(with_runtime(), *arguments.split(), *baseline))
    assert run.code == (verdict == "unsafe" and not baseline), run.output
    assert run.blamed("failed", "warned", "expected_failure") == missed
    assert {each["status"] for each in run.report["verdicts"]} == {verdict}


def test_the_in_memory_store_raises_when_listed_during_saves():
    run = note_finding("AbstractRuntime 0.13.0, in-memory store", check(with_runtime(), "stores:memory", "--volatile"))
    assert run.code == 1 and "run-store/race-saves" in run.ids("failed") and run.blamed() == {"RS-THREADS"}
    assert "dictionary changed size during iteration" in run.words


def test_the_store_of_0_5_1_is_told_to_add_session_kind_on_its_first_screen():
    run = note_finding("AbstractRuntime 0.5.1, sqlite store", check(bare("0.5.1"), "stores:sqlite"))
    first_screen = " ".join(" ".join(run.output.splitlines()[:24]).split())
    assert run.code == 1
    assert "1. FAILED RS-SESSION-KIND" in first_screen
    assert "Add `session_kind` and `role` to the index rows" in first_screen
    assert "discussions: unsafe" in first_screen and "scheduler: at risk" in first_screen


def test_the_json_store_without_its_dependency_gets_no_verdict():
    run = check(bare("0.13.0"), "stores:json_files")
    assert run.code == 2 and "abstractcore" in run.words


def test_the_reference_s_stores_work_with_the_models_of_0_5_1():
    factories = ["entitykit_ref.run_store:open_run_store", "--ledger", "entitykit_ref.run_store:open_ledger"]
    run = check(bare("0.5.1"), *factories, "--strict")
    assert run.code == 0, run.output


def test_the_runtime_of_0_13_starts_a_discussion_as_a_chat():
    options = ["--profile", "run-store", "--strict", "--baseline", EXAMPLE / "baseline.json"]
    run = entitykit("check", *options, "--", with_runtime(), EXAMPLE / "runtime_adapter.py")
    note_finding("AbstractRuntime 0.13.0, session attribution", run)
    assert run.code == 0, run.output
    assert run.blamed("expected_failure") == {"RS-NO-KIND", "RS-NO-MEMBERS", "RS-LACKS"}
    assert "run-store/start-without-kind" in run.ids("expected_failure")
