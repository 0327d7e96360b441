"""A Python port as an adapter: `entitykit check --module NAME`."""

import sys
from functools import reduce
from operator import or_

from entitykit.profiles import PROFILES
from entitykit.serve.ports import import_user_module
from entitykit.serve.server import Offer, serve


def offer(name: str) -> Offer:
    module = import_user_module(name)
    return reduce(or_, (profile.port(module) or Offer() for profile in PROFILES.values()))


def main() -> None:
    name = sys.argv[1]
    serve(name, "", lambda profiles: offer(name))
