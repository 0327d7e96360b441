"""Makes mutants of the reference with mutmut, and says which of them no user could observe."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import takewhile, zip_longest
from operator import eq
from pathlib import Path

import libcst as cst
from libcst import matchers as m
from mutmut.mutation.file_mutation import Mutation, create_mutations

from entitykit.contract import spec

from . import syntax
from .editing import Sources, reference
from .patches import Fault

_WRITER = "write_identity"
# The real model backend holds no rule of the spec, and cases script the backend.
_NO_RULES = {"entitykit_ref.residency.transformers_backend"}
_CONTEXT_WORDS = 5
_CHANGED_WORDS = 8


@dataclass(frozen=True)
class Mutant:
    profile: str
    module_name: str
    module: cst.Module
    mutation: Mutation

    @property
    def in_function(self) -> bool:
        return self.mutation.contained_by_top_level_function is not None

    @property
    def line(self) -> int:
        return self.mutation.source_span.start_line

    @cached_property
    def definition(self) -> tuple[str, ast.stmt]:
        """The innermost named definition around the change; else the module's own statement, with no name."""
        tree = _tree(self.module)
        named = [*(("", statement) for statement in tree.body), *syntax.definitions(tree)]
        return next(each for each in reversed(named) if self.line in _lines(each[1]))

    @property
    def statement(self) -> range:
        """The lines of the innermost statement around the change."""
        around = (_lines(node) for node in ast.walk(self.definition[1]) if isinstance(node, ast.stmt))
        return min((lines for lines in around if self.line in lines), key=len)

    def source(self) -> str:
        """The whole module."""
        return self.module.deep_replace(self.mutation.original_node, self.mutation.mutated_node).code

    @cached_property
    def change(self) -> tuple[str, str]:
        """The definition before and after, in one formatting."""
        old, new = self.mutation.original_node, self.mutation.mutated_node
        member = _members(self.module)[id(old)]
        before, after = (self.module.code_for_node(each) for each in (member, member.deep_replace(old, new)))
        return _canonical(before), _canonical(after)

    @cached_property
    def key(self) -> str:
        """Names the mutant whatever the formatting, the module and the edits elsewhere."""
        return f"{self.definition[0]} | {_difference(*self.change)}"

    @property
    def unobservable(self) -> bool:
        """It changes only the prose of a message, or is listed with a reason as equivalent."""
        return self._changes_only_prose() or comparable(self.key) in equivalents(self.profile)

    def _changes_only_prose(self) -> bool:
        before, after = self.mutation.original_node, self.mutation.mutated_node
        if sentence := _enclosing_strings(self.module).get(id(before)):
            return self._is_prose(sentence)
        if isinstance(before, cst.Call) and isinstance(after, cst.Call) and before.func is after.func:
            lost = [argument.value for argument in before.args if all(argument is not kept for kept in after.args)]
            return len(lost) == 1 and self._is_prose(lost[0])
        return self._is_prose(before.value if isinstance(before, cst.Assign) else before)

    def _is_prose(self, node: cst.CSTNode) -> bool:
        """A string literal with two words in a row, which is no SQL and which the spec does not quote."""
        if not isinstance(node, cst.BaseString):
            return False
        parts = m.findall(node, m.SimpleString() | m.FormattedStringText())
        texts = [part.raw_value if isinstance(part, cst.SimpleString) else part.value for part in parts]
        sentence = "x".join(texts)
        if not re.search(r"[A-Za-z:,;] [a-z]", f"x{sentence}x") or re.search(r"\b[A-Z]{3,} ", sentence[:12]):
            return False
        quoted = "`".join(spec.chapter(self.profile).split("`")[1::2])
        return not all(text.strip() in quoted for text in texts)


@cache
def _enclosing_strings(module: cst.Module) -> dict[int, cst.CSTNode]:
    """For each node inside an f-string, that string."""
    strings = m.findall(module, m.FormattedString())
    return {id(node): string for string in strings for node in _descendants(string)}


