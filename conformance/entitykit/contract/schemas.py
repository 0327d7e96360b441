"""Validates values against the kit's JSON Schemas. Importing this is slow: do it only where needed."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import ValidationError, best_match
from referencing import Registry, Resource

from entitykit.contract import SCHEMAS
from entitykit.text import shorten

# Schemas refer to each other by relative path. This base only anchors those paths; nothing is fetched.
BASE = "file:///schemas/"


@cache
def _resource(uri: str) -> Resource[Any]:
    return Resource.from_contents(json.loads((SCHEMAS / uri.removeprefix(BASE)).read_bytes()))


@cache
def validator(name: str) -> Draft202012Validator:
    """The validator for a path under `schemas/`, with an optional `#/pointer`."""
    registry: Registry[Any] = Registry(retrieve=_resource)  # type: ignore[call-arg]
    return Draft202012Validator({"$ref": BASE + name}, registry=registry)


@cache
def method_schemas() -> dict[str, str]:
    """The name of each method's schema, which describes an object with its `params` and its `result` or `error`."""
    paths = sorted(SCHEMAS.glob("*/methods.json"))
    methods = ((method, path) for path in paths for method in json.loads(path.read_bytes())["$defs"])
    own = {method: f"protocol.json#/$defs/{method}" for method in ("hello", "threads")}
    return own | {method: f"{path.parent.name}/methods.json#/$defs/{method}" for method, path in methods}


def exchange_violation(method: str, exchange: dict[str, Any]) -> str | None:
    """Where and how a call's params or outcome break the schema of its method, if it has one."""
    errors = validator(method_schemas()[method]).iter_errors(exchange) if method in method_schemas() else ()
    return _best(error for error in errors if error.absolute_path)  # That the other half is missing is no fault.


def violation(name: str, value: Any) -> str | None:
    """Where and how `value` breaks the schema, or None."""
    return _best(validator(name).iter_errors(value))


def _best(errors: Iterable[ValidationError]) -> str | None:
    error = best_match(errors)
    return None if error is None else f"{error.json_path}: {shorten(error.message, 240)}"
