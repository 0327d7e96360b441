"""Checks `identity.json`, `state_history.jsonl` and the rules between them."""

import codecs
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from entitykit.inspection.model import Change, Problem, Problems
from entitykit_ref.identity import (
    BIOGRAPHY_FILENAME,
    IDENTITY_CHANGED_MARKER,
    IDENTITY_FILENAME,
    DigitalIdentity,
    IdentityInvalid,
    IdentityUnreadable,
    identity_change_cue,
    read_identity,
)
from entitykit_ref.identity.record import is_rev
from entitykit_ref.text import trim
from entitykit_ref.times import parse_time


@dataclass(frozen=True)
class Life:
    identity: DigitalIdentity | None
    history: list[Change]
    cue: str | None
    problems: list[Problem]


@dataclass(frozen=True)
class _Row:
    line: int
    rev: int
    cause: str
    before: DigitalIdentity | None
    to: DigitalIdentity | None
    """None, like `before`, when it is damaged."""


def read_life(home: Path) -> Life:
    """Takes no lock. A row is written before its file, so reading the file first never finds it without its row."""
    file, biography = Problems(IDENTITY_FILENAME), Problems(BIOGRAPHY_FILENAME)
    identity = _identity(home, file)
    rows = [_row(line, members, biography) for line, members in _identity_rows(home, biography)]
    cue = None
    if (home / BIOGRAPHY_FILENAME).is_file():
        with suppress(IdentityInvalid, IdentityUnreadable, OSError):  # Each is reported from the file or its row.
            cue = identity_change_cue(home, since=None)
    if identity != _identity(home, Problems(IDENTITY_FILENAME)):
        # A write landed meanwhile. Show the home as it was before, and no cue, which may be the newer one.
        rows, cue = [row for row in rows if identity and row.rev <= identity.rev], None
    landed = {row.before.rev for row in rows if row.before}
    _check_sequence(rows, biography)
    if not file.found:
        _check_file(identity, rows, landed, file, has_biography=os.path.lexists(home / BIOGRAPHY_FILENAME))
        landed |= {identity.rev} if identity else set()
        for row in rows:
            if row.rev not in landed:
                biography.warning(f"rev {row.rev} never landed: its write failed, or is still under way", row.line)
    history = [Change(row.line, row.rev in landed, row.cause, row.to) for row in rows if row.to]
    return Life(identity, history, cue, file.found + biography.found)


def _identity(home: Path, problems: Problems) -> DigitalIdentity | None:
    try:
        return read_identity(home)
    except IdentityUnreadable as error:
        problems.violation(f"it is unreadable: {error.__cause__}", getattr(error.__cause__, "lineno", None))
        return None


def _identity_rows(home: Path, problems: Problems) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in _lines(home / BIOGRAPHY_FILENAME, problems):
        try:
            row = msgspec.json.decode(line.rstrip(b"\r\n"))
        except (ValueError, RecursionError) as error:
            # Writers end a torn line and go on, so one may stand anywhere. Its mark is that it could have gone on.
            if "truncated" in str(error) or not line.endswith(b"\n"):
                problems.warning("the line is torn, as by a crash; readers skip it", number)
            else:
                problems.violation(f"it is not JSON: {error}", number)
            continue
        if not isinstance(row, dict):
            problems.violation("it is not an object", number)
        elif row.get("marker") == IDENTITY_CHANGED_MARKER:
            if is_rev(row.get("rev")):
                yield number, row
            else:
                problems.violation("the `rev` of an identity row must be an integer of 1 or more", number)


def _lines(path: Path, problems: Problems) -> Iterator[tuple[int, bytes]]:
    if not os.path.lexists(path):
        return
    try:
        if not path.is_file():
            raise OSError("it is not a regular file")
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if (content := line.removeprefix(codecs.BOM_UTF8) if number == 1 else line).strip():
                    yield number, content
    except OSError as error:
        problems.violation(f"cannot be read: {error.strerror or error}")


def _row(line: int, members: dict[str, Any], problems: Problems) -> _Row:
    def record(key: str) -> DigitalIdentity | None:
        try:
            return DigitalIdentity.from_dict(members.get(key))
        except IdentityInvalid as error:
            problems.violation(f"`{key}` is no valid record: {error}", line)
            return None

    def text(key: str) -> str:
        if isinstance(value := members.get(key), str) and trim(value):
            return value
        problems.violation(f"`{key}` must be text that is not blank", line)
        return ""

    text("provenance")
    before = None if members.get("from", "missing") is None else record("from")
    row = _Row(line, members["rev"], text("cause"), before, record("to"))
    at = parse_time(members.get("at"))
    if at is None or at.utcoffset():
        problems.violation("`at` must be a UTC time", line)
    elif row.to and at != parse_time(row.to.set_at):
        problems.violation("`at` differs from `to.set_at`", line)
    for key, field in (("rev", "rev"), ("written_by", "set_by")):
        if row.to and members.get(key) != getattr(row.to, field):
            problems.violation(f"`{key}` differs from `to.{field}`", line)
    return row


def _check_sequence(rows: list[_Row], problems: Problems) -> None:
    earlier: dict[int, _Row] = {}
    highest = 0
    for row in rows:
        if row.before and row.before.rev not in earlier:
            problems.warning(f"it follows rev {row.before.rev}, which has no earlier row", row.line)
            highest = max(highest, row.before.rev)
        elif row.before and (source := earlier[row.before.rev]).to not in (None, row.before):
            problems.violation(f"`from` differs from rev {source.rev} as line {source.line} has it", row.line)
        if row.rev in earlier:
            problems.violation(f"rev {row.rev} is given twice, first on line {earlier[row.rev].line}", row.line)
        elif row.rev != highest + 1:
            problems.violation(f"it has rev {row.rev} where rev {highest + 1} is due", row.line)
        earlier[row.rev], highest = row, max(highest, row.rev)


def _check_file(
    identity: DigitalIdentity | None, rows: list[_Row], replaced: set[int], problems: Problems, *, has_biography: bool
) -> None:
    """`replaced` holds the revs that a later write found in the file."""
    if identity is None:
        if replaced:
            problems.violation(f"it is missing, although rev {max(replaced)} once stood in it")
        return
    own_row = next((row for row in reversed(rows) if row.rev == identity.rev), None)
    if not has_biography:
        problems.warning(f"there is no {BIOGRAPHY_FILENAME}, so no cue is told and no older rev is known")
    elif own_row is None:
        problems.violation(f"rev {identity.rev} has no row in {BIOGRAPHY_FILENAME}")
    elif own_row.to not in (None, identity):
        problems.violation(f"it differs from rev {identity.rev} on line {own_row.line} of {BIOGRAPHY_FILENAME}")
    if identity.rev < max(replaced, default=0):
        problems.violation(f"it has gone back to rev {identity.rev}, although rev {max(replaced)} once stood in it")
