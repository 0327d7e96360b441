"""The terms and scaffolds of a starter do the same in each language, under the small rules of `probes/`."""

import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from entitykit.contract import spec
from entitykit.profiles import PROFILES
from harness.support import entitykit, program

PROBES = {"python": "probe.py", "node": "probe.mjs", "go": "zz_probe.go"}
PAIR = {"provider": "mlx", "model": "a"}


@pytest.fixture(scope="module", params=["python", "node", pytest.param("go", marks=pytest.mark.slow)])
def call(request, tmp_path_factory):
    """Gives a call's result, the data of its refusal, or the message of its crash."""
    language, folder = request.param, tmp_path_factory.mktemp("starter")
    assert entitykit("init", language, folder, *(f"--profile={name}" for name in PROFILES)).code == 0
    probe = shutil.copy(Path(__file__).with_name("probes") / PROBES[language], folder)
    command = [sys.executable, probe]
    if language != "python":
        command = [program(language), *(["run", "."] if language == "go" else [probe])]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as adapter:

        def call(method, /, **params):
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            print(json.dumps(request), file=adapter.stdin, flush=True)
            reply = json.loads(adapter.stdout.readline())
            return reply["result"] if "result" in reply else reply["error"].get("data", reply["error"]["message"])

        yield call
    assert adapter.returncode == 0


def describe_all(call, values):
    [answers] = call("threads", lanes=[[{"method": "describe", "params": {"value": value}} for value in values]])
    return [answer["result"] for answer in answers]


def ranges_in(text):
    found = re.findall(r"\b([0-9A-F]{4,6})(?:\u2013([0-9A-F]{4,6}))?\b", text)
    return [range(int(first, 16), int(last or first, 16) + 1) for first, last in found]


def edges_of(ranges):
    return sorted({code for each in ranges for code in (each[0] - 1, each[0], each[-1], each.stop)} - {-1, 0x110000})


def test_whitespace_and_printable_are_those_of_the_spec(call):
    terms = spec.chapter("terms")
    whitespace = ranges_in(terms.partition("**Whitespace**")[2].partition(". ")[0])
    unprintable = ranges_in(terms.partition("| Controls")[2].partition("**JSON**")[0])
    unprintable += [range(plane + 0xFFFE, plane + 0x10000) for plane in range(0, 0x110000, 0x10000)]
    codes = edges_of(whitespace + unprintable)
    found = describe_all(call, map(chr, codes))
    assert len(codes) > 150
    assert {code: (each["trimmed"], each["printable"]) for code, each in zip(codes, found, strict=True)} == {
        code: (int(all(code not in each for each in whitespace)), all(code not in each for each in unprintable))
        for code in codes
    }


def test_times_follow_the_grammar(call):
    times = {
        "1970-01-01T00:00:01Z": (1_000_000, True),
        "1970-01-01T00:00:00.123456999+00:00": (123_456, True),
        "1970-01-01T01:00:00.5+01:00": (500_000, False),
        "1969-12-31T23:59:59.9999999Z": (-1, True),
        "0001-01-01T00:00:00Z": (-62_135_596_800_000_000, True),
    }
    dates = ["0000-01-01", "2026-02-29", "2026-13-01", "\u0662026-01-01"]
    clocks = ["24:00:00Z", "00:00:60Z", "0:00:00Z", "00:00:00", "00:00:00z", "00:00:00Z\n", "00:00:00,5Z"]
    clocks += ["00:00:00+24:00", "00:00:00+00:60", "00:00:00.1234567890Z"]
    times |= {f"{date}T00:00:00Z": (None, False) for date in dates}
    times |= {f"2026-01-01T{clock}": (None, False) for clock in clocks}
    assert [(each["micros"], each["utc"]) for each in describe_all(call, times)] == list(times.values())


def test_numbers_keep_their_kind_and_digits(call):
    values = [2, 2.0, 2.5, True, None, 1234567890123456789, 10**30]
    found = [(each["integer"], repr(each["same"])) for each in describe_all(call, values)]
    assert found == [(type(value) is int, repr(value)) for value in values]


