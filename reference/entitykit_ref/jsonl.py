"""Append-only files of JSON lines, which a crash may have torn anywhere."""

import codecs
import errno
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from entitykit_ref.files import open_if_there

T = TypeVar("T")

_BLOCK = 2**16
# Readers that split on every Unicode line break would cut a row at these.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def append(path: Path, row: Mapping[str, Any]) -> None:
    """Put one row on disk, on a line of its own even when the last line was never ended."""
    line = json.dumps(row, ensure_ascii=False).translate(_LINE_BREAKS).encode() + b"\n"
    with path.open("a+b", buffering=0) as file:
        file.seek(max(file.tell() - 1, 0))
        if file.read(1) not in (b"", b"\n"):
            line = b"\n" + line
        # One call, since another program's row could come between two.
        if file.write(line) != len(line):
            raise OSError(errno.ENOSPC, "There was room for only a part of the row", str(path))
        os.fsync(file.fileno())


def newest_first(path: Path, decoder: msgspec.json.Decoder[T]) -> Iterator[T]:
    """The rows that `decoder` accepts, from the end of the file. Any other line is skipped."""
    for lines in _blocks_from_end(path):
        for line in reversed(lines):
            try:
                yield decoder.decode(line)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                continue


def _blocks_from_end(path: Path) -> Iterator[list[bytes]]:
    """Whole lines, a block at a time, so that time and memory depend only on how far the caller reads."""
    if not (file := open_if_there(path)):
        return
    with file:
        end = file.seek(0, os.SEEK_END)
        cut_line = b""
        while end:
            start = file.seek(max(end - max(_BLOCK, len(cut_line)), 0))
            cut_line, *lines = (file.read(end - start) + cut_line).split(b"\n")
            yield lines
            end = start
        yield [cut_line.removeprefix(codecs.BOM_UTF8)]
