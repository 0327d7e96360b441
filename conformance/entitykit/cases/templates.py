"""Expands the references and builders in a case's values."""

import re
from collections import ChainMap
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Raw

from entitykit.cases.matching import ABSENT, OPERATORS, Pattern

MAX_EXPANSION = 20_000_000
"""What one case may expand to: a character costs 1 and a value 10."""

_REFERENCE = re.compile(r"\$\{([\w.-]+)\}")


class BadCase(Exception):
    """The case itself is at fault, not the implementation."""


class MissingPart(Exception):
    """A reference asks for a part that an implementation's earlier answer lacks."""


class Scope:
    """The names that one run of a case can use."""

    def __init__(self, values: Mapping[str, Any], home: Callable[[], str]) -> None:
        self.values: ChainMap[str, Any] = ChainMap({}, values)  # type: ignore[arg-type]
        self.saved: dict[str, Any] = {}
        self._home = home
        self._budget = MAX_EXPANSION

    def data(self, node: Any) -> Any:
        """A value to send or write: absent members are left out."""
        return _without_absent(self.expand(node))

    def expand(self, node: Any) -> Any:
        self.spend(10)
        if isinstance(node, str):
            return self._string(node)
        if isinstance(node, list):
            return [self.expand(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$from" in node:
            return self._patched(node)
        if len(node) == 1 and is_operator(operator := next(iter(node))):
            return self._built(operator, node[operator])
        return {self._string(key): self.expand(value) for key, value in node.items()}

    def spend(self, cost: int) -> None:
        self._budget -= cost
        if self._budget < 0:
            raise BadCase(f"it expands to more than the limit of {MAX_EXPANSION:,} characters")

    def _string(self, text: str) -> Any:
        self.spend(len(text))
        if "${" not in text:
            return text
        if whole := _REFERENCE.fullmatch(text):
            return self._look_up(whole[1])
        return _REFERENCE.sub(lambda reference: str(self._look_up(reference[1])), text)

    def _look_up(self, path: str) -> Any:
        name, *parts = path.split(".")
        if name in self.saved:
            value = self.saved[name]
        elif name in self.values:
            value = self.expand(self.values[name])
        elif name == "home":
            value = self._home()
        elif name == "absent":
            value = ABSENT
        else:
            raise BadCase(f"it uses the unknown name `{name}`")
        try:
            for part in parts:
                value = value[int(part) if isinstance(value, list) else part]
        except (LookupError, TypeError, ValueError):
            raise (MissingPart if name in self.saved else BadCase)(f"there is no `{path}`") from None
        return value

    def _built(self, operator: str, argument: Any) -> Any:
        if operator == "$literal":
            return argument
        argument = self.expand(argument)
        if operator in OPERATORS:
            return Pattern(operator, argument)
        if operator == "$raw":
            return Raw(argument)
        if operator == "$repeat":
            piece, times = argument
            self.spend(len(repr(piece)) * max(times, 0))
            return piece * times
        if operator == "$join":
            return "".join(argument) if isinstance(argument[0], str) else [x for part in argument for x in part]
        raise BadCase(f"it uses the unknown operator `{operator}`; wrap data like this in `$literal`")

    def _patched(self, node: dict[str, Any]) -> Any:
        name = self._string(node["$from"])
        value = self._look_up(name)
        if len(node) > 1 and isinstance(value, str | int | float | list):
            fault = MissingPart if name.partition(".")[0] in self.saved else BadCase
            raise fault(f"`$from` replaces parts of an object, but `{name}` is {value!r:.60}")
        for path, replacement in node.items():
            if path != "$from":
                value = _with(value, self._string(path).split("."), self.expand(replacement))
        return value


def is_operator(key: str) -> bool:
    return key.startswith("$") and not key.startswith("${")


def literal(value: Any) -> Any:
    """The template that expands to exactly `value`."""
    if isinstance(value, list):
        return [literal(item) for item in value]
    if isinstance(value, dict) and not any("$" in key for key in value):
        return {key: literal(item) for key, item in value.items()}
    special = isinstance(value, dict) or (isinstance(value, str) and "${" in value)
    return {"$literal": value} if special else value


def _with(value: Any, path: list[str], replacement: Any) -> Any:
    """A copy of `value` with `replacement` at `path`, which reaches inside a `$has` pattern too."""
    if not path:
        return replacement
    if isinstance(value, Pattern) and value.operator == "$has":
        return Pattern("$has", _with(value.argument, path, replacement))
    members = value if isinstance(value, dict) else {}
    return {**members, path[0]: _with(members.get(path[0]), path[1:], replacement)}


def _without_absent(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_absent(item) for key, item in value.items() if item is not ABSENT}
    if isinstance(value, list):
        return [_without_absent(item) for item in value if item is not ABSENT]
    if isinstance(value, Pattern):
        raise BadCase(f"`{value.operator}` is for expected values only")
    return value
