"""Standard streams that never raise, so that a closed, full or narrow one cannot change a verdict."""

import io
import os
import sys
from typing import Any, BinaryIO


class Sink(io.RawIOBase):
    """Passes bytes on until that fails, and then drops them."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.error: OSError | None = None

    @property
    def lost_output(self) -> bool:
        """A reader that went away wanted no more, so a broken pipe loses nothing."""
        return self.error is not None and not isinstance(self.error, BrokenPipeError)

    def write(self, content: Any) -> int:
        try:
            self._stream.write(content)
            self._stream.flush()
        except OSError as error:
            self.error = error
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
        return len(content)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._stream.fileno()

    def isatty(self) -> bool:
        return self._stream.isatty()


def guard_streams() -> Sink:
    """Returns what is behind the new `sys.stdout`."""
    # A closed descriptor is given the null device, or else the next file to be opened would take its number.
    while (null := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(null, True)
    sinks = {}
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or io.TextIOWrapper(io.FileIO(null, "w", closefd=False))
        sinks[name] = Sink(stream.buffer)
        _REPLACED.append(stream)
        text = io.TextIOWrapper(io.BufferedWriter(sinks[name]), stream.encoding, "backslashreplace", None, True)
        setattr(sys, name, text)
    return sinks["stdout"]


_REPLACED: list[object] = []
"""Dropping a text stream would close the buffer that its sink still uses."""
