"""The routes that a text takes through the profile. Each puts any texts in every field, and knows what is due."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from entitykit.cases.matching import has
from entitykit.cases.trial import Trial, expect

Json = dict[str, Any]


class Item(NamedTuple):
    form: int
    """Which of its route's forms it takes."""
    name: str
    """Stands in the tool's name and in the call's ids."""
    text: str
    pad: str = ""
    """Whitespace that goes around the text, wherever the spec trims it."""

    @property
    def id(self) -> str:
        return f"{self.form}-{self.name}"

    @property
    def padded(self) -> str:
        return f"{self.pad}{self.text}{self.pad}"


class Form(NamedTuple):
    requirement: str
    given: Callable[[Item], Json]
    due: Callable[[Item], Any]


class Route(NamedTuple):
    name: str
    what: str
    run: Callable[[Trial, Sequence[Form], Sequence[Item]], None]
    forms: Sequence[Form]
    needs: Sequence[str] = ()
    also_tests: Sequence[str] = ()


def _json(value: Any, **layout: Any) -> str:
    return json.dumps(value, ensure_ascii=False, **layout)


def _expect_each(actual: list[Json], due: list[Json], forms: Sequence[Form], items: Sequence[Item]) -> None:
    for place, (found, members, item) in enumerate(zip(actual, due, items, strict=False), 1):
        if not members.items() <= found.items():
            padding = f", padded with {item.pad!a}" if item.pad else ""
            message = f"item {place:,} of {len(items):,} is wrong (its text is {item.text[:40]!a}{padding})"
            expect(found, has(members), message, forms[item.form].requirement)
    expect(len(actual), len(due), "there is not one item for each that was sent")


def _batch(forms: Sequence[Form], items: Sequence[Item]) -> Json:
    """A form that gives no script calls a tool that is not there."""
    tools = {item.id: script for item in items if (script := forms[item.form].given(item))}
    calls = [{"name": item.id, "call_id": item.id, "runtime_call_id": item.id} for item in items]
    return {"tools": tools, "tool_calls": calls}


def _expect_rows(answer: Json, forms: Sequence[Form], items: Sequence[Item]) -> None:
    due = [
        dict.fromkeys(("name", "call_id", "runtime_call_id"), item.id) | forms[item.form].due(item) for item in items
    ]
    _expect_each(answer["results"], due, forms, items)


def _execute(trial: Trial, forms: Sequence[Form], items: Sequence[Item]) -> None:
    _expect_rows(trial.adapter.call("execute_tool_calls", _batch(forms, items)), forms, items)


def _execute_mcp(trial: Trial, forms: Sequence[Form], items: Sequence[Item]) -> None:
    _expect_rows(trial.adapter.call("execute_mcp_tool_calls", _batch(forms, items)), forms, items)


def _record(trial: Trial, forms: Sequence[Form], items: Sequence[Item]) -> None:
    batch = _batch(forms, items)
    run = trial.adapter.call("run_tool_calls", {**batch, "limits": {}})
    for place in ["ledger", *{"bundle"} & trial.capabilities]:
        expect(run[place], [has({"status": "started"}), has({"status": "completed"})], f"the {place} is not one step")
        _expect_each(run[place][0]["effect"]["payload"]["tool_calls"], batch["tool_calls"], forms, items)
        _expect_rows(run[place][1]["result"], forms, items)


def runs_in(log: Path) -> Counter[str]:
    """How often a tool has logged each set of arguments. A line that is still being written is left out."""
    lines = log.read_bytes().split(b"\n")[:-1] if log.exists() else []
    return Counter(json.dumps(json.loads(line), sort_keys=True) for line in lines)


def expect_runs(log: Path, calls: Sequence[Json], message: str) -> None:
    runs, due = runs_in(log), Counter(json.dumps(call["arguments"], sort_keys=True) for call in calls)
    astray = {"runs too many": list(runs - due)[:3], "runs missing": list(due - runs)[:3]}
    expect(astray, {"runs too many": [], "runs missing": []}, message, "TF-ONCE")
    log.unlink(missing_ok=True)


def _pass_arguments(trial: Trial, forms: Sequence[Form], items: Sequence[Item]) -> None:
    log = trial.home.path / "calls.jsonl"
    calls = [{"name": "t", "call_id": item.id, "arguments": forms[item.form].given(item)} for item in items]
    trial.adapter.call("execute_tool_calls", {"tools": {"t": {"log": str(log), "returns": 1}}, "tool_calls": calls})
    expect_runs(log, calls, "the tool did not run once for each call, with its arguments")