@cache
def _members(module: cst.Module) -> dict[int, cst.CSTNode]:
    """For each node, the statement of the module or of a class that it is in."""
    classes = [statement for statement in module.body if isinstance(statement, cst.ClassDef)]
    members = [*module.body, *(member for each in classes for member in each.body.children)]
    return {id(node): member for member in members for node in _descendants(member)}


def _descendants(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    yield node
    for child in node.children:
        yield from _descendants(child)


@cache
def _canonical(code: str) -> str:
    try:
        return syntax.source_of(syntax.parse(code))
    except SyntaxError:
        return code


@cache
def _tree(module: cst.Module) -> ast.Module:
    return ast.parse(module.code)


def _lines(statement: ast.stmt) -> range:
    first = min(each.lineno for each in [statement, *getattr(statement, "decorator_list", ())])
    return range(first, statement.end_lineno + 1)


def _difference(before: str, after: str) -> str:
    """The first words that differ, with a few of their line on either side."""
    lines = zip_longest(before.splitlines(), after.splitlines(), fillvalue="")
    differing = next((pair for pair in lines if pair[0] != pair[1]), ("", ""))
    old, new = (re.findall(r"\s*(?:\w+|\S)", line.strip()) for line in differing)
    start = _shared(old, new)
    shared_end = _shared(old[start:][::-1], new[start:][::-1])

    def excerpt(words: list[str]) -> str:
        end = min(len(words) - shared_end, start + _CHANGED_WORDS)
        return "".join(words[max(0, start - _CONTEXT_WORDS) : end + _CONTEXT_WORDS]).strip()

    return f"{excerpt(old)} -> {excerpt(new)}"


def _shared(first: list[str], second: list[str]) -> int:
    return len(list(takewhile(bool, map(eq, first, second))))


def comparable(key: str) -> str:
    """Without the spaces and the choice of quotes, in which versions of Python differ."""
    return "".join(key.split()).replace('"', "'")


@cache
def equivalents(profile: str) -> frozenset[str]:
    """The keys in `<profile>/equivalents.txt`. Each group of keys stands under a `#` line with its reason."""
    path = Path(__file__).parent / profile.replace("-", "_") / "equivalents.txt"
    lines = path.read_text(encoding="utf-8").splitlines()
    return frozenset(comparable(line) for line in lines if line.strip() and not line.startswith("#"))


def _profile_of(module_name: str, source: str) -> str:
    """The modules that all share count for `identity`, whose writer counts apart."""
    if re.search(rf"^def {_WRITER}\b", source, re.MULTILINE):
        return "identity-write"
    _, *package, _ = module_name.split(".")
    return package[0].replace("_", "-") if package else "identity"


def mutants_of(profile: str, name: str, source: str) -> Iterator[Mutant]:
    module, mutations, *_ = create_mutations(name, source)
    return (Mutant(profile, name, module, mutation) for mutation in mutations)


def mutants(profile: str) -> Iterator[Mutant]:
    for name, source in reference().items():
        if _profile_of(name, source) == profile and name not in _NO_RULES:
            yield from mutants_of(profile, name, source)


def repeats(profile: str, faults: Sequence[Fault]) -> list[Fault]:
    """The faults that make the same code as a mutant, but for one that is its requirement's only proof."""
    copies = [fault for fault in faults if _is_a_mutant(fault.changes(profile), profile)]
    proven = {fault.requirement for fault in faults if fault not in copies}
    proofs = {fault.requirement: fault for fault in reversed(copies) if fault.requirement not in proven}
    return [fault for fault in copies if fault not in proofs.values()]


def _is_a_mutant(changed: Sources, profile: str) -> bool:
    (name, source), *others = changed.items()
    if others or name not in reference():
        return False
    novel = _definition_texts(source) - _definition_texts(reference()[name])
    return len(novel) == 1 and novel <= _mutated_definitions(profile, name)


def _definition_texts(source: str) -> set[str]:
    members = (statement for _, statement in syntax.definitions(syntax.parse(source)))
    return {syntax.source_of(each) for each in dict.fromkeys(members) if not isinstance(each, ast.ClassDef)}


@cache
def _mutated_definitions(profile: str, name: str) -> set[str]:
    return {mutant.change[1] for mutant in mutants_of(profile, name, reference()[name])}
