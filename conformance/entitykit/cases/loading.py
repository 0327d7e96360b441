"""Finds the cases: the kit's fixtures and procedures, and the files that a user adds."""

import hashlib
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from entitykit.cases.model import Case
from entitykit.cases.steps import Script
from entitykit.contract import FIXTURES, SPEC_VERSIONS, spec
from entitykit.errors import CannotRun, is_posix
from entitykit.files.reading import read_json
from entitykit.profiles import PROFILES

Reader = Callable[[Path], Any]


@cache
def bundled(profile: str) -> list[Case]:
    """The kit's own cases of a profile. Its test suite validates the files, so that a run need not."""
    procedures = PROFILES[profile].procedures() if is_posix() else []  # Elsewhere they cannot even be imported.
    paths = sorted((FIXTURES / profile).glob("*.json"))
    return [*(case for path in paths for case in _cases(path, _read_bundled)), *procedures]


def from_user(paths: Iterable[Path]) -> list[Case]:
    """The cases in these files, and in the `*.json` files below these folders."""
    read = cache(lambda path: read_json(path, "case-file.json"))
    cases: dict[Path, list[Case]] = {}
    for path in paths:
        files = sorted(path.rglob("*.json")) if path.is_dir() else [path]
        found = {file.resolve(): [_with_sound_steps(case, file) for case in _cases(file, read)] for file in files}
        if not any(found.values()):
            raise CannotRun(f"there is no case in {path}" if files else f"there is no *.json case file in {path}")
        cases |= found
    return [case for each in cases.values() for case in each]


def _with_sound_steps(case: Case, path: Path) -> Case:
    """The file's schema cannot know which of its `values` are lists of steps; a `do` tells."""
    from entitykit.contract.schemas import violation

    assert isinstance(case.run, Script)
    values, pending, seen = case.run.values, list(case.run.steps), set()
    while pending:
        name = pending.pop().get("do", "")
        if name in values and name not in seen:
            seen.add(name)
            if problem := violation("case-file.json#/$defs/case/properties/steps", values[name]):
                raise CannotRun(f"{path}: `{name}` is not a list of steps: {problem}")
            pending += values[name]
    return case


@cache
def _read_bundled(path: Path) -> Any:
    return msgspec.json.decode(path.read_bytes())


def _cases(path: Path, read: Reader) -> Iterator[Case]:
    document = read(path)
    documents = [document, *(read(path.parent / name) for name in document.get("include", ()))]
    values = {name: value for each in reversed(documents) for name, value in each.get("values", {}).items()}
    source = hashlib.sha256(repr(documents).encode(errors="backslashreplace")).hexdigest()
    profile = document["profile"]
    if profile not in PROFILES:
        raise CannotRun(f"{path}: `{profile}` is no profile; the profiles are {', '.join(PROFILES)}")
    for entry in document.get("cases", ()):
        _check_names(entry, profile, path)
        for suffix, row in _rows(entry, values, path).items():
            yield Case(
                id=f"{profile}/{entry['id']}{suffix}",
                profile=profile,
                title=entry["title"],
                requirements=entry.get("requirements", ()),
                run=Script(entry["steps"], ChainMap(row, entry.get("values", {}), values)),
                added=row.get("added", entry.get("added", SPEC_VERSIONS[0])),
                needs=entry.get("needs", ()),
                unless=entry.get("unless", ()),
                hint=str(row.get("hint", entry.get("hint", ""))),
                source=source,
                eased=row.get("eased", entry.get("eased", "")),
            )


def _rows(entry: dict[str, Any], values: dict[str, Any], path: Path) -> dict[str, dict[str, Any]]:
    if "rows" not in entry:
        return {"": {}}
    table = values.get(entry["rows"]) if isinstance(entry["rows"], str) else entry["rows"]
    if not table or not isinstance(table, dict) or not all(isinstance(row, dict) for row in table.values()):
        raise CannotRun(f"{path}: the rows of case `{entry['id']}` name no table in `values`")
    return {f"/{name}": row for name, row in table.items()}


def _check_names(entry: dict[str, Any], profile: str, path: Path) -> None:
    for kind, names, known in (
        ("requirement", entry.get("requirements", ()), spec.requirements(profile)),
        ("capability", [*entry.get("needs", ()), *entry.get("unless", ())], spec.capabilities(profile)),
    ):
        if unknown := [name for name in names if name not in known]:
            raise CannotRun(f"{path}: case `{entry['id']}` names the unknown {profile} {kind} `{unknown[0]}`")
