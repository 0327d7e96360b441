"""The one error of this profile."""

from collections.abc import Callable


class TrackRecordError(ValueError):
    """A record that the answer depends on is damaged. `reason` is one of the spec's stable reasons.

    `file` names the file of the home that is at fault, and `line` counts from 1. A run's fault has neither.
    """

    reason: str | None = None

    def __init__(self, cause: str, reason: str | None = None, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause, self.reason, self.file, self.line = cause, reason, file, line

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: {self.cause}" if place else self.cause


OnFault = Callable[[TrackRecordError], None]
"""Is told of each damaged record. If it returns, the rules go on without that record."""


def refuse(error: TrackRecordError) -> None:
    raise error
