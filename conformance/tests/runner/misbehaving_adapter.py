"""The reference behind a proxy with one bad habit: `misbehaving_adapter.py HABIT`.

A habit shows on `parse_identity_ref` for `entity:castor#10`, unless its name begins with `always`. The proxy and the
detached grandchild that it starts write their process ids to the file in `PIDS`.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from entitykit.wire import target

habit = sys.argv[1]
out = sys.stdout.buffer
if habit == "exits-at-once":
    sys.exit("cannot find libfoo")
reference = subprocess.Popen(target.reference().command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
if "PIDS" in os.environ:
    detached = subprocess.Popen(["sleep", "300"], start_new_session=True)
    with Path(os.environ["PIDS"]).open("a") as pids:
        print(os.getpid(), reference.pid, detached.pid, file=pids)


def line_of(reply):
    return json.dumps(reply).encode() + b"\n"


def misbehave(reply):
    match habit.removeprefix("always-"):
        case "dies":
            print("about to die", file=sys.stderr, flush=True)
            os._exit(7)
        case "segfaults":
            os.kill(os.getpid(), 11)
        case "hangs":
            Path(os.environ["PIDS"]).with_suffix(".hanging").touch()
            time.sleep(300)
        case "logs":
            out.write(b"\x1b[31mINFO starting <up>\n")
        case "logs-json":
            out.write(b'{"level": "info"}\n')
        case "bad-utf8":
            out.write(b'{"jsonrpc": "2.0", "result": "\xff"}\n')
        case "wrong-id":
            reply["id"] += 1000
        case "nan":
            reply["result"] = float("nan")
        case "deep":
            out.write(b'{"jsonrpc": "2.0", "id": %d, "result": %b}\n' % (reply["id"], b"[" * 50000 + b"]" * 50000))
        case "endless-line":
            while True:
                out.write(b"x" * 2**16)
        case "endless-blank-lines":
            while True:
                out.write(b"\n" * 2**10)
        case "no-line-feed":
            return line_of(reply).rstrip()
        case "crashes":
            return line_of({"jsonrpc": "2.0", "id": reply["id"], "error": {"code": -32603, "message": "boom"}})
        case "cannot-parse":
            error = {"code": -32700, "message": "token too long", "data": {"code": "invalid_ref"}}
            return line_of({"jsonrpc": "2.0", "id": None, "error": error})
        case "refuses":
            error = {"code": 1, "message": "no", "data": {"code": "invalid_ref"}}
            return line_of({"jsonrpc": "2.0", "id": reply["id"], "error": error})
        case "hostile-text":
            reply["result"] = (
                "\x1b[2J\0\ud800\uffff</pre><script>document.title='owned'</script>]]>```\n# [x](y) [bold]"
            )
        case "crlf":
            return line_of(reply).replace(b"\n", b"\r\n\r\n")
        case "splits":
            for byte in line_of(reply)[:-1]:
                out.write(bytes([byte]))
                out.flush()
            return b"\n"
        case "floods-stderr":
            sys.stderr.buffer.write(b"\xff noise\n" * 2**17)
    return line_of(reply)


for line in sys.stdin.buffer:
    reference.stdin.write(line)
    reference.stdin.flush()
    request, reply = json.loads(line), json.loads(reference.stdout.readline())
    if request["method"] == "hello":
        if habit == "never-flushes":
            time.sleep(300)
        if habit == "refuses-hello":
            reply = {"jsonrpc": "2.0", "id": reply["id"], "error": {"code": -32601, "message": "unknown"}}
        else:
            reply["result"] |= json.loads(os.environ.get("GREETING", "{}"))
        out.write(line_of(reply))
    elif habit.startswith("always") or request["params"].get("text") == "entity:castor#10":
        out.write(misbehave(reply))
    else:
        out.write(line_of(reply))
    out.flush()