def test_json_is_strict_and_comes_back_as_it_was(call):
    text = '{"b":"<&é\ufffd\\n","7":[2.0,1234567890123456789,{}],"__proto__":[],"a":"' + "x" * 1_000_000 + '"}'
    assert call("recode", text=text) == text
    for bad in ('{"a":1,"a":1}', "[NaN]", "[1,]", "[1] 2", "\ufeff[1]"):
        assert call("recode", text=bad) is None


def until(find):
    deadline = time.monotonic() + 30
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def test_the_backend_holds_counts_and_fails(call):
    call("residency.reset")
    call("residency.move_clock", seconds=1.5)
    assert call("residency.begin_call", call="c", **PAIR) is None
    call("residency.script", operation="load mlx/a", to="hold")
    call("residency.start", task="t", method="residency.generate", params=PAIR)
    until(lambda: len(call("residency.backend")["held"]) == 2)
    assert call("residency.poll", task="t") == {"done": False}
    assert call("residency.elapse", seconds=1) == {
        "copies": ["mlx/a", "mlx/a"],
        "held": ["call c", "load mlx/a"],
        "loads": 2,
        "options": {"at": 1_000_000_001.5},
        "doubled": 1,
        "interrupted": 0,
    }
    assert call("residency.end_call", call="c") == "mlx/a"
    call("residency.script", operation="load mlx/a", to="work")
    until(lambda: call("residency.poll", task="t") == {"done": True, "result": "mlx/a"})
    for operation, left in (("load", []), ("unload", ["mlx/a"])):
        call("residency.reset")
        call("residency.script", operation=f"{operation} mlx/a", to="fail")
        assert "scripted failure" in call("residency.generate", **PAIR)
        assert call("residency.backend")["copies"] == left
    call("residency.begin_call", call="c", **PAIR)
    assert "scripted failure" in call("residency.end_call", call="c", fail=True)


def test_a_careless_caller_shows_shared_and_changed_objects(call):
    assert call("share") == call("share", careless=True, list=[1, 1]) == {"n": 1}
    assert call("share") != {"n": 1}
    assert call("share", careless=True, list=[1, 2]) == {"code": "argument_changed"}


def test_the_hook_logs_and_refuses(call, tmp_path):
    log = tmp_path / "log"
    assert call("check") is None
    assert call("check", check={"log": str(log), "gate": str(log)}) is None
    for error in range(7):
        assert call("check", check={"log": str(log), "refuse": True, "error": error}) == {"code": "check_refused"}
    assert list(map(json.loads, log.read_text().splitlines())) == [{"rev": 1}] * 8


def test_events_go_with_results_and_refusals(call):
    assert call("emit") == {"version": None, "events": [{"name": "heard", "data": {"n": 1}}]}
    assert call("emit", refuse=True) == {"code": "conflict", "events": []}


def test_tools_follow_their_scripts(call, tmp_path):
    def use(**script):
        return call("use_tool", tools={"t": script})

    assert use(sleeps=0.001, log=str(tmp_path / "log"), returns="{}") == "{}"
    assert json.loads((tmp_path / "log").read_text()) == {"n": 1}
    assert use(returns_record={"ok": False, "error": None}) == {"ok": False, "error": None}
    assert use(returns_path="/a/b") == "/a/b"
    kinds = ["timeout", "connection", "file", "key", "argument", "value", "memory", "end", "cancelled", "abort"]
    assert {use(raises="no", kind=kind) for kind in kinds} == {use(raises="no")} == {"raised no"}


def test_stores_are_kept_by_name_and_stand_ins_have_only_what_is_given(call):
    call("store.open", home="/a")
    assert [call("number_of"), call("number_of", via="b")] == [[0, "/a"], [1, "/a"]]
    assert call("number_of", via="first") == [0, "/a"]
    call("store.open", home="/b")
    assert call("number_of") == [2, "/b"]
    rows = [{"session_id": name, "n": n} for n, name in enumerate("tss")]
    assert call("ask", store={"runs": [{"run_id": "r"}], "rows": rows}) == [{"run_id": "r"}, [rows[1]], None]
    assert call("ask", store={"kinds": {"s": ["chat"]}}) == [None, None, ["chat"]]
