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
_ANY_VALUE = [_ABSENT, None, True, False, 0, 1, "", "false", "deep", "DEEP", " spawn", "SPAWN", "spawn", [], {}]
_WIDE_LETTER = "\U00020000"
_ROW = {"event": "avatar", "name": "kid", "working_dir": "kid"}
_HUMAN = {"json": {"admin": None}}
_SETTING = {"key": "k", "current": "", "default": None, "configurable": False, "comment": "c"}
_ROOM = 65_536 - len('{"settings":[{"key":"k","current":"","default":null,"configurable":false,"comment":"c"}]}')


def _script(arguments: Any, files: dict[str, Any] | None = None, **host: Any) -> list[Step]:
    return [{"write": network(FAILS) | (files or {})}, {"call": "avatar", "params": request(HOME, arguments) | host}]


def _reading(action: str) -> dict[str, Any]:
    return {"action": action, "input": {}, "reasoning": ""}


def envelopes(capabilities: Collection[str], strict: bool) -> Scripts:
    """A sound call with one member changed, added or taken away."""

    def bend(call: dict[str, Any], path: str, value: Any) -> list[Step]:
        key = path.removeprefix("input.")
        return _script({**call, key: value} if key == path else {**call, "input": {**call["input"], key: value}})

    inputs = [f"input.{key}" for key in ("name", "type", "comment", "dry_run", "confirm", "reasoning", "extra")]
    paths = st.sampled_from(["action", "input", "reasoning", "summarize", "extra", *inputs])
    values = [*_ANY_VALUE, *([{"$raw": '"\\ud800"'}] if strict else [])]
    bent = st.builds(
        bend, st.sampled_from([spawning(dry_run=True), _reading("manual")]), paths, st.sampled_from(values)
    )
    return bent | st.just(_script(_reading("rules"))) if "no-rules" in capabilities else bent


def names(strict: bool) -> Scripts:
    """No name begins with a slash or climbs more than one level, so none leads out of the case's directory."""
    letters = "aZ0_-é学²Ⅷ\u212b\ufb01"
    marks = AWKWARD.replace("/", "") + "\u203f\u093e"
    marked = st.builds(str.format, st.sampled_from(["a{}", "{}a", "a{}a", "{}"]), st.sampled_from(letters + marks))
    long = [letter * count for letter in ("a", "学") for count in (64, 65)] + [_WIDE_LETTER * 63 + "学"]
    edges = ["", "kid\n", "..", "../kid", "castor/kid", "castor", *long, *([_WIDE_LETTER * 64] if strict else [])]
    chosen = marked | st.text(letters, max_size=4) | st.sampled_from(edges)
    return chosen.map(lambda name: _script(spawning(name=name, dry_run=True)))


def missions() -> Scripts:
    pads = st.sampled_from(["", " ", "\n", "\x1c", "\x85", "\xa0", "\ufeff", "\u200b"])
    words = st.sampled_from(["bar", "check", "debug", "foo", "temp", "test", "tmp", "Test", "CHEC\u212a", "go test"])
    gaps = st.sampled_from([" ", " ", "ing ", ":", "\t", "\n", "\xa0"])
    opened = st.builds(lambda word, gap: word + gap + MISSION, words, gaps)
    measured = st.builds(str.__mul__, st.sampled_from("a星😀"), st.integers(18, 21))
    texts = st.tuples(pads, opened | measured | awkward_text(), pads).map("".join)
    flags = st.sampled_from([None, True, False])
    return st.builds(
        lambda text, dry_run, confirm, comment: _script(
            spawning(text, dry_run=dry_run, confirm=confirm, comment=comment)
        ),
        texts,
        flags,
        flags,
        st.none() | awkward_text(),
    )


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
        *map(st.sampled_from, (junk, rows, signs)),
    )
    taken = st.sampled_from([{KID: there} for there in ("a file", {"dir": []}, *({"link": end} for end in ends))])
    broken = [{f"{PARENT}/init.json": text} for text in (None, "{", "[]", "{}", '{"manifest": []}')]
    broken += [{f"{PARENT}/settings/psyche.json": "{"}] if "psyche" in capabilities else []
    states = ["granted", "denied", "indeterminate"] if "admission" in capabilities else []
    hosts = [{}, *({"admission": {"state": state, "reason_code": "r", "audit_id": "a"}} for state in states)]
    outside = {f"{ROOT}-2/kid": {"dir": []}, "site/agents/outside": {"dir": []}}
    return st.builds(
        lambda target, parent, options, host: _script(spawning(**options), outside | target | parent, **host),
        peers | taken,
        st.just({}) | st.just({}) | st.sampled_from(broken),
        st.sampled_from([{}, {"dry_run": True}, {"confirm": True}, {"reasoning": ""}]),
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
        choices += [_settings_sources().map(lambda source: _script(_reading("settings"), settings=source))]
    return st.one_of(choices)


def _settings_sources() -> st.SearchStrategy[Any]:
    def filled(char: str, excess: int) -> list[Any]:
        count, rest = divmod(_ROOM, len(char.encode()))
        return [{**_SETTING, "current": {"$join": [{"$repeat": [char, count]}, "x" * (rest + excess)]}}]

    labels = ["", _ABSENT, {"$repeat": ["k", 1024]}, {"$repeat": ["k", 1025]}]
    keys = st.sampled_from(["key", "comment", "configurable", "extra"])
    bent = st.builds(lambda key, value: [_SETTING, {**_SETTING, key: value}], keys, st.sampled_from(labels))
    return st.sampled_from(["raise", "nan"]) | st.builds(filled, st.sampled_from("x星"), st.integers(0, 1)) | bent
