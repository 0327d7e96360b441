"""What a run demands besides passing cases: all that `--require` names, and all that the baseline recorded."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec

from entitykit.contract import SPEC_VERSION, spec
from entitykit.errors import CannotRun
from entitykit.profiles import PROFILES
from entitykit.reports.model import TIME, CaseResult, Report
from entitykit.reports.verdicts import verdicts
from entitykit.runner.baseline import Baseline
from entitykit.runner.selection import Selection, selects, version_key
from entitykit.text import plural

SUPERVISION = "supervision"
"""Required of the machine, and not of the implementation."""

_USABLE = ("safe", "at risk")


@dataclass(frozen=True)
class Demands:
    required: Sequence[str]
    baseline: Baseline
    selection: Selection

    def validate(self) -> None:
        """Refuse a name that this run could not decide."""
        for name in self.required:
            owners = [profile for profile in PROFILES if name in (*spec.capabilities(profile), *spec.uses(profile))]
            if name == SUPERVISION:
                continue
            if not owners:
                raise CannotRun(f"--require {name}: {_advice(name)}")
            if set(owners).isdisjoint(self.selection.wanted):
                raise CannotRun(f"--require {name}: that is part of {owners[0]}, which this run leaves out")
            if self.selection.globs and _is_use(name):
                raise CannotRun(f"--require {name}: a run with --case gives no verdict for a use")

    def unmet(self, outlook: Report) -> list[str]:
        """`outlook` has every selected case; one that this run has no result for stands at its best."""
        claimed = outlook.implementation.profiles
        misspelt = unknown_claims(claimed) if outlook.strict else ()
        return [*misspelt, *self._lacking(outlook), *self._lost_claims(claimed), *self._lost_verdicts(outlook)]

    def unchecked(self, outlook: Report) -> list[str]:
        """What was asked for by name, or claimed, and then not checked."""
        groups = {f"--case {glob}": glob for glob in self.selection.globs} or {
            name: name for name in outlook.by_profile()
        }
        found = [
            f"every case of {label} was skipped"
            for label, glob in groups.items()
            if all(case.status == "skipped" for case in outlook.cases if selects(glob, case.id))
        ]
        if SUPERVISION in self.required:
            if skipped := [case for case in outlook.cases if case.skipped_for in (SUPERVISION, TIME)]:
                found.append(f"{SUPERVISION} is required, and {plural(skipped, 'case')} could not have it")
            elif version_key(self.selection.spec_version) < (1, 2):
                found.append(f"{SUPERVISION} is required, and spec {self.selection.spec_version} has no such case")
        return found

    def _lacking(self, outlook: Report) -> Iterator[str]:
        claimed = {name: has for name, has in outlook.implementation.profiles.items() if name in self.selection.wanted}
        statuses = {verdict.name: verdict.status for verdict in verdicts(outlook)}
        for name in self.required:
            owners = [profile for profile in claimed if name in spec.capabilities(profile)]
            lacking = [profile for profile in owners if name not in claimed[profile]]
            if _is_use(name):
                if (status := statuses.get(name, "unsupported")) not in _USABLE:
                    yield f"{name} is required, and is {status}"
            elif name != SUPERVISION and (lacking or not owners):
                yield f"`{name}` is required, and is not claimed" + (f" for {', '.join(lacking)}" if owners else "")

    def _lost_claims(self, claimed: dict[str, list[str]]) -> Iterator[str]:
        for profile, capabilities in self.baseline.profiles.items():
            if profile in PROFILES and profile not in self.selection.wanted:
                continue
            if profile not in claimed:
                yield f"the baseline has the profile {profile}, which is no longer claimed"
                continue
            for name in (name for name in capabilities if name not in claimed[profile]):
                cost = spec.capabilities(profile).get(name, "") if profile in PROFILES else ""
                yield f"the baseline has `{name}` in {profile}, which is no longer claimed. {cost}".strip()

    def _lost_verdicts(self, outlook: Report) -> Iterator[str]:
        """A failure that the baseline excuses loses nothing, and nor does a SHOULD that is newer than it."""
        hoped = msgspec.structs.replace(outlook, cases=[_unless_excused(case) for case in outlook.cases])
        statuses = {verdict.name: verdict.status for verdict in verdicts(hoped)}
        newer = version_key(outlook.spec_version) > version_key(self.baseline.spec_version or SPEC_VERSION)
        for name, was in self.baseline.verdicts.items():
            if not self.selection.globs and any(name in spec.uses(profile) for profile in self.selection.wanted):
                now = statuses.get(name, "unsupported")
                if was in _USABLE and now not in ("safe", "unknown", was) and not (newer and now in _USABLE):
                    yield f"the baseline has {name} as {was}, and it is now {now}"


def unknown_claims(claimed: dict[str, list[str]]) -> Iterator[str]:
    for profile, capabilities in claimed.items():
        if profile not in PROFILES:
            yield f"`{profile}` is claimed, but is no profile of spec {SPEC_VERSION}."
            continue
        for name in sorted(set(capabilities) - set(spec.capabilities(profile))):
            close = difflib.get_close_matches(name, spec.capabilities(profile), 1)
            yield f"`{name}` is claimed, but is no capability of `{profile}`." + "".join(
                f" Is it `{x}`?" for x in close
            )


def _is_use(name: str) -> bool:
    return any(name in spec.uses(profile) for profile in PROFILES)


def _unless_excused(case: CaseResult) -> CaseResult:
    return msgspec.structs.replace(case, status="passed", problem=None) if case.status == "expected_failure" else case


def _advice(name: str) -> str:
    if name in PROFILES:
        return f"that is a profile; insist on it with --profile {name}"
    known = {
        SUPERVISION,
        *(each for profile in PROFILES for each in (*spec.capabilities(profile), *spec.uses(profile))),
    }
    close = difflib.get_close_matches(name, known, 3)
    return "there is no such capability or use" + (f"; did you mean {' or '.join(close)}?" if close else "")
