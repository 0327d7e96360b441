"""The `spawn` action, step by step in the order of the spec."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from entitykit_ref.avatar import boot, ledger
from entitykit_ref.avatar.answers import Answer, Refused, error
from entitykit_ref.avatar.documents import Document, write_document
from entitykit_ref.avatar.host import Admission, Host
from entitykit_ref.avatar.inheritance import INIT_FILE, PSYCHE_FILE, child_init, child_psyche
from entitykit_ref.avatar.payload import copy_payload
from entitykit_ref.avatar.policy import DEEP, DEFAULTS, NAME_MAX_LENGTH, TYPES
from entitykit_ref.avatar.validation import is_valid_name, mission_problem
from entitykit_ref.text import trim

PROMPT_FILE = ".prompt"
DERIVED_FILE = ".lingtai-derived-child.json"


@dataclass(frozen=True)
class _Request:
    name: str
    type: str
    comment: str
    dry_run: bool
    confirm: bool
    reasoning: str

    @property
    def mission(self) -> str:
        return trim(self.reasoning)


def spawn(host: Host, given: Mapping[str, Any], reasoning: str) -> Answer:
    request = _request(given, reasoning)
    parent = Path(os.path.normpath(host.parent.absolute()))
    child = parent.parent / request.name
    _gate(request)
    if address := ledger.live_address(parent, request.name):
        return {"status": "already_active", "working_dir": address, "message": "that avatar is running already"}
    documents = {
        INIT_FILE: child_init(parent, request.name, deep=request.type == DEEP),
        PSYCHE_FILE: child_psyche(parent, request.comment),
    }
    if request.dry_run:
        return _dry_run(request, child)
    if _admitted(host.admit(request.name), parent, request.name).child_endpoint:
        documents[DERIVED_FILE] = {"schema_version": 1, "requires_derived_launch_admission": True}
    _claim(child)
    _furnish(child, parent, host.parent_name, request, documents)
    return _start(host, parent, child, request)


def _request(given: Mapping[str, Any], reasoning: str) -> _Request:
    values = DEFAULTS | {key: value for key, value in given.items() if value is not None}
    if "name" not in values:
        raise Refused(error("name_required", "name is required"))
    if values["type"] not in TYPES:
        raise Refused(error("type_invalid", f"type must be one of {TYPES}"))
    if not is_valid_name(values["name"]):
        raise Refused(error("name_invalid", f"Invalid avatar name: use 1 to {NAME_MAX_LENGTH} letters, digits, _ or -"))
    return _Request(**values, reasoning=reasoning)


def _gate(request: _Request) -> None:
    problem = mission_problem(request.reasoning)
    if problem and not (request.dry_run or request.confirm):
        warning = "Nothing was spawned. Write the mission out, or call again with `confirm`."
        answer = {"status": "confirmation_needed", "warning": warning, "reason": problem, "preview": _preview(request)}
        raise Refused(answer)


def _preview(request: _Request) -> dict[str, Any]:
    mission = request.mission
    return {"name": request.name, "type": request.type, "mission": mission, "mission_chars": len(mission)}


def _dry_run(request: _Request, child: Path) -> Answer:
    problem = mission_problem(request.reasoning)
    preview = _preview(request) | {
        "working_dir": str(child),
        "address": child.name,
        "mission_unsafe": bool(problem),
        "mission_reason": problem,
        "comment": request.comment,
    }
    return {"status": "dry_run", "preview": preview, "message": "nothing was written or launched"}


def _admitted(admission: Admission, parent: Path, name: str) -> Admission:
    grounds = {"reason_code": admission.reason_code, "audit_id": admission.audit_id}
    ledger.record(parent, "avatar_admission_decision", name=name, capability="avatar", state=admission.state, **grounds)
    if admission.state != "granted":
        raise Refused(error("launch_refused", "the host did not admit the launch", **grounds))
    return admission


def _claim(child: Path) -> None:
    """Creating the directory is the one test of whether the name is free, so a race has one winner."""
    if Path(os.path.realpath(child)).parent != child.parent.resolve():
        raise Refused(error("outside_network", f"{child} is a link that escapes the network root"))
    try:
        child.mkdir()
    except FileExistsError:
        raise Refused(error("already_exists", f"{child} already exists; choose another name")) from None


def _furnish(child: Path, parent: Path, parent_name: str, request: _Request, documents: dict[str, Document]) -> None:
    if request.type == DEEP:
        copy_payload(parent, child)
    for name, document in documents.items():
        write_document(child / name, document)
    notice = f"You are an avatar of {parent_name}, whose address is {parent.name}."
    (child / PROMPT_FILE).write_bytes(trim(f"{notice}\n\n{request.mission}").encode())


def _start(host: Host, parent: Path, child: Path, request: _Request) -> Answer:
    process = boot.launch(host.command, child)
    outcome = boot.observe(process, child)
    boot.release(process)
    row = {"name": request.name, "working_dir": child.name, "mission": request.reasoning, "type": request.type}
    if outcome.error:
        row["boot_error"] = outcome.error
    ledger.record(parent, "avatar", **row, pid=process.pid, boot_status=outcome.status)
    avatar = {"address": child.name, "agent_name": request.name, "pid": process.pid}
    if outcome.error:
        message = f"the avatar failed to boot: {outcome.error}\nIts whole stderr is in {child / boot.STDERR_FILE}"
        return error("boot_failed", message, **avatar)
    answer = {"status": "ok", "type": request.type, **avatar}
    if outcome.status == "slow":
        answer["warning"] = "the avatar is running, but has no heartbeat yet"
    return answer
