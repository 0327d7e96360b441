"""A Python port as an adapter: `entitykit check --module NAME`."""

import sys

from entitykit.adapters import identity, identity_write, track_record
from entitykit.adapters.ports import import_user_module
from entitykit.adapters.server import Offer, serve


def offer(name: str) -> Offer:
    module = import_user_module(name)
    return identity.offer(module) | identity_write.offer(module) | track_record.offer(module)


def main() -> None:
    name = sys.argv[1]
    serve(name, "", lambda profiles: offer(name))
