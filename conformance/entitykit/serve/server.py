"""The adapter's side of the protocol. It needs only the standard library, so any Python adapter can use it."""

import json
import os
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from entitykit.contract import PROTOCOL_VERSION, SCRATCH_VARIABLE
from entitykit.profiles import PROFILES

REFUSED = 1
PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603

Method = Callable[..., Any]
Reply = dict[str, Any]


class Refusal(Exception):
    """Raise this from a method to refuse a call with one of the spec's stable codes."""

    def __init__(self, code: str, message: object = "", **details: Any) -> None:
        super().__init__(str(message) or code)
        self.data = {"code": code, **details}


class Unavailable(Exception):
    """There is nothing to serve, for a reason that the message gives in full."""


@dataclass
class Offer:
    """What an adapter has: profiles with their capabilities, and methods that take params as keywords."""

    profiles: dict[str, list[str]] = field(default_factory=dict)
    methods: dict[str, Method] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    runs_on: str = ""

    def __or__(self, other: "Offer") -> "Offer":
        return Offer(self.profiles | other.profiles, self.methods | other.methods, self.notes + other.notes)


def serve(name: str, version: str, load: Callable[[Sequence[str]], Offer]) -> None:
    """Answer requests until stdin closes. `load` gets the profiles that the runner wants."""
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    # Whatever the served code prints or reads, even from C or a child process, stays off the protocol.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout = sys.stderr
    if os.access(scratch := os.environ.get(SCRATCH_VARIABLE, ""), os.W_OK):
        tempfile.tempdir = scratch
    server = _Server(name, version, load)
    with suppress(BrokenPipeError), replies:  # Nobody is left to answer.
        for line in requests:
            if line.strip() and (reply := server.answer(line)):
                replies.write(reply.encode() + b"\n")
                replies.flush()


class _Server:
    def __init__(self, name: str, version: str, load: Callable[[Sequence[str]], Offer]) -> None:
        self._identity = {"protocol": PROTOCOL_VERSION, "name": name, "version": version}
        self._load = load
        self._methods: dict[str, Method] = {}

    def answer(self, line: bytes) -> str | None:
        try:
            request = json.loads(line)
        except (ValueError, RecursionError) as error:
            return _encode(None, _error(PARSE_ERROR, f"the request is not JSON: {error}"))
        if not isinstance(request, dict) or not isinstance(request.get("method"), str):
            return _encode(None, _error(INVALID_REQUEST, "a request is an object with a method"))
        reply = self._perform(request)
        return _encode(request["id"], reply) if "id" in request else None

    def _perform(self, request: Mapping[str, Any]) -> Reply:
        try:
            if request["method"] != "hello" and not self._methods:
                self._hello()
            method = self._hello if request["method"] == "hello" else self._methods.get(request["method"])
            if method is None:
                return _error(METHOD_NOT_FOUND, f"no method {request['method']}")
            if not isinstance(params := request.get("params", {}), dict):
                return _error(INVALID_PARAMS, "params must be an object")
            return {"result": method(**params)}
        except Refusal as refusal:
            return {"error": {"code": REFUSED, "message": str(refusal), "data": refusal.data}}
        except Unavailable as error:
            return _error(INTERNAL_ERROR, str(error))
        except (Exception, SystemExit) as error:
            if violation := _bad_params(request):
                return _error(INVALID_PARAMS, f"invalid params: {violation}")
            return _error(INTERNAL_ERROR, describe(error))

    def _hello(self, profiles: Sequence[str] = tuple(PROFILES), **_: Any) -> dict[str, Any]:
        offer = self._load(profiles)
        self._methods = {**offer.methods, "threads": self._threads}
        runs_on = {"runs_on": offer.runs_on} if offer.runs_on else {}
        return {**self._identity, "profiles": offer.profiles, "notes": offer.notes, **runs_on}

    def _threads(self, lanes: list[list[dict[str, Any]]]) -> list[list[Reply]]:
        replies: list[list[Reply]] = [[] for _ in lanes]
        start = threading.Barrier(len(lanes))

        def run(index: int) -> None:
            start.wait()
            replies[index] = [self._perform(request) for request in lanes[index]]

        threads = [threading.Thread(target=run, args=(index,)) for index in range(len(lanes))]
        usual = sys.getswitchinterval()
        sys.setswitchinterval(1e-5)  # Frequent switches bring out races that the default 5 ms hides.
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        finally:
            sys.setswitchinterval(usual)
        return replies


def _bad_params(request: Mapping[str, Any]) -> str | None:
    """Asked only after a crash, since loading the schemas takes longer than most runs' calls together."""
    try:
        from entitykit.contract.schemas import exchange_violation
    except ImportError:  # An adapter may run where the kit's dependencies are not installed.
        return None
    return exchange_violation(request["method"], {"params": request.get("params", {})})


def describe(error: BaseException) -> str:
    """An exception in one line, with the place in the served code that raised it."""
    own = (str(Path(__file__).parents[1]) + os.sep, str(Path(os.__file__).parent) + os.sep, "<")
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(own) or "site-packages" in frame.filename.removeprefix(own[0])
    ]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"


def _error(code: int, message: str) -> Reply:
    return {"error": {"code": code, "message": message}}


def _encode(number: Any, reply: Reply) -> str:
    try:
        return json.dumps({"jsonrpc": "2.0", "id": number, **reply}, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        failure = _error(INTERNAL_ERROR, f"the result is not JSON: {error}")
        return json.dumps({"jsonrpc": "2.0", "id": number, **failure})