def _append(trial: Trial, **turn: Any) -> list[Json]:
    ids = {"run_id": "run", "node_id": "node", "sub_run_id": "sub", "include_context": True}
    nothing: Json = {"messages": [], "limits": {}, "task": "", "answer": "", "tool_calls": [], "results": []}
    messages: list[Json] = trial.adapter.call("append_agent_turn", ids | nothing | turn)
    return messages


def _row(item: Item, **members: Any) -> Json:
    name = f"{item.pad}{item.id}{item.pad}"
    return {"call_id": item.id, "runtime_call_id": None, "name": name, "output": None, "error": None, **members}


def _observe(trial: Trial, forms: Sequence[Form], items: Sequence[Item], **limits: int) -> None:
    rows = [_row(item, **forms[item.form].given(item)) for item in items]
    calls = [{"call_id": row["call_id"], "arguments": row.pop("arguments", {})} for row in reversed(rows)]
    messages = _append(trial, results=rows, tool_calls=calls, limits=limits)
    due = [{"content": f"[{item.id}]: {forms[item.form].due(item)}"} for item in items]
    _expect_each(messages, due, forms, items)
    ids = [{"message_id": f"agent:sub:node:tool:{item.id}", "call_id": item.id, "tool_name": item.id} for item in items]
    _expect_each([message["metadata"] for message in messages], ids, forms, items)


def _observe_cut(trial: Trial, forms: Sequence[Form], items: Sequence[Item]) -> None:
    _observe(trial, forms, items, agent_observation_max_chars=40)


def _cut(item: Item) -> str:
    """The cut falls after 39 characters and the item's padding, or a space."""
    head = item.text[:38].ljust(39, ".")
    return (
        f"{head}\n#TRUNCATION: tool observation cut at 40 of {40 + len(item.text):,} chars "
        "by _limits.agent_observation_max_chars; full result in sub_run_id=sub"
    )


def _resume(trial: Trial, forms: Sequence[Form], items: Sequence[Item]) -> None:
    """Every other row is in the context already. The task and the answer are made of all the texts."""
    earlier = [
        {"role": "user", "content": item.padded, "metadata": {"message_id": f"agent:sub:node:tool:{item.id}"}}
        for item in items[::2]
    ]
    rows = [_row(item, **forms[item.form].given(item)) for item in items]
    said, pad = " ".join(item.text for item in items), "".join(item.pad for item in items)
    messages = _append(trial, messages=earlier, results=rows, task=f"{pad}{said}{pad}", answer=f"{pad}{said}{pad}")
    _expect_each(messages[: len(earlier)], earlier, forms, items[::2])
    added = messages[len(earlier) :]
    expect(
        [each["content"] for each in added[:1] + added[-1:]], [said] * 2, "the task or the answer is wrong", "TF-TURN"
    )
    due = [{"content": f"[{item.id}]: {forms[item.form].due(item)}"} for item in items[1::2]]
    _expect_each(added[1:-1], due, forms, items[1::2])


def _gather(trial: Trial, forms: Sequence[Form], items: Sequence[Item]) -> None:
    """All the items, and a deep list, are members of one object: a failure, a body and a call's arguments."""
    members: Json = {f"k{item.name}": item.padded for item in items}
    members["deep"] = json.loads("[" * 60 + "1" + "]" * 60)
    report, first = {"members": members, "list": list(members), "ok": False}, items[0]
    batch = {"tools": {"t": {"returns": report}}, "tool_calls": [{"name": "t"}]}
    kept = {"results": [has({"success": False, "output": report})]}
    expect(trial.adapter.call("execute_tool_calls", batch), has(kept), "a failed object was changed", "TF-OBJECT")
    calls = [{"call_id": first.id, "arguments": members}]
    messages = _append(trial, results=[_row(first, success=True, output=members)], tool_calls=calls)
    arguments, _, body = messages[0]["content"].partition("\n")
    expect(arguments, f"[{first.id}]: args={_json(members, sort_keys=True)}", "the arguments are wrong", "TF-ARGS")
    expect(body, _json(members, indent=2), "the body is wrong", "TF-BODY-JSON")


def _succeeds(output: Any) -> Json:
    return {"success": True, "output": output, "error": None}


