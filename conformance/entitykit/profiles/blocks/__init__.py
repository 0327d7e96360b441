"""The `blocks` profile: versioned identity blocks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from entitykit.profiles.description import Profile

if TYPE_CHECKING:
    from entitykit.cases.model import Case
    from entitykit.fuzz.recording import Fuzzer
    from entitykit.serve.server import Offer


class Blocks(Profile):
    name = "blocks"

    def procedures(self) -> list[Case]:
        from entitykit.profiles.blocks import procedures

        return self.cases_in(procedures)

    def fuzzer(self) -> Fuzzer:
        from entitykit.profiles.blocks import fuzzing

        return fuzzing

    def reference(self) -> Offer:
        from entitykit.profiles.blocks import binding

        return binding.reference()
