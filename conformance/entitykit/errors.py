"""The error that means "no verdict"."""

import os
import signal
import sys
from pathlib import Path


class CannotRun(Exception):
    """The check could not run. The message names the cause, and the command exits with 2."""


def own_trouble(error: BaseException) -> CannotRun:
    """An exception of the kit's own process, in words that blame no implementation."""
    if isinstance(error, CannotRun):
        return error
    if isinstance(error, OSError | MemoryError):
        return CannotRun(f"trouble with this machine, not with what was checked: {describe(error)}")
    return CannotRun(f"an internal error of the kit, not of what was checked: {describe(error)}")


def describe(error: BaseException) -> str:
    """An exception in one line, with the last place in the kit that it passed."""
    import traceback

    kit = Path(__file__).parent
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(str(kit))]
    place = f" ({Path(frames[-1].filename).relative_to(kit)}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"


def is_posix() -> bool:
    """Whether this system has the locks, process groups and kills that a check needs."""
    try:
        import fcntl  # noqa: F401
    except ImportError:
        return False
    return sys.platform != "win32" and hasattr(os, "killpg") and hasattr(signal, "SIGKILL")


def require_posix() -> None:
    if not is_posix():
        raise CannotRun("this command needs a POSIX system, for its locks and kills; on Windows, run it in WSL")
