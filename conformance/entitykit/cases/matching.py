"""Compares an actual JSON value with an expected one, which may hold patterns."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import msgspec

from entitykit.text import shorten


class _Absent:
    def __repr__(self) -> str:
        return "ABSENT"


ABSENT: Any = _Absent()
"""Stands for a key, an item or a file that is not there."""


@dataclass(frozen=True)
class Pattern:
    operator: str
    argument: Any


def has(members: dict[str, Any]) -> Pattern:
    return Pattern("$has", members)


def one_of(*choices: Any) -> Pattern:
    return Pattern("$oneOf", list(choices))


def unordered(items: list[Any]) -> Pattern:
    return Pattern("$unordered", items)


def of_type(name: str) -> Pattern:
    return Pattern("$type", name)


def between(low: float, high: float) -> Pattern:
    return Pattern("$between", [low, high])


_FAR_INTO_A_TEXT = 300
"""Past this a difference is hard to spot, or is in the part that `render` leaves out."""


class Difference(msgspec.Struct, frozen=True):
    path: str
    expected: str
    actual: str


def render(value: Any) -> str:
    """One line of JSON for people."""
    if value is ABSENT:
        return "(absent)"
    return shorten(json.dumps(value, ensure_ascii=False, default=to_json))


def to_json(value: Any) -> Any:
    """How the case language spells a value that is not plain JSON."""
    if isinstance(value, Pattern):
        return {value.operator: value.argument}
    if isinstance(value, msgspec.Raw):
        return {"$raw": bytes(value).decode()}
    return "${absent}" if value is ABSENT else str(value)


def matches(expected: Any, actual: Any) -> bool:
    return next(differences(expected, actual), None) is None


def differences(expected: Any, actual: Any, path: str = "") -> Iterator[Difference]:
    if isinstance(expected, Pattern):
        if explain := _STRUCTURAL.get(expected.operator):
            yield from explain(expected.argument, actual, path)
        elif not _TESTS[expected.operator](expected.argument, actual):
            yield _differ(expected, actual, path)
    elif isinstance(expected, dict) and isinstance(actual, dict):
        yield from _has(expected, actual, path)
        yield from (_differ(ABSENT, actual[key], _member(path, key)) for key in actual if key not in expected)
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, pair in enumerate(zip(expected, actual, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif expected != actual or isinstance(expected, bool) != isinstance(actual, bool):
        if isinstance(expected, list) and isinstance(actual, list):
            yield _differ(len(expected), len(actual), f"{path} (length)")
        elif isinstance(expected, str) and isinstance(actual, str):
            same = next(at for at, (one, other) in enumerate(zip_longest(expected, actual)) if one != other)
            if same > _FAR_INTO_A_TEXT:
                yield _differ(expected[same:][:60], actual[same:][:60], f"{path} (after {same:,} equal characters)")
        yield _differ(expected, actual, path)


def _differ(expected: Any, actual: Any, path: str) -> Difference:
    return Difference(path, render(expected), render(actual))


def _member(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key


def _has(members: dict[str, Any], actual: Any, path: str) -> Iterator[Difference]:
    if not isinstance(actual, dict):
        yield _differ(members, actual, path)
        return
    for key, expected in members.items():
        yield from differences(expected, actual.get(key, ABSENT), _member(path, key))


def _pluck(columns: dict[str, Any], actual: Any, path: str) -> Iterator[Difference]:
    if not isinstance(actual, list) or not all(isinstance(item, dict) for item in actual):
        yield Difference(path, "an array of objects", render(actual))
        return
    for key, expected in columns.items():
        yield from differences(expected, [item.get(key, ABSENT) for item in actual], f"{path}[*].{key}")


def _all_of(patterns: list[Any], actual: Any, path: str) -> Iterator[Difference]:
    for expected in patterns:
        yield from differences(expected, actual, path)


def _is_permutation(items: list[Any], actual: Any) -> bool:
    if not isinstance(actual, list) or len(actual) != len(items):
        return False
    owner: dict[int, int] = {}

    def assign(item: int, tried: set[int]) -> bool:
        """Give `item` a partner; a loose pattern gives way when a stricter one needs its partner."""
        for index in sorted(range(len(actual)), key=owner.__contains__):
            if index not in tried and matches(items[item], actual[index]):
                tried.add(index)
                if index not in owner or assign(owner[index], tried):
                    owner[index] = item
                    return True
        return False

    return all(assign(item, set()) for item in range(len(items)))


def _contains(part: Any, actual: Any) -> bool:
    if isinstance(actual, str):
        return isinstance(part, str) and part in actual
    return isinstance(actual, list) and any(matches(part, item) for item in actual)


_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
    "any": (str, int, float, bool, list, dict, type(None)),
}

_STRUCTURAL: dict[str, Callable[[Any, Any, str], Iterator[Difference]]] = {
    "$has": _has,
    "$pluck": _pluck,
    "$allOf": _all_of,
}
_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "$oneOf": lambda choices, actual: any(matches(choice, actual) for choice in choices),
    "$not": lambda unwanted, actual: not matches(unwanted, actual),
    "$unordered": _is_permutation,
    "$contains": _contains,
    "$type": lambda name, actual: type(actual) in _TYPES[name],
    "$regex": lambda regex, actual: isinstance(actual, str) and re.fullmatch(regex, actual, re.S) is not None,
    "$between": lambda ends, actual: type(actual) in (int, float) and ends[0] <= actual <= ends[1],
    "$near": lambda number, actual: type(actual) in (int, float) and number - 1e-12 <= actual <= number + 1e-12,
}
OPERATORS = frozenset(_STRUCTURAL | _TESTS)
