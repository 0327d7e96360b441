"""The `avatar` profile, bound to the reference."""

import math
from pathlib import Path
from typing import Any

from entitykit.serve.server import Offer
from entitykit_ref.avatar import Admission, Host, handle
from entitykit_ref.avatar.policy import policy_rows

CAPABILITIES = ["settings", "stand-ins", "psyche", "admission", "no-rules", "threads"]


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
) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if admission is not None:
        options["admit"] = lambda name: Admission(**admission)
    if settings is not None:
        options["settings"] = lambda: _provide(settings)
    if manual is not None:
        options["manual"] = Path(manual)
    return handle(Host(Path(parent), parent_name, command, **options), arguments)


def _provide(settings: list[Any] | str) -> list[Any]:
    if isinstance(settings, list):
        return settings
    if settings == "nan":
        return [row | {"current": math.nan} for row in policy_rows()]
    raise RuntimeError("provider-secret")
