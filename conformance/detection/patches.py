"""Realistic faults, and correct variants, each a few lines over the reference.

The `faults.py` of each profile lists `FAULTS` and `VARIANTS`.
"""

import importlib
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from entitykit.wire.target import Target

from .patching import REFERENCE, patched

Edit = tuple[str, str, str]
"""A file under `entitykit_ref`, text that occurs in it exactly once, and what replaces that text."""


class Patch:
    def __init__(self, name: str, *edits: Edit) -> None:
        self.name = name
        self.edits = edits

    def target(self) -> AbstractContextManager[Target]:
        sources: dict[str, str] = {}
        for file, old, new in self.edits:
            source = sources.get(file) or (REFERENCE / file).read_text(encoding="utf-8")
            if source.count(old) != 1:
                raise ValueError(f"{self.name}: {old!r} occurs {source.count(old)} times in {file}")
            sources[file] = source.replace(old, new)
            compile(sources[file], file, "exec")
        return patched(sources)


class Variant(Patch):
    """Differs from the reference only where the spec allows it, so the kit must pass it."""


class Fault(Patch):
    """One porting mistake, which the kit must blame on `requirement`."""

    def __init__(self, name: str, requirement: str, *edits: Edit, deterministic: bool = True) -> None:
        """A fault is not `deterministic` when only a race, a kill or the real clock can show it."""
        super().__init__(name, *edits)
        self.requirement = requirement
        self.deterministic = deterministic


@dataclass(frozen=True)
class Patches:
    faults: Sequence[Fault]
    variants: Sequence[Variant]


def of(profile: str) -> Patches:
    module = importlib.import_module(f"{__package__}.{profile.replace('-', '_')}.faults")
    return Patches(module.FAULTS, module.VARIANTS)
