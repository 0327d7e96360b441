"""Values that are nearly equal, one after the other in one process, in every field that holds text."""

import hashlib
import json
from typing import Any

from entitykit.cases.lookalikes import CASE_LOOKALIKES, LOOKALIKES, SPACES
from entitykit.cases.matching import has, of_type
from entitykit.cases.model import procedure
from entitykit.cases.trial import Trial, expect
from entitykit.profiles.identity.home import VOICE
from entitykit.profiles.identity.life import SHORT_TEXTS, TWINS, Life, with_value

_TEXTS = [*LOOKALIKES, *CASE_LOOKALIKES]
_REQUIREMENTS = {"parse_identity_ref": "ID-REF-PARSE", "read_run_identity_ref": "ID-REF-READ"}
_GATEWAY_VOICE = {key: value for key, value in VOICE.items() if key != "source"}


def _expect(trial: Trial, method: str, params: dict[str, Any], result: Any) -> None:
    message = f"`{method}` changed a value, or took it for a similar one"
    expect(trial.ask(method, params), {"result": result}, message, _REQUIREMENTS.get(method))


def _refused(trial: Trial, method: str, params: dict[str, Any]) -> None:
    message = f"`{method}` took a value for a valid one before it"
    expect(trial.ask(method, params), {"error": of_type("object")}, message, _REQUIREMENTS.get(method))


@procedure("identity/twin-records", "The least change of look or voice is a change", ["ID-CUE"], added="1.2")
def twin_records(trial: Trial) -> None:
    """A record differs from the one before in one field, and only in normal form, case, spacing or the last digit."""
    life = Life(trial.home.path)
    for field, *values in TWINS:
        base, life.rows = life.any_record(1), []
        for rev, value in enumerate(values, 1):
            life.add(with_value(base, field, value) | {"rev": rev})
        life.save()
        life.check(trial.adapter, f"after {field} went from {json.dumps(values[0])} to {json.dumps(values[1])}", [1])


