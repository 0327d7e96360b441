"""A home that several users and forked processes share."""

import fcntl
import os
import signal
import stat
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import portalocker  # noqa: F401 (a child that has given up root may be unable to import it)
import pytest

from entitykit_ref.identity import AvatarChoice, VoiceChoice, identity_at_rev, write_identity

USER, COLLEAGUE, GROUP = 4321, 4323, 4322
CHOICE = {"avatar": AvatarChoice("a", "#3a7bd5", "chosen"), "voice": VoiceChoice("p", "m", "v", "chosen")}
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")


def write(home, **more):
    return write_identity(home, **CHOICE, set_by="operator", cause="chosen", provenance="test", **more)


def access(path):
    found = path.stat()
    return found.st_uid, found.st_gid, stat.S_IMODE(found.st_mode)


def as_user(user, groups, action):
    if not (child := os.fork()):
        try:
            os.setgroups(groups)
            os.setgid(user)
            os.setuid(user)
            action()
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


def is_locked(home):
    with (home / ".identity.lock").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        return False


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory() as folder:  # Other users cannot reach pytest's own folders.
        os.chown(folder, USER, USER)
        yield Path(folder)


@needs_root
def test_a_user_can_write_after_root(home):
    write(home)
    as_user(USER, [], lambda: write(home))
    write(home)
    as_user(USER, [], lambda: identity_at_rev(home, write(home).rev - 1))


@needs_root
def test_a_record_that_root_put_there_by_hand_locks_nobody_out(home, tmp_path):
    (home / "identity.json").write_text(write(tmp_path).to_json())
    (home / "identity.json").chmod(0o444)
    write(home)
    as_user(USER, [], lambda: write(home))


@needs_root
def test_a_member_of_the_group_keeps_the_group(home):
    write(home)
    for path in (home, *home.iterdir()):
        os.chown(path, USER, GROUP)
        path.chmod(0o770 if path == home else 0o660)
    as_user(COLLEAGUE, [GROUP], lambda: write(home))
    assert access(home / "identity.json") == (COLLEAGUE, GROUP, 0o660)


@needs_root
def test_a_group_that_cannot_be_kept_passes_no_rights_on(home):
    write(home)
    os.chown(home / "identity.json", USER, GROUP)
    (home / "identity.json").chmod(0o640)
    as_user(USER, [], lambda: write(home))
    assert access(home / "identity.json") == (USER, USER, 0o600)


def test_a_biography_keeps_its_readers_while_the_record_is_shared(tmp_path):
    write(tmp_path)
    (tmp_path / "identity.json").chmod(0o640)
    (tmp_path / "state_history.jsonl").chmod(0o644)
    write(tmp_path)
    assert access(tmp_path / "state_history.jsonl")[2] == 0o644


def test_the_new_file_has_its_own_modification_time(tmp_path):
    write(tmp_path)
    os.utime(tmp_path / "identity.json", (1, 1))
    write(tmp_path)
    assert (tmp_path / "identity.json").stat().st_mtime != 1


def test_a_child_that_leaves_the_write_does_not_release_its_parents_lock(tmp_path):
    parent = os.getpid()

    def fork(record):
        if not (child := os.fork()):
            raise SystemExit
        os.waitpid(child, 0)
        assert is_locked(tmp_path)

    try:
        write(tmp_path, check=fork)
    finally:
        if os.getpid() != parent:
            os._exit(0)
    assert not is_locked(tmp_path)


def test_a_child_does_not_hold_the_lock_of_a_killed_parent(tmp_path):
    script = """
import os, pathlib, signal, sys
from entitykit_ref import files
with files.locked(pathlib.Path(sys.argv[1], ".identity.lock")):
    if os.fork():
        os.kill(os.getpid(), signal.SIGKILL)
    print(flush=True)
    sys.stdin.read()
"""
    with subprocess.Popen(
        [sys.executable, "-c", script, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as run:
        assert run.stdout.readline() and run.wait() == -signal.SIGKILL
        assert not is_locked(tmp_path)
