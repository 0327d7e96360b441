"""Every exchange that the data cases of a profile have with the reference."""

import json
from functools import cache
from unittest import mock

import msgspec

from entitykit.cases import loading
from entitykit.cases.trial import Peer
from entitykit.contract import SCHEMAS
from entitykit.runner.judging import judge
from entitykit.wire import target
from entitykit.wire.pool import Pool


@cache
def method_schemas():
    """Each method's schema, by the method's name."""
    names = {}
    for path in sorted(SCHEMAS.glob("*/methods.json")):
        for method in json.loads(path.read_text())["$defs"]:
            assert method not in names, f"two profiles define {method}"
            names[method] = f"{path.parent.name}/methods.json#/$defs/{method}"
    return names


@cache
def exchanges(profile):
    """`(case id, method, {params, result or error})` for each call."""
    seen, ask = [], Peer.ask

    def recording(peer, method, params):
        outcome = ask(peer, method, params)
        seen.append((case.id, method, {"params": json.loads(msgspec.json.encode(params)), **outcome}))
        return outcome

    with Pool(target.reference(), [profile]) as pool, mock.patch.object(Peer, "ask", recording):
        capabilities = set(pool.greeting.profiles[profile])
        for case in loading.bundled(profile):
            if case.source and capabilities.isdisjoint(case.unless):
                judge(case, pool)
    return seen
