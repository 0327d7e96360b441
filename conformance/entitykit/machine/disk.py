"""The crash model of `spec/machine.md`: what is sure to be on disk, and what a power loss may make of the rest."""

import posixpath
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from entitykit.machine.calls import FileCall
from entitykit.machine.snapshots import Node, Tree

SECTOR = 512

Names = dict[str, int]


def _middle(old: bytes, new: bytes) -> int:
    """Half way through what changed. Within the old bytes, a sector is written whole or not at all."""
    if new.startswith(old):
        return (len(old) + len(new)) // 2
    sectors = range(0, max(len(old), len(new)), SECTOR)
    changed = [at for at in sectors if old[at : at + SECTOR] != new[at : at + SECTOR]]
    return min(changed[len(changed) // 2], len(new) // SECTOR * SECTOR)


def _torn(old: bytes, new: bytes) -> bytes:
    middle = _middle(old, new)
    return new[:middle] + old[middle:]


def _reordered(old: bytes, new: bytes) -> bytes:
    middle = _middle(old, new) // SECTOR * SECTOR
    return old.ljust(middle, b"\0")[:middle] + new[middle:]


DAMAGE: dict[str, Callable[[bytes, bytes], bytes]] = {
    "dropped": lambda old, new: old,
    "cut short": _torn,
    "left as zeros": lambda old, new: old.ljust(len(new), b"\0"),
    "written only in its later part": _reordered,
}
"""From a file's synced bytes and its latest ones, what may be found."""


class Loss(NamedTuple):
    names: int = 0
    """How many of the latest changes of names are undone."""
    files: tuple[int, ...] = ()
    damage: str = "dropped"


@dataclass(frozen=True)
class Disk:
    """A directory at one moment."""

    history: tuple[Names, ...]
    """The names after each change of them."""
    latest: dict[int, Node]
    synced: dict[int, bytes]
    settled: int = 0
    """The place in the history up to which it is on disk."""
    named_at: dict[int, int] = field(default_factory=dict)
    """For an inode, the last place in the history at which it got a name, or its entries changed."""
    written_through: frozenset[int] = frozenset()

    @classmethod
    def holding(cls, tree: Tree) -> "Disk":
        nodes = {node.inode: node for node in tree.values()}
        return cls((_names(tree),), nodes, {inode: node.content for inode, node in nodes.items()})

    def showing(self, tree: Tree) -> "Disk":
        """A file that is first seen with bytes in it was written elsewhere, where its syncs were not watched."""
        seen = Disk.holding(tree)
        through = {inode: seen.synced[inode] for inode in self.written_through & seen.synced.keys()}
        disk = replace(self, latest=self.latest | seen.latest, synced=seen.synced | self.synced | through)
        before, now, place = self.history[-1], seen.history[0], len(self.history)
        if before != now:
            changed = {path for path in before | now if before.get(path) != now.get(path)}
            touched = [now.get(name) for path in changed for name in (path, posixpath.dirname(path) or ".")]
            named_at = self.named_at | {inode: place for inode in touched if inode}
            gone = [before[path] for path in changed if path not in now]
            removal = len(gone) == len(changed) and any(self.named_at.get(each, 0) <= self.settled for each in gone)
            settled = place if removal else self.settled
            disk = replace(disk, history=(*self.history, now), named_at=named_at, settled=settled)
        return disk

    def after(self, call: FileCall) -> "Disk":
        if call.synced is None:
            return self
        inodes = self.latest.keys() & {call.synced} if call.synced else self.latest.keys()
        return replace(
            self,
            synced=self.synced | {inode: self.latest[inode].content for inode in inodes},
            settled=max([self.settled, *(self.named_at.get(inode, 0) for inode in inodes)]),
            written_through=self.written_through | ({call.synced} if call.place.kind == "write" else set()),
        )

    def losses(self) -> Iterator[Loss]:
        """The worst come first, and those with one cause last."""
        pending, dirty = len(self.history) - 1 - self.settled, self._dirty()
        if dirty:
            yield from (Loss(0, dirty, damage) for damage in DAMAGE)
        yield from (Loss(names, dirty) for names in range(pending, 0, -1))
        yield from self.single_losses()

    def single_losses(self, damage: str = "dropped") -> Iterator[Loss]:
        yield from (Loss(0, (inode,), damage) for inode in self._dirty())
        yield from (Loss(names) for names in range(1, len(self.history) - self.settled))

    def left_by(self, loss: Loss) -> Tree:
        def node(inode: int) -> Node:
            latest = self.latest[inode]
            if inode not in loss.files:
                return latest
            return latest._replace(content=DAMAGE[loss.damage](self.synced[inode], latest.content))

        return {path: node(inode) for path, inode in self.history[-1 - loss.names].items()}

    def explain(self, loss: Loss) -> str:
        """The sync that would have prevented it."""
        now, causes = self.history[-1], []
        for path, inode in now.items():
            if inode in loss.files:
                born_as = next(name for names in self.history for name in names if names[name] == inode)
                mistake = "was written and not synced"
                if born_as != path:
                    mistake = "was renamed into place before its content was synced"
                causes.append(f"`{path}` {mistake}, so what was new in it could be {loss.damage}")
        if loss.names:
            then = self.history[-1 - loss.names]
            changed = [path for path in now | then if now.get(path) != then.get(path)]
            causes += [
                f"the directory was not synced after `{path}` was made, replaced or removed" for path in changed[:1]
            ]
        return "; ".join(causes)

    def _dirty(self) -> tuple[int, ...]:
        files = (self.latest[inode] for inode in dict.fromkeys(self.history[-1].values()))
        return tuple(
            file.inode for file in files if stat.S_ISREG(file.mode) and file.content != self.synced[file.inode]
        )


def _names(tree: Tree) -> Names:
    return {path: node.inode for path, node in tree.items()}
