"""What the runner and the supervisor say to each other."""

from errno import EACCES, EIO, EMFILE, ENOSPC
from typing import NamedTuple

from entitykit.machine.snapshots import Tree

CHANGES = {"create", "write", "resize", "sync", "rename", "link", "mkdir", "remove", "tidy"}
"""The kinds of call that change what is on disk. To `tidy` is to remove what the same request made."""

ON_DATA = {"read", "write", "resize", "sync", "rename"}
"""The kinds of call that show that data is kept in files, and not only that a directory is looked at."""

FAILS = {
    ENOSPC: {"create", "write", "resize", "sync", "rename", "link", "mkdir"},
    EIO: CHANGES - {"tidy"} | {"open", "read", "list", "stat", "fstat", "flock"},
    EACCES: {"open", "create", "stat", "rename", "link", "mkdir", "remove"},
    EMFILE: {"open", "create"},
}
"""The kinds of call that each error can befall. Nothing fails that gives up a lock, since nobody could mend that."""


class Place(NamedTuple):
    """One of a request's calls: that of this kind which has `earlier` ones of the kind before it."""

    kind: str
    earlier: int


class Fault(NamedTuple):
    place: Place
    errno: int
    lasting: bool = False
    """Every later call fails too, if the error can befall it."""
    short: bool = False
    """The write at `place` does not fail, but takes only half of its bytes. Only writes fail after that."""


class Orders(NamedTuple):
    """What the supervisor is to do until it is asked for its report."""

    directory: str
    unwatched: frozenset[str] = frozenset()
    fault: Fault | None = None
    hold: Place | None = None
    snapshots: bool = False


class FileCall(NamedTuple):
    place: Place
    name: str
    """The system call's."""
    path: str
    """Relative to the directory."""
    target: str = ""
    """The new name, in a rename or a link."""
    staged: str = ""
    """What the supervisor did to it: the error's name, `short` or `held`."""
    synced: int | None = None
    """The inode that it syncs, or writes through to the disk; 0 stands for all."""
    before: Tree | None = None

    @property
    def site(self) -> tuple[str, str]:
        return self.place.kind, self.path


class Report(NamedTuple):
    calls: list[FileCall]
    after: Tree | None = None
    trouble: str = ""
    """Why there are no snapshots, although they were ordered."""
