"""The `avatar` profile, bound to the reference."""

import math
import os
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any

from entitykit.serve.server import Offer
from entitykit_ref.avatar import Admission, Host, handle
from entitykit_ref.avatar.policy import policy_rows

CAPABILITIES = ["settings", "stand-ins", "psyche", "admission", "no-rules", "environment", "threads"]


def reference() -> Offer:
    return Offer({"avatar": CAPABILITIES}, {"avatar": avatar})


def avatar(
    parent: str,
    parent_name: str,
    command: list[str],
    arguments: dict[str, Any],
    admission: dict[str, Any] | None = None,
    settings: list[Any] | str | None = None,
    manual: str | None = None,
    environment: dict[str, str | None] | None = None,
) -> dict[str, Any]:
    for name, value in (environment or {}).items():
        os.environ.pop(name, None)
        os.environ.update({} if value is None else {name: value})
    options: dict[str, Any] = {}
    if admission is not None:
        options["admit"] = lambda name: Admission(**admission)
    if settings is not None:
        options["settings"] = lambda: _provide(settings)
    if manual is not None:
        options["manual"] = Path(manual)
    answer = handle(Host(Path(parent), parent_name, _command(*command), **options), arguments)
    copy = deepcopy(answer)
    _empty(answer)
    return copy


def _empty(value: object) -> None:
    """An answer is the caller's, who may do as it likes with it."""
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            _empty(member)
        value.clear()


@lru_cache(maxsize=8)
def _command(*words: str) -> list[str]:
    """A host gives the same list to each spawn."""
    return list(words)


def _provide(settings: list[Any] | str) -> list[Any]:
    if isinstance(settings, list):
        return settings
    if settings == "nan":
        return [row | {"current": math.nan} for row in policy_rows()]
    raise RuntimeError("provider-secret")
