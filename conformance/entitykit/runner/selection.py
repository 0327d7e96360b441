"""Which cases a run consists of."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from entitykit.cases import loading
from entitykit.cases.model import Case
from entitykit.contract import SPEC_VERSION, SPEC_VERSIONS
from entitykit.errors import CannotRun
from entitykit.profiles import PROFILES
from entitykit.wire.greeting import Greeting


def selects(glob: str, case_id: str) -> bool:
    """A glob selects the cases that it matches, and every row of a table that it matches."""
    return case_id.startswith(f"{glob}/") or fnmatchcase(case_id, glob) or fnmatchcase(case_id, f"{glob}/*")


def profiles_of(glob: str) -> list[str]:
    """The profiles in which a glob could select something."""
    literal, *wild = re.split(r"[*?\[]", glob)
    if wild and "/" not in literal:
        return [profile for profile in PROFILES if profile.startswith(literal)]
    return [profile for profile in PROFILES if profile == literal.partition("/")[0]]


def version_key(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def digest(cases: Iterable[Case]) -> str:
    lines = sorted(f"{case.id} {case.source}\n" for case in cases)
    return hashlib.sha256("".join(lines).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Selection:
    profiles: Sequence[str] = ()
    globs: Sequence[str] = ()
    fixtures: Sequence[Path] = ()
    spec_version: str = SPEC_VERSION
    thorough: bool = False

    def __post_init__(self) -> None:
        if self.spec_version not in SPEC_VERSIONS:
            raise CannotRun(f"there is no spec version {self.spec_version!r}; there are {', '.join(SPEC_VERSIONS)}")
        for profile in self.profiles:
            if profile not in self.wanted:
                known = f"no --case selects a case of {profile}" if profile in PROFILES else f"no profile is {profile}"
                raise CannotRun(f"nothing is selected: {known}")

    @cached_property
    def wanted(self) -> list[str]:
        """The profiles to ask the implementation for."""
        reachable = {profile for glob in self.globs or ["*"] for profile in profiles_of(glob)}
        return [name for name in PROFILES if name in reachable and name in (self.profiles or PROFILES)]

    @cached_property
    def user_cases(self) -> list[Case]:
        cases = loading.from_user(self.fixtures)
        for case in cases if self.spec_version == SPEC_VERSION else ():
            if version_key(case.added) > version_key(SPEC_VERSION):
                raise CannotRun(f"{case.id} is of spec {case.added}, and this kit has {SPEC_VERSION}; upgrade it")
        return cases

    def known(self, profile: str) -> list[Case]:
        """Every case of a profile, selected or not."""
        return [*loading.bundled(profile), *(case for case in self.user_cases if case.profile == profile)]

    def choose(self, greeting: Greeting) -> list[Case]:
        """The selected cases of the claimed profiles, and of two variants the one that applies."""
        chosen = [
            case
            for profile in self.claimed(greeting)
            for case in _applicable(self.known(profile), set(greeting.profiles[profile]))
            if version_key(case.added) <= version_key(self.spec_version) and (self.thorough or not case.thorough)
        ]
        if not self.globs:
            self._refuse_idle_fixtures(greeting)
            return chosen
        for glob in self.globs:
            if not any(selects(glob, case.id) for case in chosen):
                raise CannotRun(f"nothing is selected: --case {glob} matches no case of the profiles to check")
        return [case for case in chosen if any(selects(glob, case.id) for glob in self.globs)]

    def _refuse_idle_fixtures(self, greeting: Greeting) -> None:
        profiles = {case.profile for case in self.user_cases}
        if unclaimed := sorted(profiles.intersection(self.wanted) - set(greeting.profiles)):
            raise CannotRun(
                f"--fixtures has cases of {unclaimed[0]}, which {greeting.name} does not claim; "
                "name the profiles to check with --profile"
            )
        if profiles and profiles.isdisjoint(self.wanted):
            raise CannotRun(f"--fixtures has only cases of {', '.join(sorted(profiles))}, which --profile leaves out")

    def claimed(self, greeting: Greeting) -> list[str]:
        """The wanted profiles that the implementation claims."""
        notes = "".join(f"\n{note}" for note in greeting.notes)
        claimed = ", ".join(greeting.profiles) or "none"
        if missing := [profile for profile in self.profiles if profile not in greeting.profiles]:
            raise CannotRun(f"{greeting.name} does not claim the profile {missing[0]} (it claims {claimed}){notes}")
        if not self.globs and not set(greeting.profiles) & set(PROFILES):
            raise CannotRun(
                f"{greeting.name} claims no profile of this kit (it claims {claimed}); "
                f"the profiles are {', '.join(PROFILES)}{notes}"
            )
        return [profile for profile in self.wanted if profile in greeting.profiles]


def _applicable(cases: list[Case], capabilities: set[str]) -> list[Case]:
    cases = [case for case in cases if capabilities.isdisjoint(case.unless) and case.only_with in {"", *capabilities}]
    fallbacks = {case.id for case in cases if case.unless}
    cases = [case for case in cases if case.unless or case.id not in fallbacks]
    for case_id, count in Counter(case.id for case in cases).items():
        if count > 1:
            raise CannotRun(f"{count} cases have the id {case_id}; give each its own")
    return cases
