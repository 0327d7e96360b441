"""Finds a piece of code in a definition by its syntax tree, whatever its formatting, and replaces it."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import dedent

# How a piece of code may be read: what makes it parse, and where it is then found in the first statement.
_READINGS = {
    "expression": ("[({}\n)]", lambda statement: statement.value.elts),
    "statements": ("{}", None),
    "items": ("_({}\n)", lambda statement: statement.value.args),
    "entries": ("{{_: _, {}\n}}", lambda statement: statement.value.keys[1:]),
    "handlers": ("try: _\n{}", lambda statement: statement.handlers),
    "loops": ("[_ {}\n]", lambda statement: getattr(statement.value, "generators", [])),
}
_IGNORED = {"ctx", "kind", "annotation", "returns"}

Nodes = list[ast.AST]


def parse(source: str) -> ast.Module:
    """A tree without docstrings, in which a call's arguments are one list, and so are a dict's entries."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            node.args, node.keywords = [*node.args, *node.keywords], []
        elif isinstance(node, ast.Dict):
            node.keys, node.values = [ast.Slice(*entry) for entry in zip(node.keys, node.values, strict=True)], []
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
    return tree


def source_of(tree: ast.AST) -> str:
    """Undoes `parse`, in place."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Dict):
            node.keys, node.values = [entry.lower for entry in node.keys], [entry.upper for entry in node.keys]
        elif getattr(node, "body", None) == []:
            node.body = [ast.Pass()]
    return ast.unparse(ast.fix_missing_locations(tree))


def definitions(scope: ast.AST, prefix: str = "") -> Iterator[tuple[str, ast.stmt]]:
    """The functions, classes and constants of a module, and the members of its classes, by qualified name."""
    for statement in scope.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield prefix + statement.name, statement
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
            yield from ((prefix + node.id, statement) for node in ast.walk(target) if isinstance(node, ast.Name))
        if isinstance(statement, ast.ClassDef):
            yield from definitions(statement, f"{prefix}{statement.name}.")


@dataclass
class Match:
    parent: ast.AST
    field: str
    span: slice | None
    """Where the match lies, when the field is a list."""
    skipped: list[Nodes]
    """What each `...` stood for."""
    new: Nodes

    def replace(self) -> None:
        held = getattr(self.parent, self.field)
        old = held[self.span] if self.span else [held]
        filling = _Filling(old, iter(self.skipped))
        new = filling.visit(ast.Module(copy.deepcopy(self.new), [])).body
        if self.span:
            held[self.span] = new
        else:
            setattr(self.parent, self.field, *new)


def find(old: str, new: str, scope: ast.AST, definition: ast.stmt) -> list[Match]:
    """The places of `old` in a definition of `scope`, under the first reading that fits `new` too and finds any."""
    if old == "...":
        if isinstance(definition, ast.FunctionDef | ast.ClassDef):
            return [Match(definition, "body", slice(None), [definition.body[:]], _read(new, "statements"))]
        return [Match(definition, "value", None, [[definition.value]], _read(new, "expression"))]
    for reading in _READINGS:
        if reading == "expression" and not new:
            continue
        try:
            pattern, replacement = _read(old, reading), _read(new, reading)
        except SyntaxError:
            continue
        if not pattern or (new and not replacement):  # It parses, but as something else.
            continue
        found = [Match(*place, replacement) for place in _places(pattern, definition, reading)]
        if (skipped := _match_all(pattern, [definition])) is not None:
            index = scope.body.index(definition)
            found.append(Match(scope, "body", slice(index, index + 1), skipped, replacement))
        if found:
            return found
    return []


def strings(definition: ast.AST) -> list[ast.Constant]:
    return [node for node in ast.walk(definition) if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def _read(code: str, reading: str) -> Nodes:
    if not code:
        return []
    template, inside = _READINGS[reading]
    statements = parse(template.format(dedent(code).strip())).body
    return inside(statements[0]) if inside else statements


def _places(pattern: Nodes, definition: ast.AST, reading: str) -> Iterator[tuple]:
    for parent in ast.walk(definition):
        for field, held in ast.iter_fields(parent):
            if isinstance(held, list):
                for start in range(len(held)):
                    if (skipped := _match_each(pattern, held[start : start + len(pattern)])) is not None:
                        yield parent, field, slice(start, start + len(pattern)), skipped
            elif reading == "expression" and (skipped := _match(pattern[0], held)) is not None:
                yield parent, field, None, skipped


def _match(pattern: object, node: object) -> list[Nodes] | None:
    """What each `...` of the pattern stands for, or None if the node differs."""
    if _is_gap(pattern) and isinstance(node, ast.stmt if isinstance(pattern, ast.stmt) else ast.expr):
        return [[node]]
    if type(pattern) is not type(node):
        return None
    if isinstance(pattern, list):
        return _match_all(pattern, node)
    if not isinstance(pattern, ast.AST):
        return [] if pattern == node else None
    if isinstance(pattern, ast.arguments) and _has_no_parameters(pattern):
        return []
    fields = [field for field in _fields(pattern) if field not in _IGNORED]
    skipped = _match_each(*([getattr(each, field, None) for field in fields] for each in (pattern, node)))
    if skipped and isinstance(pattern, ast.BoolOp):
        return [_as_one_operand(nodes, node) for nodes in skipped]
    return skipped


def _match_each(patterns: list, nodes: list) -> list[Nodes] | None:
    if len(patterns) != len(nodes):
        return None
    skipped = []
    for pattern, node in zip(patterns, nodes, strict=True):
        if (more := _match(pattern, node)) is None:
            return None
        skipped += more
    return skipped


def _match_all(patterns: list, nodes: list) -> list[Nodes] | None:
    """Within a list, `...` stands for one item or more."""
    if not patterns or not nodes:
        return None if patterns or nodes else []
    is_gap = _is_gap(patterns[0])
    for count in range(1, len(nodes) + 1 if is_gap else 2):
        first = [nodes[:count]] if is_gap else _match(patterns[0], nodes[0])
        if first is not None and (rest := _match_all(patterns[1:], nodes[count:])) is not None:
            return first + rest
    return None


def _as_one_operand(nodes: Nodes, operation: ast.BoolOp) -> Nodes:
    return [ast.BoolOp(operation.op, nodes)] if len(nodes) > 1 and nodes[0] in operation.values else nodes


class _Filling(ast.NodeTransformer):
    """Puts what was matched in the place of `OLD`, and what was skipped in the place of each `...`."""

    def __init__(self, old: Nodes, skipped: Iterator[Nodes]) -> None:
        self._old, self._skipped = old, skipped

    def visit(self, node: ast.AST) -> ast.AST | Nodes:
        inner = node.value if isinstance(node, ast.Expr) else node
        if _is_gap(node):
            nodes = next(self._skipped, [node])
        elif isinstance(inner, ast.Name) and inner.id == "OLD":
            nodes = copy.deepcopy(self._old)
        else:
            return self._fill_children(node)
        return nodes[0] if len(nodes) == 1 else nodes

    def _fill_children(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.FunctionDef) and _has_no_parameters(node.args):
            node.args = next((old.args for old in self._old if isinstance(old, ast.FunctionDef)), node.args)
        if isinstance(node, ast.IfExp):
            node.body, node.test, node.orelse = map(self.visit, (node.body, node.test, node.orelse))
            return node
        return self.generic_visit(node)


def _fields(node: ast.AST) -> tuple[str, ...]:
    """In the order in which they are written."""
    return ("body", "test", "orelse") if isinstance(node, ast.IfExp) else node._fields


def _has_no_parameters(arguments: ast.arguments) -> bool:
    return not any(ast.iter_child_nodes(arguments))


def _is_gap(node: object) -> bool:
    inner = node.value if isinstance(node, ast.Expr) else node
    return isinstance(inner, ast.Constant) and inner.value is ...


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
