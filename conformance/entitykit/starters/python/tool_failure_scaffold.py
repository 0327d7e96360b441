"""Makes tools of a request's scripts."""

import json
import time
from concurrent import futures
from dataclasses import make_dataclass
from pathlib import Path

ERRORS = {
    "timeout": futures.TimeoutError,
    "connection": ConnectionError,
    "file": FileNotFoundError,
    "key": LookupError,
    "argument": TypeError,
    "value": ValueError,
    "memory": MemoryError,
    "end": StopIteration,
    "cancelled": futures.CancelledError,
    "abort": SystemExit,
}


def with_tools(rule):
    """Gives the rule the tools by name. Each is a function of a call's `arguments`."""
    return lambda params: rule(params, {name: _tool(script) for name, script in params["tools"].items()})


def _tool(script):
    def tool(arguments):
        time.sleep(script.get("sleeps", 0))
        if "log" in script:
            with Path(script["log"]).open("a") as file:
                file.write(json.dumps(arguments) + "\n")
        if "raises" in script:
            raise ERRORS.get(script.get("kind"), RuntimeError)(script["raises"])
        if "returns_record" in script:
            return make_dataclass("Record", script["returns_record"])(**script["returns_record"])
        if "returns_path" in script:
            return Path(script["returns_path"])
        return script["returns"]

    return tool
