"""Strategies for calls that mostly stop before a launch. The reference says what each must answer."""

from collections.abc import Collection
from typing import Any

from hypothesis import strategies as st

from entitykit.cases.steps import Step
from entitykit.fuzz.strategies import AWKWARD, awkward_text
from entitykit.profiles.avatar.network import (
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

Scripts = st.SearchStrategy[list[Step]]

_ABSENT = "${absent}"
_WIDE_LETTER = "\U00020000"
_ROW = {"event": "avatar", "name": "kid", "working_dir": "kid"}
_HUMAN = {"json": {"admin": None}}
_SETTING = {"key": "k", "current": "", "default": None, "configurable": False, "comment": "c"}
_ROOM = 65_536 - len('{"settings":[{"key":"k","current":"","default":null,"configurable":false,"comment":"c"}]}')


def _call(arguments: Any, **host: Any) -> Step:
    return {"call": "avatar", "params": request(HOME, arguments) | host}


def _script(arguments: Any, files: dict[str, Any] | None = None, **host: Any) -> list[Step]:
    return [{"write": network(FAILS) | (files or {})}, _call(arguments, **host)]


def _batches(calls: st.SearchStrategy[Step]) -> Scripts:
    """Calls that write nothing can share one network. Each has a number, and is left out when that shrinks to 0."""
    slot = st.builds(lambda kept, call: [call] if kept else [], st.integers(0, 7), calls)
    slots = st.tuples(*[slot] * 12)
    return slots.map(lambda drawn: [{"write": network(FAILS)}, *(call for kept in drawn for call in kept)])


def _reading(action: str) -> dict[str, Any]:
    return {"action": action, "input": {}, "reasoning": ""}


def envelopes(capabilities: Collection[str], strict: bool) -> Scripts:
    """Sound calls with one member changed. The spawn is both a dry run and gated, so no one change launches it."""
    sound = spawning("Go.", dry_run=True)
    texts = [_ABSENT, None, 5, " a ", *([{"$raw": '"\\ud800"'}] if strict else [])]
    flags = [_ABSENT, None, True, False, 1, "false"]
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
    bent = [{**call, key: value} for call in (sound, _reading("manual")) for key in members for value in members[key]]
    bent += [{**sound, "input": {**sound["input"], key: value}} for key in options for value in options[key]]
    bent += [{**_reading("manual"), "input": {"name": name}} for name in (None, "kid")]
    return _batches(st.sampled_from(bent).map(_call))


def names(strict: bool) -> Scripts:
    """No name begins with a slash or climbs more than one level, so none leads out of the case's directory."""
    letters = "aZ0_-é学²Ⅷ\u212b\ufb01"
    marks = AWKWARD.replace("/", "") + "\u203f\u093e"
    marked = st.builds(str.format, st.sampled_from(["a{}", "{}a", "a{}a", "{}"]), st.sampled_from(letters + marks))
    long = [letter * count for letter in ("a", "学") for count in (64, 65)] + [_WIDE_LETTER * 63 + "学"]
    edges = ["", "kid\n", "..", "../kid", "castor/kid", "castor", *long, *([_WIDE_LETTER * 64] if strict else [])]
    chosen = marked | st.text(letters, max_size=4) | st.sampled_from(edges)
    return _batches(chosen.map(lambda name: _call(spawning(name=name, dry_run=True))))


def missions() -> Scripts:
    pads = st.sampled_from(["", "", " ", "\n", "\x1c", "\x85", "\xa0", "\ufeff", "\u200b"])
    words = st.sampled_from(["bar", "check", "debug", "foo", "temp", "test", "tmp", "Test", "CHEC\u212a", "go test"])
    gaps = st.sampled_from([" ", " ", " ", "ing ", ":", "\t", "\n", "\xa0"])
    opened = st.builds(lambda word, gap: word + gap + MISSION, words, gaps)
    measured = st.builds(str.__mul__, st.sampled_from("a星😀"), st.integers(18, 21))
    texts = st.tuples(pads, opened | measured | awkward_text(), pads).map("".join)
    previews = st.builds(
        lambda text, confirm: _call(spawning(text, dry_run=True, confirm=confirm)), texts, st.booleans()
    )
    return _batches(previews)


def obstacles(capabilities: Collection[str]) -> Scripts:
    """One or two things that stand in the way of a spawn."""
    ends = ["../outside", "../net-2/kid", "../nowhere", "nowhere", "castor"]
    junk = ["", "7\n", "{\n", [{"base64": "/w=="}, "\n"], {"jsonl": [{"name": "kid"}]}]
    rows = [[_ROW], [{**_ROW, "mission": "a\u2028b"}], [_ROW, {**_ROW, "working_dir": "gone"}], [{**_ROW, "name": "b"}]]
    signs = [
        {f"{KID}/.agent.json": _HUMAN},
        {f"{KID}/.agent.json": {"json": {"admin": {}}}},
        {f"{KID}/{HEARTBEAT}": "1000000000"},
        {},
    ]
    peers = st.builds(
        lambda line, launches, sign: {LEDGER: [line, {"jsonl": launches}], **sign},
        st.sampled_from(junk),
        st.sampled_from(rows),
        st.sampled_from(signs),
    )
    taken = st.sampled_from([{KID: there} for there in ("a file", {"dir": []}, *({"link": end} for end in ends))])
    broken = [{f"{PARENT}/init.json": text} for text in (None, "{", "[]", "{}", '{"manifest": []}')]
    broken += [{f"{PARENT}/settings/psyche.json": "{"}] if "psyche" in capabilities else []
    states = ["granted", "denied", "indeterminate"] if "admission" in capabilities else []
    hosts = [{}, *({"admission": {"state": state, "reason_code": "r", "audit_id": "a"}} for state in states)]
    outside: dict[str, Any] = {f"{ROOT}-2/kid": {"dir": []}, "site/agents/outside": {"dir": []}}
    return st.builds(
        lambda target, parent, options, host: _script(spawning(**options), outside | target | parent, **host),
        peers | taken,
        st.sampled_from([{}] * 2 * len(broken) + broken),
        st.sampled_from(
            [{}, {"dry_run": True}, {"confirm": True}, {"reasoning": ""}, {"reasoning": "", "confirm": True}]
        ),
        st.sampled_from(hosts),
    )


def readings(capabilities: Collection[str]) -> Scripts:
    """`manual` and `settings`, with stand-ins for their sources where the implementation takes them."""
    choices: list[Scripts] = [st.just(_script(_reading("manual")))]
    if "stand-ins" in capabilities:
        manuals = st.sampled_from([" a\r\n", None, {"base64": "/w=="}])
        choices += [manuals.map(lambda text: _script(_reading("manual"), {MANUAL: text}, manual=f"{HOME}/{MANUAL}"))]
    if "settings" in capabilities:
        choices += [st.just(_script(_reading("settings")))]
    if "settings" in capabilities and "stand-ins" in capabilities:
        choices += [_batches(_settings_sources().map(lambda source: _call(_reading("settings"), settings=source)))]
    return st.one_of(choices)


def _settings_sources() -> st.SearchStrategy[Any]:
    def filled(char: str, excess: int) -> list[Any]:
        count, rest = divmod(_ROOM, len(char.encode()))
        return [{**_SETTING, "current": {"$join": [{"$repeat": [char, count]}, "x" * (rest + excess)]}}]

    labels = ["", _ABSENT, {"$repeat": ["k", 1024]}, {"$repeat": ["k", 1025]}]
    keys = st.sampled_from(["key", "comment", "configurable", "extra"])
    bent = st.builds(lambda key, value: [_SETTING, {**_SETTING, key: value}], keys, st.sampled_from(labels))
    return st.sampled_from(["raise", "nan"]) | st.builds(filled, st.sampled_from("x星"), st.integers(0, 1)) | bent