def _fails(error: str, output: Any = None) -> Json:
    return {"success": False, "output": output, "error": error}


def _report(item: Item) -> Json:
    return {"ok": False, "error": item.padded}


def _as_text(item: Item, value: Json) -> Json:
    return {"returns": f"{item.pad}{_json(value)}{item.pad}"}


def _served(item: Item, flag: bool) -> Json:
    return {"returns": {"content": [{"type": "text", "text": f"{item.pad}>{item.padded}"}] * 2, "isError": flag}}


def _joined(item: Item) -> str:
    return "\n".join([f">{item.pad}{item.text}"] * 2)


_SUCCESS = Form("TF-SUCCESS", lambda item: {"returns": item.padded}, lambda item: _succeeds(item.padded))
_OBJECT = Form("TF-OBJECT", lambda item: {"returns": _report(item)}, lambda item: _fails(item.text, _report(item)))
_RETURNED = [
    _SUCCESS,
    _OBJECT,
    Form("TF-JSON-VERDICT", lambda item: _as_text(item, _report(item)), lambda item: {"error": item.text}),
    Form(
        "TF-JSON-SUCCESS",
        lambda item: _as_text(item, {"a": item.text}),
        lambda item: _succeeds(_as_text(item, {"a": item.text})["returns"]),
    ),
    Form("TF-TEXT", lambda item: {"returns": f"{item.pad}Error:{item.padded}"}, lambda item: _fails(item.text)),
    Form("TF-MARK", lambda item: {"returns": f"{item.pad}\u274c{item.padded}"}, lambda item: _fails(item.text)),
    Form("TF-RAISE", lambda item: {"raises": item.padded}, lambda item: _fails(item.padded)),
    Form("TF-UNKNOWN", lambda item: {}, lambda item: _fails(f"Tool '{item.id}' not found")),
]
_PARSED = Form("TF-JSON-OUTPUT", lambda item: _as_text(item, _report(item)), lambda item: {"output": _report(item)})
_SERVED = [
    Form("TF-MCP", lambda item: _served(item, True), lambda item: _fails(_joined(item))),
    Form("TF-MCP", lambda item: _served(item, False), lambda item: _succeeds(_joined(item))),
]
_RECORDED = [form._replace(requirement="TF-RECORDED") for form in (_OBJECT, _SUCCESS)]
_ARGUMENTS = Form("TF-ONCE", lambda item: {"q": item.padded}, lambda item: None)
_BODY = Form("TF-BODY", lambda item: _succeeds(item.padded), lambda item: item.text)
_SHOWN = [
    _BODY,
    Form("TF-BODY-JSON", lambda item: _succeeds([item.padded]), lambda item: f"[\n  {_json(item.padded)}\n]"),
    Form("TF-ERROR-LINE", lambda item: _fails(item.padded), lambda item: f"Error: {item.text}"),
    Form(
        "TF-ARGS",
        lambda item: _succeeds("ok") | {"arguments": {"q": item.padded}},
        lambda item: f'args={{"q": {_json(item.padded)}}}\nok',
    ),
]
_EXPLAINED = Form(
    "TF-EXPLAIN",
    lambda item: _fails(item.padded, [item.text]),
    lambda item: f"Error: {item.text}\n[\n  {_json(item.text)}\n]",
)
_CUT = Form("TF-CUT", lambda item: _succeeds(item.text[:38].ljust(39, ".") + (item.pad or " ") + item.text), _cut)

ROUTES = [
    Route("rows", "result rows", _execute, _RETURNED),
    Route("json-output", "failures in JSON text", _execute, [_PARSED]),
    Route("mcp", "MCP results", _execute_mcp, _SERVED, ["mcp"]),
    Route("arguments", "a tool's arguments", _pass_arguments, [_ARGUMENTS]),
    Route("ledger", "the ledger", _record, _RECORDED),
    Route("observations", "observations", _observe, _SHOWN),
    Route("explanations", "a failure's explanation", _observe, [_EXPLAINED]),
    Route("cuts", "observations that are cut", _observe_cut, [_CUT]),
    Route(
        "context",
        "a context that holds half of the turn",
        _resume,
        [_BODY._replace(requirement="TF-REPEAT")],
        also_tests=["TF-TURN"],
    ),
    Route("members", "the members of one object", _gather, [_OBJECT], also_tests=["TF-ARGS", "TF-BODY-JSON"]),
]
