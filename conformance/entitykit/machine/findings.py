"""A failure with the few calls that explain it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from entitykit.cases.matching import Difference
from entitykit.cases.trial import Call, Failure, Trial
from entitykit.machine.calls import CHANGES, FileCall
from entitykit.machine.snapshots import Tree, restore
from entitykit.text import shorten
from entitykit.wire.messages import AdapterFault

_CALLS_BEFORE, _CALLS_SHOWN = 4, 7


@dataclass(frozen=True)
class Finding:
    message: str
    request: Call
    calls: Sequence[str] = ()
    differences: Sequence[Difference] = ()
    files: Tree | None = None
    """What a crash left."""

    @classmethod
    def of(cls, wrong: Failure | AdapterFault, text: str, request: Call, calls: Sequence[str] = ()) -> "Finding":
        """In `text`, `{}` stands for what went wrong."""
        if isinstance(wrong, AdapterFault):
            return cls(text.replace("{}", wrong.cause, 1), request, calls)
        what = f"{wrong} ({shorten(wrong.cause, 200)})" if wrong.cause else str(wrong)
        return cls(text.replace("{}", what, 1), request, calls, wrong.differences)


def fail_on(finding: Finding | None, trial: Trial) -> None:
    """The report's `Sent` then shows the request, and under it the calls that it made."""
    if finding:
        trial.events.clear()
        trial.events.extend([finding.request, *((f"  {line}", None) for line in finding.calls)])
        if finding.files:  # For `--keep`.
            restore(finding.files, trial.home.path / "after-the-crash")
        raise Failure(finding.message, finding.differences)


def spelled(call: FileCall) -> str:
    return f"{call.name} {call.path}" + (f" -> {call.target}" if call.target else "")


def excerpt(calls: Sequence[FileCall], mark: str, at: int) -> list[str]:
    """The calls around `calls[at]` that change something, with the mark beside that one, or after them all."""

    def lines(some: Sequence[FileCall]) -> list[str]:
        matter = (call for call in some if call.staged or call.place.kind in CHANGES | {"flock"})
        texts = (spelled(call) + f"  ({call.staged})" * bool(call.staged) for call in matter)
        runs = ((text, len(list(run))) for text, run in groupby(texts))
        return [f"{text}  ({count} times)" if count > 1 else text for text, count in runs]

    after = lines(calls[at + 1 :])
    before = lines(calls[:at])[-max(_CALLS_BEFORE, _CALLS_SHOWN - 1 - len(after)) :]
    marked = f"{spelled(calls[at]) if at < len(calls) else '(answered)'}  <== {mark}"
    return [*before, marked, *after][:_CALLS_SHOWN]
