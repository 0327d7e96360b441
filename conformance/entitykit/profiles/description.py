"""What the core asks of a profile."""

from __future__ import annotations

import importlib
import pkgutil
from abc import ABC, abstractmethod
from types import ModuleType
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from entitykit.cases.model import Case
    from entitykit.fuzz.recording import Fuzzer
    from entitykit.reports.model import Report
    from entitykit.serve.server import Offer


class Profile(ABC):
    """Each method imports its part when it is called, so that a process loads only what it uses."""

    name: ClassVar[str]
    """Also that of its chapter in `spec/`, and of its folders in `schemas/` and `fixtures/`."""

    def procedures(self) -> list[Case]:
        """Its races, kills and bulk loads: the cases that are code and not data."""
        return []

    def basis(self, report: Report) -> list[str]:
        """What its verdicts rest on, and what they do not cover, in sentences that are shown beside them."""
        return []

    @abstractmethod
    def fuzzer(self) -> Fuzzer:
        """What `entitykit fuzz` generates for it."""

    @abstractmethod
    def reference(self) -> Offer:
        """Its methods, bound to the reference. This runs in the adapter's process."""

    def port(self, module: ModuleType) -> Offer | None:
        """Its methods, bound to a user's module with upstream's names. This runs in the adapter's process."""
        return None

    @staticmethod
    def cases_in(package: ModuleType) -> list[Case]:
        """Every `@procedure` of a package's modules."""
        from entitykit.cases.model import Case

        names = (f"{package.__name__}.{module.name}" for module in pkgutil.iter_modules(package.__path__))
        members = (member for name in names for member in vars(importlib.import_module(name)).values())
        return [member for member in members if isinstance(member, Case)]
