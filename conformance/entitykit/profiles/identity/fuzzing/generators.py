"""Generated records and homes. Each is valid, or has one fault, since the spec ranks no two faults."""

import json
from typing import Any

from hypothesis import strategies as st

from entitykit.cases.steps import Step
from entitykit.fuzz.strategies import AWKWARD
from entitykit.profiles.identity.home import BIOGRAPHY, RECORD, record_at

Json = dict[str, Any]

_MOMENTS = st.sampled_from(
    ["2026-11-04T09:00:00", "2026-11-04T23:59:59", "2026-11-05T00:00:00", "2025-11-04T12:00:00", "2026-02-04T09:00:00"]
)
_FRACTIONS = st.sampled_from(["", ".000001", ".000002", ".5", ".000", ".000001999"])
utc_times = st.builds("{}{}{}".format, _MOMENTS, _FRACTIONS, st.sampled_from(["+00:00", "Z"]))
times = utc_times | st.builds("{}{}".format, _MOMENTS, st.sampled_from(["+02:00", "-05:30"]))
no_times = st.sampled_from(["", "soon", "2026-11-04", "2026-11-04T09:00:00", "2026-02-30T09:00:00Z"])

sources = st.sampled_from(["chosen", "default"])
avatars = st.fixed_dictionaries(
    {"style": st.sampled_from(["a", "watch-halo"]), "color": st.sampled_from(["#000000", "#3a7bd5"]), "source": sources}
)
_names = st.sampled_from(["a", "René", "$& {0}"])
gateway_voices = st.fixed_dictionaries(
    {"provider": st.sampled_from(["p", "q"]), "model": st.sampled_from(["m", "n"]), "voice": _names},
    optional={"speed": st.sampled_from([1, 1.5, None]), "quality_preset": st.sampled_from(["high", None])},
)
voices = st.builds(lambda voice, source: {**voice, "source": source}, gateway_voices, sources)
authors = st.sampled_from(["operator", "default", "user:Laurent", "person:operator"])


def _long(*lengths: int) -> st.SearchStrategy[str]:
    return st.builds(str.__mul__, st.sampled_from("aé😀"), st.sampled_from(lengths))


def near(text: str, alphabet: str = "\nA0g-_ :#\u0663") -> st.SearchStrategy[str]:
    """The text with one character put in, replaced or taken out."""
    edits = [(at, skip, new) for at in (len(text), 0, len(text) - 1, 1) for skip in (0, 1) for new in (*alphabet, "")]
    return st.sampled_from(list(dict.fromkeys(text[:at] + new + text[at + skip :] for at, skip, new in edits)))


def _at(fields: str, values: st.SearchStrategy[Any]) -> st.SearchStrategy[tuple[str, Any]]:
    return st.tuples(st.sampled_from(fields.split()), values)


def edge_values(strict: bool) -> st.SearchStrategy[tuple[str, Any]]:
    """A field that a writer is given, with a value at or just past its bounds."""
    texts = "voice.voice voice.provider voice.model voice.quality_preset"
    speeds = [0, 4, 4.000000000000001, -1, 5e-324, "1", True, {"$raw": "9" * 400}]
    return st.one_of(
        _at("avatar.style", near("a-1") | _long(64, 65)),
        _at("avatar.color", near("#3a7bd5", "\nA\u0663g")),
        _at("avatar.source voice.source", near("chosen", "A ")),
        _at(texts, near("ab", " \t")),
        _at(texts, st.sampled_from(AWKWARD + "\u0378\U0001fae8" * strict * 4).map("a{}b".format)),
        _at(texts, _long(32, 33, 128, 129)),
        _at("voice.speed", st.sampled_from(speeds)),
        _at("set_by", near("ab:cd", ": \n") | near("operator", "A\n") | _long(126, 127).map("u:{}".format)),
        _at(f"avatar.style avatar.color set_by {texts}", st.sampled_from([None, True, 0, "", []])),
    )


def changed(document: Json, field: str, value: Any) -> Json:
    key, _, rest = field.partition(".")
    return {**document, key: changed(document[key], rest, value) if rest else value}


def records(rev: int) -> st.SearchStrategy[Json]:
    fields = {"avatar": avatars, "voice": voices, "set_at": utc_times, "set_by": authors}
    return st.fixed_dictionaries(fields).map(lambda drawn: {"schema_version": 1, "rev": rev, **drawn})


