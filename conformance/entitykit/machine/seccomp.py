"""Seccomp user notification, as in `seccomp_unotify(2)`: a filter stops chosen calls until a listener answers."""

import ctypes
import errno
import fcntl
import os
import struct
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from entitykit.machine.kernel import syscall

ARCHITECTURES = ("x86_64", "aarch64")
_AUDIT_ARCH = (0xC000003E, 0xC00000B7)
_SYS_SECCOMP = (317, 277)
_SYS_PRCTL = (157, 167)

_PR_SET_NO_NEW_PRIVS = 38
_SET_MODE_FILTER = 1
_NEW_LISTENER, _WAIT_KILLABLE_RECV = 8, 32
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ALLOW, _NOTIFY, _ERRNO = 0x7FFF0000, 0x7FC00000, 0x00050000
_RECEIVE, _SEND, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_CONTINUE = _SYNC_WAKE_UP = 1
_NOTIFICATION = struct.Struct("QIIiIQ6Q")
_RESPONSE = struct.Struct("QqiI")


class Stopped(NamedTuple):
    """A call that waits for its answer."""

    id: int
    thread: int
    number: int
    arguments: tuple[int, ...]


def architecture() -> int:
    """This machine's place in ARCHITECTURES."""
    return ARCHITECTURES.index(os.uname().machine)


def prctl(option: int, value: int) -> None:
    syscall(_SYS_PRCTL[architecture()], option, value, 0, 0, 0)


def install(stopped: Iterable[int], missing: Iterable[int]) -> int:
    """Filter the calls of this process and all that it starts, and return the listener. `missing` ones get ENOSYS."""
    verdicts = dict.fromkeys(stopped, _NOTIFY) | dict.fromkeys(missing, _ERRNO | errno.ENOSYS)
    program = [(_LOAD, 0, 0, 4), (_JUMP_IF_EQUAL, 1, 0, _AUDIT_ARCH[architecture()]), (_RETURN, 0, 0, _ALLOW)]
    program += [(_LOAD, 0, 0, 0)]
    for number, verdict in verdicts.items():
        program += [(_JUMP_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, verdict)]
    program += [(_RETURN, 0, 0, _ALLOW)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    prctl(_PR_SET_NO_NEW_PRIVS, 1)
    number = _SYS_SECCOMP[architecture()]
    with suppress(OSError):  # From Linux 5.19 on, a signal need not interrupt a call that is being held.
        return syscall(number, _SET_MODE_FILTER, _NEW_LISTENER | _WAIT_KILLABLE_RECV, header)
    return syscall(number, _SET_MODE_FILTER, _NEW_LISTENER, header)


class Listener:
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        with suppress(OSError):  # From Linux 6.6 on, this makes each call several times as fast.
            fcntl.ioctl(descriptor, _SET_FLAGS, _SYNC_WAKE_UP)

    def receive(self) -> Stopped | None:
        """None when a signal has taken the call back."""
        notification = bytearray(_NOTIFICATION.size)
        try:
            fcntl.ioctl(self.descriptor, _RECEIVE, notification)
        except FileNotFoundError:
            return None
        fields = _NOTIFICATION.unpack(notification)
        return Stopped(fields[0], fields[1], fields[3], fields[6:])

    def answer(self, call: Stopped, error: int | None = None) -> bool:
        """Let it go on, or end it with this errno, where 0 is success. False when a signal has taken it back."""
        response = _RESPONSE.pack(call.id, 0, -(error or 0), _CONTINUE if error is None else 0)
        try:
            fcntl.ioctl(self.descriptor, _SEND, response)
        except FileNotFoundError:
            return False
        return True
