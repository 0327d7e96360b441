"""The `spawn` action, step by step in the order of the spec."""

import os
import shutil
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen
from typing import Any, Literal

import msgspec

from entitykit_ref.avatar import policy
from entitykit_ref.avatar.files import Document, create_like, share_like, sync_all
from entitykit_ref.avatar.inheritance import INIT_FILE, PSYCHE_FILE, child_init, child_psyche, copy_payload
from entitykit_ref.avatar.process import STDERR_FILE, launch, live_address, observe, record
from entitykit_ref.text import trim

MANUAL_FILE = Path(__file__).with_name("manual.md")
PROMPT_FILE = ".prompt"
DERIVED_FILE = ".lingtai-derived-child.json"
LEFT_OUT_NAMED = 20

Answer = dict[str, Any]


class Refused(Exception):
    """Ends a call early. The caller of the tool gets `answer`, never the exception."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer


def error(code: str, message: str, **details: Any) -> Answer:
    return {"error": message, "code": code, **details}


@dataclass(frozen=True)
class Admission:
    """The host's decision on one launch."""

    state: Literal["granted", "denied", "indeterminate"]
    reason_code: str
    audit_id: str | None = None
    child_endpoint: bool = False
    """The child must ask the host before it launches anything itself."""


@dataclass(frozen=True)
class Host:
    parent: Path
    """The parent agent's directory. The folder that holds it is the network root."""
    parent_name: str
    command: Sequence[str]
    """Starts a child, whose directory is added as the last argument."""
    admit: Callable[[str], Admission] = lambda name: Admission("granted", "legacy_default")
    settings: Callable[[], Iterable[Any]] = policy.policy_rows
    manual: Path = MANUAL_FILE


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
    if address := live_address(parent, request.name):
        return {"status": "already_active", "working_dir": address, "message": "that avatar is running already"}
    documents = _inherited(parent, request)
    if request.dry_run:
        return _dry_run(request, child)
    if _admitted(host.admit(request.name), parent, request.name).child_endpoint:
        documents[DERIVED_FILE] = {"schema_version": 1, "requires_derived_launch_admission": True}
    notice = f"You are an avatar of {host.parent_name}, whose address is {parent.name}."
    _claim(child)
    try:
        left_out = copy_payload(parent, child) if request.type == policy.DEEP else []
        _write_files(parent, child, documents, trim(f"{notice}\n\n{request.mission}"))
        sync_all(child)
        process = launch(host.command, child)
    except Exception as problem:
        shutil.rmtree(child, ignore_errors=True)  # It holds only copies.
        state = f"remove {child} to use the name again" if os.path.lexists(child) else "the name is still free"
        return error("spawn_failed", f"nothing was launched, and {state}: {problem}")
    try:
        return _watch_boot(process, parent, child, request, left_out)
    except OSError as problem:
        return error("spawn_failed", f"{child} was launched as process {process.pid}, but not recorded: {problem}")
    finally:
        threading.Thread(target=process.wait, daemon=True).start()  # It runs on, and leaves no zombie.


def _request(given: Mapping[str, Any], reasoning: str) -> _Request:
    values = policy.DEFAULTS | {key: value for key, value in given.items() if value is not None}
    if "name" not in values:
        raise Refused(error("name_required", "name is required"))
    if values["type"] not in policy.TYPES:
        raise Refused(error("type_invalid", f"type must be one of {policy.TYPES}"))
    if not policy.is_valid_name(values["name"]):
        raise Refused(error("name_invalid", f"a name is 1 to {policy.NAME_MAX_LENGTH} letters, digits, _ or -"))
    return _Request(**values, reasoning=reasoning)


def _gate(request: _Request) -> None:
    problem = policy.mission_problem(request.reasoning)
    if problem and not (request.dry_run or request.confirm):
        warning = "Nothing was spawned. Write the mission out, or call again with `confirm`."
        answer = {"status": "confirmation_needed", "warning": warning, "reason": problem, "preview": _preview(request)}
        raise Refused(answer)


def _preview(request: _Request) -> dict[str, Any]:
    mission = request.mission
    return {"name": request.name, "type": request.type, "mission": mission, "mission_chars": len(mission)}


def _inherited(parent: Path, request: _Request) -> dict[str, Document]:
    try:
        init = child_init(parent, request.name, deep=request.type == policy.DEEP)
        return {INIT_FILE: init, PSYCHE_FILE: child_psyche(parent, request.comment)}
    except FileNotFoundError:
        raise Refused(error("parent_missing", f"the parent has no {INIT_FILE}")) from None
    except (OSError, ValueError) as problem:
        raise Refused(error("parent_unreadable", f"failed to read the parent's configuration: {problem}")) from None


def _dry_run(request: _Request, child: Path) -> Answer:
    problem = policy.mission_problem(request.reasoning)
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
    record(parent, "avatar_admission_decision", name=name, capability="avatar", state=admission.state, **grounds)
    if admission.state != "granted":
        raise Refused(error("launch_refused", "the host did not admit the launch", **grounds))
    return admission


def _claim(child: Path) -> None:
    """Creating the directory is the one test of whether the name is free, so a race has one winner."""
    if Path(os.path.realpath(child)).parent != child.parent.resolve():
        raise Refused(error("outside_network", f"{child} is a link that escapes the network root"))
    try:
        child.mkdir(0o700)  # Closed, until all that it holds has its mode.
    except FileExistsError:
        raise Refused(error("already_exists", f"{child} already exists; choose another name")) from None


def _write_files(parent: Path, child: Path, documents: dict[str, Document], prompt: str) -> None:
    contents = {name: msgspec.json.format(msgspec.json.encode(document)) for name, document in documents.items()}
    for name, content in (contents | {PROMPT_FILE: prompt.encode(), STDERR_FILE: b""}).items():
        model = PSYCHE_FILE if name == PSYCHE_FILE and (parent / name).exists() else INIT_FILE
        create_like(child / name, parent / model, parent, content)
    share_like(child, parent, child.parent.resolve(), owner_bits=0o700)


def _watch_boot(process: Popen[bytes], parent: Path, child: Path, request: _Request, left_out: list[str]) -> Answer:
    outcome = observe(process, child)
    row = {"name": request.name, "working_dir": child.name, "mission": request.reasoning, "type": request.type}
    if outcome.error:
        row["boot_error"] = outcome.error
    record(parent, "avatar", **row, pid=process.pid, boot_status=outcome.status)
    avatar = {"address": child.name, "agent_name": request.name, "pid": process.pid}
    named = f"{len(left_out)} bad links or special files were not copied, first {left_out[:LEFT_OUT_NAMED]}"
    warnings = [named] if left_out else []
    if outcome.error:
        message = f"the avatar failed to boot: {outcome.error}\nIts whole stderr is in {child / STDERR_FILE}"
        return error("boot_failed", "\n".join([message, *warnings]), **avatar)
    if outcome.status == "slow":
        warnings.append("the avatar is running, but has no heartbeat yet")
    return {"status": "ok", "type": request.type, **avatar} | ({"warning": "\n".join(warnings)} if warnings else {})
