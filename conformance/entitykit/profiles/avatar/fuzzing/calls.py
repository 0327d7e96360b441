"""Tables of calls that mostly stop before a launch. The reference says what each must answer."""

from collections.abc import Collection
from itertools import product
from typing import Any

from entitykit.cases.steps import Step
from entitykit.fuzz.strategies import AWKWARD
from entitykit.profiles.avatar.network import (
    CLEARED,
    FAILS,
    HEARTBEAT,
    HOME,
    KID,
    LEDGER,
    MISSION,
    PARENT,
    ROOT,
    network,
    request,
    spawning,
)

MANUAL = "stand-in.md"

Table = list[list[Step]]
"""Lists of steps, of which a script takes one."""

_ABSENT = "${absent}"
_WIDE_LETTER = "\U00020000"
_ROW = {"event": "avatar", "name": "kid", "working_dir": "kid"}
_SETTING = {"key": "k", "current": "", "default": None, "configurable": False, "comment": "c"}
_ROOM = 65_536 - len('{"settings":[{"key":"k","current":"","default":null,"configurable":false,"comment":"c"}]}')


def _call(arguments: Any, **host: Any) -> list[Step]:
    return [{"call": "avatar", "params": request(HOME, arguments) | host}]


def _on_new_network(files: dict[str, Any], arguments: Any, **host: Any) -> list[Step]:
    return [{"write": CLEARED | network(FAILS) | files}, *_call(arguments, **host)]


def _reading(action: str) -> dict[str, Any]:
    return {"action": action, "input": {}, "reasoning": ""}


def quiet(capabilities: Collection[str], strict: bool) -> list[Table]:
    """Calls that write nothing, and so can share a network."""
    tables = [*_envelopes(capabilities, strict), *_names(strict), *_missions(strict)]
    return [*tables, _settings(capabilities)] if "settings" in capabilities else tables


def staged(capabilities: Collection[str], strict: bool) -> list[Table]:
    """Calls that need files of their own."""
    return [_peers(strict), _targets(capabilities, strict), _parents(capabilities, strict) + _manuals(capabilities)]


def _envelopes(capabilities: Collection[str], strict: bool) -> list[Table]:
    """Sound calls with one member changed. The spawn is both a dry run and gated, so no one change launches it."""
    sound, manual = spawning("Go.", dry_run=True), _reading("manual")
    texts = [_ABSENT, None, 5, " a ", *([{"$raw": '"\\ud800"'}] if strict else [])]
    flags = [None, True, False, 1, "false"]
    members: dict[str, list[Any]] = {
        "action": [_ABSENT, "SPAWN", " spawn", ["spawn"], *(["rules"] if "no-rules" in capabilities else [])],
        "input": [_ABSENT, None, []],
        "reasoning": texts,
        "summarize": flags,
        "extra": [None, 1],
    }
    options: dict[str, list[Any]] = {
        "name": [_ABSENT, None, 7],
        "type": [None, "deep", "DEEP", "", False],
        "comment": texts,
        "dry_run": flags,
        "confirm": flags,
        "reasoning": [None, "a"],
    }
    changes = [{key: value} for key, values in members.items() for value in values]
    return [
        [_call(sound | change) for change in changes],
        [_call(manual | change) for change in (*changes, {"input": {"name": "kid"}}, {"input": {"type": None}})],
        [_call({**sound, "input": {**sound["input"], key: value}}) for key in options for value in options[key]],
    ]


def _names(strict: bool) -> list[Table]:
    """No name begins with a slash or climbs more than one level, so none leads out of the case's directory."""
    marks = AWKWARD.replace("/", "") + "\u203f\u093e"
    long = [letter * count for letter in ("a", "学") for count in (64, 65)] + [_WIDE_LETTER * 63 + "学"]
    long += [_WIDE_LETTER * 64] if strict else []
    edges = ["", "kid\n", "a.b", "../kid", "castor/kid", "castor", "e\u0301", "-_0Z", "²Ⅷ", "\u212b\ufb01", *long]
    marked = [form.format(mark) for form, mark in product(("a{}", "{}a", "a{}a"), marks)]
    return [[_call(spawning(name=name, dry_run=True)) for name in names] for names in (edges, marked)]


