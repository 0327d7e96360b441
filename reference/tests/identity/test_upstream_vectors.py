"""The reference gives upstream's answers, but where `spec/deviations.md` says why not.

`upstream_vectors.jsonl` holds what AbstractRuntime's `digital_identity.py` (commit 1dac079d, as in 0.18.0) and
0.13.0's `life_sleep_stats` answered on CPython 3.11.
"""

import base64
import json
from datetime import datetime
from pathlib import Path
from unittest import mock

import pytest

from entitykit_ref import files, identity
from entitykit_ref.identity import AvatarChoice, VoiceChoice

HERE = Path(__file__).parent
VECTORS = [json.loads(line) for line in (HERE / "upstream_vectors.jsonl").read_text().splitlines()]

UNREADABLE = {"valid": False, "error": "IdentityUnreadable"}
NEW_LOOK = {"sentence": "Your look changed on 2 November (by laurent): now watch-lotus in #aa3344."}


def unreadable(field):
    return {**UNREADABLE, "field": field}


def parses(text):
    try:
        return json.loads(text) is not None
    except RecursionError:
        return False


def record_of(rev, style):
    avatar = {"style": style, "color": mock.ANY, "source": "chosen"}
    return {
        "record": {
            **dict.fromkeys(("schema_version", "voice", "set_at", "set_by"), mock.ANY),
            "rev": rev,
            "avatar": avatar,
        }
    }


FIRST, SECOND = record_of(1, "watch-vortex"), record_of(2, "watch-lotus")

# A vector's name: the requirement under which it deviates, and our answer (for a scenario, by the step's index).
DEVIATIONS = {
    "surrounding whitespace is trimmed before hashing": (
        "ID-DEFAULT-PADDED",
        {"error": "IdentityInvalid", "field": "entity_id"},
    ),
    "entity:castor#18446744073709551616": ("ID-REV-LIMIT", {"error": "ValueError"}),
    "entity:castor#9007199254740992": ("ID-REV-LIMIT", {"error": "ValueError"}),
    "rev = 9007199254740993": ("ID-REV-LIMIT", unreadable("rev")),
    "voice.speed literal NaN": ("ID-JSON", UNREADABLE),
    "voice.speed literal Infinity": ("ID-JSON", UNREADABLE),
    # In newer Pythons the parser gets to the end, and finds no object.
    "2000 nested arrays": ("ID-JSON", unreadable("identity") if parses("[" * 2000 + "]" * 2000) else UNREADABLE),
    'set_at = "2026-11-04T09:00+00:00"': ("ID-SET-AT", unreadable("set_at")),
    'set_at = "20261104T090000Z"': ("ID-SET-AT", unreadable("set_at")),
    'set_at = "2026-W45-3T09:00:00Z"': ("ID-SET-AT", unreadable("set_at")),
    "two faults: unknown field before newer schema": ("ID-FIELD", unreadable("schema_version")),
    "duplicate schema_version hides a 2": ("ID-DUPLICATE", UNREADABLE),
    "duplicate key hides NaN": ("ID-DUPLICATE", UNREADABLE),
    "bad since on an empty home": ("ID-CUE-OFFSET", {0: {"error": "IdentityInvalid", "field": "since"}}),
    "voice source only": (
        "ID-CUE-SOURCE",
        {2: {"sentence": "Your identity was recorded again today (by laurent); your look and voice are unchanged."}},
    ),
    "new look over a default, same voice now chosen": (
        "ID-CUE-SOURCE",
        {2: {"sentence": "Your look changed today (by laurent): now watch-lotus in #aa3344."}},
    ),
    "torn tail, then a write": ("IW-TORN", {3: NEW_LOOK, 4: FIRST, 6: FIRST, 7: SECOND}),
    "torn identity row, then a write": (
        "IW-TORN",
        {
            4: {
                "sentence": "Your look and voice changed on 3 November (by laurent): now watch-vortex in #3a7bd5, "
                "voice en-female-amy."
            },
            6: SECOND,
        },
    ),
    "U+2028 in provenance": ("IW-LINE-BREAKS", {2: NEW_LOOK, 4: FIRST, 5: SECOND}),
    "U+2029 in cause": ("IW-LINE-BREAKS", {2: NEW_LOOK, 4: FIRST, 5: SECOND}),
    "invalid UTF-8 line": ("ID-LINES", {4: NEW_LOOK, 5: FIRST, 7: {"rev": 3}}),
    "tail torn inside a character": ("IW-TORN", {2: {"rev": 2}, 3: NEW_LOOK}),
    "row whose from.avatar is text": ("ID-ODD-ROWS", {2: {"error": "IdentityUnreadable", "field": "schema_version"}}),
    "invalid UTF-8": (
        "ID-SLEEP-DAMAGE",
        {
            "sleeps": 0,
            "self_elected": 0,
            "operator": 0,
            "visit_yields": 0,
            "wakes": 1,
            "transitions": 1,
            "sleep_share": 0,
        },
    ),
}


