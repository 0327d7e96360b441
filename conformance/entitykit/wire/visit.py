"""For an implementation that keeps things outside the directories that it is given, as a store on a server does."""

from collections.abc import Iterable
from pathlib import Path

from entitykit.wire.connection import Connection


class Visit:
    """It lasts from a pool's first greeting to its end. This one does nothing."""

    def done_with(self, directories: Iterable[Path], connections: Iterable[Connection], *, keep: bool) -> None:
        """A case is over. Its directories are still there, and no other case has its processes yet."""

    def end(self, directories: Iterable[Path]) -> None:
        """No adapter runs any more. The directories are those of cases that were cut short."""

    def notes(self) -> list[str]:
        """For the report, once it has ended."""
        return []
