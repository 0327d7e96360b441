"""Variations that show a stale or wrongly keyed cache."""

import os
import time
from codecs import BOM_UTF8
from collections.abc import Collection
from pathlib import Path
from typing import Any

from entitykit.cases.matching import differences
from entitykit.cases.trial import Failure, Peer
from entitykit.cases.variations.base import Variation
from entitykit.wire.messages import Outcome

_SIZE = 4000
_MODIFIED = 1_790_000_000


class SameHome(Variation):
    """Each case gets the path of the one before, and its JSON files their size and modification time."""

    addition = "in a home made again at the path of the last, whose files had the same size and modification time"

    def __init__(self) -> None:
        self._padding: dict[Path, bytes] = {}
        self._changed: dict[Path, int] = {}

    def directory(self, number: int) -> str:
        return "home"

    def put(self, path: Path, content: bytes) -> None:
        pads = path.suffix in (".json", ".jsonl") and content.lstrip().startswith(b"{") and BOM_UTF8 not in content
        self._padding[path] = b" " * (_SIZE - len(content)) if pads else b""
        path.write_bytes(self._padding[path] + content)
        os.utime(path, (_MODIFIED, _MODIFIED))
        # Nobody can set a file's change time, so a cache may rely on it. It moves only with the kernel's tick.
        while path.stat().st_ctime_ns == self._changed.get(path):
            time.sleep(0.001)
            os.utime(path, (_MODIFIED, _MODIFIED))
        self._changed[path] = path.stat().st_ctime_ns

    def seen(self, path: Path, content: bytes) -> bytes:
        return content.removeprefix(self._padding.get(path, b""))


class Repeated(Variation):
    """Each call of a method that changes nothing is made twice, and both answers must be the same."""

    addition = "when each call that only reads is made twice"

    def __init__(self, *methods: str) -> None:
        self._methods: Collection[str] = methods

    def ask(self, peer: Peer, method: str, params: dict[str, Any]) -> Outcome:
        first = peer.poll(method, params)
        if method in self._methods:
            second = peer.poll(method, params)
            if "error" in first and "error" in second:
                return second
            if first != second:
                raise Failure(f"the second `{method}` answered otherwise", differences(first, second))
        return first
