"""Each way in which a call fails, again and again and on every executor, with the tool's runs counted."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from entitykit.cases.matching import has, one_of
from entitykit.cases.model import procedure
from entitykit.cases.trial import Trial, expect
from entitykit.profiles.tool_failure.procedures.routes import Json, expect_runs, runs_in

_KINDS = ["timeout", "connection", "file", "key", "argument", "value", "memory", "end", "cancelled"]
_TRANSIENT = "503: timed out, connection reset, rate limit; try again"
"""What would tempt an executor to retry."""
_FOUND = has({"success": True, "output": "found"})


def _executors(trial: Trial) -> Iterator[tuple[str, Json]]:
    yield "execute_tool_calls", {}
    yield "run_tool_calls", {"limits": {}}
    if "timeout" in trial.capabilities:
        yield "execute_tool_calls", {"timeout_s": 600}
    if "mcp" in trial.capabilities:
        yield "execute_mcp_tool_calls", {}


def _calls(names: Sequence[str]) -> list[Json]:
    return [{"name": name, "call_id": f"c{place}", "arguments": {"n": place}} for place, name in enumerate(names)]


def _rows(trial: Trial, method: str, tools: Json, calls: list[Json], **options: Any) -> Any:
    answer = trial.adapter.call(method, {"tools": tools, "tool_calls": calls, **options})
    return (answer["ledger"][-1]["result"] if method == "run_tool_calls" else answer)["results"]


def _returning(method: str, text: str, flagged: bool = False) -> Json:
    served = {"content": [{"type": "text", "text": text}], "isError": flagged}
    return {"returns": served if method == "execute_mcp_tool_calls" else text}


def _fail_then_work(trial: Trial, method: str, options: Json, script: Json, times: int, due: Json) -> None:
    """One tool fails so many times, and then it works: in the same batch under another name, and in the next."""
    log = trial.home.path / "calls.jsonl"
    bad, good = ({**each, "log": str(log)} for each in (script, _returning(method, "found")))
    calls, during = _calls([*["t"] * times, "other"]), f"in `{method}` {options}, with a tool that does {script}"
    rows = _rows(trial, method, {"t": bad, "other": good}, calls, **options)
    expect(rows, [*[has(due)] * times, _FOUND], f"a row is wrong {during}")
    expect(_rows(trial, method, {"t": good}, calls[:1], **options), [_FOUND], f"a failure is remembered {during}")
    expect_runs(log, calls + calls[:1], f"a tool did not run once for each call {during}")


def _thrown(method: str) -> Json:
    """The words that an MCP executor has for an error of its client are its own."""
    failed = {"success": False, "output": None}
    return failed if method == "execute_mcp_tool_calls" else failed | {"error": _TRANSIENT}


@procedure(
    "tool-failure/recovery",
    "After many failures the next call works, and none is retried",
    ["TF-ROWS", "TF-ONCE"],
    added="1.2",
)
def recovery(trial: Trial) -> None:
    """On each executor, a tool fails in each way 34 times, or 340 with `--thorough`. Its runs are counted."""
    times = 340 if trial.thorough else 34
    for method, options in _executors(trial):
        reported = [
            _returning(method, text, flagged=True) for text in (f"Error: {_TRANSIENT}", '{"ok": false, "retry": true}')
        ]
        for script in [*reported, {"raises": _TRANSIENT}]:
            _fail_then_work(trial, method, options, script, times, {"success": False})


@procedure(
    "tool-failure/error-kinds",
    "What a tool throws is its error, of whatever kind",
    ["TF-RAISE", "TF-ONCE"],
    added="1.2",
    needs=["error-kinds"],
)
def error_kinds(trial: Trial) -> None:
    """On each executor, a tool throws each kind of error that the executor might take for its own, or retry."""
    for method, options in _executors(trial):
        for kind in _KINDS:
            _fail_then_work(trial, method, options, {"raises": _TRANSIENT, "kind": kind}, 1, _thrown(method))


@procedure(
    "tool-failure/abort", "A tool that aborts fails only its call", ["TF-ABORT"], added="1.2", needs=["error-kinds"]
)
def abort(trial: Trial) -> None:
    """On each executor, a tool throws what ordinary handlers let through."""
    for method, options in _executors(trial):
        options = {"timeout_s": 5} if "timeout_s" in options else options
        tools = {"t": {"raises": _TRANSIENT, "kind": "abort"}, "other": _returning(method, "found")}
        rows = _rows(trial, method, tools, _calls(["t", "other"]), **options)
        expect(rows, [has(_thrown(method)), _FOUND], f"a row of `{method}` is wrong")


@procedure(
    "tool-failure/timers",
    "Each call has a timer of its own, and a late tool holds nothing up",
    ["TF-TIMEOUT", "TF-ONCE"],
    added="1.2",
    needs=["timeout"],
    waits=True,
)
def timers(trial: Trial) -> None:
    """Tools end just after their time, and must not run twice or answer for another. 34 tools then hang, or 340 with
    `--thorough`. After them, timeouts are too long for a timer, and a batch of quick calls outlasts the timeout.
    """

    def rows(tools: Json, names: Sequence[str], seconds: float) -> Any:
        return _rows(trial, "execute_tool_calls", tools, _calls(names), timeout_s=seconds)

    log, late = trial.home.path / "calls.jsonl", has({"success": False, "output": None})
    tools = {name: {"sleeps": 0.03, "log": str(log), "returns": name} for name in "abcd"}
    due = [one_of(late, has({"output": name})) for name in tools]
    expect(rows(tools, list(tools), 0.02), due, "a call got the result of one that had timed out")
    hanging = ["t"] * (340 if trial.thorough else 34)
    expect(rows({"t": {"sleeps": 20, "returns": 1}}, hanging, 0.002), [late] * len(hanging), "a call did not time out")
    quick = {"t": {"sleeps": 0.05, "returns": "found"}}
    for seconds in (2, 2**31 / 1e3 + 1, 2**32 / 1e3 + 0.001, 2**32 + 0.001):
        expect(rows(quick, ["t"], seconds), [_FOUND], f"after tools had hung, a call of 0.05 s did not get {seconds} s")
    trial.adapter.connection.timeout += 50 * 0.05
    expect(rows(quick, ["t"] * 50, 2), [_FOUND] * 50, "a call of 0.05 s did not get its own 2 s, late in a batch")
    repeated = [arguments for arguments, runs in runs_in(log).items() if runs > 1]
    expect(repeated, [], "a tool that had timed out was run again", "TF-ONCE")


@procedure(
    "tool-failure/patience",
    "With no timeout, a slow tool is waited for",
    ["TF-SUCCESS"],
    added="1.2",
    waits=True,
    thorough=True,
)
def patience(trial: Trial) -> None:
    """A tool takes just over a minute. With the `timeout` capability, another does so under a timeout of two."""
    batch = {"tools": {"t": {"sleeps": 61, "returns": "found"}}, "tool_calls": _calls(["t"])}
    timeouts: list[Json] = [{}, *[{"timeout_s": 120}] * ("timeout" in trial.capabilities)]
    peers, end = trial.processes(len(timeouts)), time.monotonic() + 61
    for peer, timeout in zip(peers, timeouts, strict=True):
        peer.send("execute_tool_calls", batch | timeout)
    for peer in peers:
        peer.has_reply(max(0, end - time.monotonic()))
        expect(peer.result(), has({"results": [_FOUND]}), "the executor gave up on a tool that was within its time")
