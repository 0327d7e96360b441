"""Validates values against the kit's JSON Schemas. Importing this is slow: do it only where needed."""

import json
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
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


def violation(name: str, value: Any) -> str | None:
    """Where and how `value` breaks the schema, or None."""
    error = best_match(validator(name).iter_errors(value))
    return None if error is None else f"{error.json_path}: {shorten(error.message, 240)}"
