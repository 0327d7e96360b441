"""JSON-RPC lines: writing requests and reading replies."""

import json
from typing import Any, NoReturn

import msgspec

from entitykit.text import shorten, strict_json

METHOD_NOT_FOUND = -32601
# Escaped in requests, since some languages' line readers split at them.
_OTHER_LINE_BREAKS = "\x85\u2028\u2029"

Outcome = dict[str, Any]
"""How a call ended: `{"result": value}`, `{"error": data}` for a refusal, or `{"crash": message}`.

The crash of a method that the adapter does not have names it in `"missing"`.
"""


class AdapterFault(Exception):
    """The adapter broke the protocol, hung or died. Its process is of no further use."""

    def __init__(self, cause: str, detail: str = "", fix: str = "") -> None:
        super().__init__(f"{cause}: {detail}" if detail else cause)
        self.cause = cause
        self.fix = fix
        self.stderr = ""


class AdapterTimeout(AdapterFault):
    """No whole reply came in time."""


def request_line(number: int, method: str, params: Any) -> bytes:
    line = msgspec.json.encode({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
    for character in "" if line.isascii() else _OTHER_LINE_BREAKS:
        line = line.replace(character.encode(), b"\\u%04x" % ord(character))
    return line + b"\n"


def read_reply(line: bytes, number: int, method: str) -> Outcome:
    def refuse(cause: str, fix: str) -> NoReturn:
        raise AdapterFault(cause, shorten(line.decode(errors="backslashreplace").strip(), 240), fix) from None

    try:
        reply = strict_json.parse(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        refuse("the adapter wrote bytes that are not UTF-8 on stdout", "Encode each reply as UTF-8.")
    except ValueError as error:
        if line.lstrip().startswith(b"{"):
            reason = error.msg if isinstance(error, json.JSONDecodeError) else error
            refuse(f"the adapter wrote a line that is not valid JSON ({reason})", "Write one JSON object a line.")
        refuse(
            "the adapter wrote a line on stdout that is not JSON",
            "Send logs to stderr; stdout is for replies.",
        )
    if not isinstance(reply, dict) or reply.get("jsonrpc") != "2.0" or ("result" in reply) == ("error" in reply):
        refuse(
            "the adapter wrote a line on stdout that is not a JSON-RPC reply",
            'A reply has "jsonrpc": "2.0", "id", and either "result" (null if there is none) or "error". '
            "Send logs to stderr.",
        )
    if "error" in reply and reply.get("id", number) is None:  # JSON-RPC's answer to a request that it cannot read.
        message = reply["error"].get("message") if isinstance(reply["error"], dict) else reply["error"]
        return {"crash": f"the adapter could not read the request: {shorten(str(message))}"}
    if reply.get("id") != number or isinstance(reply["id"], bool):
        raise AdapterFault(
            "the adapter answered with the wrong reply id",
            f"the request had id {number} and the reply has id {shorten(json.dumps(reply.get('id')), 80)}",
            "Answer each request once, in order, and copy its id unchanged.",
        )
    return outcome_of(reply, method)


def outcome_of(reply: dict[str, Any], method: str) -> Outcome:
    """Only an error with a stable code is a refusal. Any other is a crash, and is never the right answer."""
    if "result" in reply:
        return {"result": reply["result"]}
    error = reply.get("error")
    if not isinstance(error, dict):
        return {"crash": f"an error that is not an object: {shorten(json.dumps(error))}"}
    data = error.get("data")
    if isinstance(data, dict) and isinstance(data.get("code"), str):
        return {"error": {"message": error.get("message"), **data}}
    if error.get("code") == METHOD_NOT_FOUND:
        return {"crash": f"the method `{method}` is not implemented", "missing": method}
    return {"crash": shorten(str(error.get("message")))}
