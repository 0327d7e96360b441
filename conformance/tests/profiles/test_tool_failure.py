"""The `tool-failure` profile as its users meet it: the report, and optional capabilities."""

import sys

import pytest

from detection import patches
from entitykit.cases import loading
from harness.support import entitykit

PROFILE = ("--profile", "tool-failure")
WITHOUT_CAPABILITIES = """
from entitykit.profiles.tool_failure import binding as tool_failure
from entitykit.serve.server import Offer, serve

def execute_tool_calls(tools, tool_calls):
    assert not any({"returns_record", "returns_path", "kind"} & set(script) for script in tools.values())
    return tool_failure.execute_tool_calls(tools, tool_calls)

def run_tool_calls(**params):
    return {key: value for key, value in tool_failure.run_tool_calls(**params).items() if key != "bundle"}

methods = {each.__name__: each for each in (execute_tool_calls, run_tool_calls, tool_failure.append_agent_turn)}
serve("minimal", "", lambda profiles: Offer({"tool-failure": []}, methods))
"""


def faulty(name):
    return next(fault for fault in patches.of("tool-failure").faults if fault.name == name).target()


@pytest.mark.slow
def test_a_port_with_no_capability_is_asked_for_none():
    adapter = ("--", sys.executable, "-c", WITHOUT_CAPABILITIES)
    run = entitykit("check", *PROFILE, "--strict", *adapter)
    assert run.code == 0, run.output
    assert set(run.ids("skipped")) == {
        case.id for case in loading.bundled("tool-failure") if case.needs and not case.thorough
    }
    assert entitykit("fuzz", *PROFILE, "--strict", "--seconds", 2, *adapter).code == 0


def test_a_missing_explanation_is_one_cause_with_its_fix():
    with faulty("the error line alone (upstream 0.17)") as target:
        run = entitykit("check", *PROFILE, *target.arguments)
    assert (run.code, run.blamed()) == (1, {"TF-EXPLAIN"})
    assert "Add the body after the error line" in run.words


def test_a_message_taken_for_a_failure_only_warns():
    with faulty("a message is a failure (upstream)") as target:
        run = entitykit("check", *PROFILE, *target.arguments)
    assert (run.code, run.blamed("warned")) == (0, {"TF-MESSAGE"})
