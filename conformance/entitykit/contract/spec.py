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
        )
    return found


@cache
def capabilities(profile: str) -> dict[str, str]:
    """A profile's optional capabilities, each with what its absence costs."""
    section = _CAPABILITIES.search(chapter(profile))
    return dict(_CAPABILITY.findall(section[1])) if section else {}
