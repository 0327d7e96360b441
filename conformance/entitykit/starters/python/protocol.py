"""JSON-RPC: one request a line on stdin, one reply a line on stdout. Log to stderr."""

import json
import sys
import traceback

_methods = {}


class Refusal(Exception):
    """An error that the spec asks for: its stable code, and details such as the `field` at fault."""

    def __init__(self, code, **details):
        super().__init__(code)
        self.data = {"code": code, **details}


class NotWritten(Exception):
    """A stub raises this, and the report lists its method as not implemented."""


def call(method, params):
    if method not in _methods:
        raise NotWritten
    return _methods[method](params)


def answer(method, params):
    """How a call ends, as `{"result": ...}` or `{"error": ...}`."""
    try:
        return {"result": call(method, params)}
    except Refusal as refusal:
        return {"error": {"code": 1, "message": str(refusal), "data": refusal.data}}
    except NotWritten:
        return {"error": {"code": -32601, "message": f"{method} is not written yet"}}
    except Exception as error:
        return _crash(error)


def serve(methods):
    """Answer requests until stdin closes. `methods` maps each name to a function of the params."""
    _methods.update(methods)
    for line in filter(bytes.strip, sys.stdin.buffer):
        request = json.loads(line)
        head = {"jsonrpc": "2.0", "id": request["id"]}
        try:
            reply = json.dumps(head | answer(request["method"], request["params"]), allow_nan=False)
        except (TypeError, ValueError) as error:  # The result is not JSON.
            reply = json.dumps(head | _crash(error))
        print(reply, flush=True)


def _crash(error):
    traceback.print_exc()
    return {"error": {"code": -32603, "message": repr(error)}}