def edge_files(strict: bool) -> st.SearchStrategy[Step]:
    """A write step for an `identity.json` that is only just valid, or only just not."""
    record = record_at(2)
    numbers = [0, -1, True, "1", 1.5, 2, {"$raw": "1.0"}, {"$raw": "1e0"}, {"$raw": '2, "rev": 2'}]
    edges = st.one_of(
        edge_values(strict),
        _at("rev schema_version", st.sampled_from([*numbers, *[2**53 - 1, 2**53] * strict])),
        _at("set_at", times | no_times | utc_times.map("{}\n".format)),
        _at(f"{' '.join(record)} avatar.style avatar.source voice.model", st.sampled_from(["${absent}", None])),
        _at("x Rev __proto__ avatar.x voice.x", st.just(1)),
    )
    silent = st.builds(
        lambda source, **members: {**changed(record, "avatar.source", source), **members},
        st.sampled_from(["default", "chosen"]),
        set_by=st.sampled_from(["default", "operator"]),
        voice=st.sampled_from([None, "${absent}"]),
    )
    whole, text = {"json": record}, json.dumps(record)
    damaged = ["", "null", ["\ufeff", whole], [whole, "{}"], {"link": "gone"}, {"dir": []}, "[" * 2000 + "]" * 2000]
    damaged += [{**whole, "size": 4096}, {**whole, "size": 4097}, {"json": {**record, "set_by": "u:é"}, "size": 4097}]
    damaged += [[text[: text.index("rene")], {"base64": "6Q=="}, text[text.index("rene") :]]]
    documents = edges.map(lambda edge: changed(record, *edge)) | silent
    contents = st.integers(0, 4).flatmap(
        lambda n: documents.map(lambda v: {"json": v}) if n else st.sampled_from(damaged)
    )
    return contents.map(lambda content: {"write": {RECORD: content}})


def _other_lines(rev: int, strict: bool) -> st.SearchStrategy[Any]:
    state = st.fixed_dictionaries(
        {"state": st.sampled_from(["asleep", "awake", " Asleep", "paused"])},
        optional={"written_by": st.sampled_from(["self", "visit-door"]), "mode": st.just("visiting")},
    )
    decoys = st.sampled_from(
        [
            {"marker": "phase_changed", "from": "work", "to": "sleep", "rev": rev},
            {"marker": "identity_changed", "rev": str(rev)},
            {"marker": "identity_changed", "rev": True},
        ]
    )
    damage = ["\n", "{\n", {"$repeat": ['{"marker": "phase_changed"}\n', 5000]}]
    damage += ["[1]\n", {"base64": "/wo="}, {"$join": [{"$repeat": ["[", 100_000]}, "\n"]}] * strict
    return (state | decoys).map(lambda row: {"jsonl": [row]}) | st.sampled_from(damage)


@st.composite
def histories(draw: st.DrawFn, strict: bool) -> Step:
    """A write step for a home after some writes, a few of which went wrong, with other lines between."""
    current: Json | None = None
    lines: list[Any] = draw(st.sampled_from([[], [], [], ["\ufeff"] * strict])).copy()
    rev = 1
    for mishap in draw(st.lists(st.sampled_from(["", "", "burnt", "given twice", "bad row"]), min_size=1, max_size=4)):
        record = draw(records(rev))
        if current and draw(st.booleans()):
            field, value = draw(st.sampled_from([("voice.source", "default"), ("voice.speed", 2), ("set_by", "a:b")]))
            record = {**changed(current, field, value), "rev": rev}
        if not strict:  # ID-CUE-SOURCE is a SHOULD.
            record = changed(record, "voice.source", "chosen")
        row = {"marker": "identity_changed", "rev": rev, "from": current, "to": {} if mishap == "bad row" else record}
        row |= {"at": record["set_at"], "cause": draw(st.sampled_from(["chosen", "a\u2028b"]))}
        lines += [{"json": row}, draw(st.sampled_from(["\n", "\r\n"]))]
        lines += draw(st.lists(_other_lines(rev, strict), max_size=2))
        current = current if mishap in ("burnt", "given twice") else record
        rev += mishap != "given twice"
    ends: list[list[Any]] = [[], [], [], ['{"marker": "ide']]
    for burnt in [9], [9, 8], *[[2**53 - 1]] * strict:
        ends.append([{"jsonl": [{"marker": "identity_changed", "rev": each} for each in burnt]}])
    others = draw(st.sampled_from([{}, {".identity.json.x.tmp": {"json": record_at(7)}}]))
    return {"write": {RECORD: current and {"json": current}, BIOGRAPHY: lines + draw(st.sampled_from(ends)), **others}}
