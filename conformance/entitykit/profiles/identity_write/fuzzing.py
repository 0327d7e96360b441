"""What the fuzzer generates for `identity-write`: a home, and a write to it."""

from collections.abc import Collection
from typing import Any

from hypothesis import strategies as st

from entitykit.cases.steps import Step
from entitykit.fuzz.recording import exactly
from entitykit.fuzz.strategies import awkward_text, call
from entitykit.profiles.identity.fuzzing import generators as made
from entitykit.profiles.identity.home import AVATAR, BIOGRAPHY, RECORD, VOICE
from entitykit.wire.messages import Outcome

_UNCHANGED = {"unchanged": True}
_ESCAPED = {"$not": {"$regex": ".*[\x85\u2028\u2029].*"}}
_SAFE_TIME = {"$regex": r".{19}(\.[0-9]{3}|\.[0-9]{6})?(Z|\+00:00)"}
_READ_OLD: Step = {"call": "read_identity", "params": {"home": "${home}"}, "save": "old"}


def scripts(capabilities: Collection[str], strict: bool) -> st.SearchStrategy[list[Step]]:
    hooks = st.sampled_from(["${absent}", {"log": "${home}/log"}, {"log": "${home}/log", "refuse": True}])
    common = {"home": "${home}", "provenance": "p", "check": hooks}
    write = call(
        "write_identity", "new", avatar=made.avatars, voice=made.voices, set_by=made.authors, cause="c", **common
    )
    default_voice = st.none() | made.gateway_voices
    default = call("record_default_identity", "new", entity_id="e:a", gateway_default_voice=default_voice, **common)
    notes = st.sampled_from([" ", " a\x1f", "a\u2028b", *[{"$raw": '"\\ud800"'}] * strict]) | awkward_text(0, 3)
    longest = {**VOICE, **dict.fromkeys(("provider", "model", "voice"), "😀" * 128)}
    edges: tuple[st.SearchStrategy[tuple[str, Any]], ...] = (
        made.edge_values(strict),
        st.tuples(st.sampled_from(["cause", "provenance"]), notes),
        st.sampled_from([("voice", None), ("voice", longest), ("home", "${home}/nobody")]),
    )
    plain = call("write_identity", "new", avatar=AVATAR, voice=VOICE, set_by="operator", cause="c", **common)
    edged = [st.builds(_with_edge, plain, each) for each in edges]
    return st.one_of(
        *(st.tuples(st.just(_READ_OLD), each) for each in edged),
        st.tuples(made.histories(strict), st.just(_READ_OLD), write | default),
        st.tuples(made.edge_files(strict), st.just(_READ_OLD), plain | default),
    ).map(list)


def _with_edge(step: Step, edge: tuple[str, Any]) -> Step:
    return made.changed({**step}, f"params.{edge[0]}", edge[1])


def expectations(step: Step, outcome: Outcome, strict: bool) -> list[Step]:
    invalid = outcome.get("error", {}).get("code") == "identity_invalid"
    answered = {**step, "expect": exactly(outcome, ("field",) if invalid else ())}
    result = answered["expect"].get("result")
    if step["call"] == "read_identity":
        return [answered]
    if result is None or result.get("written") is False:
        return [answered, {"files": {RECORD: _UNCHANGED, BIOGRAPHY: _UNCHANGED}}]
    new, record = ("new.record", result["record"]) if "written" in result else ("new", result)
    record["set_at"] = _SAFE_TIME if strict else {"$type": "string"}
    notes = {
        "cause": "recorded_default",
        **{key: step["params"][key] for key in ("cause", "provenance") if key in step["params"]},
    }
    row: dict[str, Any] = {"marker": "identity_changed", "rev": record["rev"], "from": "${old}", "to": f"${{{new}}}"}
    row |= {"written_by": record["set_by"], "at": f"${{{new}.set_at}}", **{key: notes[key].strip() for key in notes}}
    steps: list[Step] = [
        answered,
        {"files": {RECORD: {"json": f"${{{new}}}"}, BIOGRAPHY: {"appended": [{"$has": row}]}}},
        {"call": "read_identity", "params": {"home": "${home}"}, "expect": {"result": f"${{{new}}}"}},
    ]
    # Only a write to an empty home has such notes, so no older row can hold a raw line break.
    return steps if "".join(notes.values()).isascii() else [*steps, {"files": {BIOGRAPHY: {"text": _ESCAPED}}}]
