"""What holds for every observation, whatever its length and its limit."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from entitykit_ref.tool_failure import AgentTurn, append_agent_turn, render_observation

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def row(output, call_id=""):
    return {"call_id": call_id, "name": "t", "success": True, "output": output, "error": None}


def details(text, max_chars):
    return render_observation(row(text), None, max_chars=max_chars, sub_run_id="sub-1").removeprefix("[t]: ")


def turn(results):
    ids = {"run_id": "run-1", "node_id": "agent", "sub_run_id": "sub-1"}
    return AgentTurn(**ids, task="task", answer="answer", tool_calls=[], results=results, include_context=True)


@seeded
@given(st.sampled_from(["x", "é", "😀"]), st.integers(1, 1500), st.integers(1, 1200))
def test_a_cut_keeps_a_start_and_is_within_any_limit_that_has_room_for_the_marker(character, length, limit):
    shown = details(character * length, limit)
    kept, marker, _ = shown.partition("\n#TRUNCATION")
    assert bool(marker) == (length > limit)
    assert kept == character * len(kept) and min(length, limit, 200) <= len(kept) <= limit
    assert limit < 330 or len(shown) == min(length, limit)


@seeded
@given(st.lists(st.sampled_from(["", "a", "b", "0"]), max_size=6), st.integers(0, 7))
def test_ids_are_unique_and_a_second_pass_adds_nothing(call_ids, limit):
    messages = []
    arguments = turn([row("x", call_id) for call_id in call_ids]), {"max_tool_observations": limit}
    append_agent_turn(messages, *arguments)
    first = list(messages)
    append_agent_turn(messages, *arguments)
    assert messages == first
    assert len({message["metadata"]["message_id"] for message in messages}) == len(messages)
    assert [messages[0]["content"], messages[-1]["content"]] == ["task", "answer"]


@pytest.mark.parametrize("limit", [math.inf, math.nan, 10**30])
def test_a_limit_beyond_any_length_cuts_nothing(limit):
    messages = []
    limits = {"agent_observation_max_chars": limit, "max_tool_observations": limit}
    append_agent_turn(messages, turn([row("found")]), limits)
    assert [message["content"] for message in messages] == ["task", "[t]: found", "answer"]
