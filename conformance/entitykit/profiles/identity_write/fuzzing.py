"""What the fuzzer generates for `identity-write`: a home, and a write or two."""

from collections.abc import Collection
from typing import Any

from hypothesis import strategies as st

from entitykit.cases.steps import Step
from entitykit.fuzz.recording import exactly
from entitykit.fuzz.strategies import awkward_text, call
from entitykit.profiles.identity.fuzzing import generators as made
from entitykit.profiles.identity.home import BIOGRAPHY, RECORD
from entitykit.wire.messages import Outcome

_UNCHANGED = {"unchanged": True}
_ESCAPED = {"$not": {"$regex": ".*[\x85\u2028\u2029].*"}}


def scripts(capabilities: Collection[str], strict: bool) -> st.SearchStrategy[list[Step]]:
    hooks = st.sampled_from(["${absent}", {"log": "${home}/log"}, {"log": "${home}/log", "refuse": True}])
    common = {"home": "${home}", "provenance": "p", "check": hooks}
    choice = {"avatar": made.avatars, "voice": made.voices, "set_by": made.authors, "cause": "c", **common}
    sound = call("write_identity", "new", **choice)
    default = call(
        "record_default_identity",
        "new",
        entity_id="e:a",
        gateway_default_voice=st.none() | made.gateway_voices,
        **common,
    )
    notes = st.tuples(st.sampled_from(["cause", "provenance"]), awkward_text())
    edged = st.builds(
        lambda step, edge: made.changed(step, f"params.{edge[0]}", edge[1]),
        sound,
        made.edge_values | notes | st.sampled_from([("voice", None), ("home", "${home}/nobody")]),
    )
    edge_file = made.edge_files(strict).map(lambda content: {"write": {RECORD: content}})
    empty = st.just({"write": {BIOGRAPHY: ""}})
    return st.one_of(
        st.tuples(empty, edged),
        st.tuples(made.histories(True), sound | default),
        st.tuples(edge_file.filter(lambda step: strict or str(2**53 - 1) not in repr(step)), sound | default),
    ).map(list)


def expectations(step: Step, outcome: Outcome, strict: bool) -> list[Step]:
    unchanged: Step = {"files": {RECORD: _UNCHANGED, BIOGRAPHY: _UNCHANGED}}
    if "error" in outcome:
        invalid = outcome["error"]["code"] == "identity_invalid"
        return [{**step, "expect": exactly(outcome, ("field",) if invalid else ())}, unchanged]
    expect = exactly(outcome)
    if expect["result"].get("written") is False:
        return [{**step, "expect": expect}, unchanged]
    is_default = "written" in expect["result"]
    new = "new.record" if is_default else "new"
    record = expect["result"]["record"] if is_default else expect["result"]
    record["set_at"] = {"$type": "string"}
    row: dict[str, Any] = {"marker": "identity_changed", "rev": record["rev"], "to": f"${{{new}}}"}
    row |= {"written_by": record["set_by"], "at": f"${{{new}.set_at}}"}
    on_disk = [{"files": {RECORD: {"json": f"${{{new}}}"}, BIOGRAPHY: {"appended": [{"$has": row}]}}}]
    escaped = [{"files": {BIOGRAPHY: {"text": _ESCAPED}}}] if step["params"].get("cause", "c") != "c" else []
    return [{**step, "expect": expect}, *on_disk, *escaped]
