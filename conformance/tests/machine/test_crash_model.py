"""Each rule of the crash model in `spec/machine.md`."""

import stat

import pytest

from entitykit.machine.calls import FileCall, Place
from entitykit.machine.disk import DAMAGE, SECTOR, Disk
from entitykit.machine.sampling import varied
from entitykit.machine.snapshots import Node

TOP = 1


def after(*events):
    """An event is the files, as `{name: (inode, bytes)}`, or a call's kind with the inode that it syncs."""
    disk = None
    for event in events:
        if isinstance(event, dict):
            files = {name: Node(inode, stat.S_IFREG, 0, content) for name, (inode, content) in event.items()}
            tree = {".": Node(TOP, stat.S_IFDIR, 0, b""), **files}
            disk = disk.showing(tree) if disk else Disk.holding(tree)
        else:
            disk = disk.after(FileCall(Place(event[0], 0), "", "", synced=event[1]))
    return disk


def possible(disk, name):
    """What a power loss may leave under this name, other than the latest."""
    trees = (disk.left_by(loss) for loss in disk.losses())
    return {tree[name].content if name in tree else None for tree in trees}


OLD = {"f": (2, b"old")}
DRAFTED = (OLD, OLD | {"t": (3, b"")}, OLD | {"t": (3, b"next")})
RENAMED = {"f": (3, b"next")}


def test_a_rename_does_not_wait_for_the_bytes():
    disk = after(*DRAFTED, RENAMED, ("sync", TOP))
    assert possible(disk, "f") == {b"", b"ne", b"\0\0\0\0", b"next"}
    assert "`f` was renamed into place before its content was synced" in disk.explain(next(disk.losses()))


def test_a_rename_may_be_undone_until_its_directory_is_synced():
    assert possible(after(*DRAFTED, ("sync", 3), RENAMED), "f") == {b"old"}
    assert list(after(*DRAFTED, ("sync", 3), RENAMED, ("sync", TOP)).losses()) == []


@pytest.mark.parametrize("sync", [("sync", 2), ("sync", 0)])
def test_a_new_file_that_is_synced_keeps_its_name(sync):
    assert list(after({}, {"f": (2, b"")}, OLD, sync).losses()) == []


def test_a_sync_that_failed_or_was_of_another_file_keeps_nothing():
    for sync in (("sync", None), ("sync", 2)):
        assert None in possible(after(*DRAFTED, sync), "t")


def test_a_file_that_is_written_through_needs_no_sync():
    assert list(after(OLD, ("write", 2), {"f": (2, b"older")}).losses()) == []


def test_only_the_removal_of_a_name_on_disk_is_on_disk_at_once():
    assert list(after(OLD, {}).losses()) == []
    lock_file_comes_and_goes = (OLD, OLD | {"lock": (4, b"")}, {"g": OLD["f"], "lock": (4, b"")}, {"g": OLD["f"]})
    assert None in possible(after(*lock_file_comes_and_goes), "g")


@pytest.mark.parametrize("damage", DAMAGE.values())
def test_an_old_sector_changes_whole_or_not_at_all(damage):
    left = damage(b"a" * SECTOR * 3, b"b" * SECTOR * 3)
    assert [len(set(left[at : at + SECTOR])) for at in range(0, len(left), SECTOR)] == [1, 1, 1]


def test_a_sample_begins_with_one_of_each_kind_and_leaves_out_nothing():
    items = ["a1", "a2", "a3", "b1", "c1", "c2"]
    order = list(varied(items, lambda item: item[0]))
    assert sorted(order[:3]) == ["a1", "b1", "c1"] and sorted(order) == items
