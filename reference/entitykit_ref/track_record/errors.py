"""The one error of this profile."""

from collections.abc import Callable

TRACK_RECORD_REASONS = (
    "session_id_required",
    "invalid_since",
    "manifest_invalid",
    "no_run_index",
    "run_unloadable",
    "unknown_status",
    "unknown_phase",
    "blank_workflow_id",
    "participants_not_list",
    "malformed_ref",
    "ref_of_another_subject",
    "decision_not_object",
    "decision_foreign_run",
    "invalid_time",
    "inbox_line_not_json",
    "inbox_line_not_event",
    "file_unreadable",
)


class TrackRecordError(ValueError):
    """A record that the answer depends on is damaged. `reason` is one of `TRACK_RECORD_REASONS`.

    `file` names the file of the home that is at fault, and `line` counts from 1. A run's fault has neither.
    """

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
