"""What a profile gives: a few requests, and the outcomes that it allows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from entitykit.cases.files import Home
from entitykit.cases.matching import of_type, one_of
from entitykit.cases.trial import Call, Peer
from entitykit.wire.messages import Outcome

ANYTHING = one_of(None, of_type("any"))


@dataclass(frozen=True)
class Step:
    call: Call
    expected: Any = ANYTHING
    """Its result, unless it reports a failure."""
    again: "Step | None" = None
    """What follows its failure, if not the same step once more."""


@dataclass(frozen=True)
class Attempt:
    """A request that was sent. Unless it succeeded, it may have taken effect wholly or not at all."""

    call: Call
    succeeded: bool = False
    result: Any = None


class Workload(ABC):
    """One is made for each directory. A process may be asked to audit a copy, so `home` is always given."""

    unwatched: ClassVar[frozenset[str]] = frozenset()
    """Names of files that belong to the case, not to the implementation."""
    most_trials: ClassVar[int] = 200
    """For each check, without `--thorough`."""

    def __init__(self, capabilities: frozenset[str]) -> None:
        self.capabilities = capabilities

    @abstractmethod
    def start(self, peer: Peer, home: Path) -> Sequence[Step]:
        """Lay out what it starts from, and give the steps. Only they are watched."""

    def succeeded(self, outcome: Outcome) -> bool:
        return "result" in outcome

    def audit(self, peer: Peer, home: Path, attempts: Sequence[Attempt]) -> None:  # noqa: B027
        """Fail unless `peer`, another process, finds what these attempts allow. It changes nothing."""

    def write_again(self, peer: Peer, home: Path) -> None:  # noqa: B027
        """After the audit: fail unless `peer` can write."""


class Race(ABC):
    """One is made for each directory."""

    unwatched: ClassVar[frozenset[str]] = frozenset()
    most_trials: ClassVar[int] = 30

    def __init__(self, capabilities: frozenset[str]) -> None:
        self.capabilities = capabilities

    @abstractmethod
    def start(self, held: Peer, other: Peer, home: Path) -> tuple[Sequence[Call], Sequence[Call]]:
        """Lay out what it starts from, and give the requests of the process that is held, and of the other."""

    @abstractmethod
    def audit(self, peer: Peer, home: Path, held: Sequence[Outcome], other: Sequence[Outcome]) -> None:
        """Fail unless these outcomes are allowed, and what is stored agrees with them."""


def lay_out(home: Path, files: dict[str, Any]) -> None:
    """Write files, given as in a case."""
    Home(home).write(files)
