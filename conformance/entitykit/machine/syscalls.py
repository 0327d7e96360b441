"""The system calls on files, and what a stopped one is about to do. All of it is read from `/proc`."""

# ruff: noqa: PTH115, PTH116, PTH118, PTH123
# This runs for each of the adapter's calls, where `pathlib` would double the cost.

import fcntl
import os
import struct
from typing import NamedTuple

from entitykit.machine.seccomp import Stopped, architecture

_AT_FDCWD = -100
_MS_SYNC = 4
_RWF_SYNCS = 2 | 4
_PATH_MAX = 4096
_RECORD_LOCKS = (6, 7, 37, 38)  # F_SETLK, F_SETLKW, and their twins for open file descriptions.


class Syscall(NamedTuple):
    name: str
    kind: str
    arguments: str
    """A letter for each: `f`ile descriptor, `p`ath, `d`irectory of the next path, `m`apped address, or `-`."""
    numbers: tuple[int | None, int | None]
    """On each of seccomp.ARCHITECTURES."""


_TABLE = (
    Syscall("open", "open", "p", (2, None)),
    Syscall("openat", "open", "dp", (257, 56)),
    Syscall("openat2", "open", "dp", (437, 437)),
    Syscall("creat", "create", "p", (85, None)),
    Syscall("read", "read", "f", (0, 63)),
    Syscall("pread", "read", "f", (17, 67)),
    Syscall("readv", "read", "f", (19, 65)),
    Syscall("preadv", "read", "f", (295, 69)),
    Syscall("preadv2", "read", "f", (327, 286)),
    Syscall("getdents", "list", "f", (217, 61)),
    Syscall("stat", "stat", "p", (4, None)),
    Syscall("lstat", "stat", "p", (6, None)),
    Syscall("fstatat", "stat", "dp", (262, 79)),
    Syscall("statx", "stat", "dp", (332, 291)),
    Syscall("access", "stat", "p", (21, None)),
    Syscall("faccessat", "stat", "dp", (269, 48)),
    Syscall("faccessat2", "stat", "dp", (439, 439)),
    Syscall("fstat", "fstat", "f", (5, 80)),
    Syscall("write", "write", "f", (1, 64)),
    Syscall("pwrite", "write", "f", (18, 68)),
    Syscall("writev", "write", "f", (20, 66)),
    Syscall("pwritev", "write", "f", (296, 70)),
    Syscall("pwritev2", "write", "f", (328, 287)),
    Syscall("sendfile", "write", "f", (40, 71)),
    Syscall("splice", "write", "--f", (275, 76)),
    Syscall("copy_file_range", "write", "--f", (326, 285)),
    Syscall("truncate", "resize", "p", (76, 45)),
    Syscall("ftruncate", "resize", "f", (77, 46)),
    Syscall("fallocate", "resize", "f", (285, 47)),
    Syscall("fsync", "sync", "f", (74, 82)),
    Syscall("fdatasync", "sync", "f", (75, 83)),
    Syscall("msync", "sync", "m", (26, 227)),
    Syscall("syncfs", "sync", "", (306, 267)),
    Syscall("sync", "sync", "", (162, 81)),
    Syscall("rename", "rename", "pp", (82, None)),
    Syscall("renameat", "rename", "dpdp", (264, 38)),
    Syscall("renameat2", "rename", "dpdp", (316, 276)),
    Syscall("link", "link", "pp", (86, None)),
    Syscall("linkat", "link", "dpdp", (265, 37)),
    Syscall("symlink", "link", "-p", (88, None)),
    Syscall("symlinkat", "link", "-dp", (266, 36)),
    Syscall("mkdir", "mkdir", "p", (83, None)),
    Syscall("mkdirat", "mkdir", "dp", (258, 34)),
    Syscall("unlink", "remove", "p", (87, None)),
    Syscall("unlinkat", "remove", "dp", (263, 35)),
    Syscall("rmdir", "remove", "p", (84, None)),
    Syscall("flock", "flock", "f", (73, 32)),
    Syscall("fcntl", "lock", "f", (72, 25)),
)
BY_NUMBER = {number: each for each in _TABLE if (number := each.numbers[architecture()]) is not None}
UNSEEN = (425, (206, 0)[architecture()])
"""`io_uring_setup` and `io_setup`. What goes through them cannot be watched; without them, libraries use the above."""


