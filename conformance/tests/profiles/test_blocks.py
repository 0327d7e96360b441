"""The runner's judgement of histories and races, and its fuzzer's recordings."""

import pytest
from hypothesis import HealthCheck, given, settings

from detection.blocks.faults import VARIANTS
from detection.patches import Variant
from entitykit.cases.trial import Failure
from entitykit.contract.schemas import violation
from entitykit.fuzz.recording import record
from entitykit.profiles.blocks import fuzzing
from entitykit.profiles.blocks.procedures.audit import audit
from entitykit.runner.check import Check
from entitykit.runner.selection import Selection
from entitykit.wire import target
from entitykit.wire.pool import Pool


def version(name, status, parent=None):
    fixed = {"content": name, "content_hash": name, "rationale": None, "proposer_agent_id": None}
    return {"version_id": name, "status": status, "parent_version_id": parent, **fixed}


ROOT = version("a", "superseded")
HEAD = version("b", "active", "a")


@pytest.mark.parametrize(
    "history",
    [
        [],
        [version("a", "proposed"), version("b", "rejected")],
        [HEAD, version("c", "proposed", "a"), version("d", "rejected", "a"), ROOT],
    ],
)
def test_a_sound_history_passes_the_audit(history):
    assert audit(history, history, "then") is None


@pytest.mark.parametrize(
    ("history", "answered", "requirement", "words"),
    [
        ([ROOT], [], "BL-ONE-ACTIVE", "no active version"),
        ([HEAD, version("a", "active")], [], "BL-ONE-ACTIVE", "2 active versions"),
        ([version("b", "active"), ROOT], [], "BL-LINEAR", "chain"),
        ([HEAD, version("c", "superseded", "a"), ROOT], [], "BL-LINEAR", "chain"),
        ([HEAD], [], "BL-LINEAR", "chain"),
        ([HEAD, version("a", "rejected")], [], "BL-LINEAR", "chain"),
        ([HEAD, version("a", "superseded", "b")], [], "BL-LINEAR", "chain"),
        ([HEAD, ROOT], [version("c", "proposed")], "BL-KEPT", "gone"),
        ([HEAD, ROOT], [version("b", "rejected", "a")], "BL-KEPT", "altered"),
        ([HEAD, ROOT], [version("b", "active")], "BL-KEPT", "altered"),
    ],
)
def test_the_audit_names_the_invariant_that_is_broken(history, answered, requirement, words):
    with pytest.raises(Failure, match=words) as caught:
        audit(history, answered, "then")
    assert caught.value.requirement == requirement


def test_the_audit_shows_the_history_in_a_line():
    with pytest.raises(Failure) as caught:
        audit([version("b", "rejected", "a"), ROOT], [], "then")
    assert caught.value.differences[0].actual == '["b: rejected, on a", "a: superseded, root"]'


def test_without_capabilities_or_strictness_the_fuzzer_records_plain_cases_of_musts():
    with Pool(target.reference(), ["blocks"]) as oracle:

        @settings(max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
        @given(fuzzing.scripts([], False))
        def check(script):
            steps = record(script, "blocks", oracle, False)
            case_file = {"format": 1, "profile": "blocks", "cases": [{"id": "x", "title": "x", "steps": steps}]}
            assert len(steps) == len(script)
            assert violation("case-file.json", case_file) is None
            for optional in ("blocks.veto", "arguments", "'now'", "bad_text", "bad_consenter"):
                assert optional not in repr(steps)

        check()


def test_a_reader_that_locks_the_store_to_open_it_is_not_raced_with_the_writer():
    """A migration on first use makes an optimistic writer lose, which is no fault of its writes."""
    slowly = (
        "VersionStore.__init__",
        "connection.executescript(SCHEMA)",
        "OLD; connection.execute('BEGIN IMMEDIATE'); time.sleep(0.5)",
    )
    late = ("Lifecycle._change", "...", "time.sleep(0.02); OLD")
    optimistic = next(variant for variant in VARIANTS if "optimistic" in variant.name)
    assert statuses("blocks/reader-meanwhile", *optimistic.edits, slowly, late) == ["passed"]


def test_a_listener_that_is_not_awaited_is_not_blamed():
    """The binding keeps the call that is under way in a thread-local, which the timer's thread is handed."""
    call = "vars(sys.modules['entitykit.profiles.blocks.binding']._call)"
    timer = f"threading.Timer(0.1, lambda call=dict({call}), event=event: ({call}.update(call), self.listener(event)))"
    later = ("Lifecycle._change", "self.listener(event)", f"{timer}.start()")
    assert statuses("blocks/kill-in-listener", later) == ["passed"]


def statuses(case_id, *edits):
    with Variant("a correct store", *edits).target("blocks") as variant:
        return [case.status for case in Check(variant, Selection(globs=[case_id]), strict=True).run().cases]
