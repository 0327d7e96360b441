"""Known failures, and what must not be lost: a file that lets a project gate on "no worse than today"."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from entitykit.contract import spec
from entitykit.errors import CannotRun
from entitykit.files import writing
from entitykit.files.reading import FORMAT, read_json
from entitykit.profiles import PROFILES
from entitykit.reports.model import CaseResult, Report
from entitykit.reports.verdicts import verdicts
from entitykit.runner.selection import Selection, profiles_of, selects, version_key
from entitykit.text import plural, visible


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    case: str
    """A case id, or a glob."""
    reason: str
    flaky: bool = False
    """It fails only now and then, as a race does, so a pass is not stale."""
    missing_method: str = ""
    """It excuses only the cases that fail because this method is not written."""

    @property
    def name(self) -> str:
        return f"{self.case} without {self.missing_method}" if self.missing_method else self.case

    @property
    def complaint(self) -> str:
        """What to say when it excuses nothing."""
        if self.missing_method:
            return f"no case of {self.case} lacks the method {self.missing_method} now; take it off the baseline"
        return f"{self.case} matches no case; take it off the baseline"


@dataclass
class Baseline:
    entries: Sequence[Entry] = ()
    profiles: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Those that were claimed when it was written, with their capabilities."""
    verdicts: Mapping[str, str] = field(default_factory=dict)
    spec_version: str = ""
    """Empty when it was written by hand, or before spec 1.2."""

    def __post_init__(self) -> None:
        self._unwritten = [entry for entry in self.entries if entry.missing_method]
        self._exact = {entry.case: entry for entry in self.entries if not entry.missing_method}
        self._globs = [entry for entry in self._exact.values() if set(entry.case) & set("*?[")]

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        document = read_json(path, "baseline.json")
        recorded = {key: document[key] for key in ("profiles", "verdicts", "spec_version") if key in document}
        for use in recorded.get("verdicts", ()):
            if not any(use in spec.uses(profile) for profile in PROFILES):
                raise CannotRun(f"{path} has a verdict for `{use}`, which is no use that this kit knows")
        return cls([Entry(**entry) for entry in document["known_failures"]], **recorded)

    @classmethod
    def read_if_any(cls, path: Path) -> "Baseline | None":
        return cls.read(path) if path.is_file() and path.stat().st_size else None

    def covering(self, case_id: str) -> list[Entry]:
        """The entries that select a case, the most specific first."""
        parts = case_id.split("/")
        names = ("/".join(parts[:count]) for count in range(len(parts), 0, -1))
        exact = [self._exact[name] for name in names if name in self._exact]
        return exact + [entry for entry in self._globs if selects(entry.case, case_id)]

    def excuse(self, result: CaseResult) -> CaseResult:
        """An errored case is never excused: it has no verdict."""
        if result.status in ("failed", "warned") and (entries := self._excusing(result)):
            return msgspec.structs.replace(result, status="expected_failure", reason=entries[0].reason)
        return result

    def _excusing(self, result: CaseResult) -> list[Entry]:
        missing = result.problem.missing_method if result.problem else ""
        unwritten = (entry for entry in self._unwritten if entry.missing_method == missing)
        return [*self.covering(result.id), *(entry for entry in unwritten if selects(entry.case, result.id))]

    def written_since(self, answered: Collection[str]) -> list[Entry]:
        """The entries for methods that have now answered."""
        return [entry for entry in self._unwritten if entry.missing_method in answered]

    def outdated(self, results: Iterable[CaseResult], selection: Selection) -> list[str]:
        """A sentence for each listed case that no longer fails, unless the kit has eased it since."""
        fixed = [result for result in _fixed(results) if any(not entry.flaky for entry in self.covering(result.id))]
        written = version_key(self.spec_version or "0")
        cases = (case for profile in {result.profile for result in fixed} for case in selection.known(profile))
        eased = {case.id for case in cases if case.eased and version_key(case.eased) > written}
        return [
            f"{result.id} {'now passes' if result.status == 'passed' else 'is skipped'}; take it off the baseline"
            for result in fixed
            if result.id not in eased
        ]

    def unmatched(self, selection: Selection, claimed: Collection[str]) -> list[Entry]:
        """The entries that no run could use. One that this selection merely leaves out is fine."""
        profiles = {profile for entry in self.entries for profile in profiles_of(entry.case)}
        usable = {profile for profile in profiles if profile in claimed or profile not in selection.wanted}
        used = {entry.case for name in usable for case in selection.known(name) for entry in self.covering(case.id)}
        used |= {entry.case for entry in self._unwritten if set(profiles_of(entry.case)) & usable}
        return [entry for entry in self.entries if entry.case not in used]

    def rewrite(self, file: writing.Output, report: Report, selection: Selection) -> str:
        """Record a run. Says what changed, so that a regression is not absorbed unseen."""
        if report.exit_code == 2:
            return f"{file.path} was not written, since the run gave no verdict."
        new = self._updated(report, selection)
        recorded = {"spec_version": new.spec_version, "profiles": new.profiles, "verdicts": new.verdicts}
        document = {"format": FORMAT, **recorded, "known_failures": msgspec.to_builtins(new.entries)}
        writing.write({file: json.dumps(document, indent=2) + "\n"})
        added, dropped = sorted(new._names() - self._names()), self._names() - new._names()
        names = f" ({', '.join(added[:5])}{', …' if added[5:] else ''})" if added and self.entries else ""
        lost = sorted(self._holdings() - new._holdings())
        return (
            f"Wrote {plural(new.entries, 'known failure')} to {file.path}: {len(added)} new{names}, "
            f"{len(dropped)} dropped." + (f" It no longer has {', '.join(lost)}." if lost else "")
        )

    def _updated(self, report: Report, selection: Selection) -> "Baseline":
        """Reasons already written stay, and so does all on which the run says nothing."""
        claimed = report.implementation.profiles
        dropped = {entry for result in _fixed(report.cases) for entry in self.covering(result.id) if not entry.flaky}
        dropped.update(self.unmatched(selection, claimed))
        dropped.update(self.written_since(report.answered))
        kept = Baseline([entry for entry in self.entries if entry not in dropped])
        failed = (result for result in report.cases if result.status in ("failed", "expected_failure"))
        added = {self._entry_for(result) for result in failed if not kept._excusing(result)}
        profiles = {
            name: has for name, has in self.profiles.items() if name in PROFILES and name not in selection.wanted
        }
        for name in (name for name in selection.wanted if name in claimed):
            profiles[name] = sorted(spec.capabilities(name).keys() & claimed[name])
        checked = {use for name in selection.wanted for use in spec.uses(name)}
        whole = not report.shard and not selection.globs
        now = {verdict.name: verdict.status for verdict in verdicts(report)}
        statuses = {use: was for use, was in self.verdicts.items() if not whole or use not in checked or use in now}
        statuses |= {use: status for use, status in now.items() if status != "unknown"}
        entries = sorted([*kept.entries, *added], key=lambda entry: entry.name)
        return Baseline(
            entries, profiles, statuses, report.spec_version if whole else self.spec_version or report.spec_version
        )

    def _entry_for(self, result: CaseResult) -> Entry:
        if result.problem and (method := result.problem.missing_method):
            return Entry(f"{result.profile}/*", "not written yet", missing_method=method)
        return Entry(result.id, next((entry.reason for entry in self.covering(result.id)), _reason(result)))

    def _names(self) -> set[str]:
        return {entry.name for entry in self.entries}

    def _holdings(self) -> set[str]:
        capabilities = (f"`{name}` in {profile}" for profile, names in self.profiles.items() for name in names)
        return {
            *self.profiles,
            *capabilities,
            *(f"{use} as safe" for use, was in self.verdicts.items() if was == "safe"),
        }


def _fixed(results: Iterable[CaseResult]) -> list[CaseResult]:
    """A case that this run or this machine left out may still fail."""
    return [result for result in results if result.status in ("passed", "skipped") and not result.skipped_for]


def _reason(result: CaseResult) -> str:
    return visible(result.problem.summary) if result.problem else result.reason