class CheckRefused(Exception):
    pass


def content(given):
    return given["text"].encode() if "text" in given else base64.b64decode(given["base64"])


def failure(error):
    field = getattr(error, "field", None) or getattr(error.__cause__, "field", None)
    return {"error": type(error).__name__, **({"field": field} if field else {})}


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (ValueError, LookupError, OSError, CheckRefused) as error:
        return failure(error)


def as_dict(value):
    return value and value.to_dict()


def answer(kind, given, home):
    match kind:
        case "default_identity":
            return dict(zip(("avatar", "voice"), map(as_dict, identity.default_identity(**given)), strict=True))
        case "parse_identity_ref":
            ref = identity.parse_identity_ref(given["text"])
            assert str(ref) == given["text"]
            return ref.to_dict()
        case "read_run_identity_ref":
            return {"ref": as_dict(identity.read_run_identity_ref(given["vars"]))}
        case "identity_fingerprint":
            return identity.identity_fingerprint(**given).to_dict()
        case "life_sleep_stats":
            (home / "state_history.jsonl").write_bytes(content(given))
            return identity.life_sleep_stats(home)
        case "record_file":
            (home / "identity.json").write_bytes(content(given))
            read = outcome(lambda: {"record": identity.read_identity(home).to_dict()})
            return {"valid": "record" in read, **read}


def write(step, home):
    def refuse(record):
        raise CheckRefused

    common = {"provenance": step["provenance"], "now": datetime.fromisoformat(step["at"])}
    common["check"] = refuse if step.get("fail") == "check" else None
    if step["op"] == "record_default":
        birth = {key: step[key] for key in ("entity_id", "gateway_default_voice")}
        record, written = identity.record_default_identity(home, **birth, **common)
        return {"rev": record.rev, "written": written}
    choice = {"avatar": AvatarChoice(**step["avatar"]), "voice": step["voice"] and VoiceChoice(**step["voice"])}
    return {"rev": identity.write_identity(home, **choice, set_by=step["set_by"], cause=step["cause"], **common).rev}


def perform(step, home):
    match step["op"]:
        case "write" | "record_default" if step.get("fail") == "after_row":
            with mock.patch.object(files, "replace", side_effect=OSError):
                return write(step, home)
        case "write" | "record_default":
            return write(step, home)
        case "cue":
            now = datetime.fromisoformat(step["now"])
            return {"sentence": identity.identity_change_cue(home, since=step["since"], now=now)}
        case "at_rev":
            return {"record": identity.identity_at_rev(home, step["rev"]).to_dict()}
        case "read":
            return {"record": as_dict(identity.read_identity(home))}
        case "files":
            paths = (home / "identity.json", home / "state_history.jsonl")
            return {path.name: path.read_bytes().decode() if path.exists() else None for path in paths}
        case "append_biography":
            with (home / "state_history.jsonl").open("ab") as biography:
                biography.write(content(step))
        case "put_identity_file":
            (home / "identity.json").write_bytes(content(step))
        case "delete":
            (home / step["file"]).unlink()
    return None


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: f"{vector['kind']}: {vector['name']}")
def test_vector(vector, tmp_path):
    given = vector["input"]
    name = given["text"] if vector["kind"] == "parse_identity_ref" else vector["name"]
    requirement, ours = DEVIATIONS.get(name, (None, None))
    if requirement:
        assert requirement in (HERE.parents[2] / "spec" / "deviations.md").read_text()
    if "steps" not in given:
        assert outcome(answer, vector["kind"], given, tmp_path) == (ours or vector["expected"])
        return
    expected = {index: step.get("expected") for index, step in enumerate(given["steps"])} | (ours or {})
    assert {index: outcome(perform, step, tmp_path) for index, step in enumerate(given["steps"])} == expected
