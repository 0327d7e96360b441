"""Files that several programs and users share: opening, locking and replacing them, and who may read them."""

import io
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_OPEN_LOCKS: set[io.FileIO] = set()
_SHARED_READING = stat.S_IRGRP | stat.S_IROTH


def open_if_there(path: Path) -> BinaryIO | None:
    """None only for a name that is not there at all. A link that leads nowhere is there, and raises."""
    try:
        path.lstat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(path.stat().st_mode):
        raise OSError(f"{path} is not a regular file")
    return path.open("rb")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """An `flock` on a newly opened file, so that threads exclude each other as processes do."""
    import portalocker  # Slow to import, and readers never need it.

    with io.FileIO(path, "a") as lock:
        _OPEN_LOCKS.add(lock)
        try:
            portalocker.lock(lock, portalocker.LOCK_EX)
            yield
        finally:
            _OPEN_LOCKS.discard(lock)
            if not lock.closed:
                portalocker.unlock(lock)


def _close_inherited_locks() -> None:
    """A forked child shares its parent's locks: it could release them, or hold them after the parent has died."""
    while _OPEN_LOCKS:
        _OPEN_LOCKS.pop().close()


if os.name == "posix":
    os.register_at_fork(after_in_child=_close_inherited_locks)


def replace(path: Path, content: bytes) -> None:
    """In one step, and keeping who may use the file."""
    temporary = path.with_name(f".{path.name}.{os.urandom(8).hex()}.tmp")
    try:
        with _create(temporary, like=path) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    with suppress(OSError):  # Not every system can sync a directory.
        sync(path.parent)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def provide(path: Path, *, like: Path) -> None:
    """Make an empty file, unless there is one, for the users of `like`. Its owner can write it."""
    with suppress(FileExistsError), _create(path, like) as file:
        made = os.fstat(file.fileno())
        path.chmod(made.st_mode | stat.S_IWUSR)
        _give(file, made.st_uid or path.parent.stat().st_uid, -1)  # Root needs to own nothing.


def keep_private(path: Path, *, like: Path) -> None:
    """If nobody but its owner can read `like`, make that true of `path`, where it is the same owner's."""
    with suppress(FileNotFoundError, PermissionError):
        own, model = path.stat(), like.stat()
        if own.st_uid == model.st_uid and own.st_mode & _SHARED_READING and not model.st_mode & _SHARED_READING:
            path.chmod(own.st_mode & ~_SHARED_READING)


@contextmanager
def _create(path: Path, like: Path) -> Iterator[BinaryIO]:
    """A new file with the owner, mode and ACL of `like`; with no such file, the folder's owner and the umask's mode."""
    is_first = not like.exists()
    model = (path.parent if is_first else like).stat()
    mode = 0o666 if is_first else 0o600
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        _give(file, model.st_uid, model.st_gid)
        if not is_first:
            shutil.copystat(like, path)
            if path.stat().st_gid != model.st_gid:  # The writer's own group gets what anyone gets.
                path.chmod(model.st_mode & ~stat.S_IRWXG | (model.st_mode & stat.S_IRWXO) << 3)
        yield file


def _give(file: BinaryIO, owner: int, group: int) -> None:
    """As far as the system allows: only root gives a file away, but a member of a group may give it that group."""
    if os.name == "posix":
        for ids in (-1, group), (owner, -1):
            with suppress(OSError):
                os.fchown(file.fileno(), *ids)
