"""Who may use the files that a write leaves."""

import os
import stat
import struct
import sys
from pathlib import Path

from entitykit.cases.model import procedure
from entitykit.cases.trial import Failure, Inconclusive, Peer, Trial, expect
from entitykit.profiles.identity.home import BIOGRAPHY, LOCK, RECORD, files_at
from entitykit.profiles.identity_write.procedures.history import default_pass, write

_OTHER_USER, _OTHER_GROUP = 4321, 4322
_ACL = "system.posix_acl_access"
_NO_ID = 2**32 - 1
# Linux's form of `user::rw-, user:4321:r--, group::---, mask::r--, other::---`: a version, then (tag, rights, id).
_ONE_MORE_READER = struct.pack(
    "<I" + "HHI" * 5, 2, *(1, 6, _NO_ID), *(2, 4, _OTHER_USER), *(4, 0, _NO_ID), *(16, 4, _NO_ID), *(32, 0, _NO_ID)
)


def _mode(path: Path) -> str:
    return f"{stat.S_IMODE(path.stat().st_mode):04o}"


def _owner(path: Path) -> dict[str, int]:
    return {"user": path.stat().st_uid, "group": path.stat().st_gid}


def _give_away(*paths: Path) -> None:
    try:
        for path in paths:
            os.chown(path, _OTHER_USER, _OTHER_GROUP)
    except OSError:
        raise Inconclusive("only root can make a home of another user") from None


def _root_writer(trial: Trial) -> Peer:
    """The adapter, if it writes as root. The log of its check hook shows that."""
    log = trial.home.path / "checked.jsonl"
    trial.adapter.ask(*write(trial.home.path, check={"log": str(log), "refuse": True}))
    if not log.exists() or log.stat().st_uid != 0:
        raise Inconclusive("only root can give a file to another user")
    trial.home.write({LOCK: None})
    return trial.adapter


@procedure("identity-write/mode-kept", "The new file has the old one's mode", ["IW-KEEP-ACCESS"], added="1.2")
def mode_kept(trial: Trial) -> None:
    """The runner changes the file's mode before each write, to narrower and wider ones than a umask gives."""
    trial.home.write(files_at(1))
    record = trial.home.path / RECORD
    for mode in ("0644", "0666", "0640", "0444", "0600"):
        record.chmod(int(mode, 8))
        trial.adapter.call(*write(trial.home.path))
        expect(_mode(record), mode, f"the write changed the mode of {RECORD}")


@procedure("identity-write/owner-kept", "Root's write keeps the file's owner", ["IW-KEEP-ACCESS"], added="1.2")
def owner_kept(trial: Trial) -> None:
    """The file is another user's and another group's, and the adapter runs as root."""
    writer, record = _root_writer(trial), trial.home.path / RECORD
    trial.home.write(files_at(1))
    _give_away(record)
    before = _owner(record)
    writer.call(*write(trial.home.path))
    expect(_owner(record), before, f"the write changed the owner of {RECORD}")


@procedure("identity-write/acl-kept", "The new file has the old one's ACL", ["IW-KEEP-ACCESS"], added="1.2")
def acl_kept(trial: Trial) -> None:
    """An access control list lets one more user read the file."""
    if sys.platform != "linux":
        raise Inconclusive("the runner sets an ACL only on Linux")
    trial.home.write(files_at(1))
    record = trial.home.path / RECORD
    try:
        os.setxattr(record, _ACL, _ONE_MORE_READER)
    except OSError:
        raise Inconclusive("the temporary folder's file system has no ACLs") from None
    trial.adapter.call(*write(trial.home.path))
    if _ACL not in os.listxattr(record) or os.getxattr(record, _ACL) != _ONE_MORE_READER:
        raise Failure(f"the write did not keep the ACL of {RECORD}, its extended attribute {_ACL}")


@procedure("identity-write/first-mode", "First files have the mode that the umask gives", ["IW-NEW-FILES"], added="1.2")
def first_mode(trial: Trial) -> None:
    """The adapter starts with the umask 007, and writes to an empty home."""
    home = trial.home.path
    writer = trial.process(launcher=["sh", "-c", 'umask 007 && exec "$@"', "sh"])
    log = home / "checked.jsonl"
    writer.call(*write(home, check={"log": str(log)}))
    if not log.exists() or _mode(log) != "0660":
        raise Inconclusive("the umask does not reach the adapter, as the log of its check hook shows")
    modes = {name: _mode(home / name) for name in (RECORD, BIOGRAPHY, LOCK) if (home / name).exists()}
    expect(modes, dict.fromkeys(modes, "0660"), "under the umask 007, a first file did not get the mode 0660")


@procedure("identity-write/new-files-owner", "Root's new files are the user's", ["IW-NEW-FILES"], added="1.2")
def new_files_owner(trial: Trial) -> None:
    """Root writes to two homes of another user: an empty one, and one with nothing but the file."""
    writer = _root_writer(trial)
    trial.home.write({"empty": {"dir": []}, f"bare/{RECORD}": files_at(1)[RECORD]})
    empty, bare = trial.home.path / "empty", trial.home.path / "bare"
    _give_away(empty, bare, bare / RECORD)
    writer.call(*default_pass(empty))
    writer.call(*write(bare))
    made = (empty / RECORD, empty / BIOGRAPHY, empty / LOCK, bare / BIOGRAPHY, bare / LOCK)
    users = {f"{path.parent.name}/{path.name}": path.stat().st_uid for path in made if path.exists()}
    expect(users, dict.fromkeys(users, _OTHER_USER), "root kept a file that it made in another user's home")


@procedure("identity-write/private", "A private identity has a private biography", ["IW-PRIVATE"], added="1.2")
def private(trial: Trial) -> None:
    """The file has the mode 0600. One write creates the biography, and the next finds it readable by all."""
    home = trial.home.path
    trial.home.write({RECORD: files_at(1)[RECORD]})
    for which in ("new", "older"):
        (home / RECORD).chmod(0o600)
        trial.adapter.call(*write(home))
        if (home / BIOGRAPHY).stat().st_mode & (stat.S_IRGRP | stat.S_IROTH):
            raise Failure(f"{RECORD} had the mode 0600, and the {which} biography had {_mode(home / BIOGRAPHY)}")
        (home / BIOGRAPHY).chmod(0o644)
