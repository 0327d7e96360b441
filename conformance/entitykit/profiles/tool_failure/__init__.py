"""The `tool-failure` profile: what a failed tool's explanation becomes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from entitykit.profiles.description import Profile

if TYPE_CHECKING:
    from entitykit.cases.model import Case
    from entitykit.fuzz.recording import Fuzzer
    from entitykit.serve.server import Offer


class ToolFailure(Profile):
    name = "tool-failure"

    def procedures(self) -> list[Case]:
        from entitykit.profiles.tool_failure import procedures
        from entitykit.profiles.tool_failure.procedures import samples

        return [*self.cases_in(procedures), *samples.CASES]

    def fuzzer(self) -> Fuzzer:
        from entitykit.profiles.tool_failure import fuzzing

        return fuzzing

    def reference(self) -> Offer:
        from entitykit.profiles.tool_failure import binding

        return binding.reference()
