"""What the fuzzer generates for `tool-failure`. No method keeps state, so a script is one call."""

from collections.abc import Collection
from typing import Any

from hypothesis import strategies as st

from entitykit.cases.steps import Step
from entitykit.cases.templates import literal
from entitykit.fuzz.strategies import call
from entitykit.profiles.tool_failure.fuzzing import generators as made
from entitykit.wire.messages import Outcome

Json = dict[str, Any]

_LOG = "calls.jsonl"
_TEXT = {"$type": "string"}
_ONE_CALL = [{"name": "a", "arguments": {}, "call_id": "c1"}]
_EARLIER = [
    {"role": "user", "content": "Hello"},
    {"role": "assistant", "content": "earlier", "metadata": {"message_id": "agent:sub-1:agent:tool:c1"}},
]


def scripts(capabilities: Collection[str], strict: bool) -> st.SearchStrategy[list[Step]]:
    tool = made.scripts(strict, native=strict and "native" in capabilities)
    logging_tool = tool.map(lambda script: {**script, "log": f"${{home}}/{_LOG}"})
    runs = call("run_tool_calls", tools=_tools(a=made.scripts(False)), tool_calls=_calls(strict), limits=made.limits)
    a_length_limit = st.fixed_dictionaries({"agent_observation_max_chars": made.max_chars})
    places = ["ledger", "bundle"] if "bundle" in capabilities else ["ledger"]
    calls = [
        call("execute_tool_calls", tools=_tools(a=tool), tool_calls=_ONE_CALL),
        call("execute_tool_calls", tools=_tools(a=logging_tool, b=logging_tool), tool_calls=_calls(strict)),
        runs.map(lambda step: {**step, "places": places}),  # A note for `expectations`, which leaves it out.
        _turns(strict, st.lists(made.rows(made.outputs(strict)), min_size=1, max_size=4), made.limits),
        _turns(strict, st.lists(made.rows(made.long_words), min_size=1, max_size=1), a_length_limit),
    ]
    if "mcp" in capabilities:
        item = st.fixed_dictionaries({"type": st.just("text"), "text": made.texts(False)})
        result = st.fixed_dictionaries({"content": st.lists(item, min_size=1, max_size=2), "isError": st.booleans()})
        server = st.fixed_dictionaries({"returns": result})
        calls.append(call("execute_mcp_tool_calls", tools=_tools(a=server), tool_calls=_ONE_CALL))
    return st.one_of(calls).map(lambda step: [step])


def _tools(**scripts: st.SearchStrategy[Json]) -> st.SearchStrategy[Json]:
    return st.fixed_dictionaries(scripts)


def _calls(strict: bool) -> st.SearchStrategy[list[Json]]:
    names, ids = st.sampled_from(["a", "b", "A", "constructor"]), st.sampled_from(["c2", "c1"])
    optional = {"arguments": made.arguments(strict), "runtime_call_id": st.just("rt-1")}
    return st.lists(st.fixed_dictionaries({"name": names, "call_id": ids}, optional=optional), min_size=1, max_size=3)


def _turns(
    strict: bool, rows: st.SearchStrategy[list[Json]], limits: st.SearchStrategy[Json]
) -> st.SearchStrategy[Step]:
    ids = st.sampled_from(["c1", "c2", ""])
    one_call = st.fixed_dictionaries({"name": st.just("a"), "call_id": ids, "arguments": made.arguments(strict)})
    said = st.sampled_from(["", " ", " Find it\n"])
    turns = call(
        "append_agent_turn",
        messages=st.sampled_from([[], [], _EARLIER]),
        limits=limits,
        run_id="run-1",
        node_id="agent",
        sub_run_id=st.sampled_from(["sub-1", "sub-1", "sub-😀", ""]),
        task=said,
        answer=said,
        tool_calls=st.lists(one_call, max_size=2, unique_by=lambda each: each["call_id"]),
        results=rows,
        include_context=st.sampled_from([True] * 9 + [False]),
    )
    return turns.filter(lambda step: step["params"]["sub_run_id"] or not step["params"]["limits"])


def expectations(step: Step, outcome: Outcome, strict: bool) -> list[Step]:
    method, params, result = step["call"], step["params"], outcome["result"]
    afterwards: list[Step] = []
    expected: Any
    if method == "append_agent_turn":
        expected = [_message(message) for message in result]
    elif method == "run_tool_calls":
        records = [_record(record) for record in result["ledger"]]
        expected = {"$has": {"status": result["status"], **dict.fromkeys(step["places"], records)}}
    elif method == "execute_mcp_tool_calls":
        expected = _answer([_mcp_row(row, params["tools"]["a"]["returns"]) for row in result["results"]])
    else:
        expected = _answer([_row(row) for row in result["results"]])
        afterwards = _logged(params)
    return [{"call": method, "params": params, "expect": {"result": expected}}, *afterwards]


def _answer(rows: list[Json]) -> Json:
    return {"$has": {"mode": "executed", "results": rows}}


def _row(row: Json, **loosened: Any) -> Json:
    exact = {"$has": literal(row) | loosened}
    if row["output"] in made.NOT_FINITE:
        return {"$oneOf": [exact, {"$has": {"success": False, "output": None}}]}
    return exact


def _mcp_row(row: Json, result: Json) -> Json:
    if row["success"]:
        return _row(row, output={"$type": "any"})
    is_plain = row["output"] is None and any(item["text"].strip() for item in result["content"])
    return _row(row, error=_TEXT) if result["isError"] and not is_plain else _row(row)


def _logged(params: Json) -> list[Step]:
    tools = params["tools"]
    runs = [each.get("arguments", {}) for each in params["tool_calls"] if "log" in tools.get(each["name"], {})]
    return [{"files": {_LOG: {"jsonl": {"$unordered": runs}}}}] if runs else []


def _message(message: Json) -> Json:
    if "kind" not in message.get("metadata", {}):
        return message
    unless_given = dict.fromkeys(["call_id", "sub_run_id"], "${absent}")
    return {"$has": {**message, "metadata": {"$has": unless_given | message["metadata"]}}}


def _record(record: Json) -> Json:
    """Each implementation makes up its own runtime ids."""

    def runtime_id(holder: Json) -> Any:
        return "rt-1" if holder["runtime_call_id"] == "rt-1" else _TEXT

    sent = record["effect"]["payload"]["tool_calls"]
    calls = [{"$has": each | {"runtime_call_id": runtime_id(each)}} for each in sent]
    effect = {"$has": {"type": "tool_calls", "payload": {"$has": {"tool_calls": calls}}}}
    answer = record["result"]
    result = answer and _answer([_row(row, runtime_call_id=runtime_id(row)) for row in answer["results"]])
    return {"$has": {"status": record["status"], "effect": effect, "result": result, "error": record["error"]}}
