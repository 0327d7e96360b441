"""A variation that shows windows, chunks and compaction: history that must not matter, in files of JSON lines."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from entitykit.cases.trial import Failure, Peer, Trial
from entitykit.cases.variations.base import Variation

DENSE = "星é😀" * 7
"""Text for ballast in which most bytes are inside a character."""

_ASCII = bytes(range(128))
_DELICATE = re.compile(rb"[\x80-\xbf]|(?<=\r)\n")
"""A byte before which a cut splits a character or a line end."""


def aligned(entries: Iterable[bytes], block: int, fill: bytes = b" ") -> bytes:
    """The entries, each led by so much `fill` that a multiple of `block` falls inside a character or a CRLF of it.

    The whole is a multiple of `block` too, so a reader of such chunks meets these places from either end.
    """
    parts, size = [], 0
    for number, entry in enumerate(entries):
        cut = entry.rfind(b"\r\n", 0, -1) + 1 if number % 3 == 0 else 0
        if not cut and not entry.isascii():
            cut = len(entry) - len(entry.lstrip(_ASCII)) + 1
        cut = cut or len(entry) - 1
        parts += [fill * (-(size + cut) % block), entry]
        size += len(parts[-2]) + len(entry)
    return b"".join([*parts, (fill * block + b"\n")[-(-size % block or block) :]])


class Buried(Variation):
    """Each of these files gets `size` bytes of other rows before the case's own, and as many after.

    `rows` maps a file's name to a function that gives its n-th row of ballast. `size` is a multiple of every chunk size
    that should be tried: the case's own rows lie across that offset, counted from either end, at a byte that shifts
    from case to case.
    """

    def __init__(self, rows: Mapping[str, Callable[[int], Any]], size: int = 2**20) -> None:
        self.addition = f"with {size / 2**20:g} MiB of other rows before and after its own in {' and '.join(rows)}"
        self._size = size
        self._rows = rows
        self._stock: dict[tuple[str, int], bytes] = {}
        self._added: dict[Path, tuple[bytes, bytes]] = {}
        self._shift = 0

    def begin(self, trial: Trial, sent: Sequence[Any]) -> bool:
        self._added.clear()
        self._shift += 1
        return True

    def put(self, path: Path, content: bytes) -> None:
        if path.name in self._rows and len(content) < self._size // 2:
            places = [match.start() for match in _DELICATE.finditer(content)] or range(len(content) or 1)
            cut = places[self._shift * 7919 % len(places)]
            before = b"" if content.startswith(BOM_UTF8) else self._ballast(path.name, 0, self._size - cut)
            torn = content and not content.endswith(b"\n")
            after = b"" if torn else self._ballast(path.name, 1, self._size - (len(content) - cut))
            self._added[path] = before, after
            content = before + content + after
        else:
            self._added.pop(path, None)
        path.write_bytes(content)

    def seen(self, path: Path, content: bytes) -> bytes:
        before, after = self._added.get(path, (b"", b""))
        own = content.find(after[:200], len(before))
        if not content.startswith(before) or own < 0 or not content.startswith(after, own):
            raise Failure(f"{path.name} no longer has all the rows that it had, as they were")
        return content[len(before) : own] + content[own + len(after) :]

    def end(self, peer: Peer) -> None:
        for path in self._added:
            if path.is_file():
                self.seen(path, path.read_bytes())

    def _ballast(self, name: str, side: int, size: int) -> bytes:
        """Whole rows, the last of them padded with spaces to make exactly `size` bytes."""
        if (name, side) not in self._stock:
            stock = bytearray()
            for number in count(side * 10**6):
                stock += msgspec.json.encode(self._rows[name](number)) + b"\n"
                if len(stock) > self._size:
                    break
            self._stock[name, side] = bytes(stock)
        rows = self._stock[name, side]
        return rows[: rows.rindex(b"\n", 0, size)].ljust(size - 1) + b"\n"
