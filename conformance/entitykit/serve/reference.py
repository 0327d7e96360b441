"""The reference as an adapter."""

from collections.abc import Sequence

from entitykit import __version__
from entitykit.profiles import PROFILES
from entitykit.serve.server import Offer, serve


def offer(profiles: Sequence[str]) -> Offer:
    whole = Offer()
    for profile in PROFILES:
        if profile in profiles:
            whole |= PROFILES[profile].reference()
    return whole


def main() -> None:
    serve("entitykit-ref", __version__, offer)
