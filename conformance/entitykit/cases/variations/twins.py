"""A variation that shows folding, normalising, escaping and cutting: ids that are nearly equal."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from entitykit.cases.trial import Peer, Trial
from entitykit.cases.variations.base import Variation
from entitykit.wire.messages import Outcome

FAMILIES = {
    "normal form": (
        "\u00e9\u00c5",
        "e\u0301\u00c5",
        "\u00e9A\u030a",
        "e\u0301A\u030a",
        "\u00e9\u212b",
        "e\u0301\u212b",
    ),
    "compatibility form": ("fi1", "\ufb011", "fi\uff11", "\ufb01\uff11", "fi\u00b9", "\ufb01\u00b9"),
    "letter case": ("kiss", "KISS", "Kiss", "ki\u00df", "\u212aiss", "k\u0131ss"),
    "escaping": ("&<>", "&amp;<>", "&&lt;>", "%26<>", "&<&gt;", "&%3C>"),
    "wildcards": ("a_b", "a%b", "a*b", "a.b", "a?b", "aab"),
    "inner spaces": ("a b", "a  b", "a\u00a0b", "a\u3000b", "a\u200bb", "ab"),
    "accents": ("e", "\u00e9", "\u00e8", "\u00ea", "\u00eb", "\u0113"),
    "digits past 2^53": tuple(str(2**53 + step) for step in range(6)),
    "their last character": tuple("x" * 120 + last for last in "abcdef"),
}
"""Texts that some library takes for one. None has a comma, a quote or anything that JSON must escape."""

_PLAIN = re.compile(r"[\w-]+", re.ASCII)


class Twins(Variation):
    """The ids that a case has under these keys become twins of each other, in the same order, wherever they stand.

    Name only keys whose values the spec treats as opaque. A case with an id that is odd already is left out.
    """

    rehearses = True

    def __init__(self, *keys: str, families: Sequence[str] = tuple(FAMILIES)) -> None:
        self._keys = keys
        self._families = families
        self._turn = 0
        self._twins: dict[str, str] = {}

    def begin(self, trial: Trial, sent: Sequence[Any]) -> bool:
        ids = sorted(set(self._ids(sent)))
        if not ids or not all(map(_PLAIN.fullmatch, ids)):
            return False
        self._turn += 1
        family = self._families[self._turn % len(self._families)]
        members = FAMILIES[family]
        twins = sorted(
            f"tw{number // len(members)}-{members[(number + self._turn) % len(members)]}-in"
            for number in range(len(ids))
        )
        self._twins = dict(zip(ids, twins, strict=True))
        shown = ", ".join(f"{plain} as {json.dumps(twin)}" for plain, twin in list(self._twins.items())[:3])
        self.addition = f"with ids that differ only in {family} ({shown})"
        return True

    def ask(self, peer: Peer, method: str, params: dict[str, Any]) -> Outcome:
        outcome: Outcome = _each_text(peer.poll(method, self.content(params)), self._plain, keys=True)
        return outcome

    def content(self, content: Any) -> Any:
        return _each_text(content, lambda text: self._twins.get(text, text), keys=False)

    def seen(self, path: Path, content: bytes) -> bytes:
        for plain, twin in self._twins.items():
            for spelling in (twin, json.dumps(twin)[1:-1]):
                content = content.replace(spelling.encode(), plain.encode())
        return content

    def _plain(self, text: str) -> str:
        for plain, twin in self._twins.items() if "tw" in text else ():
            text = text.replace(twin, plain)
        return text

    def _ids(self, value: Any, named: bool = False) -> Iterator[str]:
        if isinstance(value, dict):
            for key, item in value.items():
                yield from self._ids(item, key in self._keys)
        elif isinstance(value, list):
            for item in value:
                yield from self._ids(item, named)
        elif named and isinstance(value, str):
            yield value


def _each_text(value: Any, change: Callable[[str], str], *, keys: bool) -> Any:
    if isinstance(value, dict):
        return {change(key) if keys else key: _each_text(item, change, keys=keys) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_text(item, change, keys=keys) for item in value]
    return change(value) if isinstance(value, str) else value
