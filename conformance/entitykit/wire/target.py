"""What to check, and how to start it."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

DEFAULT_TIMEOUT = 10.0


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

    @property
    def searches_imports(self) -> bool:
        """It imports a user's module by name."""
        return self.subcommand == "check-store" or self.arguments[:1] == ("--module",)


def python_adapter(module: str, *arguments: str) -> tuple[str, ...]:
    """The command for one of the kit's own adapters. Only those that load a user's code search its folder."""
    start = f"import sys; sys.path[0] or sys.path.pop(0); from entitykit.adapters.{module} import main; main()"
    return (sys.executable, "-c", start, *arguments)


def reference() -> Target:
    return Target(python_adapter("reference"), "the reference")


def command(words: Sequence[str]) -> Target:
    return Target(tuple(words), f"`{' '.join(words)}`", ("--", *words))


def module(name: str) -> Target:
    return Target(python_adapter("module", name), f"module {name}", ("--module", name))


def store(factory: str | None, *, ledger: str | None = None, volatile: bool = False) -> Target:
    """A run store and/or a ledger store, each named as `module:factory`."""
    arguments = [factory] if factory else []
    arguments += ["--ledger", ledger] if ledger else []
    arguments += ["--volatile"] if volatile else []
    start = python_adapter("store_factory", factory or "", ledger or "", "volatile" if volatile else "")
    return Target(start, f"store {factory or ledger}", tuple(arguments), "check-store")
