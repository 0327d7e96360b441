"""The `identity` profile: reading an entity's look and voice."""

from __future__ import annotations

from types import ModuleType
from typing import TYPE_CHECKING

from entitykit.profiles.description import Profile

if TYPE_CHECKING:
    from entitykit.cases.model import Case
    from entitykit.fuzz.recording import Fuzzer
    from entitykit.serve.server import Offer


class Identity(Profile):
    name = "identity"

    def procedures(self) -> list[Case]:
        from entitykit.profiles.identity import procedures

        return self.cases_in(procedures)

    def fuzzer(self) -> Fuzzer:
        from entitykit.profiles.identity import fuzzing

        return fuzzing

    def reference(self) -> Offer:
        from entitykit.profiles.identity import binding

        return binding.reference()

    def port(self, module: ModuleType) -> Offer:
        from entitykit.profiles.identity import binding

        return binding.offer(module)
