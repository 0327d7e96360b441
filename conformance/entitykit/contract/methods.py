"""Describes each method in a few words, from its schema and its chapter."""

import json
import re
from dataclasses import dataclass
from typing import Any

from entitykit.contract import SCHEMAS, spec

_TABLE = re.compile(r"^\| Method \|.*(?:\n\|.*)+", re.MULTILINE)
_LINK = re.compile(r"\[([^]]+)\]\([^)]+\)")


@dataclass(frozen=True)
class Method:
    name: str
    summary: str
    params: str
    result: str
    refusals: str


def methods(profile: str) -> list[Method]:
    """A profile's methods, in the order of its schema."""
    summaries = _summaries(profile)
    return [
        Method(
            name,
            summaries.get(name, ""),
            _shape(exchange["properties"]["params"]),
            _shape(exchange["properties"]["result"]),
            _refusals(profile, exchange["properties"].get("error")),
        )
        for name, exchange in _schema(profile, "methods.json")["$defs"].items()
    ]


def _schema(profile: str, name: str) -> Any:
    return json.loads((SCHEMAS / profile / name).read_bytes())


def _summaries(profile: str) -> dict[str, str]:
    """What the chapter's tables say that each method answers or does."""
    found: dict[str, str] = {}
    for table in _TABLE.findall(spec.chapter(profile)):
        heads, _, *rows = ([cell.strip() for cell in line.split("|")] for line in table.splitlines())
        for row in (dict(zip(heads, cells, strict=True)) for cells in rows):
            summary = _LINK.sub(r"\1", row.get("Result") or row["Does"])
            found |= dict.fromkeys(re.findall("`(.+?)`", row["Method"]), summary)
    return found


def _refusals(profile: str, error: dict[str, Any] | None) -> str:
    if error is None:
        return ""
    members = (_schema(profile, error["$ref"]) if "$ref" in error else error)["properties"]
    details = ", ".join(name for name in members if name != "code")
    return _shape(members["code"]) + (f", with {details} where the rules give them" if details else "")


def _shape(schema: dict[str, Any]) -> str:
    """Such as `{home: string, check?: check.json}`."""
    if "$ref" in schema:
        return str(schema["$ref"]).rpartition("/$defs/")[2]
    if "const" in schema or "enum" in schema:
        return " | ".join(map(json.dumps, schema.get("enum") or [schema["const"]]))
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(map(_shape, choices))
    if isinstance(schema.get("type"), list):
        return " | ".join(_shape(schema | {"type": kind}) for kind in schema["type"])
    if schema.get("type") == "array":
        return f"[{', '.join(map(_shape, schema.get('prefixItems') or [schema.get('items', {})]))}]"
    if schema.get("type") == "object" and ("properties" in schema or "additionalProperties" in schema):
        members = [
            f"{name}{'' if name in schema.get('required', ()) else '?'}: {_shape(member)}"
            for name, member in schema.get("properties", {}).items()
        ]
        if others := schema.get("additionalProperties"):
            members.append(f"[key]: {_shape(others)}")
        return f"{{{', '.join(members)}}}"
    return str(schema.get("type", "any"))
