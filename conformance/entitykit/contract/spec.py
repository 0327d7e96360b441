"""Reads requirements and capabilities from the spec, so that their words are written once."""

import re
from functools import cache
from typing import Literal, cast

from msgspec import Struct

from entitykit.contract import SPEC

Level = Literal["MUST", "SHOULD"]

_REQUIREMENT = re.compile(r"^- \*\*([A-Z][A-Z0-9-]+)\*\* \((MUST|SHOULD)\) (.+(?:\n +\S.*)*)", re.MULTILINE)
_NOTE = re.compile(r"\n +- (Consequence|Fix|Affects): ")
_CAPABILITIES = re.compile(r"^## Capabilities\n(.*?)(?=^#|\Z)", re.MULTILINE | re.DOTALL)
_DEVIATION = re.compile(r"^\| ([A-Z]+-[A-Z0-9, -]+) \| (.+?) \| ", re.MULTILINE)
_CAPABILITY = re.compile(r"^\| `([\w-]+)` \|.*\| (.+) \|$", re.MULTILINE)


class Requirement(Struct, frozen=True):
    id: str
    profile: str
    level: Level
    text: str
    consequence: str = ""
    fix: str = ""
    affects: tuple[str, ...] = ()
    """The verdicts, such as `discussions`, that depend on this requirement."""
    upstream: str = ""
    """What upstream does instead, where `deviations.md` lists the requirement."""


@cache
def chapter(profile: str) -> str:
    return (SPEC / f"{profile}.md").read_text(encoding="utf-8")


@cache
def requirements(profile: str) -> dict[str, Requirement]:
    """A profile's requirements by id, in the chapter's order."""
    found = {}
    for name, level, body in _REQUIREMENT.findall(chapter(profile)):
        text, *labelled = (" ".join(part.split()) for part in _NOTE.split(body))
        notes = dict(zip(labelled[::2], labelled[1::2], strict=True))
        affects = tuple(notes["Affects"].rstrip(".").split(", ")) if "Affects" in notes else ()
        found[name] = Requirement(
            name,
            profile,
            cast(Level, level),
            text,
            notes.get("Consequence", ""),
            notes.get("Fix", ""),
            affects,
            " ".join(_deviations().get(name, ())),
        )
    return found


@cache
def _deviations() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for names, upstream in _DEVIATION.findall(chapter("deviations")):
        for name in names.split(", "):
            found.setdefault(name, []).append(f"{upstream.rstrip('.')}.")
    return found


def uses(profile: str) -> set[str]:
    """The names of the verdicts that a profile's requirements bear on."""
    return {name.partition(" (")[0] for each in requirements(profile).values() for name in each.affects}


@cache
def capabilities(profile: str) -> dict[str, str]:
    """A profile's optional capabilities, each with what its absence costs."""
    section = _CAPABILITIES.search(chapter(profile))
    return dict(_CAPABILITY.findall(section[1])) if section else {}
