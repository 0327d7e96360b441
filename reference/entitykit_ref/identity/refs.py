"""References to an identity, such as `entity:castor#3`, and their place on a run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from entitykit_ref.identity.record import is_rev
from entitykit_ref.text import MAX_INTEGER, is_printable

IDENTITY_REF_KEY = "identity_ref"

_SUBJECT = re.compile(r"[^ #:]+:[^ #]+")
_REF = re.compile(r"([^#]*)#([1-9][0-9]*)")


@dataclass(frozen=True)
class IdentityRef:
    of: str
    rev: int

    def __post_init__(self) -> None:
        if not (isinstance(self.of, str) and _SUBJECT.fullmatch(self.of) and is_printable(self.of)):
            raise ValueError(f"the subject {self.of!r} is not kind:name in printable text with no space or #")
        if not is_rev(self.rev):
            raise ValueError(f"the rev of {self.of} is not an integer from 1 to {MAX_INTEGER}")

    def __str__(self) -> str:
        return f"{self.of}#{self.rev}"

    def to_dict(self) -> dict[str, Any]:
        return {"of": self.of, "rev": self.rev}


def identity_ref(subject: str, rev: int) -> IdentityRef:
    return IdentityRef(subject, rev)


def parse_identity_ref(text: str) -> IdentityRef:
    if not isinstance(text, str) or not (match := _REF.fullmatch(text)):
        raise ValueError(f"{text!r} is not a reference such as entity:castor#3")
    return IdentityRef(match[1], int(match[2]))


def stamp_run_identity_ref(run_vars: dict[str, Any], ref: IdentityRef) -> None:
    if not isinstance(ref, IdentityRef):
        raise TypeError("the ref must be an IdentityRef")
    runtime = run_vars.setdefault("_runtime", {})
    if not isinstance(runtime, dict):
        raise TypeError("the run's _runtime is not an object")
    runtime[IDENTITY_REF_KEY] = ref.to_dict()


def read_run_identity_ref(run_vars: Mapping[str, Any]) -> IdentityRef | None:
    runtime = run_vars.get("_runtime") if isinstance(run_vars, Mapping) else None
    if not isinstance(runtime, Mapping) or IDENTITY_REF_KEY not in runtime:
        return None
    ref = runtime[IDENTITY_REF_KEY]
    if not isinstance(ref, Mapping) or ref.keys() != {"of", "rev"}:
        raise ValueError("the run's identity_ref must be an object with exactly `of` and `rev`")
    return IdentityRef(**ref)
