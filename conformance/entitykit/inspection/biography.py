"""Checks `identity.json`, `state_history.jsonl` and the rules between them."""

import codecs
import json
import os
import re
from collections.abc import Iterable, Iterator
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
from entitykit_ref.track_record.values import parse_json

_STRING_OR_BRACE = re.compile(rb'"[^"\\]*(?:\\.[^"\\]*)*"?|[{}]')


@dataclass(frozen=True)
class Life:
    identity: DigitalIdentity | None
    history: list[Change]
    cue: str | None
    problems: list[Problem]


@dataclass(frozen=True)
class _Row:
    change: Change
    found_rev: int | None
    """The rev that its writer found in the file."""
    found: str
    """That record as JSON. Like the change's own, it is empty when it is damaged."""


def read_life(home: Path) -> Life:
    """Takes no lock. A row is written before its file, so reading the file first never finds it without its row."""
    file, biography = Problems(IDENTITY_FILENAME), Problems(BIOGRAPHY_FILENAME)
    identity = _identity(home, file)
    rows = (_row(line, members, biography) for line, members in _identity_rows(home, biography))
    changes, replaced = _follow(rows, biography)
    cue = None
    if (home / BIOGRAPHY_FILENAME).is_file():
        with suppress(IdentityInvalid, IdentityUnreadable, OSError):  # Each is reported from the file or its row.
            cue = identity_change_cue(home, since=None)
    if identity != _identity(home, Problems(IDENTITY_FILENAME)):
        # A write landed meanwhile. Show the home as it was before, and no cue, which may be the newer one.
        newest = identity.rev if identity else 0
        changes, replaced = [each for each in changes if each.rev <= newest], {rev for rev in replaced if rev < newest}
        cue = None
    readable = not file.found
    if readable:
        _check_file(identity, changes, replaced, file, has_biography=os.path.lexists(home / BIOGRAPHY_FILENAME))
    for change in changes:
        change.landed = change.rev in replaced or bool(identity and identity.rev == change.rev)
        if not change.landed and readable:
            cause = f"nothing shows that rev {change.rev} landed, so readers pass over it"
            biography.warning(cause, change.line)
    return Life(identity, [change for change in changes if change.record], cue, file.found + biography.found)


def _identity(home: Path, problems: Problems) -> DigitalIdentity | None:
    try:
        return read_identity(home)
    except IdentityUnreadable as error:
        problems.violation(f"it is unreadable: {error.__cause__}", getattr(error.__cause__, "lineno", None))
        return None


def _identity_rows(home: Path, problems: Problems) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in _lines(home / BIOGRAPHY_FILENAME, problems):
        try:
            row = _decode(line)
        except ValueError as error:
            # Writers end a torn line and go on, so one may stand anywhere.
            if _is_unfinished(line):
                problems.warning("the line is unfinished, as if torn by a crash; readers skip it", number)
            else:
                problems.violation(f"it is not JSON: {getattr(error, 'msg', error)}", number)
            continue
        if not isinstance(row, dict):
            problems.violation("it is not an object", number)
        elif row.get("marker") == IDENTITY_CHANGED_MARKER:
            if is_rev(row.get("rev")):
                yield number, row
            else:
                problems.violation("the `rev` of an identity row must be an integer of 1 or more", number)


def _decode(line: bytes) -> Any:
    try:
        return msgspec.json.decode(line)
    except (ValueError, RecursionError):  # It also refuses some JSON, such as `1e999` and the escape of a surrogate.
        return parse_json(line.decode(errors="surrogateescape"))


def _is_unfinished(line: bytes) -> bool:
    """It has no end, is the zeros that a power cut leaves, or opens an object and never closes it."""
    start = line.lstrip(b" \t\r\n")[:1]
    if not line.endswith(b"\n") or start == b"\0":
        return True
    depth = 0
    for token in _STRING_OR_BRACE.finditer(line):
        depth += (token[0] == b"{") - (token[0] == b"}")
        if depth <= 0:
            return False
    return start == b"{"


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
    source = members.get("from", "missing")
    before, cause, to = None if source is None else record("from"), text("cause"), record("to")
    at = parse_time(members.get("at"))
    if at is None or at.utcoffset():
        problems.violation("`at` must be a UTC time", line)
    elif to and at != parse_time(to.set_at):
        problems.violation("`at` differs from `to.set_at`", line)
    for key, field in (("rev", "rev"), ("written_by", "set_by")):
        if to and members.get(key) != getattr(to, field):
            problems.violation(f"`{key}` differs from `to.{field}`", line)
    found_rev = source["rev"] if isinstance(source, dict) and is_rev(source.get("rev")) else None
    return _Row(Change(line, members["rev"], cause, _as_json(to)), found_rev, _as_json(before))


def _as_json(record: DigitalIdentity | None) -> str:
    return json.dumps(record.to_dict(), separators=(",", ":")) if record else ""


def _differ(record: str, other: str) -> bool:
    """Both are sound, and they are different records: a speed of `1` is that of `1.0`."""
    return bool(record and other) and record != other and json.loads(record) != json.loads(other)


def _follow(rows: Iterable[_Row], problems: Problems) -> tuple[list[Change], set[int]]:
    """Checks each row against the earlier ones. Gives their changes, and the revs that a write found in the file."""
    changes, replaced, highest = [], set(), 0
    earlier: dict[int, Change] = {}
    for row in rows:
        change, line = row.change, row.change.line
        if row.found_rev:
            replaced.add(row.found_rev)
            if not (source := earlier.get(row.found_rev)):
                problems.warning(f"it follows rev {row.found_rev}, which has no earlier readable row", line)
                highest = max(highest, row.found_rev)
            elif _differ(source.record, row.found):
                problems.violation(f"`from` differs from rev {source.rev} as line {source.line} has it", line)
        if change.rev in earlier:
            problems.violation(f"rev {change.rev} is given twice, first on line {earlier[change.rev].line}", line)
        elif change.rev != highest + 1:
            problems.violation(f"it has rev {change.rev} where rev {highest + 1} is due", line)
        earlier[change.rev], highest = change, max(highest, change.rev)
        changes.append(change)
    return changes, replaced


def _check_file(
    identity: DigitalIdentity | None, rows: list[Change], replaced: set[int], problems: Problems, *, has_biography: bool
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
    elif _differ(own_row.record, _as_json(identity)):
        problems.violation(f"it differs from rev {identity.rev} on line {own_row.line} of {BIOGRAPHY_FILENAME}")
    if identity.rev < max(replaced, default=0):
        problems.violation(f"it has gone back to rev {identity.rev}, although rev {max(replaced)} once stood in it")
