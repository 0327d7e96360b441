"""The cue's place in the summon prelude, as a pure function of ready-made sections."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from entitykit_ref.identity.cue import identity_change_cue
from entitykit_ref.identity.record import IdentityInvalid, IdentityUnreadable

_CORE = ("header", "values", "purposes", "traits", "limits")
_CLOSING = "</identity_prelude>"


def compose_prelude(
    *,
    opening: str,
    core: Mapping[str, str],
    diary: Sequence[str],
    standing: Sequence[str],
    budget: int,
    home_dir: Path | str | None = None,
    identity_since: str | None = None,
    now: datetime | None = None,
) -> dict[str, Any]:
    """`{text, sections, refused, warnings}`: the core whole, then the cue, diary and standing as they fit."""
    sections = {name: core[name] for name in _CORE if core.get(name)}
    remainder = budget - sum(_cost(len(text)) for text in [opening, *sections.values(), _CLOSING])
    if remainder < 0:
        refusal = f"#REFUSED the core needs {-remainder} tokens more than the budget of {budget}"
        return {"text": "", "sections": {}, "refused": True, "warnings": [refusal]}
    warnings = []
    try:
        cue = None if home_dir is None else identity_change_cue(home_dir, since=identity_since, now=now)
    except (IdentityUnreadable, IdentityInvalid, OSError) as error:
        cue = None
        warnings.append(f"identity cue unavailable: {error}")
    for name, heading, lines in (
        ("identity", "", [cue] if cue else []),
        ("diary", f"DIARY (last {len(diary)}):\n", diary),
        ("standing", f"STANDING (top {len(standing)} by |net|):\n", standing),
    ):
        kept = _leading_lines(heading, lines, remainder)
        if kept:
            sections[name] = heading + "\n".join(kept)
            remainder -= _cost(len(sections[name]))
        if len(kept) < len(lines):
            warnings.append(f"#FALLBACK {name}: {len(kept)} of {len(lines)} lines fit the budget")
    text = "\n".join([opening, *sections.values(), _CLOSING])
    return {"text": text, "sections": sections, "refused": False, "warnings": warnings}


def visit_identity_since(run_vars: Mapping[str, Any], identity_since: str | None) -> Any:
    """A visit's `since`: the run's `_visit.identity_since` if it has that key, even as null."""
    visit = run_vars.get("_visit")
    return visit.get("identity_since", identity_since) if isinstance(visit, Mapping) else identity_since


def _cost(code_points: int) -> int:
    return code_points // 4 + 1


def _leading_lines(heading: str, lines: Sequence[str], remainder: int) -> Sequence[str]:
    length = len(heading) - 1  # The last line has no line feed.
    for count, line in enumerate(lines):
        length += len(line) + 1
        if _cost(length) > remainder:
            return lines[:count]
    return lines
