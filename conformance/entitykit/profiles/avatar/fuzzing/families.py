"""Whole spawns. The reference's answer says nothing of files, so each trait carries its own."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from entitykit.cases.steps import Step
from entitykit.profiles.avatar.network import (
    BOOTS,
    CLEARED,
    HEARTBEAT,
    HOME,
    KID,
    LEDGER,
    MISSION,
    PARENT,
    network,
    request,
    spawning,
)

PICKS = 9
"""The most choices that `birth` makes."""

_ABSENT = "${absent}"
_EMPTY = {"$oneOf": ["", _ABSENT]}
_UNCHANGED = {"unchanged": True}
_PSYCHE = "settings/psyche.json"
_TRUNCATED = "...[truncated]...\n"
_MODEL = {"llm": {"model": "m"}, "capabilities": {}}


@dataclass(frozen=True)
class _Trait:
    """Something about the parent, each part as a pair: what the parent has, and what the child must have."""

    init: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    manifest: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    files: dict[str, tuple[Any, Any]] = field(default_factory=dict)


def _kept(members: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    return {key: (value, value) for key, value in members.items()}


def _lost(members: dict[str, Any], instead: Any = _ABSENT) -> dict[str, tuple[Any, Any]]:
    return {key: (value, instead) for key, value in members.items()}


def _anchored(path: str) -> str:
    return f"{HOME}/{PARENT}/{path}"


def _identity() -> _Trait:
    texts = [f"{text}{twin}" for text in ("principle", "procedures", "substrate", "brief") for twin in ("", "_file")]
    return _Trait(
        _lost(dict.fromkeys(["addons", "lingtai_file", "comment_file", *texts], "mine"))
        | {"lingtai": ("mine", "")}
        | _kept({"mcp": {"星": [1.5, None]}, "unknown": None, "notes_file": "notes.md"}),
        {"agent_name": ("Castor", "kid"), "admin": ({"karma": True}, {}), "language": ("en", "en")},
    )


def _presets() -> list[_Trait]:
    listed = ({"allowed": ["b", "~/c"]}, {"allowed": [_anchored("b"), "~/c"]})
    default = ({"default": "a", "active": "b"}, dict.fromkeys(["default", "active"], _anchored("a")))
    return [
        _Trait(manifest=_kept(_MODEL)),
        _Trait(manifest=_kept(_MODEL) | {"preset": listed}),
        _Trait(manifest=_kept(_MODEL | {"preset": {"default": "", "active": "~/b"}})),
        _Trait(manifest=_lost(_MODEL) | {"preset": default}),
    ]


def _env_files() -> list[_Trait]:
    there = _Trait({"env_file": (".env", _anchored(".env"))}, files={".env": ("KEY=1", None)})
    return [there, _Trait(_kept({"env_file": "gone.env"}))]


def _belongings(deep: bool, strict: bool) -> _Trait:
    payload = dict.fromkeys(["system/a.md", "knowledge/.a/brief.md", "exports/a.txt", "combo.json"], "kept\r\n")
    private = dict.fromkeys(["history/a", "mailbox/a", "logs/a", "settings/a", "notes.md", "system/brief.md"], "mine")
    pad = {"pad": "mine", "pad_file": "pad.md"}
    if not deep:
        return _Trait(_lost(pad, _EMPTY) if strict else {}, files=_lost(payload | private, None))
    links: dict[str, tuple[Any, Any]] = {"exports/b.txt": ({"link": "a.txt"}, "kept\r\n")}
    if strict:
        ends = {"out": f"{HOME}/child.sh", "dangling": "nowhere", "round": "."}
        links |= _lost({f"knowledge/{name}": {"link": end} for name, end in ends.items()}, None)
    return _Trait(_kept(pad), files=_kept(payload) | _lost(private, None) | links)


def _comment(comment: str | None, capabilities: Collection[str]) -> _Trait:
    expected = comment or _EMPTY
    if "psyche" not in capabilities:
        return _Trait({"comment": ("mine", expected)})
    shared = {"schema_version": 1, "base_prompt": "kept"}
    given = {**shared, "covenant_file": "c.md", "comment": "mine", "mood": "calm"}
    passed_on = {**shared, "covenant_file": _anchored("c.md"), "comment": expected}
    old_texts = dict.fromkeys(["comment", "base_prompt", "covenant"], "old")
    return _Trait(_lost(old_texts), files={_PSYCHE: ({"json": given}, {"json": passed_on})})


def _children() -> list[tuple[str, dict[str, Any]]]:
    """Scripts for the child, each with what its ledger row must hold."""

    def failing(code: int, letter: str, size: int) -> tuple[str, dict[str, Any]]:
        count = size // len(letter.encode())
        tail = {"$repeat": [letter, min(count, 2000 // len(letter.encode()))]}
        marked = {"$contains": {"$join": [_TRUNCATED, tail]}}
        told = marked if size > 2000 else {"$allOf": [{"$contains": tail}, {"$not": {"$contains": _TRUNCATED}}]}
        script = f"printf %{size - count * len(letter.encode())}s >&2; yes {letter} | head -n {count} | tr -d '\\n' >&2"
        return f"{script}; exit {code}", {"boot_status": "failed", "boot_error": told}

    booting = [BOOTS, f": > {HEARTBEAT}; exec sleep 5"]
    failures = [failing(*failure) for failure in product((0, 1), "xé", (10, 2000, 2001))]
    return failures + [(script, {"boot_status": "ok", "boot_error": _ABSENT}) for script in booting]


def _side(traits: list[_Trait], index: int) -> tuple[dict[str, Any], ...]:
    """The init, manifest and files of the parent (0) or the child (1)."""
    parts = zip(*((trait.init, trait.manifest, trait.files) for trait in traits), strict=True)
    return tuple({key: pair[index] for members in part for key, pair in members.items()} for part in parts)


def birth(pick: Callable[[Sequence[Any]], Any], capabilities: Collection[str], strict: bool) -> list[Step]:
    kind = pick(["shallow", "deep"])
    comment = pick([None, " A note. "])
    mission = pick([MISSION, f"{MISSION} {{name}}\u2028星"])
    script, boot = pick(_children())
    earlier = pick(["", "{}\n", '{"ts": 1'])
    traits = [_identity(), _belongings(kind == "deep", strict), _comment(comment, capabilities)]
    traits += [pick(_presets()), pick(_env_files())]

    init, manifest, files = _side(traits, 0)
    mark = pick(["", "\ufeff"]) if strict else ""
    files["init.json"] = [mark, {"json": {**init, "manifest": manifest}}]
    parents_files = {f"{PARENT}/{name}": content for name, content in files.items()}
    params = request(HOME, spawning(f" {mission}\n", type=kind, comment=comment))

    init, manifest, files = _side(traits, 1)
    files["init.json"] = {"json": {"$has": {**init, "manifest": {"$has": manifest}}}}
    told = ["Pollux", "castor", f"\n\n{mission}"]
    files[".prompt"] = {"$allOf": [*({"$contains": text} for text in told), {"$not": {"$regex": ".*\n"}}]}
    row = {"name": "kid", "working_dir": "kid", "mission": f" {mission}\n", "type": kind, **boot}
    rows = [{"$has": row | {"ts": {"$between": [1e9, 1e10]}}}]
    if "admission" in capabilities:
        endpoint = pick([False, True])
        params["admission"] = {"state": "granted", "reason_code": "r", "audit_id": None, "child_endpoint": endpoint}
        files[".lingtai-derived-child.json"] = {"json": {"$type": "object"}} if endpoint else None
        rows.insert(0, {"$has": {"state": "granted"}})

    steps: list[Step] = [
        {"write": CLEARED | network(script) | parents_files | {LEDGER: earlier}},
        {"call": "avatar", "params": params},
        {"files": {f"{KID}/{name}": content for name, content in files.items()} | {LEDGER: {"appended": rows}}},
        {"files": dict.fromkeys(parents_files, _UNCHANGED)},
    ]
    return [*steps, {"files": {LEDGER: {"$not": {"$contains": "\u2028"}}}}] if strict else steps