@procedure("identity/twin-defaults", "Ids that look alike have their own defaults", ["ID-DEFAULT-SEED"], added="1.2")
def twin_defaults(trial: Trial) -> None:
    """The colours are worked out with the chapter's integers."""
    for text in _TEXTS:
        seed = hashlib.sha256(text.encode()).digest()
        hue = (256 * seed[1] + seed[2]) % 360
        high, low, mid = 208, 57, (572120 + 25296 * (60 - abs(hue % 120 - 60))) // 10000
        sextants = (
            (high, mid, low),
            (mid, high, low),
            (low, high, mid),
            (low, mid, high),
            (mid, low, high),
            (high, low, mid),
        )
        wanted = has({"avatar": has({"color": "#" + bytes(sextants[hue // 60]).hex()})})
        _expect(trial, "default_identity", {"entity_id": text, "gateway_default_voice": None}, wanted)


@procedure(
    "identity/twin-voices", "One id's default has the voice that is given now", ["ID-DEFAULT-VOICE"], added="1.2"
)
def twin_voices(trial: Trial) -> None:
    """The gateway's voice changes a little from call to call, and at last to a `speed` of `true`."""
    changes = [(field.partition(".")[2], value) for field, *values in TWINS if "voice." in field for value in values]
    params: dict[str, Any] = {"entity_id": "entity:castor"}
    for key, value in changes:
        params["gateway_default_voice"] = voice = {**_GATEWAY_VOICE, key: value}
        _expect(trial, "default_identity", dict(params), has({"voice": {**voice, "source": "default"}}))
    _refused(trial, "default_identity", params | {"gateway_default_voice": {**_GATEWAY_VOICE, "speed": True}})


@procedure(
    "identity/twin-fingerprints", "Manifests that look alike have their own ids", ["ID-FINGERPRINT"], added="1.2"
)
def twin_fingerprints(trial: Trial) -> None:
    """Each key in turn gets the texts, padded with each kind of whitespace. Every call has another `book_head`."""
    plain = {"slug": "vega", "entity_id": "entity:vega", "home_id": "h", "spark_hash": "3b"}
    changes = [{key: text} for number, text in enumerate(_TEXTS) for key in [*plain][number // 8 % 2 :: 2]]
    changes += [{}, {}, {"home_id": "h3", "spark_hash": "b"}, {"home_id": "3b", "spark_hash": "h"}]
    for number, change in enumerate(changes):
        texts, space, head = plain | change, SPACES[number % len(SPACES)], f" {_TEXTS[number % len(_TEXTS)]}"
        manifest = {key: space + text + space for key, text in texts.items()} if change else plain
        metadata = {key: texts[key] for key in ("entity_id", "home_id", "spark_hash")}
        subject = {"display_name": texts["slug"], "kind": "entity", "metadata": metadata}
        digest = hashlib.sha256(json.dumps(subject, separators=(",", ":"), ensure_ascii=False).encode()).hexdigest()
        wanted = {"actor_id": f"ar_{digest[:24]}", "display_name": texts["slug"], **metadata, "book_head": head}
        _expect(trial, "identity_fingerprint", {"manifest": manifest, "book_head": head}, has(wanted))


@procedure(
    "identity/twin-refs",
    "Refs that look alike stay apart",
    ["ID-REF-FORMAT", "ID-REF-PARSE", "ID-REF-READ"],
    added="1.2",
)
def twin_refs(trial: Trial) -> None:
    """Each is made, parsed, and read from a run. A rev of `true` or `1.0` comes straight after the rev 1."""
    revs = (1, 2**31, 2**32 + 1, 10**15, 2**53 - 1)
    names = [text for text in (*SHORT_TEXTS, "x" * 70_000) if not {" ", "#"} & {*text}]
    for number, name in enumerate(names):
        subject, rev = f"entity:{name}", revs[number // 8 % len(revs)]
        ref = {"of": subject, "rev": rev}
        _expect(trial, "identity_ref", {"subject": subject, "rev": rev}, f"{subject}#{rev}")
        _expect(trial, "parse_identity_ref", {"text": f"{subject}#{rev}"}, ref)
        _expect(trial, "read_run_identity_ref", {"vars": {"_runtime": {"identity_ref": ref}}}, ref)
        for odd in (True, 1.0) if rev == 1 else ():
            _refused(trial, "identity_ref", {"subject": subject, "rev": odd})
            _refused(trial, "read_run_identity_ref", {"vars": {"_runtime": {"identity_ref": ref | {"rev": odd}}}})


@procedure("identity/twin-vars", "Stamping leaves every other key and value", ["ID-REF-STAMP"], added="1.2")
def twin_vars(trial: Trial) -> None:
    """The `vars` has keys and values that look alike, and an earlier ref with a higher rev."""
    rest = {text: text for text in _TEXTS} | {"Identity_Ref": None, "_Runtime": [{}, [], 2**53 - 1, 0.1 + 0.2, 1e-300]}
    ref = {"of": "entity:castor", "rev": 1}
    stamped, earlier = ({**rest, "_runtime": {**rest, "identity_ref": each}} for each in (ref, ref | {"rev": 9}))
    _expect(trial, "stamp_run_identity_ref", {"vars": earlier, "ref": ref}, stamped)


@procedure(
    "identity/prelude-twins",
    "Every line of a long diary is kept and costed as it is",
    ["ID-PRELUDE-BUDGET"],
    added="1.2",
    needs=["prelude"],
)
def prelude_twins(trial: Trial) -> None:
    """The diary has 1,200 lines that look alike or repeat. The budget fits them all, and then all but the last."""
    lines = [*([*_TEXTS, " a ", "\ta\r"] * 12)[:1199], "the last line"]
    diary, header = "\n".join(["DIARY (last 1200):", *lines]), " " + "".join(_TEXTS) + "\n"
    budget = sum(len(text) // 4 + 1 for text in ("<a>", header, diary, "</identity_prelude>"))
    params = {"opening": "<a>", "core": {"header": header}, "diary": lines, "standing": [], "home": None}
    params |= {"identity_since": None, "now": "2026-11-04T09:00:00+00:00"}
    for short, kept in (0, diary), (1, diary.rpartition("\n")[0]):
        wanted = has({"text": f"<a>\n{header}\n{kept}\n</identity_prelude>", "warnings": [of_type("string")] * short})
        _expect(trial, "compose_prelude", params | {"budget": budget - short}, wanted)
