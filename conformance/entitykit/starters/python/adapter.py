"""An entitykit adapter: one JSON-RPC request a line on stdin, one reply a line on stdout. Log to stderr."""

import json
import sys

from identity import Refusal, default_identity

METHODS = {
    "hello": lambda **_: {"protocol": 1, "name": "my-python-port", "profiles": {"identity": []}},
    "default_identity": default_identity,
    # Next, in this order. `entitykit explain identity` lists their rules.
    # "parse_identity_ref", "identity_ref", "read_run_identity_ref", "stamp_run_identity_ref",
    # "identity_fingerprint", "read_identity", "identity_at_rev", "identity_change_cue"
}


def answer(method, params):
    if method not in METHODS:
        return {"error": {"code": -32601, "message": f"{method} is not written yet"}}
    try:
        return {"result": METHODS[method](**params)}
    except Refusal as refusal:
        return {"error": {"code": 1, "message": str(refusal), "data": refusal.data}}
    except Exception as error:
        return {"error": {"code": -32603, "message": repr(error)}}


for line in sys.stdin.buffer:
    request = json.loads(line)
    reply = answer(request["method"], request["params"])
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
