"""The child's configuration, made from the parent's."""

from pathlib import Path
from typing import Any

from entitykit_ref.avatar.answers import Refused, error
from entitykit_ref.avatar.documents import Document, read_document

INIT_FILE = "init.json"
PSYCHE_FILE = "settings/psyche.json"

_PSYCHE_TEXTS = ("base_prompt", "covenant")
_PARENTS_TEXTS = ("lingtai", "principle", "procedures", "substrate", "brief", "comment", *_PSYCHE_TEXTS)
_NOT_INHERITED = {"addons", *_PARENTS_TEXTS, *(f"{text}_file" for text in _PARENTS_TEXTS)}


def child_init(parent: Path, name: str, *, deep: bool) -> Document:
    inherited = _read(parent / INIT_FILE)
    if inherited is None:
        raise Refused(error("parent_missing", f"the parent has no {INIT_FILE}"))
    if not isinstance(inherited.get("manifest"), dict):
        raise _unreadable(f"failed to read the parent's {INIT_FILE}: it has no `manifest` object")
    init = {key: value for key, value in inherited.items() if key not in _NOT_INHERITED}
    init["lingtai"] = ""
    init["manifest"] |= {"agent_name": name, "admin": {}}
    _use_default_preset(init["manifest"], parent)
    if isinstance(env_file := init.get("env_file"), str) and (parent / env_file).is_file():
        init["env_file"] = str(parent / env_file)
    if not deep:
        init["pad"] = ""
        init.pop("pad_file", None)
    return init


def child_psyche(parent: Path, comment: str) -> Document:
    inherited = _read(parent / PSYCHE_FILE) or {}
    psyche = {"schema_version": 1, "comment": comment}
    for text in _PSYCHE_TEXTS:
        psyche[text] = inherited.get(text)
        psyche[f"{text}_file"] = _anchored(inherited.get(f"{text}_file"), parent)
    return {key: value for key, value in psyche.items() if value is not None}


def _use_default_preset(manifest: Document, parent: Path) -> None:
    preset = manifest.get("preset")
    if not isinstance(preset, dict):
        return
    for key in preset.keys() & {"default", "active", "allowed"}:
        preset[key] = _anchored(preset[key], parent)
    if preset.get("default"):
        preset["active"] = preset["default"]
        # These two came from the preset that was active.
        manifest.pop("llm", None)
        manifest.pop("capabilities", None)


def _anchored(value: Any, parent: Path) -> Any:
    """A path, or a list of paths, that means to the child what it meant to the parent."""
    if isinstance(value, list):
        return [_anchored(item, parent) for item in value]
    relative = isinstance(value, str) and value and not value.startswith(("/", "~"))
    return str(parent / value) if relative else value


def _read(path: Path) -> Document | None:
    try:
        return read_document(path)
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as problem:
        raise _unreadable(f"failed to read the parent's {path.name}: {problem}") from None


def _unreadable(message: str) -> Refused:
    return Refused(error("parent_unreadable", message))
