"""What a case is, whether it comes from a file or is a procedure of the runner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from entitykit.cases.trial import Trial


@dataclass(frozen=True)
class Case:
    id: str
    profile: str
    title: str
    requirements: Sequence[str]
    run: Callable[[Trial], None]
    added: str
    """The spec version in which the case came."""
    needs: Sequence[str] = ()
    """Capabilities without which the case is skipped."""
    unless: Sequence[str] = ()
    """Capabilities with which this variant does not apply."""
    hint: str = ""
    waits: bool = False
    """It spends seconds on the real clock, so it runs beside the others from the start."""
    source: str = ""
    """A digest of the files that it came from; empty for a procedure."""
    eased: str = ""
    """The spec version since which it accepts an answer that it used to fail."""
    thorough: bool = False
    """It is slow, and runs only with `--thorough`."""
    only_with: str = ""
    """A capability without which it does not apply, and is not listed."""

    @property
    def table(self) -> str:
        """The id without its row."""
        return "/".join(self.id.split("/")[:2])


def procedure(
    case_id: str,
    title: str,
    requirements: Sequence[str],
    *,
    added: str,
    needs: Sequence[str] = (),
    unless: Sequence[str] = (),
    hint: str = "",
    waits: bool = False,
    eased: str = "",
    thorough: bool = False,
) -> Callable[[Callable[[Trial], None]], Case]:
    """Make a function a case. Its id begins with its profile, as in `identity-write/race-processes`."""
    profile = case_id.partition("/")[0]
    return lambda run: Case(
        case_id, profile, title, requirements, run, added, needs, unless, hint, waits, eased=eased, thorough=thorough
    )