class Decoded:
    """Any of this raises OSError when the call is bad or its thread is gone."""

    def __init__(self, stopped: Stopped) -> None:
        self.syscall = BY_NUMBER[stopped.number]
        self._arguments = stopped.arguments
        self._proc = f"/proc/{stopped.thread}"
        self._by_descriptor = False
        self.paths: list[str] = []
        base = _AT_FDCWD
        for letter, argument in zip(self.syscall.arguments, stopped.arguments, strict=False):
            if letter == "f":
                self._descriptor = _signed(argument)
                self.paths.append(self._opened(self._descriptor))
            elif letter == "d":
                base = _signed(argument)
            elif letter == "p":
                self.paths.append(self._named(base, argument))
            elif letter == "m":
                self.paths.append(self._mapped(argument))

    def kind(self) -> str:
        """Empty for a call that has nothing to do with the disk."""
        name, kind = self.syscall.name, self.syscall.kind
        if kind == "open" and self._open_flags() & (os.O_CREAT | os.O_TRUNC):
            return "create"
        if kind == "stat" and self._by_descriptor:
            return "fstat"
        if name == "flock" and self._arguments[1] & fcntl.LOCK_UN:
            return "unlock"
        if name == "fcntl" and self._arguments[1] not in _RECORD_LOCKS:
            return ""
        if name == "fcntl" and self._memory(self._arguments[2], 1)[0] == fcntl.F_UNLCK:
            return "unlock"
        return "" if name == "msync" and not self._arguments[2] & _MS_SYNC else kind

    def opens_to_read(self) -> bool:
        return self.syscall.kind == "open" and self._open_flags() & os.O_ACCMODE == os.O_RDONLY

    def synced(self) -> int | None:
        """The inode that it syncs, or writes through to the disk; 0 stands for all."""
        if self.syscall.kind == "write":
            asked = self.syscall.name == "pwritev2" and self._arguments[5] & _RWF_SYNCS
            if not (asked or self._description()[1] & os.O_DSYNC):
                return None
        elif self.syscall.kind != "sync":
            return None
        if "f" in self.syscall.arguments:
            return os.stat(f"{self._proc}/fd/{self._descriptor}").st_ino
        return os.stat(self.paths[0]).st_ino if self.paths else 0

    def middle(self) -> int | None:
        """The offset in the file at which a write is half done, if it can be cut there."""
        name, (_, buffer, size, offset, *_) = self.syscall.name, self._arguments
        if "writev" in name:
            size = sum(length for _, length in struct.iter_unpack("QQ", self._memory(buffer, 16 * size)))
        if "write" not in name or size < 2:
            return None
        position, flags = self._description()
        if flags & os.O_APPEND:
            position = os.stat(f"{self._proc}/fd/{self._descriptor}").st_size
        elif name.startswith("p") and offset < 2**63:
            position = offset
        return position + size // 2

    def _open_flags(self) -> int:
        flags = self._arguments[len(self.syscall.arguments)]
        return int.from_bytes(self._memory(flags, 8), "little") if self.syscall.name == "openat2" else flags

    def _description(self) -> tuple[int, int]:
        """The open file's position and flags."""
        with open(f"{self._proc}/fdinfo/{self._descriptor}", "rb", buffering=0) as info:
            words = info.read(200).split()
        return int(words[1]), int(words[3], 8)

    def _opened(self, descriptor: int) -> str:
        link = f"{self._proc}/cwd" if descriptor == _AT_FDCWD else f"{self._proc}/fd/{descriptor}"
        return os.readlink(link).removesuffix(" (deleted)")

    def _named(self, base: int, address: int) -> str:
        path = os.fsdecode(self._memory(address, _PATH_MAX).partition(b"\0")[0]) if address else ""
        self._by_descriptor = not path
        return os.path.normpath(path if path.startswith("/") else os.path.join(self._opened(base), path))

    def _mapped(self, address: int) -> str:
        with open(f"{self._proc}/maps", "rb") as maps:
            for span, *fields in (line.rstrip(b"\n").split(maxsplit=5) for line in maps):
                start, end = (int(edge, 16) for edge in span.split(b"-"))
                if start <= address < end:
                    return os.fsdecode(fields[-1])
        return ""

    def _memory(self, address: int, size: int) -> bytes:
        memory = os.open(f"{self._proc}/mem", os.O_RDONLY)
        try:
            return os.pread(memory, size, address & (2**56 - 1))  # The top byte may be a tag.
        finally:
            os.close(memory)


def _signed(argument: int) -> int:
    """A C `int`."""
    return (argument + 2**31) % 2**32 - 2**31
