"""The `run-store` profile: run stores, ledgers and session attribution."""

from __future__ import annotations

from typing import TYPE_CHECKING

from entitykit.profiles.description import Profile

if TYPE_CHECKING:
    from entitykit.cases.model import Case
    from entitykit.fuzz.recording import Fuzzer
    from entitykit.reports.model import Report
    from entitykit.serve.server import Offer


class RunStore(Profile):
    name = "run-store"

    def procedures(self) -> list[Case]:
        from entitykit.profiles.run_store import procedures
        from entitykit.profiles.run_store.procedures import driven, leftovers, upgrades

        return [*self.cases_in(procedures), *leftovers.CASES, *driven.CASES, *upgrades.CASES]

    def basis(self, report: Report) -> list[str]:
        from entitykit.profiles.run_store import basis

        return list(basis.sentences(report))

    def fuzzer(self) -> Fuzzer:
        from entitykit.profiles.run_store import fuzzing

        return fuzzing

    def reference(self) -> Offer:
        from entitykit.profiles.run_store import binding

        return binding.reference()
