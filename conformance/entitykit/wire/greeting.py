"""The `hello` exchange, in which an implementation says what it is and what it has."""

from collections.abc import Sequence

import msgspec

from entitykit.contract import PROTOCOL_VERSION
from entitykit.wire.connection import Connection
from entitykit.wire.messages import AdapterFault


class Greeting(msgspec.Struct):
    protocol: int
    name: str
    profiles: dict[str, list[str]]
    """Each claimed profile with its optional capabilities."""
    version: str = ""
    runs_on: str = ""
    notes: list[str] = []


def greet(connection: Connection, profiles: Sequence[str]) -> Greeting:
    connection.send("hello", {"protocol": PROTOCOL_VERSION, "profiles": profiles})
    outcome = connection.receive()
    if "result" not in outcome:
        reason = outcome["crash"] if "crash" in outcome else outcome["error"]["message"]
        raise AdapterFault("it answered `hello` with an error", str(reason))
    try:
        greeting = msgspec.convert(outcome["result"], Greeting)
    except (msgspec.ValidationError, UnicodeError) as error:
        example = '{"protocol": 1, "name": "my-port", "profiles": {"identity": []}}'
        raise AdapterFault("its greeting is malformed", str(error), f"Answer `hello` like {example}.") from None
    if greeting.protocol != PROTOCOL_VERSION:
        raise AdapterFault(f"it speaks protocol {greeting.protocol}, and this kit speaks {PROTOCOL_VERSION}")
    return greeting
