"""What a child gets of its parent's: the configuration and, if it is deep, the payload."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from entitykit_ref.avatar.files import Document, read_document, share_like

INIT_FILE = "init.json"
PSYCHE_FILE = "settings/psyche.json"
PAYLOAD = ("system", "knowledge", "exports", "combo.json")
BRIEF_FILE = "system/brief.md"

_PSYCHE_TEXTS = ("base_prompt", "covenant")
_PARENTS_TEXTS = ("lingtai", "principle", "procedures", "substrate", "brief", "comment", *_PSYCHE_TEXTS)
_NOT_INHERITED = {"addons", *_PARENTS_TEXTS, *(f"{text}_file" for text in _PARENTS_TEXTS)}


def child_init(parent: Path, name: str, *, deep: bool) -> Document:
    inherited = read_document(parent / INIT_FILE)
    if not isinstance(inherited.get("manifest"), dict):
        raise ValueError(f"{INIT_FILE} has no `manifest` object")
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
    inherited = {}
    with suppress(FileNotFoundError):
        inherited = read_document(parent / PSYCHE_FILE)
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
    if isinstance(preset.get("default"), str) and preset["default"]:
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


def copy_payload(parent: Path, child: Path) -> list[str]:
    """Links become plain copies. Returns what is left out: a special file, or a link out, nowhere or in a circle."""
    home = parent.resolve()

    def copy(entry: Path, ancestors: tuple[Path, ...]) -> Iterator[str]:
        if entry == Path(BRIEF_FILE):
            return
        source = _resolved(home / entry)
        if not source or not source.is_relative_to(home) or source in ancestors:
            yield str(entry)
            return
        if source.is_file():
            shutil.copyfile(source, child / entry)
        else:
            (child / entry).mkdir()
            for member in sorted(source.iterdir()):
                yield from copy(entry / member.name, (*ancestors, source))
        share_like(child / entry, source, ancestors[-1])

    parts = sorted(path.relative_to(home) for path in home.iterdir() if path.name in PAYLOAD)
    return [left_out for part in parts for left_out in copy(part, (home,))]


def _resolved(path: Path) -> Path | None:
    """None for what is neither a file nor a folder. A failure to look is raised."""
    try:
        source = Path(os.path.realpath(path, strict=True))
    except OSError as problem:
        if problem.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
            raise
        return None
    return source if source.is_file() or source.is_dir() else None