def _missions(strict: bool) -> list[Table]:
    pads = ["", " ", "\n", "\x85", "\xa0", "\ufeff", "\u200b", *(["\x1c"] if strict else [])]
    measured = [pad + letter * count + pad for pad, letter, count in product(pads, "a😀", (19, 20))]
    words = ["bar", "check", "debug", "foo", "temp", "test", "tmp", "Test", "go test", "contest", "tes"]
    words += ["CHEC\u212a"] if strict else []
    opened = [f"{word} {MISSION}" for word in words]
    return [[_call(spawning(text, dry_run=True)) for text in texts] for texts in (measured, opened)]


def _settings(capabilities: Collection[str]) -> Table:
    def filled(char: str, excess: int) -> list[Any]:
        count, rest = divmod(_ROOM, len(char.encode()))
        return [{**_SETTING, "current": {"$join": [{"$repeat": [char, count]}, "x" * (rest + excess)]}}]

    labels = ["", {"$repeat": ["k", 1024]}, {"$repeat": ["k", 1025]}]
    changes = [*product(("key", "comment"), labels), ("configurable", 0), ("current", _ABSENT), ("extra", 1)]
    sources: list[Any] = ["raise", "nan", *(filled(*size) for size in product("x星", (0, 1)))]
    sources += [[_SETTING, {**_SETTING, key: value}] for key, value in changes]
    stand_ins = [_call(_reading("settings"), settings=source) for source in sources if "stand-ins" in capabilities]
    return [_call(_reading("settings")), *stand_ins]


def _manuals(capabilities: Collection[str]) -> Table:
    texts = [" a\r\n", None, {"base64": "/w=="}] if "stand-ins" in capabilities else []
    return [_on_new_network({MANUAL: text}, _reading("manual"), manual=f"{HOME}/{MANUAL}") for text in texts]


def _peers(strict: bool) -> Table:
    """A ledger that names a directory, live or not."""
    junk: list[Any] = ["", "{\n", {"jsonl": [{"name": "kid"}]}]
    junk += ["7\n", [{"base64": "/w=="}, "\n"]] if strict else []
    rows = [[_ROW], [{**_ROW, "mission": "a\u2028b"}], [_ROW, {**_ROW, "working_dir": "gone"}], [{**_ROW, "name": "b"}]]
    admins: list[Any] = [None, _ABSENT, {}]
    signs: list[dict[str, Any]] = [{f"{KID}/.agent.json": {"json": {"admin": admin}}} for admin in admins]
    signs += [{f"{KID}/{HEARTBEAT}": "1000000000"}]
    calls = [spawning(), spawning(dry_run=True), spawning("")]
    return [
        _on_new_network({LEDGER: [line, {"jsonl": launches}], **sign}, call)
        for line, launches, sign, call in product(junk, rows, signs, calls)
    ]


def _targets(capabilities: Collection[str], strict: bool) -> Table:
    """A name that is taken, by the host's leave or without it."""
    ends = ["../outside", "../net-2/kid", "../nowhere", "castor", *(["nowhere"] if strict else [])]
    outside: dict[str, Any] = {
        f"{ROOT}-2/kid": {"dir": []},
        "site/agents/outside": {"dir": []},
        "alias": {"link": ROOT},
    }
    hosts: list[dict[str, Any]] = [{}, {"parent": f"{HOME}/alias/castor"}]
    states = ["denied", "indeterminate"] if "admission" in capabilities else []
    hosts += [{"admission": {"state": state, "reason_code": "r", "audit_id": "a"}} for state in states]
    return [
        _on_new_network({**outside, KID: there}, spawning("", confirm=True), **host)
        for there, host in product(("a file", {"dir": []}, *({"link": end} for end in ends)), hosts)
    ]


def _parents(capabilities: Collection[str], strict: bool) -> Table:
    texts = [None, "{", *(["[]", "{}", '{"manifest": []}'] if strict else [])]
    broken = [{f"{PARENT}/init.json": text} for text in texts]
    broken += [{f"{PARENT}/settings/psyche.json": "{"}] if "psyche" in capabilities else []
    return [_on_new_network(files, spawning(dry_run=flag)) for files, flag in product(broken, (False, True))]
