"""A Python port as an adapter: `entitykit check --module NAME`."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from operator import or_
from pathlib import Path
from types import ModuleType
from typing import Any

from entitykit.profiles import PROFILES
from entitykit.serve.ports import import_user_module
from entitykit.serve.server import Offer, Unavailable, serve

_UPSTREAM_SUBMODULES = ("digital_identity", "life", "track_record", "acquaintances")
_NOT_PART_OF_A_PORT = re.compile(r"__main__|conftest|tests?|test_.*|.*_test")


class Package(ModuleType):
    """A package with the names of its submodules. Their text is searched, so only those that are needed ever run."""

    def __init__(self, package: ModuleType) -> None:
        super().__init__(package.__name__)
        self._package = package

    def __getattr__(self, name: str) -> Any:
        for module in self._places(name):
            if hasattr(module, name) and not isinstance(value := getattr(module, name), ModuleType):
                setattr(self, name, value)
                return value
        raise AttributeError(f"package {self.__name__!r} has no attribute {name!r}, nor has any of its submodules")

    def _places(self, name: str) -> Iterator[ModuleType]:
        """The package, then submodules that are named as upstream's, then the one that defines `name`."""
        yield self._package
        for submodule in self._holding(rf"\b{name}\b|import \*"):
            if submodule.rpartition(".")[2] in _UPSTREAM_SUBMODULES:
                yield import_user_module(submodule)
        definers = self._holding(rf"^(def|class) {name}\b")
        # A mere assignment, such as `SIGNALS = ...`, is too common to run a submodule for.
        in_use = [each for each in definers or self._holding(rf"^{name} *[:=]") if each in sys.modules]
        if len(candidates := in_use or definers) > 1:
            raise Unavailable(f"{' and '.join(candidates)} each define {name}: export one from {self.__name__}")
        yield from map(import_user_module, candidates)

    def _holding(self, pattern: str) -> list[str]:
        return [submodule for submodule, source in self._sources.items() if re.search(pattern, source, re.MULTILINE)]

    @cached_property
    def _sources(self) -> dict[str, str]:
        sources = {}
        for folder in self._package.__path__:
            for path in sorted(Path(folder).rglob("*.py")):
                parts = [part for part in path.relative_to(folder).with_suffix("").parts if part != "__init__"]
                if parts and all(part.isidentifier() and not _NOT_PART_OF_A_PORT.fullmatch(part) for part in parts):
                    sources[".".join([self.__name__, *parts])] = path.read_text("utf-8-sig", errors="replace")
        return sources


def offer(name: str, profiles: Sequence[str]) -> Offer:
    module = import_user_module(name)
    exported = _offer_of(module, PROFILES)
    if not hasattr(module, "__path__"):
        return exported
    package, wanted = Package(module), [profile for profile in PROFILES if profile in profiles]
    _offer_of(package, wanted)  # Imports the submodules with the functions, where the constants may be too.
    found = _offer_of(package, wanted)
    return Offer(exported.profiles, exported.methods) | found


def _offer_of(module: ModuleType, profiles: Iterable[str]) -> Offer:
    return reduce(or_, (PROFILES[profile].port(module) or Offer() for profile in profiles), Offer())


def main() -> None:
    name = sys.argv[1]
    serve(name, "", lambda profiles: offer(name, profiles))
