"""An inspection as people see it. The terminal and the page both show this, and all its text is safe to show."""

from dataclasses import dataclass, replace
from datetime import datetime, timezone
from typing import Any

from entitykit.inspection.model import Inspection
from entitykit.text import plural, shorten, visible
from entitykit_ref.identity import IDENTITY_FILENAME
from entitykit_ref.times import parse_time
from entitykit_ref.track_record import TASK_INBOX_KIND, WORK_ORDER_KIND

ROWS = 200
"""The most that any view shows of one list."""
NO_MANIFEST = "Unknown until manifest.json is mended: see the problems."
_TEXT_LIMIT = 300


@dataclass(frozen=True)
class View:
    data: dict[str, Any]
    """The inspection's JSON, with only the last changes and the first problems."""
    change_count: int
    problem_count: int
    title: str
    conclusion: str
    damaged: bool
    no_identity: str

    @property
    def kinds(self) -> list[tuple[str, dict[str, Any]]]:
        """Each task kind with its trust, best supported first."""
        return sorted(self.data["reputation"]["by_task_kind"].items(), key=lambda item: -item[1]["support"])

    @property
    def everyone(self) -> list[dict[str, Any]]:
        """The acquaintances, most often met first."""
        met = self.data["acquaintances"]
        return sorted(met["entities"] + met["humans"], key=lambda each: -each["interactions"]) if met else []

    @property
    def work(self) -> str:
        """What the successes, the failures and the rest add up to."""
        record = self.data["track_record"]
        pieces = [plural(record["runs"], "run")]
        for kind, noun in ((TASK_INBOX_KIND, "finished task"), (WORK_ORDER_KIND, "work order")):
            counts = record["by_task_kind"].get(kind)
            if counts and (count := counts["successes"] + counts["failures"]) and not counts["runs"]:
                pieces.append(plural(count, noun))
        return ", ".join(pieces)


def view_of(inspection: Inspection) -> View:
    data = _shown(
        replace(inspection, history=inspection.history[-ROWS:], problems=inspection.problems[:ROWS]).to_dict()
    )
    unknown = any(problem.file == IDENTITY_FILENAME for problem in inspection.problems)
    violations, warnings = inspection.violations, len(inspection.problems) - inspection.violations
    conclusion = plural(violations, "violation") if violations else "no violation"
    return View(
        data=data,
        change_count=len(inspection.history),
        problem_count=len(inspection.problems),
        title=data["acquaintances"]["subject"] if data["acquaintances"] else data["home"],
        conclusion=f"{conclusion}, {plural(warnings, 'warning')}" if warnings else conclusion,
        damaged=violations > 0,
        no_identity="unknown: see the problems" if unknown else "none recorded yet",
    )


def instant(time: str) -> datetime:
    parsed = parse_time(time)
    assert parsed, "an inspection holds only valid times"
    return parsed


def clock(time: str) -> str:
    """To the minute, in UTC."""
    try:
        return instant(time).astimezone(timezone.utc).isoformat(" ", "minutes").removesuffix("+00:00")
    except OverflowError:  # The first or last day of the calendar, with an offset.
        return time


def voice(record: dict[str, Any]) -> str:
    if not (choice := record["voice"]):
        return "no voice"
    details = [choice["provider"], choice["model"]]
    details += [f"speed {choice['speed']}"] if "speed" in choice else []
    details += [choice["quality_preset"]] if "quality_preset" in choice else []
    return f"{choice['voice']} ({', '.join(details)})"


def place(problem: dict[str, Any]) -> str:
    return f"{problem['file']}:{problem['line']}" if problem["line"] else str(problem["file"])


def _shown(value: Any) -> Any:
    if isinstance(value, dict):
        return {_shown(key): _shown(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_shown(item) for item in value]
    return visible(shorten(value, _TEXT_LIMIT)).replace("\n", "\\n") if isinstance(value, str) else value
