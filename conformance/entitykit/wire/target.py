"""What to check, and how to start it."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from entitykit.wire.visit import Visit

DEFAULT_TIMEOUT = 10.0
DEFAULT_JOBS = 4

# `python -c` puts the current directory on the path as "", where a user's `json.py` would shadow the real one.
_START = """\
import sys
sys.path = [folder for folder in sys.path if folder != ""]
from {module} import main
main()
"""


@dataclass(frozen=True)
class Target:
    command: tuple[str, ...]
    """Starts one adapter process."""
    label: str
    """Names the target in messages."""
    arguments: tuple[str, ...] = ()
    """What selects this target on the command line; these come last."""
    subcommand: str = "check"
    environment: Mapping[str, str] = field(default_factory=dict)
    """Variables to set besides the runner's own."""
    volatile: bool = False
    """The user said that it keeps nothing on disk."""
    visit: Callable[[Mapping[str, str], float], "Visit"] | None = None
    """Begins a visit, given the adapters' environment and the timeout."""

    @property
    def searches_imports(self) -> bool:
        """It imports a user's module by name."""
        return self.subcommand == "check-store" or self.arguments[:1] == ("--module",)


def python_adapter(module: str, *arguments: str) -> tuple[str, ...]:
    """The command that runs `main` of one of the kit's own modules."""
    return (sys.executable, "-c", _START.format(module=module), *arguments)


def reference() -> Target:
    return Target(python_adapter("entitykit.serve.reference"), "the reference")


def command(words: Sequence[str]) -> Target:
    return Target(tuple(words), f"`{' '.join(words)}`", ("--", *words))


def module(name: str) -> Target:
    return Target(python_adapter("entitykit.serve.module", name), f"module {name}", ("--module", name))
