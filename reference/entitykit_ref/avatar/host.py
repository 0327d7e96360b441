"""What the program that runs the parent agent gives the tool."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from entitykit_ref.avatar.manual import MANUAL_FILE
from entitykit_ref.avatar.settings import policy_rows


@dataclass(frozen=True)
class Admission:
    """The host's decision on one launch."""

    state: Literal["granted", "denied", "indeterminate"]
    reason_code: str
    audit_id: str | None = None
    child_endpoint: bool = False
    """The child must ask the host before it launches anything itself."""


def admit_all(name: str) -> Admission:
    return Admission("granted", "legacy_default")


@dataclass(frozen=True)
class Host:
    parent: Path
    """The parent agent's directory. The folder that holds it is the network root."""
    parent_name: str
    command: Sequence[str]
    """Starts a child, whose directory is added as the last argument."""
    admit: Callable[[str], Admission] = admit_all
    settings: Callable[[], Iterable[Any]] = policy_rows
    manual: Path = MANUAL_FILE
