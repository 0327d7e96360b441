"""What only a Python caller can hand to the executor, and what holds for every return value."""

import asyncio
import contextvars
import json
import math
import sys
from dataclasses import dataclass
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from entitykit_ref.tool_failure import MappingToolExecutor, export_run_history_bundle, judge_value, run_tool_calls

CALL = {"name": "t", "arguments": {}, "call_id": "c1"}
KEYS = st.sampled_from(["success", "ok", "status_hint", "error", "message"]) | st.text(max_size=2)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def row_of(tool, **options):
    [row] = MappingToolExecutor({"t": tool}, **options).execute(tool_calls=[CALL])["results"]
    return row


@dataclass
class Page:
    ok: bool
    links: tuple


class Model:
    def model_dump(self):
        return {"page": Page(True, ())}


@pytest.mark.parametrize(
    ("value", "output"),
    [
        ({1: (2, 3), None: b"x"}, {"1": [2, 3], "null": "b'x'"}),
        (Model(), {"page": {"ok": True, "links": []}}),
        ([math.nan, -math.inf], ["NaN", "-Infinity"]),
        (Page, str(Page)),
        ([{date(2026, 1, 2): Page(True, ({(1, 2): 3},))}], [{"2026-01-02": {"ok": True, "links": [{"(1, 2)": 3}]}}]),
        ("half \ud83d", "half \ud83d"),
    ],
)
def test_any_value_becomes_json(value, output):
    row = row_of(lambda: value)
    assert (row["success"], row["output"]) == (True, output)


def test_a_data_class_can_report_a_failure():
    row = row_of(lambda: Page(False, ("a",)))
    assert (row["success"], row["output"]) == (False, {"ok": False, "links": ["a"]})


def test_a_value_that_contains_itself_fails_only_its_call():
    loop = []
    loop.append(loop)
    assert "Circular" in row_of(lambda: loop)["error"]


def test_json_text_that_was_cut_inside_a_character_is_still_a_failure():
    assert judge_value('{"ok": false, "page": "\\ud83d"}').output == {"ok": False, "page": "\ud83d"}


@pytest.mark.parametrize("timeout_s", [None, 30, math.inf])
def test_a_tool_that_exits_or_times_out_by_itself_is_a_failed_row(timeout_s):
    def gives_up():
        raise TimeoutError("no route")

    assert row_of(lambda: sys.exit("bad usage"), timeout_s=timeout_s)["error"] == "bad usage"
    assert row_of(gives_up, timeout_s=timeout_s)["error"] == "no route"


@pytest.mark.parametrize("timeout_s", [None, 30])
def test_a_cancelled_tool_is_a_failed_row(timeout_s):
    def cancelled():
        raise asyncio.CancelledError("cancelled")

    assert row_of(cancelled, timeout_s=timeout_s)["error"] == "cancelled"


def test_a_coroutine_is_not_taken_for_a_result():
    async def search():
        return "found"

    assert "was not run" in row_of(search)["error"]


def test_an_interrupt_is_not_swallowed():
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        row_of(interrupted)


def test_a_tool_under_a_timeout_sees_the_callers_context():
    user = contextvars.ContextVar("user", default="nobody")
    user.set("laurent")
    assert row_of(user.get, timeout_s=30)["output"] == "laurent"


def test_a_tool_cannot_change_what_was_recorded():
    report, ledger = {"ok": False, "tried": []}, []

    def tool(pages):
        assert [record["status"] for record in ledger] == ["started"]
        pages.clear()
        return report

    call = {**CALL, "arguments": {"pages": [1]}}
    run_tool_calls(MappingToolExecutor({"t": tool}), [call], run_id="r", ledger=ledger)
    report["tried"].append("later")
    assert ledger[1]["effect"]["payload"]["tool_calls"][0]["arguments"] == {"pages": [1]}
    assert ledger[1]["result"]["results"][0]["output"] == {"ok": False, "tried": []}


def test_a_bundle_is_a_copy_of_one_runs_records():
    ledger = []
    for run_id in ("mine", "other"):
        run_tool_calls(MappingToolExecutor({}), [CALL], run_id=run_id, ledger=ledger)
    items = export_run_history_bundle(run_id="mine", ledger=ledger)["ledgers"]["mine"]["items"]
    assert [item["record"] for item in items] == ledger[:2]
    items[1]["record"]["result"].clear()
    assert ledger[1]["result"]


@seeded
@given(st.dictionaries(KEYS, VALUES, max_size=4), st.sampled_from([None, 2]))
def test_an_object_and_its_json_text_get_one_verdict(report, indent):
    text = json.dumps(report, indent=indent)
    output, error = judge_value(report)
    assert output == report
    assert judge_value(text) == (report if error else text, error)


@seeded
@given(VALUES)
def test_a_success_keeps_its_value_and_a_failure_has_words(value):
    row = row_of(lambda: value)
    assert row["output"] == value if row["success"] else row["error"].strip()
