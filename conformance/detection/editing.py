"""Applies edits to the definitions that they name, in whichever module those are."""

import ast
import builtins
import symtable
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import entitykit_ref

from . import syntax

REFERENCE = Path(entitykit_ref.__file__).parent

Sources = Mapping[str, str]
"""The text of modules, by their dotted names."""


class Text(NamedTuple):
    """Replaces a part of a string, such as SQL."""

    definition: str
    old: str
    new: str


class Beside(NamedTuple):
    """Adds code to the module of a definition, ahead of it."""

    definition: str
    code: str


Edit = tuple[str, str, str] | Text | Beside
"""A plain tuple is a definition's name, code that occurs in it exactly once, and what replaces that code."""


class StaleEdit(Exception):
    """An edit does not fit the code."""


@cache
def reference() -> Sources:
    return {
        ".".join(path.relative_to(REFERENCE.parent).with_suffix("").parts): path.read_text(encoding="utf-8")
        for path in sorted(REFERENCE.rglob("*.py"))
        if path.name != "__init__.py"
    }


def package_of(profile: str) -> str:
    return f"{REFERENCE.name}.{profile.removesuffix('-write').replace('-', '_')}."


def edited(sources: Sources, edits: Sequence[Edit], profile: str = "") -> Sources:
    """The modules that the edits change. A name is looked for in the profile's subpackage first."""
    draft = _Draft(sources, package_of(profile))
    for edit in edits:
        draft.apply(edit)
    return {module: draft.finish(module) for module in draft.trees}


class _Draft:
    def __init__(self, sources: Sources, package: str) -> None:
        self._sources = sources
        self._package = package
        self.trees: dict[str, ast.Module] = {}

    def apply(self, edit: Edit) -> None:
        name = edit[0]
        module, qualified = self._only_definition(name)
        if module not in self.trees:
            self.trees[module] = syntax.parse(self._sources[module])
        tree = self.trees[module]
        named = dict(syntax.definitions(tree))
        definition, scope = named[qualified], named.get(qualified.rpartition(".")[0], tree)
        if isinstance(edit, Beside):
            index = tree.body.index(named[qualified.partition(".")[0]])
            tree.body[index:index] = syntax.parse(dedent(edit.code)).body
        elif isinstance(edit, Text):
            holders = [each for each in syntax.strings(definition) for _ in range(each.value.count(edit.old))]
            holder = _only(holders, f"the text {edit.old!r}", name, module)
            holder.value = holder.value.replace(edit.old, edit.new)
        else:
            _, old, new = edit
            _only(syntax.find(old, new, scope, definition), f"`{' '.join(old.split())}`", name, module).replace()

    def finish(self, module: str) -> str:
        """The module's text, with an import for each name that the edits brought in."""
        source = syntax.source_of(self.trees[module])
        try:
            missing = _undefined(source)
        except SyntaxError as error:
            raise StaleEdit(f"the edits make {module} invalid: {error.msg}") from None
        future, rest = source.split("\n", 1) if source.startswith("from __future__") else ("", source)
        return "\n".join([future, *(self._import_of(name, module) for name in sorted(missing)), rest])

    def _definitions(self, name: str) -> list[tuple[str, str]]:
        found = [
            (module, qualified)
            for module, source in self._sources.items()
            for qualified in _names_in(source).get(name.rpartition(".")[2], ())
            if f".{module}.{qualified}".endswith(f".{name}")
        ]
        found = [each for each in found if each[0].startswith(self._package)] or found
        return [each for each in found if each[1] == name] or found

    def _only_definition(self, name: str) -> tuple[str, str]:
        found = self._definitions(name)
        if len(found) != 1:
            places = " and ".join(".".join(each) for each in found)
            raise StaleEdit(
                f"`{name}` may mean {places}; write more of its path" if found else f"no `{name}` is defined"
            )
        return found[0]

    def _import_of(self, name: str, module: str) -> str:
        if name in sys.stdlib_module_names:
            return f"import {name}"
        ours = (f"from {home} import {name}" for home, qualified in self._definitions(name) if qualified == name)
        theirs = (_imports_in(source).get(name) for source in self._sources.values())
        if line := next(ours, None) or next(filter(None, theirs), None):
            return line
        raise StaleEdit(f"the edits use `{name}` in {module}, and nothing defines it")


def _only(found: list, what: str, name: str, module: str):
    if len(found) != 1:
        how = f"occurs {len(found)} times" if found else "was not found"
        raise StaleEdit(f"{what} {how} in `{name}` of {module}")
    return found[0]


@cache
def _names_in(source: str) -> dict[str, list[str]]:
    """The qualified names that a module defines, by their last part."""
    names: dict[str, list[str]] = {}
    for qualified in dict(syntax.definitions(ast.parse(source))):
        names.setdefault(qualified.rpartition(".")[2], []).append(qualified)
    return names


@cache
def _imports_in(source: str) -> dict[str, str]:
    return {
        alias.name: f"from {node.module} import {alias.name}"
        if isinstance(node, ast.ImportFrom)
        else f"import {alias.name}"
        for node in ast.parse(source).body
        if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0)
        for alias in node.names
    }


def _undefined(source: str) -> set[str]:
    module = symtable.symtable(source, "edited", "exec")
    names = list(_globals(module))
    defined = {each.get_name() for each in names if each.is_assigned() or each.is_imported()} | set(vars(builtins))
    return {each.get_name() for each in names if not each.get_name().startswith("__")} - defined


def _globals(scope: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    yield from (each for each in scope.get_symbols() if each.is_global())
    for child in scope.get_children():
        yield from _globals(child)
