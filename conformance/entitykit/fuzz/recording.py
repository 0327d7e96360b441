"""Turns generated steps into a case, by asking the reference what each call should answer."""

from collections.abc import Collection, Sequence
from typing import Any, Protocol

from hypothesis.strategies import SearchStrategy

from entitykit.cases import steps
from entitykit.cases.steps import Step
from entitykit.cases.templates import MissingPart, Scope, literal
from entitykit.cases.trial import Trial
from entitykit.profiles import PROFILES
from entitykit.wire.messages import Outcome
from entitykit.wire.pool import Pool


class Fuzzer(Protocol):
    def scripts(self, capabilities: Collection[str], strict: bool) -> SearchStrategy[list[Step]]:
        """Steps with no `expect`, whose outcome the spec decides: by a MUST or, if `strict`, a SHOULD."""

    def expectations(self, step: Step, outcome: Outcome, strict: bool) -> list[Step]:
        """The call with an `expect` that any correct implementation meets, and any file checks to follow it."""


def exactly(outcome: Outcome, details: Collection[str] = ("field",)) -> dict[str, Any]:
    """An `expect` for this very result, or for this refusal's code and `details`."""
    if "result" in outcome:
        return {"result": literal(outcome["result"])}
    error = outcome["error"]
    return {"error": {key: literal(error[key]) for key in ("code", *details) if key in error}}


def record(script: Sequence[Step], profile: str, oracle: Pool, strict: bool) -> list[Step]:
    """A step that builds on an answer which the reference did not give is left out."""
    recorded: list[Step] = []
    with Trial(oracle, profile) as trial:
        scope = Scope({}, lambda: str(trial.home.path))
        for step in script:
            try:
                if "call" in step:
                    recorded += PROFILES[profile].fuzzer().expectations(step, steps.call(step, scope, trial)[1], strict)
                else:
                    steps.perform(step, scope, trial)
                    recorded.append(step)
            except MissingPart:
                continue
    return recorded
