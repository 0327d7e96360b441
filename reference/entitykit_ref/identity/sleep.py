"""How often an entity slept, from the state rows of its biography."""

from collections import Counter
from pathlib import Path
from typing import Any

import msgspec

from entitykit_ref import jsonl
from entitykit_ref.identity.biography import BIOGRAPHY_FILENAME
from entitykit_ref.text import trim


class _StateRow(msgspec.Struct):
    marker: Any = None
    state: Any = None
    written_by: Any = None
    mode: Any = None


_STATE_ROWS = msgspec.json.Decoder(_StateRow)


def life_sleep_stats(home_dir: Path | str) -> dict[str, Any]:
    rows = jsonl.newest_first(Path(home_dir, BIOGRAPHY_FILENAME), _STATE_ROWS)
    try:
        counts = Counter(_kind(row) for row in rows if not row.marker)
    except OSError:
        counts = Counter()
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
