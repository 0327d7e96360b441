"""The tools that `tool-failure` cases describe, as Python functions. Any Python adapter can use them."""

import json
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import make_dataclass
from pathlib import Path, PurePosixPath
from typing import Any

Script = dict[str, Any]


class _KeyError(KeyError):
    __str__ = Exception.__str__  # Without the quotes.


_KINDS: dict[str, type[BaseException]] = {
    "timeout": TimeoutError,
    "connection": ConnectionResetError,
    "file": FileNotFoundError,
    "key": _KeyError,
    "argument": TypeError,
    "value": ValueError,
    "memory": MemoryError,
    "end": StopIteration,
    "cancelled": CancelledError,
    "abort": SystemExit,
}


def scripted_tools(scripts: dict[str, Script]) -> dict[str, Callable[..., object]]:
    return {name: _tool(script) for name, script in scripts.items()}


def _tool(script: Script) -> Callable[..., object]:
    def tool(**arguments: Any) -> object:
        if "sleeps" in script:
            time.sleep(script["sleeps"])
        if "log" in script:
            with Path(script["log"]).open("a", encoding="utf-8") as log:
                log.write(json.dumps(arguments) + "\n")
        if "raises" in script:
            raise _KINDS.get(script.get("kind", ""), RuntimeError)(script["raises"])
        if "returns_record" in script:
            fields = script["returns_record"]
            return make_dataclass("Record", list(fields))(**fields)
        if "returns_path" in script:
            return PurePosixPath(script["returns_path"])
        return script["returns"]

    return tool
