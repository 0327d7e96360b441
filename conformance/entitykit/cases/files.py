"""Writes a case's files, and reads back what the implementation left, with no help from it."""

import base64
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from entitykit.cases.matching import ABSENT, Difference, differences, render
from entitykit.cases.templates import BadCase
from entitykit.text import strict_json

MAX_FILE_BYTES = 64 * 2**20


def json_bytes(value: Any) -> bytes:
    """One line of JSON with `, ` and `: ` as separators. `$raw` text goes in unchecked."""
    if isinstance(value, dict):
        return b"{%b}" % b", ".join(json_bytes(key) + b": " + json_bytes(item) for key, item in value.items())
    if isinstance(value, list):
        return b"[%b]" % b", ".join(map(json_bytes, value))
    return msgspec.json.encode(value)


def content_bytes(content: Any) -> bytes:
    match content:
        case str():
            return content.encode()
        case list():
            return b"".join(map(content_bytes, content))
        case {"text": str(text)}:
            return text.encode()
        case {"json": value}:
            return json_bytes(value).ljust(min(content.get("size", 0), MAX_FILE_BYTES))
        case {"jsonl": rows}:
            return b"".join(json_bytes(row) + b"\n" for row in rows)
        case {"base64": text}:
            return base64.b64decode(text, validate=True)
    raise BadCase(f"{render(content)} is not a file's content")


def parse_json(content: bytes) -> Any:
    """The value, or a note that matches no expected value."""
    try:
        return strict_json.parse(content.decode())
    except ValueError as error:
        return {"(not JSON)": str(error), "text": content.decode(errors="backslashreplace")}


def parse_lines(content: bytes) -> list[Any]:
    """The value of each line that is not blank; the last line must be ended too."""
    *lines, tail = content.split(b"\n")
    rows = [parse_json(line) for line in lines if line.strip()]
    return [*rows, {"(no line feed after)": tail.decode(errors="backslashreplace")}] if tail else rows


def read(path: Path) -> Any:
    """What is at `path`: a file's bytes, `{"link": target}`, `{"dir": names}` or ABSENT."""
    if path.is_symlink():
        return {"link": str(path.readlink())}
    if path.is_dir():
        return {"dir": sorted(child.name for child in path.iterdir())}
    if not path.is_file():
        return ABSENT
    with path.open("rb") as file:
        return file.read(min(os.fstat(file.fileno()).st_size, MAX_FILE_BYTES))


class Home:
    """The directory of one case."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._written: dict[Path, Any] = {path: {"dir": []}}

    def write(self, files: dict[str, Any]) -> None:
        for name, content in files.items():
            path = self._locate(name)
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            match content:
                case None:
                    pass
                case {"link": target}:
                    path.symlink_to(target)
                case {"dir": _}:
                    path.mkdir()
                case _:
                    self._put(path, content_bytes(content))
                    if isinstance(content, dict) and content.get("executable"):
                        path.chmod(0o755)
        self._written = self._tree(self.path)

    def differences(self, files: dict[str, Any]) -> Iterator[Difference]:
        for name, expected in files.items():
            path = self.path if name == "." else self._locate(name)
            found = self._get(path)
            match expected, found:
                case {"unchanged": True}, _:
                    yield from self._changes(path)
                case {"json": value}, bytes():
                    yield from differences(value, parse_json(found), name)
                case {"jsonl": rows}, bytes():
                    yield from differences(rows, parse_lines(found), name)
                case {"appended": rows}, bytes():
                    yield from _appended(name, self._written.get(path, b""), found, rows)
                case {"text": text}, bytes():
                    yield from differences(text, _shown(found), name)
                case _:
                    yield from differences(ABSENT if expected is None else expected, _shown(found), name)

    def _changes(self, top: Path) -> Iterator[Difference]:
        now = self._tree(top)
        for path in sorted({*now, *(path for path in self._written if path.is_relative_to(top))}):
            before, after = self._written.get(path, ABSENT), now.get(path, ABSENT)
            if before != after:
                name = f"{path.relative_to(self.path)} (must not change)"
                yield Difference(name, render(_shown(before)), render(_shown(after)))

    def _locate(self, name: str) -> Path:
        path = self.path / name
        if path.name == ".." or not path.parent.resolve().is_relative_to(self.path):
            raise BadCase(f"the path {json.dumps(name)} leads outside the case's directory")
        return path

    def _put(self, path: Path, content: bytes) -> None:
        path.write_bytes(content)

    def _get(self, path: Path) -> Any:
        return read(path)

    def _tree(self, top: Path) -> dict[Path, Any]:
        found = self._get(top)
        tree = {} if found is ABSENT else {top: found}
        for name in found.get("dir", ()) if isinstance(found, dict) else ():
            tree.update(self._tree(top / name))
        return tree


def _shown(found: Any) -> Any:
    return found.decode(errors="backslashreplace") if isinstance(found, bytes) else found


def _appended(name: str, before: bytes, after: bytes, rows: Any) -> Iterator[Difference]:
    kept = before if before.endswith(b"\n") or not before else before + b"\n"
    if after == before or after.startswith(kept):
        yield from differences(rows, parse_lines(after[len(kept) :]), f"{name} (new rows)")
    else:
        wanted = f"{render(_shown(kept))} and then the new rows"
        yield Difference(f"{name} (earlier lines)", wanted, render(_shown(after)))
