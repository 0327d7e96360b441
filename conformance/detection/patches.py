"""Realistic faults, and correct variants, each a few edits of the reference.

The `faults.py` of each profile lists `FAULTS` and `VARIANTS`. `docs/detection.md` says how to write one.
"""

import importlib
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from entitykit.reports.model import Problem
from entitykit.wire.target import Target

from .editing import Beside, Edit, Sources, StaleEdit, Text, edited, reference
from .patching import patched

__all__ = ["Beside", "Fault", "Patch", "Text", "Variant", "of"]

# What a slip in the patch itself raises.
_TYPOS = ("AttributeError", "ImportError", "ModuleNotFoundError", "NameError", "TypeError", "UnboundLocalError")


class Patch:
    adapter: Target | None = None
    """What serves the changed code, if not the reference's own adapter."""

    def __init__(self, name: str, *edits: Edit) -> None:
        self.name = name
        self.edits = edits

    def sources(self) -> Sources:
        """The modules that the edits may change."""
        return reference()

    def changes(self, profile: str = "", sources: Sources | None = None) -> Sources:
        try:
            return edited(sources or self.sources(), self.edits, profile)
        except (StaleEdit, SyntaxError) as error:
            raise StaleEdit(f"{self.name}: {error}") from None

    def target(self, profile: str = "", adapter: Target | None = None) -> AbstractContextManager[Target]:
        return patched(self.changes(profile), adapter or self.adapter)


class Variant(Patch):
    """Differs from the reference only where the spec allows it, so the kit must pass it."""


class Fault(Patch):
    """One porting mistake, which a case of `requirement` must catch by a wrong answer or a wrong file.

    It is not `deterministic` when only a race, a kill or the real clock can show it, and it is `thorough` when only
    `--thorough` does. One that gives no wrong answer says that it `hangs`, or names the exception if it `crashes`.
    """

    def __init__(
        self,
        name: str,
        requirement: str,
        *edits: Edit,
        deterministic: bool = True,
        thorough: bool = False,
        crashes: str = "",
        hangs: bool = False,
    ) -> None:
        if crashes in _TYPOS:
            raise ValueError(
                f"{name}: a typo raises {crashes} too; make the fault give a wrong answer, or raise another"
            )
        super().__init__(name, *edits)
        self.requirement = requirement
        self.deterministic = deterministic
        self.thorough = thorough
        self.crashes = crashes
        self.hangs = hangs

    def fails_as_declared(self, problem: Problem) -> bool:
        if self.hangs:
            return problem.kind == "timeout"
        if problem.requirement != self.requirement:
            return False
        if self.crashes:
            return problem.kind == "crash" and f"{self.crashes}:" in problem.cause
        # Some code turns any exception into an answer.
        return problem.kind == "mismatch" and not any(
            typo in each.actual and typo not in each.expected for each in problem.differences for typo in _TYPOS
        )


@dataclass(frozen=True)
class Patches:
    faults: Sequence[Fault]
    variants: Sequence[Variant]


def of(profile: str) -> Patches:
    module = importlib.import_module(f"{__package__}.{profile.replace('-', '_')}.faults")
    return Patches(module.FAULTS, module.VARIANTS)
