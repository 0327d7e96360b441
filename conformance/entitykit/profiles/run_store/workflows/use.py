"""A use: one thing that a host does with the real runtime, and what must come of it."""

from collections.abc import Callable
from dataclasses import dataclass

from entitykit.profiles.run_store.workflows.host import Host

Script = Callable[[Host], None]
EVERY_VERDICT = "runs"
QUERIES = ("list_runs", "list_due_wait_until", "list_children")


@dataclass(frozen=True)
class Use:
    script: Script
    verdict: str
    """The one that it bears on, or `EVERY_VERDICT`."""
    needs: tuple[str, ...]
    """The capabilities without which the runtime does not offer it."""

    @property
    def name(self) -> str:
        return self.script.__name__.replace("_", "-")

    @property
    def title(self) -> str:
        return str(self.script.__doc__).removesuffix(".")

    @property
    def requirement(self) -> str:
        return f"RS-DRIVEN-{self.verdict.split()[-1].upper()}"

    @property
    def subject(self) -> str:
        """Which of the two is on trial. The other is the runtime's own, so that blame is never in doubt."""
        return "ledger" if self.verdict == "ledger" else "store"


class Surprise(Exception):
    def __init__(self, what: str, expected: object, got: object) -> None:
        super().__init__(f"{what}: expected {expected!r}, got {got!r}")
        self.what, self.expected, self.got = what, expected, got


def use(verdict: str, *, needs: tuple[str, ...] = ()) -> Callable[[Script], Use]:
    return lambda script: Use(script, verdict, needs)


def expect(what: str, expected: object, got: object) -> None:
    """By Python's `==`, as the runtime compares."""
    if got != expected:
        raise Surprise(what, expected, got)
