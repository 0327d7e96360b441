"""Writes the files that users name: whole or not at all, and never over a file of another kind."""

import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from entitykit.errors import CannotRun
from entitykit.files.reading import MAX_BYTES


@dataclass(frozen=True)
class Kind:
    name: str
    """For a message, as in "a JSON report"."""
    signature: bytes
    """A regular expression that matches the start of such a file, as any release has written it."""
    lasting: bool = False
    """Users keep such a file. Any other tells of one run, and must not outlive the start of the next."""

    def recognises(self, path: Path) -> bool:
        """An empty file is of every kind."""
        with path.open("rb") as file:
            content = file.read(MAX_BYTES).removeprefix(b"\xef\xbb\xbf").strip()
        return not content or re.match(self.signature, content, re.DOTALL) is not None


@dataclass(eq=False)
class Output:
    path: Path
    kind: Kind
    _replaces: os.stat_result | None = None

    @property
    def is_stream(self) -> bool:
        """Such as `/dev/stdout` or a pipe, which is written to as it is."""
        with suppress(OSError):
            found = self.path.stat()
            special = not stat.S_ISREG(found.st_mode) and not stat.S_ISDIR(found.st_mode)
            return special or any(os.path.samestat(found, os.fstat(descriptor)) for descriptor in (1, 2))
        return False

    def clear(self) -> None:
        """Make way: refuse a file of another kind, and remove what an earlier run left."""
        with _failing_to_write(self.path):
            if self.is_stream or not self.path.exists():
                return
            if not self.kind.recognises(self.path):
                raise CannotRun(f"{self.path} is there already and is not {self.kind.name}, so it was left alone")
            if not os.access(self.path, os.W_OK):
                raise CannotRun(f"cannot write {self.path}: it is read-only")
            self._replaces = self.path.stat()
            if not self.kind.lasting:
                _real(self.path).unlink()


def prepare(outputs: Iterable[Output | None], inputs: Iterable[Path | None] = ()) -> None:
    """Clear the outputs, and refuse before a long run what could not be written after it."""
    taken = {_real(path) for path in inputs if path}
    refusals = []
    for output in (output for output in outputs if output and not output.is_stream):
        try:
            if _real(output.path) in taken:
                raise CannotRun(f"{output.path} is named twice, and one use would overwrite the other")
            taken.add(_real(output.path))
            output.clear()
            with _draft(output.path, b"", None):
                pass
        except CannotRun as refusal:  # The others are cleared all the same.
            refusals.append(refusal)
    if refusals:
        raise refusals[0]


def write(texts: Mapping[Output, str]) -> None:
    """No file is put in place until all are on disk."""
    with ExitStack() as drafts:
        ready = {
            output: drafts.enter_context(_draft(output.path, text.encode(), output._replaces))
            for output, text in texts.items()
            if not output.is_stream
        }
        for output, text in texts.items():
            with _failing_to_write(output.path):
                if output in ready:
                    ready[output].replace(_real(output.path))
                else:
                    with suppress(BrokenPipeError), output.path.open("ab") as stream:
                        stream.write(text.encode())


def copy_files(source: Path, folders: Iterable[Path], destination: Path, *, overwrite: bool = False) -> list[Path]:
    """Copy all that is in `folders`, keeping its place below `source`."""
    files = [path for folder in folders for path in sorted(folder.rglob("*")) if "__pycache__" not in path.parts]
    contents = {path.relative_to(source): path.read_bytes() for path in files if path.is_file()}
    return create_files(contents, destination, overwrite=overwrite)


def create_files(files: Mapping[Path, bytes], destination: Path, *, overwrite: bool = False) -> list[Path]:
    """Write each content to its relative path below `destination`. A clash is found before any is written."""
    contents = {destination / path: content for path, content in files.items()}
    with _failing_to_write(destination), ExitStack() as drafts:
        there = {copy: copy.stat() for copy in contents if copy.exists()}
        wanted = [copy for copy in contents if copy not in there or copy.read_bytes() != contents[copy]]
        if not overwrite and (clashes := [copy for copy in wanted if copy in there]):
            raise CannotRun(f"{clashes[0]} is already there, and differs; nothing was written")
        ready = {
            copy: drafts.enter_context(_draft(copy, contents[copy], there.get(copy), sync=copy in there))
            for copy in wanted
        }
        for copy, draft in ready.items():
            draft.replace(_real(copy))
    return list(contents)


@contextmanager
def _draft(path: Path, content: bytes, like: os.stat_result | None, *, sync: bool = True) -> Iterator[Path]:
    """A file beside `path`, ready to take its place, with the mode and owner of the one that it replaces."""
    draft = _real(path).with_name(f".entitykit-{os.urandom(6).hex()}.tmp")
    try:
        with _failing_to_write(path):
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.touch(0o600 if like else 0o666, exist_ok=False)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                if sync and content:
                    os.fsync(file.fileno())
            if like:
                _take_over(draft, like)
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def _take_over(draft: Path, like: os.stat_result) -> None:
    made = draft.stat()
    if (made.st_uid, made.st_gid) != (like.st_uid, like.st_gid):
        with suppress(PermissionError):  # Anyone may choose among their groups, but only root may give a file away.
            shutil.chown(draft, group=like.st_gid)
            shutil.chown(draft, user=like.st_uid)
    draft.chmod(stat.S_IMODE(like.st_mode))


def _real(path: Path) -> Path:
    """A link stays, and the file that it leads to is replaced."""
    return Path(os.path.realpath(path))


@contextmanager
def _failing_to_write(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror or error}") from None
