"""`serve`, `explain` and `export`."""

import json
import os
import pty
import subprocess
from contextlib import suppress

import pytest

from entitykit import contract
from entitykit.contract.schemas import violation
from harness.support import ENTITYKIT, entitykit


def test_serve_speaks_the_protocol():
    call = {"method": "identity_ref", "params": {"subject": "a:b", "rev": 1}}
    requests = [
        {"method": "hello", "params": {"protocol": 1, "profiles": ["identity"]}},
        call,
        {"method": "identity_ref", "params": {"subject": "a", "rev": 1}},
        {"method": "threads", "params": {"lanes": [[call], [call, call]]}},
        {"method": "nothing", "params": {}},
    ]
    lines = [json.dumps({"jsonrpc": "2.0", "id": number, **request}) for number, request in enumerate(requests)]
    served = subprocess.run([*ENTITYKIT, "serve"], input="\r\n".join([*lines, "{"]), capture_output=True, text=True)
    hello, made, refused, threads, unknown, garbled = replies = list(map(json.loads, served.stdout.splitlines()))
    assert [violation("protocol.json", line) for line in (*map(json.loads, lines), *replies)] == [None] * 11
    assert violation("protocol.json#/$defs/hello", {"result": hello["result"]}) is None
    assert (made["result"], refused["error"]["data"]) == ("a:b#1", {"code": "invalid_ref"})
    assert threads["result"] == [[{"result": "a:b#1"}], [{"result": "a:b#1"}] * 2]
    assert (unknown["error"]["code"], garbled["error"]["code"], served.returncode) == (-32601, -32700, 0)


def test_serve_answers_bad_params_as_json_rpc_says():
    bad = [["a:b", 1], {}, {"subject": "a:b", "rev": 1, "more": 1}]
    lines = [json.dumps({"jsonrpc": "2.0", "id": 1, "method": "identity_ref", "params": params}) for params in bad]
    served = subprocess.run([*ENTITYKIT, "serve"], input="\n".join(lines), capture_output=True, text=True)
    assert [json.loads(line)["error"]["code"] for line in served.stdout.splitlines()] == [-32602] * 3


def test_serve_passes_as_a_command():
    assert entitykit("check", "--case", "identity/read*", "--", *ENTITYKIT, "serve").code == 0


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    command = [*ENTITYKIT, "check", "--case", "identity-write/lock-waits-default"]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env={**os.environ, "TERM": "xterm"}):
        os.close(theirs)
        screen = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                screen += chunk
    os.close(ours)
    assert b"0 of 1 cases" in screen and b"1 passed" in screen


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("id-default-color", 0, "Round each channel"),
        ("identity/default-color/castor", 0, '"color": "#d06439"'),
        ("identity/default-color", 0, "identity/default-color/castor"),
        ("identity-write/kill-in-hook", 0, "killed while it holds the lock"),
        ("identity", 0, "ID-VISIT-SINCE"),
        ("ID-DEFAULT-COLOUR", 2, "did you mean ID-DEFAULT-COLOR"),
    ],
)
def test_explain(name, code, words):
    run = entitykit("explain", name)
    assert run.code == code
    assert words in run.words


def test_export_copies_the_contract_and_spares_edits(tmp_path):
    assert entitykit("export", tmp_path).code == entitykit("export", tmp_path).code == 0
    for original in (
        path for folder in ("spec", "schemas", "fixtures") for path in (contract.ROOT / folder).rglob("*.*")
    ):
        assert (tmp_path / original.relative_to(contract.ROOT)).read_bytes() == original.read_bytes()
    (tmp_path / "spec" / "index.md").write_text("mine")
    assert entitykit("export", tmp_path).code == 2
    assert (tmp_path / "spec" / "index.md").read_text() == "mine"
    assert entitykit("export", tmp_path, "--force").code == 0
    assert (tmp_path / "spec" / "index.md").read_text() != "mine"
