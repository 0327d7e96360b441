"""System calls that Python lacks, or that only some of its builds have."""

import ctypes
import os

PIDFD_OPEN, PIDFD_GETFD = 434, 438


def syscall(number: int, *arguments: int | bytes) -> int:
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in (number, *arguments))
    if (result := int(ctypes.CDLL(None, use_errno=True).syscall(*words))) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
