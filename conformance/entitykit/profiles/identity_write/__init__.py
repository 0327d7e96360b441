"""The `identity-write` profile: writing an identity."""

from __future__ import annotations

from types import ModuleType
from typing import TYPE_CHECKING

from entitykit.profiles.description import Profile

if TYPE_CHECKING:
    from entitykit.cases.model import Case
    from entitykit.fuzz.recording import Fuzzer
    from entitykit.serve.server import Offer


class IdentityWrite(Profile):
    name = "identity-write"

    def procedures(self) -> list[Case]:
        from entitykit.profiles.identity_write import procedures

        return self.cases_in(procedures)

    def fuzzer(self) -> Fuzzer:
        from entitykit.profiles.identity_write import fuzzing

        return fuzzing

    def reference(self) -> Offer:
        from entitykit.profiles.identity_write import binding

        return binding.reference()

    def port(self, module: ModuleType) -> Offer:
        from entitykit.profiles.identity_write import binding

        return binding.offer(module)
