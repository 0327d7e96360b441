"""Makes the files of a starter adapter.

A language's folder holds plain files, which are copied, and templates. `rules` is the template of each profile's stubs,
and begins with the one that is named after the profile, if there is one. `profiles.json` holds each `Plan`.
"""

import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from entitykit.contract import spec
from entitykit.contract.methods import Method, methods
from entitykit.starters.languages import Language

_FOLDER = Path(__file__).parent
_CALLERS = ("threads", "careless")
"""Capabilities that are only a way to call the methods. Each has a file, which the profiles share."""


class Plan(msgspec.Struct, forbid_unknown_fields=True):
    """What a profile's starter does beyond stubs. Methods are given as globs, and the first match counts."""

    builds_on: tuple[str, ...] = ()
    claims: tuple[str, ...] = ()
    """The capabilities in the greeting at first."""
    unclaimable: tuple[str, ...] = ()
    """Those that no adapter of a user's can have."""
    written: tuple[str, ...] = ()
    """The methods whose rules are done."""
    scaffolded: tuple[str, ...] = ()
    """The methods that the scaffold answers."""
    given: dict[str, list[str]] = msgspec.field(default_factory=dict)
    """Each argument that the scaffold makes, with the methods that get it."""
    optional: dict[str, list[str]] = msgspec.field(default_factory=dict)
    """Each capability with its methods. One that is named after a method need not be listed."""


@dataclass(frozen=True)
class Stub:
    method: Method
    function: str
    capability: str
    given: str
    written: bool
    scaffolded: bool

    @property
    def to_write(self) -> bool:
        return not self.written and not self.scaffolded

    @property
    def notes(self) -> list[str]:
        """The lines of its comment."""
        notes = {
            self.method.name: self.method.summary,
            "Params": re.sub(r"careless\?: boolean(, )?", "", self.method.params),
            "Result": self.method.result,
            "Refusals": self.method.refusals,
            "Capability": self.capability,
        }
        return [line for label, text in notes.items() if text for line in textwrap.wrap(f"{label}: {text}", 110)]


@dataclass(frozen=True)
class Starter:
    profile: str
    plan: Plan

    @property
    def module(self) -> str:
        return self.profile.replace("-", "_")

    @property
    def capabilities(self) -> dict[str, str]:
        every = spec.capabilities(self.profile)
        return {name: without for name, without in every.items() if name not in self.plan.unclaimable}

    @property
    def has_scaffold(self) -> bool:
        return bool(self.plan.given)

    @property
    def stubs(self) -> list[Stub]:
        return [self._stub(method) for method in methods(self.profile)]

    def _stub(self, method: Method) -> Stub:
        function = method.name.replace(".", "_")
        namesakes = (name for name in (function, method.name.rpartition(".")[2]) if name in self.capabilities)
        return Stub(
            method,
            function,
            next(namesakes, "") or _first_with(method, self.plan.optional),
            _first_with(method, self.plan.given),
            _is_among(method, self.plan.written),
            _is_among(method, self.plan.scaffolded),
        )


def starters(profiles: Iterable[str]) -> list[Starter]:
    """Those of the profiles, each after the ones that it builds on."""
    plans = msgspec.json.decode((_FOLDER / "profiles.json").read_bytes(), type=dict[str, Plan])
    names = dict.fromkeys(name for profile in profiles for name in (*plans[profile].builds_on, profile))
    return [Starter(name, plans[name]) for name in names]


def files(language: Language, chosen: list[Starter]) -> dict[Path, bytes]:
    folder, suffix = _FOLDER / language.name, language.suffix
    templates = Environment(
        loader=FileSystemLoader([folder, _FOLDER]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["camel"] = _camel
    callers = [name for name in _CALLERS if any(name in starter.capabilities for starter in chosen)]
    templates.globals.update(language=language, starters=chosen, callers=callers)

    rules = templates.get_template(f"rules{suffix}.jinja")
    texts = {name: templates.get_template(f"{name}.jinja").render() for name in ("README.md", language.adapter)}
    texts[language.test] = templates.get_template(f"{language.test}.jinja").render()
    texts |= {starter.module + suffix: rules.render(starter=starter) for starter in chosen}
    copied = [*language.common, *(f"{starter.module}_scaffold{suffix}" for starter in chosen if starter.has_scaffold)]
    copied += (name + suffix for name in callers)
    texts |= {name: (folder / name).read_text(encoding="utf-8") for name in copied}
    return {Path(name): text.encode() for name, text in texts.items()}


def _is_among(method: Method, globs: Iterable[str]) -> bool:
    return any(fnmatchcase(method.name, glob) for glob in globs)


def _first_with(method: Method, groups: Mapping[str, list[str]]) -> str:
    return next((name for name, globs in groups.items() if _is_among(method, globs)), "")


def _camel(name: str, exported: bool = False) -> str:
    joined = name.title().replace("_", "")
    return joined if exported else joined[0].lower() + joined[1:]
