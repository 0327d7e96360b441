"""What an inspection finds. `schemas/inspection.json` describes its JSON."""

import io
import json
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from entitykit.files.reading import FORMAT
from entitykit.text import shorten
from entitykit_ref.identity import DigitalIdentity
from entitykit_ref.track_record import Acquaintances, Reputation, TrackRecord

Severity = Literal["violation", "warning"]
"""A warning is for what a crash, a copy or a hand may leave and every reader copes with."""


@dataclass(frozen=True)
class Problem:
    severity: Severity
    file: str
    line: int | None
    cause: str

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "cause": shorten(self.cause)}


class Problems:
    """Collects the problems of one file."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.found: list[Problem] = []

    def violation(self, cause: str, line: int | None = None) -> None:
        self.found.append(Problem("violation", self.file, line, cause))

    def warning(self, cause: str, line: int | None = None) -> None:
        self.found.append(Problem("warning", self.file, line, cause))


class Change(msgspec.Struct):
    """An identity row of the biography. A long life has very many, so the record is kept as JSON."""

    line: int
    rev: int
    cause: str
    record: str
    landed: bool = False
    """Whether the home shows that it did."""

    def to_dict(self) -> dict[str, Any]:
        return {"line": self.line, "landed": self.landed, "cause": self.cause, "record": json.loads(self.record)}


@dataclass(frozen=True)
class Inspection:
    home: str
    database: str | None
    identity: DigitalIdentity | None
    history: list[Change]
    cue: str | None
    track_record: TrackRecord | None
    """None, like the next two, when the manifest names nobody."""
    reputation: Reputation | None
    acquaintances: Acquaintances | None
    problems: list[Problem]

    @property
    def violations(self) -> int:
        return sum(problem.severity == "violation" for problem in self.problems)

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, **{key: _plain(value) for key, value in vars(self).items()}}

    def to_json(self) -> str:
        """`to_dict` as text, made one row at a time."""
        text = io.StringIO()
        json.dump({"format": FORMAT, **vars(self)}, text, indent=2, default=_plain)
        text.write("\n")
        return text.getvalue()


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [item.to_dict() for item in value]
    return value if value is None or isinstance(value, str) else value.to_dict()
