"""Variations that show what one call leaves behind for the next: a cache, a shared object, a leak."""

import os
import time
from codecs import BOM_UTF8
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from entitykit.cases.matching import differences
from entitykit.cases.trial import Failure, Peer, Trial
from entitykit.cases.variations.base import Variation
from entitykit.wire.messages import Outcome

_SIZE = 4000
_MODIFIED = 1_790_000_000


def rewrite(path: Path, content: bytes, changed: dict[Path, int]) -> None:
    """Write in place, and always leave the same modification time. `changed` keeps each file's last change time."""
    path.write_bytes(content)
    os.utime(path, (_MODIFIED, _MODIFIED))
    # Nobody can set a file's change time, so a cache may rely on it. It moves only with the kernel's tick.
    while path.stat().st_ctime_ns == changed.get(path):
        time.sleep(0.001)
        os.utime(path, (_MODIFIED, _MODIFIED))
    changed[path] = path.stat().st_ctime_ns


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
        rewrite(path, self._padding[path] + content, self._changed)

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


class Insistent(Variation):
    """Each call that is refused is made `times` times, and fifteen times as often under `--thorough`."""

    def __init__(self, times: int = 70) -> None:
        self._usual = self._times = times

    def begin(self, trial: Trial, sent: Sequence[Any]) -> bool:
        self._times = self._usual * (15 if trial.thorough else 1)
        self.addition = f"when each refused call, of this case and those before it, is made {self._times} times"
        return True

    def ask(self, peer: Peer, method: str, params: dict[str, Any]) -> Outcome:
        outcome = peer.poll(method, params)
        for _ in range(self._times - 1):
            if "error" not in outcome:
                break
            outcome = peer.poll(method, params)
        return outcome


class Careless(Variation):
    """Each call is made twice with the param `careless`, so that the caller has spoilt the first call's objects."""

    addition = "for a caller that goes on using what it passed in and got back"

    def ask(self, peer: Peer, method: str, params: dict[str, Any]) -> Outcome:
        peer.poll(method, {**params, "careless": True})
        return peer.poll(method, {**params, "careless": True})
