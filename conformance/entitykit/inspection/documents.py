"""Decodes a run or a ledger record as far as the rules read it. The rest is checked for syntax, but not built."""

import json
from collections.abc import Callable
from typing import Any, Generic, TypedDict, TypeVar

import msgspec

T = TypeVar("T")


class _Runtime(TypedDict, total=False):
    entity: Any
    identity_ref: Any


class _Visit(TypedDict, total=False):
    turn_n: Any


class _Vars(TypedDict, total=False):
    _meta: Any
    _runtime: _Runtime
    _visit: _Visit


class RunDocument(msgspec.Struct, Generic[T]):
    run_id: str
    workflow_id: str
    status: str
    parent_run_id: str | None = None
    session_id: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    vars: T | None = None


class _Decision(TypedDict, total=False):
    index: Any
    run_id: Any
    status: Any
    finished_at: Any


class _Event(TypedDict, total=False):
    name: Any
    payload: _Decision | None


class _Effect(TypedDict, total=False):
    type: Any
    payload: _Event | None


class _Result(TypedDict, total=False):
    usage: Any


class _Step(TypedDict):
    status: str


class _UsualStep(_Step, total=False):
    effect: _Effect | None
    result: _Result | None


class _AnyStep(_Step, total=False):
    effect: dict[str, Any] | None
    result: Any


def _decoder(usual: Any, allowed: Any) -> Callable[[bytes | None], Any]:
    """`usual` is the narrow shape that nearly every document has, and `allowed` all that the rules can take."""
    decode_usual = msgspec.json.Decoder(usual).decode

    def decode(content: bytes | None) -> Any:
        text = (content or b"").decode()
        try:
            return decode_usual(text)
        except msgspec.DecodeError:
            return msgspec.convert(json.loads(text), allowed)  # Also takes the NaN that upstream may write.

    return decode


DAMAGE = (ValueError, RecursionError)
"""What the two decoders raise."""
decode_run: Callable[[bytes | None], RunDocument[Any]] = _decoder(RunDocument[_Vars], RunDocument[dict[str, Any]])
decode_record: Callable[[bytes | None], dict[str, Any]] = _decoder(_UsualStep, _AnyStep)
