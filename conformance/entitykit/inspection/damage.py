"""The reference's rules raise at the first damage. Applied to one record at a time, damage costs only that record."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from entitykit_ref.track_record import TrackRecordError

Record = TypeVar("Record")
Result = TypeVar("Result")


class Damage:
    def __init__(self) -> None:
        self.found: list[TrackRecordError] = []

    def sift(self, rule: Callable[[Record], Result | None], records: Iterable[Record]) -> list[Result]:
        """What `rule` makes of each record that it neither refuses nor passes over."""
        results = []
        try:
            for record in records:
                try:
                    if result := rule(record):
                        results.append(result)
                except TrackRecordError as error:
                    self.note(error)
        except TrackRecordError as error:  # The file that holds the records cannot be read.
            self.note(error)
        return results

    def note(self, error: TrackRecordError) -> None:
        self.found.append(error.with_traceback(None))
