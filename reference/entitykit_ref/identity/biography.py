"""Reads `state_history.jsonl`: its identity rows, the old revs that they hold, and the sleep statistics."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from entitykit_ref import jsonl
from entitykit_ref.identity.reading import read_identity, stored_record
from entitykit_ref.identity.record import DigitalIdentity, is_rev
from entitykit_ref.text import trim

BIOGRAPHY_FILENAME = "state_history.jsonl"
IDENTITY_CHANGED_MARKER = "identity_changed"


class _Heading(msgspec.Struct):
    """What makes a line an identity row. The rest of the line is checked for syntax, but not built."""

    marker: Any = None
    rev: Any = None


class Row(_Heading):
    before: Any = msgspec.field(name="from", default=None)
    to: Any = None
    at: Any = None


class _StateRow(msgspec.Struct):
    marker: Any = None
    state: Any = None
    written_by: Any = None
    mode: Any = None


_HEADINGS = msgspec.json.Decoder(_Heading)
_ROWS = msgspec.json.Decoder(Row)
_STATE_ROWS = msgspec.json.Decoder(_StateRow)


def identity_rows(home_dir: Path | str) -> Iterator[Row]:
    """Newest first."""
    rows = jsonl.newest_first(Path(home_dir, BIOGRAPHY_FILENAME), _ROWS)
    return (row for row in rows if _is_identity_row(row))


def highest_rev(home_dir: Path | str) -> int:
    """The highest rev that any row has used, wherever it stands in the file; 0 when there is none."""
    highest = 0
    for row in jsonl.newest_first(Path(home_dir, BIOGRAPHY_FILENAME), _HEADINGS):
        if isinstance(row.rev, int) and row.rev > highest and _is_identity_row(row):
            highest = row.rev
    return highest


def identity_at_rev(home_dir: Path | str, rev: int) -> DigitalIdentity:
    """What the identity was at `rev`. `LookupError` when it never was that."""
    if not is_rev(rev):
        raise LookupError("a rev is an integer from 1 up")
    current = read_identity(home_dir)
    if current and current.rev == rev:
        return current
    own_row, landed = None, False
    for row in identity_rows(home_dir):
        if row.rev == rev:
            own_row = own_row or row
        # A row's file has landed when a later write found it there.
        landed = landed or (isinstance(row.before, dict) and is_rev(row.before.get("rev")) and row.before["rev"] == rev)
        if own_row and landed:
            return stored_record(own_row.to, f"rev {rev} in {Path(home_dir, BIOGRAPHY_FILENAME)}")
    raise LookupError(f"{home_dir} never had an identity at rev {rev}")


def _is_identity_row(row: _Heading) -> bool:
    return row.marker == IDENTITY_CHANGED_MARKER and is_rev(row.rev)


def life_sleep_stats(home_dir: Path | str) -> dict[str, Any]:
    """How often the entity slept, from the state rows."""
    rows = jsonl.newest_first(Path(home_dir, BIOGRAPHY_FILENAME), _STATE_ROWS)
    counts = Counter(_kind(row) for row in rows if not row.marker)
    sleeps = {kind: counts[kind] for kind in ("self_elected", "operator", "visit_yields")}
    slept, transitions = sum(sleeps.values()), counts.total()
    return {
        "sleeps": slept,
        **sleeps,
        "wakes": counts["wakes"],
        "transitions": transitions,
        "sleep_share": slept / transitions if transitions else 0.0,
    }


def _kind(row: _StateRow) -> str | None:
    state = trim(row.state).lower() if isinstance(row.state, str) else None
    if state != "asleep":
        return "wakes" if state == "awake" else None
    if row.written_by == "self":
        return "self_elected"
    return "visit_yields" if row.written_by == "visit-door" or row.mode == "visiting" else "operator"
