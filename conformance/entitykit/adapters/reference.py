"""The reference as an adapter. Each profile's module here has a `reference()` that gives its offer."""

import importlib
from collections.abc import Sequence

from entitykit import __version__
from entitykit.adapters.server import Offer, serve
from entitykit.contract import PROFILES, module_name


def offer(profiles: Sequence[str]) -> Offer:
    whole = Offer()
    for profile in PROFILES:
        if profile in profiles:
            whole |= importlib.import_module(f"entitykit.adapters.{module_name(profile)}").reference()
    return whole


def main() -> None:
    serve("entitykit-ref", __version__, offer)
