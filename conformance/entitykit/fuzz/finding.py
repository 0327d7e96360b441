"""Steps on which a target disagrees with the reference."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec

from entitykit.cases.model import Case
from entitykit.cases.steps import Script, Step
from entitykit.errors import CannotRun
from entitykit.files.reading import FORMAT
from entitykit.reports.model import CaseResult
from entitykit.runner.judging import judge
from entitykit.wire.pool import Pool

_TITLE = "Generated steps give what the reference gives"


@dataclass(frozen=True)
class Finding:
    steps: Sequence[Step]
    result: CaseResult

    @property
    def size(self) -> tuple[int, int]:
        return len(self.steps), len(repr(self.steps))

    @property
    def is_hang(self) -> bool:
        return self.result.problem is not None and self.result.problem.kind == "timeout"

    def case_file(self) -> str:
        case = {"id": self.result.id.partition("/")[2], "title": _TITLE, "steps": self.steps}
        return json.dumps({"format": FORMAT, "profile": self.result.profile, "cases": [case]}, indent=2) + "\n"


def disagreement(steps: Sequence[Step], profile: str, target: Pool) -> Finding | None:
    """Run recorded steps. A finding ends with the step that went wrong."""
    begun: list[Step] = []

    def in_turn() -> Iterator[Step]:
        for step in steps:
            begun.append(step)
            yield step

    result = judge(Case(f"{profile}/fuzz", profile, _TITLE, (), Script(in_turn(), {}), ""), target)
    if result.problem is None:
        return None
    if not result.problem.blames_implementation:
        raise CannotRun(result.problem.message)
    name = hashlib.sha256(repr(begun).encode()).hexdigest()[:8]
    return Finding(begun, msgspec.structs.replace(result, id=f"{result.id}-{name}"))
