"""Makes mutants of the reference with mutmut, and says which of them no user could observe."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import libcst as cst
from libcst import matchers as m
from mutmut.mutation.file_mutation import Mutation, create_mutations

from entitykit.contract import spec

from .patching import REFERENCE

_WRITER_FILES = {"identity/writing.py"}
# The real model backend holds no rule of the spec, and cases script the backend.
_NO_RULES = {"residency/transformers_backend.py"}


@dataclass(frozen=True)
class Mutant:
    profile: str
    file: str
    module: cst.Module
    mutation: Mutation

    @property
    def function(self) -> str:
        """The outermost function around the change; empty at the level of the module or a class."""
        function = self.mutation.contained_by_top_level_function
        return function.name.value if isinstance(function, cst.FunctionDef) else ""

    @property
    def line(self) -> int:
        return self.mutation.source_span.start_line if self.mutation.source_span else 0

    @property
    def statement(self) -> range:
        """The lines of the innermost statement around the change."""
        around = [lines for lines in _statements(self.file) if self.line in lines]
        return min(around, key=len, default=range(self.line, self.line + 1))

    @property
    def key(self) -> str:
        """Names the mutant in a way that edits elsewhere leave alone."""
        nodes = (self.mutation.original_node, self.mutation.mutated_node)
        before, after = (" ".join(self.module.code_for_node(node).split()) for node in nodes)
        line = self.module.code.split("\n")[self.line - 1].strip()
        return f"{self.file} | {line[:60]} | {_difference(before, after)}"

    def source(self) -> str:
        changed = self.module.deep_replace(self.mutation.original_node, self.mutation.mutated_node)
        return changed.code

    @property
    def unobservable(self) -> bool:
        """It changes only the prose of a message, or is listed with a reason as equivalent."""
        return self._changes_only_prose() or self.key in equivalents(self.profile)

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
    return {id(node): string for string in strings for node in m.findall(string, m.MatchIfTrue(lambda _: True))}


@cache
def _statements(file: str) -> list[range]:
    nodes = ast.walk(ast.parse((REFERENCE / file).read_text(encoding="utf-8")))
    return [range(node.lineno, (node.end_lineno or node.lineno) + 1) for node in nodes if isinstance(node, ast.stmt)]


def _difference(before: str, after: str, context: int = 24) -> str:
    start = next((i for i, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), 0)
    start = max(0, start - context)
    return f"{before[start : start + 3 * context]} -> {after[start : start + 3 * context]}"


@cache
def equivalents(profile: str) -> frozenset[str]:
    """The keys in `<profile>/equivalents.txt`. Each group of keys stands under a `#` line with its reason."""
    path = Path(__file__).parent / profile.replace("-", "_") / "equivalents.txt"
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return frozenset(line.strip() for line in lines if line.strip() and not line.startswith("#"))


def files_of(profile: str) -> list[str]:
    """A profile's subpackage. The modules that all share count for `identity`, whose writer counts apart."""
    if profile == "identity-write":
        return sorted(_WRITER_FILES)
    paths = [
        *(REFERENCE / profile.replace("-", "_")).rglob("*.py"),
        *(REFERENCE.glob("*.py") if profile == "identity" else ()),
    ]
    names = {path.relative_to(REFERENCE).as_posix() for path in paths if path.name != "__init__.py"}
    return sorted(names - _WRITER_FILES - _NO_RULES)


def mutants(profile: str) -> Iterator[Mutant]:
    for file in files_of(profile):
        module, mutations, *_ = create_mutations(file, (REFERENCE / file).read_text(encoding="utf-8"))
        yield from (Mutant(profile, file, module, mutation) for mutation in mutations)
