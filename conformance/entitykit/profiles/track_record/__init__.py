"""The `track-record` profile: track record, reputation and acquaintances."""

from __future__ import annotations

from types import ModuleType
from typing import TYPE_CHECKING

from entitykit.profiles.description import Profile

if TYPE_CHECKING:
    from entitykit.cases.model import Case
    from entitykit.fuzz.recording import Fuzzer
    from entitykit.serve.server import Offer


class TrackRecord(Profile):
    name = "track-record"

    def procedures(self) -> list[Case]:
        from entitykit.profiles.track_record import procedures

        return self.cases_in(procedures)

    def fuzzer(self) -> Fuzzer:
        from entitykit.profiles.track_record import fuzzing

        return fuzzing

    def reference(self) -> Offer:
        from entitykit.profiles.track_record import binding

        return binding.reference()

    def port(self, module: ModuleType) -> Offer:
        from entitykit.profiles.track_record import binding

        return binding.offer(module)
