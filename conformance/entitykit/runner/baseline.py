"""Known failures: a file that lets a project gate on "no worse than today"."""

import json
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import msgspec

from entitykit.files import reading as userfiles
from entitykit.reports.model import CaseResult
from entitykit.runner.selection import Selection, profiles_of, selects
from entitykit.text import plural, visible


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    case: str
    """A case id, or a glob."""
    reason: str
    flaky: bool = False
    """It fails only now and then, as a race does, so a pass is not stale."""

    @property
    def complaint(self) -> str:
        """What to say when it matches nothing."""
        return f"{self.case} matches no case; take it off the baseline"


class Baseline:
    def __init__(self, entries: Sequence[Entry] = ()) -> None:
        self.entries = entries
        self._exact = {entry.case: entry for entry in entries}
        self._globs = [entry for entry in entries if set(entry.case) & set("*?[")]

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        entries = userfiles.read_json(path, "baseline.json")["known_failures"]
        return cls([Entry(**entry) for entry in entries])

    def covering(self, case_id: str) -> list[Entry]:
        """The entries that select a case, the most specific first."""
        parts = case_id.split("/")
        names = ("/".join(parts[:count]) for count in range(len(parts), 0, -1))
        exact = [self._exact[name] for name in names if name in self._exact]
        return exact + [entry for entry in self._globs if selects(entry.case, case_id)]

    def excuse(self, result: CaseResult) -> CaseResult:
        """An errored case is never excused: it has no verdict."""
        if result.status in ("failed", "warned") and (entries := self.covering(result.id)):
            return msgspec.structs.replace(result, status="expected_failure", reason=entries[0].reason)
        return result

    def outdated(self, results: Iterable[CaseResult]) -> list[str]:
        """A sentence for each listed case that no longer fails."""
        return [
            f"{result.id} {'now passes' if result.status == 'passed' else 'is skipped'}; take it off the baseline"
            for result in results
            if result.status in ("passed", "skipped") and result.reached
            if any(not entry.flaky for entry in self.covering(result.id))
        ]

    def unmatched(self, selection: Selection, claimed: Collection[str]) -> list[Entry]:
        """The entries that no run could use. One that this selection merely leaves out is fine."""
        profiles = {profile for entry in self.entries for profile in profiles_of(entry.case)}
        usable = (profile for profile in profiles if profile in claimed or profile not in selection.wanted)
        used = {entry.case for name in usable for case in selection.known(name) for entry in self.covering(case.id)}
        return [entry for entry in self.entries if entry.case not in used]

    def updated(self, results: Sequence[CaseResult], unmatched: Collection[Entry]) -> "Baseline":
        """Today's failures. Reasons already written stay, and so do entries on which the run says nothing."""
        fixed = [result for result in results if result.status in ("passed", "skipped") and result.reached]
        dropped = {entry for result in fixed for entry in self.covering(result.id) if not entry.flaky}
        kept = Baseline([entry for entry in self.entries if entry not in dropped and entry not in unmatched])
        added = [
            Entry(result.id, next((entry.reason for entry in self.covering(result.id)), _reason(result)))
            for result in results
            if result.status in ("failed", "expected_failure") and not kept.covering(result.id)
        ]
        return Baseline(sorted([*kept.entries, *added], key=lambda entry: entry.case))

    def write(self, path: Path, earlier: "Baseline") -> str:
        """Says what changed, so that a regression is not absorbed unseen."""
        document = {"format": userfiles.FORMAT, "known_failures": msgspec.to_builtins(self.entries)}
        userfiles.write(path, json.dumps(document, indent=2) + "\n")
        added, dropped = sorted(self._exact.keys() - earlier._exact), earlier._exact.keys() - self._exact
        names = f" ({', '.join(added[:5])}{', …' if added[5:] else ''})" if added and earlier.entries else ""
        return (
            f"Wrote {plural(self.entries, 'known failure')} to {path}: {len(added)} new{names}, {len(dropped)} dropped."
        )


def _reason(result: CaseResult) -> str:
    return visible(result.problem.summary) if result.problem else result.reason
