"""What a run takes from this machine: temporary directories, and a time zone for its adapters."""

import os
import resource
import shutil
import struct
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from entitykit.contract import SCRATCH_VARIABLE
from entitykit.errors import CannotRun

_ZONE, _ZONE_SECONDS = "Pacific/Kiritimati", 14 * 3600
"""Far from UTC, so that code which uses local time gives itself away."""

_ROOM = 32 * 2**20
_SPARE_INODES = 500
_FILE_BYTES, _OPEN_FILES = 2**27, 200


class Workspace:
    """It removes every directory that it made, but those that are kept."""

    def __init__(self) -> None:
        self.shortage = ""
        """What the machine has been short of at some time in the run, if anything."""
        self._root = Path(os.environ.get("TMPDIR") or tempfile.gettempdir()).resolve()
        self._guard = threading.Lock()
        self._directories: set[Path] = set()
        self._closed = False
        self._scratch = self.new_directory()

    @property
    def in_use(self) -> set[Path]:
        """The directories of the cases that are under way."""
        return self._directories - {self._scratch}

    def environment(self) -> dict[str, str]:
        """The variables that adapters get."""
        return {"TZ": self._time_zone(), SCRATCH_VARIABLE: str(self._scratch)}

    def new_directory(self) -> Path:
        with self._guard:
            if self._closed:
                raise CannotRun("the run has ended")
            try:
                directory = Path(tempfile.mkdtemp(prefix="entitykit-", dir=self._root))
            except OSError as error:
                raise CannotRun(f"cannot make a directory in TMPDIR ({self._root}): {error.strerror}") from None
            self._directories.add(directory)
            return directory

    def release(self, directory: Path, *, keep: bool = False) -> None:
        self._note_free_space()  # Before this frees some.
        if not keep:
            remove_tree(directory)
        if keep or not directory.exists():
            self._directories.discard(directory)

    def require_health(self) -> None:
        """Call this when a case went wrong: on a machine that is short of something, that shows nothing."""
        self._note_free_space()
        for name, limit, needed in (
            ("file size (ulimit -f)", resource.RLIMIT_FSIZE, _FILE_BYTES),
            ("open files (ulimit -n)", resource.RLIMIT_NOFILE, _OPEN_FILES),
        ):
            if 0 <= resource.getrlimit(limit)[0] < needed:
                self.shortage = f"the limit on {name} is too low"
        try:
            with tempfile.TemporaryFile(dir=self._root, buffering=0) as probe:
                probe.write(bytes(4096))
        except OSError as error:
            self.shortage = self.shortage or f"TMPDIR ({self._root}) cannot be written to: {error.strerror}"
        if self.shortage:
            raise CannotRun(f"trouble with this machine, so there is no verdict: {self.shortage}")

    def close(self) -> None:
        with self._guard:
            self._closed = True
        for directory in list(self._directories):
            remove_tree(directory)

    def _note_free_space(self) -> None:
        disk = os.statvfs(self._root)
        if (disk.f_blocks and disk.f_bavail * disk.f_frsize < _ROOM) or (
            disk.f_files and disk.f_favail < _SPARE_INODES
        ):
            self.shortage = f"TMPDIR ({self._root}) is full, or nearly; free some space, or point TMPDIR elsewhere"

    def _time_zone(self) -> str:
        """A zone that is not installed is silently taken for UTC, so there the runner brings its own file."""
        if Path(os.environ.get("TZDIR") or "/usr/share/zoneinfo", _ZONE).is_file():
            return _ZONE
        # RFC 8536: the counts, no transition and one local time type, once for each version.
        block = b"TZif2" + bytes(15) + struct.pack(">6llbB", 0, 0, 0, 0, 1, 4, _ZONE_SECONDS, 0, 0) + b"+14\0"
        (self._scratch / "zone").write_bytes(block * 2 + b"\n<+14>-14\n")
        return str(self._scratch / "zone")


def remove_tree(directory: Path) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    if directory.exists():  # Something in it is closed even to its owner.
        with suppress(OSError):
            directory.chmod(0o700)
            for parent, names, _ in os.walk(directory):
                for folder in (Path(parent, name) for name in names if not Path(parent, name).is_symlink()):
                    folder.chmod(0o700)
        shutil.rmtree(directory, ignore_errors=True)
