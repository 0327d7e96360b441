"""Copies of a directory, held in memory."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MAX_BYTES = 32 * 2**20
_LOOKS = 20


class Node(NamedTuple):
    inode: int
    mode: int
    modified: int
    content: bytes
    """A link's is its target, and a directory's is empty."""


Tree = dict[str, Node]
"""By path, parents first. The directory itself is `.`."""


class NoSnapshot(Exception):
    """The message says why."""


class Camera:
    """Takes snapshots of one directory. Until it is closed, an inode's number means one file in them all."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._pins: dict[int, int] = {}
        self._contents: dict[bytes, bytes] = {}

    def snapshot(self) -> Tree:
        """Another thread's call may still be under way, so it looks until it sees the same twice."""
        last = None
        for _ in range(_LOOKS):
            with suppress(FileNotFoundError):
                self._room = MAX_BYTES
                if (tree := dict(self._walk("."))) == last:
                    return tree
                last = tree
        raise NoSnapshot("its files keep changing between its calls")

    def close(self) -> None:
        while self._pins:
            os.close(self._pins.popitem()[1])

    def _walk(self, name: str) -> Iterator[tuple[str, Node]]:
        path = self.directory / name
        status = path.lstat()
        if status.st_ino not in self._pins:
            self._pins[status.st_ino] = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        self._room -= status.st_size
        if self._room < 0:
            raise NoSnapshot(f"its files are larger than {MAX_BYTES >> 20} MiB")
        if stat.S_ISDIR(status.st_mode):
            yield name, Node(status.st_ino, status.st_mode, 0, b"")
            for child in sorted(os.listdir(path)):  # noqa: PTH208
                yield from self._walk(f"{name}/{child}".removeprefix("./"))
        elif stat.S_ISLNK(status.st_mode):
            yield name, Node(status.st_ino, status.st_mode, 0, bytes(path.readlink()))
        elif stat.S_ISREG(status.st_mode):
            content = path.read_bytes()
            content = self._contents.setdefault(content, content)
            yield name, Node(status.st_ino, status.st_mode, status.st_mtime_ns, content)


def restore(tree: Tree, directory: Path) -> None:
    """Fill an empty directory."""
    made: dict[int, Path] = {}
    for name, node in tree.items():
        path = directory / name
        if stat.S_ISDIR(node.mode):
            path.mkdir(stat.S_IMODE(node.mode) | stat.S_IRWXU, exist_ok=True)
        elif stat.S_ISLNK(node.mode):
            path.symlink_to(os.fsdecode(node.content))
        elif made.setdefault(node.inode, path) != path:
            path.hardlink_to(made[node.inode])
        else:
            path.write_bytes(node.content)
            path.chmod(stat.S_IMODE(node.mode))
            os.utime(path, ns=(node.modified, node.modified))
