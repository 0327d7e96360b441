"""Turns the protocol's JSON into the objects that a store takes, and what a store answers back into JSON."""

from collections.abc import Mapping
from dataclasses import fields
from enum import Enum
from types import ModuleType
from typing import Any

Json = dict[str, Any]

_COLUMNS = {
    *("run_id", "workflow_id", "status", "wait_reason", "wait_until", "parent_run_id", "actor_id", "session_id"),
    *("created_at", "updated_at", "run_lifecycle", "automation_id", "role", "occurrence_index", "session_kind"),
    "workspace_root",
}


class WrongType(TypeError):
    """A store answered with an object that the runtime cannot use."""

    def __init__(self, what: str, value: object, wanted: str) -> None:
        super().__init__(f"{what} came back as {type(value).__name__}, and the runtime needs {wanted}")


class Models:
    """`module` has the classes: `RunState`, `WaitState`, `StepRecord` and their enums."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module
        self._run_fields = [field.name for field in fields(module.RunState)]
        self._wait_fields = [field.name for field in fields(module.WaitState)]

    def run(self, members: Json) -> Any:
        wait = members.get("waiting")
        waiting = wait and self._module.WaitState(**{**wait, "reason": self._module.WaitReason(wait["reason"])})
        return self._module.RunState(**{**self.arguments(members), "waiting": waiting})

    def record(self, members: Json) -> Any:
        return self._module.StepRecord(**{**members, "status": self._module.StepStatus(members["status"])})

    def arguments(self, params: Json) -> Json:
        """The same keywords, with enum members where the runtime passes them."""
        enums = {"status": self._module.RunStatus, "wait_reason": self._module.WaitReason}
        return {key: enums[key](value) if value and key in enums else value for key, value in params.items()}

    def run_json(self, run: Any) -> Json | None:
        """Objects are known by their attributes, so a store may answer with classes of its own."""
        members = _members(run, self._run_fields, "a run", "a RunState")
        if members is None:
            return None
        wait = _members(members["waiting"], self._wait_fields, "`waiting`", "a WaitState")
        waiting = wait and {**wait, "reason": _enum_value(wait["reason"], "`waiting.reason`", "a WaitReason")}
        return {**members, "status": _enum_value(members["status"], "`status`", "a RunStatus"), "waiting": waiting}


def mapping_json(mapping: object, what: str) -> Json | None:
    if mapping is not None and not isinstance(mapping, Mapping):
        raise WrongType(what, mapping, "a dict")
    return None if mapping is None else dict(mapping)


def row_columns(row: Json) -> Json:
    """A store's own columns are left out, since they need not be JSON."""
    return {name: value for name, value in row.items() if name in _COLUMNS}


def _members(model: object, names: list[str], what: str, wanted: str) -> Json | None:
    try:
        return None if model is None else {name: getattr(model, name) for name in names}
    except AttributeError:
        raise WrongType(what, model, wanted) from None


def _enum_value(member: object, what: str, wanted: str) -> Any:
    if not isinstance(member, Enum):
        raise WrongType(what, member, wanted)
    return member.value
