"""Generated records and homes. Each is valid, or has one fault, since the spec ranks no two faults."""

from typing import Any

from hypothesis import strategies as st

from entitykit.cases.steps import Step
from entitykit.fuzz.strategies import AWKWARD, awkward_text
from entitykit.profiles.identity.home import BIOGRAPHY, RECORD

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


def _near(text: str) -> st.SearchStrategy[str]:
    """The text with one character put in or replaced."""
    return st.builds(
        lambda at, skip, new: text[:at] + new + text[at + skip :],
        st.just(len(text)) | st.integers(0, len(text)),
        st.integers(0, 1),
        st.sampled_from(["", *"\nA0g-_ :\u0663", *AWKWARD]),
    )


_wrong_types: st.SearchStrategy[Any] = st.sampled_from([None, True, 0, "", []])
_EDGES: dict[str, st.SearchStrategy[Any]] = {
    "avatar.style": _near("a-1") | _long(64, 65),
    "avatar.color": _near("#3a7bd5"),
    "avatar.source": _near("chosen"),
    "voice.provider": awkward_text(1, 3) | _long(128, 129),
    "voice.model": awkward_text(1, 3) | _long(128, 129),
    "voice.voice": _near("ab") | _long(128, 129),
    "voice.quality_preset": _near("ab") | _long(32, 33),
    "voice.speed": st.sampled_from([0, 4, 4.000000000000001, -1, 5e-324, "1", True]),
    "voice.source": _near("default"),
    "set_by": _near("a:b") | _near("operator") | _long(126, 127).map("u:{}".format),
}
edge_values = st.sampled_from(list(_EDGES)).flatmap(
    lambda field: st.tuples(st.just(field), st.one_of(_EDGES[field], _EDGES[field], _wrong_types))
)
"""A field that a writer is given, with a value at or just past its bounds."""


def changed(document: Json, field: str, value: Any) -> Json:
    key, _, rest = field.partition(".")
    return {**document, key: changed(document[key], rest, value) if rest else value}


def records(rev: int) -> st.SearchStrategy[Json]:
    fields = {"avatar": avatars, "voice": voices, "set_at": utc_times, "set_by": authors}
    return st.fixed_dictionaries(fields).map(lambda drawn: {"schema_version": 1, "rev": rev, **drawn})


@st.composite
def edge_files(draw: st.DrawFn, strict: bool) -> Any:
    """The content of an `identity.json` that is only just valid, or only just not."""
    record = draw(records(2))
    numbers = [0, -1, True, "1", 1.5, {"$raw": "1.0"}, {"$raw": "1e0"}, {"$raw": '2, "rev": 2'}, 2**53 - 1]
    keys = [*record, "avatar.style", "avatar.source", "voice.model", "voice.source"]
    field, value = draw(
        edge_values
        | st.tuples(st.sampled_from(["rev", "schema_version"]), st.sampled_from([*numbers, *[2**53] * strict]))
        | st.tuples(st.just("set_at"), times | no_times | utc_times.map("{}\n".format))
        | st.tuples(st.sampled_from(keys), st.sampled_from(["${absent}", None]))
        | st.tuples(st.sampled_from(["x", "Rev", "__proto__", "avatar.x", "voice.x"]), st.just(1))
    )
    whole = {"json": record}
    damaged = ["", "null", ["\ufeff", whole], [whole, "{}"], {"link": "gone"}, {"dir": []}, "[" * 2000 + "]" * 2000]
    damaged += [{**whole, "size": 4096}, {**whole, "size": 4097}, {"json": {**record, "set_by": "u:é"}, "size": 4097}]
    silent = st.just({"json": {**record, "voice": None}})
    edged = st.just({"json": changed(record, field, value)})
    return draw(st.one_of(edged, edged, edged, silent, st.sampled_from(damaged)))


def _other_lines(strict: bool) -> st.SearchStrategy[Any]:
    state = st.fixed_dictionaries(
        {"state": st.sampled_from(["asleep", "awake", " Asleep", "paused"])},
        optional={"written_by": st.sampled_from(["self", "visit-door"]), "mode": st.just("visiting")},
    )
    decoys = st.sampled_from(
        [
            {"marker": "phase_changed", "from": "work", "to": "sleep", "rev": 9},
            {"marker": "identity_changed", "rev": "9"},
            {"marker": "identity_changed", "rev": True},
        ]
    )
    damage = ["\n", "{\n", *["[1]\n", {"base64": "/wo="}] * strict]
    return (state | decoys).map(lambda row: {"jsonl": [row]}) | st.sampled_from(damage)


@st.composite
def histories(draw: st.DrawFn, strict: bool) -> Step:
    """A write step for a home after some writes, a few of which never landed, with other lines between."""
    current: Json | None = None
    lines: list[Any] = []
    for rev in range(1, draw(st.integers(1, 4)) + 1):
        record = draw(records(rev))
        if current and draw(st.booleans()):
            field, value = draw(st.sampled_from([("voice.source", "default"), ("voice.speed", 2), ("set_by", "a:b")]))
            record = {**changed(current, field, value), "rev": rev}
        row = {"marker": "identity_changed", "rev": rev, "from": current, "to": record, "at": record["set_at"]}
        row["cause"] = draw(st.sampled_from(["chosen", "a\u2028b"]))
        lines += [{"json": row}, draw(st.sampled_from(["\n", "\r\n"]))]
        lines += draw(st.lists(_other_lines(strict), max_size=2))
        if draw(st.integers(0, 3)) < 3:
            current = record
    lines += draw(
        st.sampled_from([[], [], ['{"marker": "ide'], [{"jsonl": [{"marker": "identity_changed", "rev": 9}]}]])
    )
    return {"write": {RECORD: current and {"json": current}, BIOGRAPHY: lines}}
