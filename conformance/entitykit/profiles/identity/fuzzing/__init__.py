"""What the fuzzer generates for `identity`."""

from collections.abc import Collection
from itertools import chain
from typing import Any

from hypothesis import strategies as st

from entitykit.cases.steps import Step
from entitykit.fuzz.recording import exactly
from entitykit.fuzz.strategies import awkward_text, call
from entitykit.profiles.identity.fuzzing import generators as made
from entitykit.wire.messages import Outcome

_HOME = "${home}"


def _pure_calls(capabilities: Collection[str], strict: bool) -> st.SearchStrategy[Step]:
    ids = st.builds("e{}{}".format, awkward_text(), st.integers(0, 999)) | made.near("ab:cd@h1", "A\u0301")
    ids |= awkward_text() if strict else st.sampled_from(["", " "])
    subjects = st.just("a:b") | made.near("ab:cd", ": #\n\xa0é")
    revs = st.sampled_from([1, 10, 0, True, "1", None, 1.5, 2**53 - 1, *[2**53] * strict])
    digits = st.sampled_from(["1", "10", "0", "01", "+1", "1a", "1_0", "1\n", "1\u0660", "", *[str(2**53)] * strict])
    ref = st.fixed_dictionaries({"of": subjects, "rev": revs}, optional={"x": st.just(1)})
    runtime = st.fixed_dictionaries({}, optional={"entity": st.just({}), "identity_ref": ref | st.none() | subjects})
    run_vars = st.fixed_dictionaries({}, optional={"_runtime": runtime | st.none()})
    texts = st.just("a") | awkward_text(1, 4)
    manifest = st.fixed_dictionaries(dict.fromkeys(["slug", "entity_id", "home_id", "spark_hash"], texts))
    odd_voices = st.builds(made.changed, made.gateway_voices, st.sampled_from(["source", "speed", "x"]), st.just(0))
    calls = [
        call("default_identity", entity_id=ids, gateway_default_voice=None),
        call("default_identity", entity_id="e", gateway_default_voice=made.gateway_voices | odd_voices | st.just("")),
        call("identity_ref", subject=subjects, rev=revs),
        call("parse_identity_ref", text=st.builds("{}#{}".format, subjects, digits)),
        call("read_run_identity_ref", vars=run_vars),
        call("stamp_run_identity_ref", vars=run_vars, ref={"of": "a:b", "rev": 2}),
        call("identity_fingerprint", manifest=manifest, book_head=st.none() | st.just("f00d")),
    ]
    if "visit" in capabilities:
        since = st.none() | made.utc_times
        visit = st.fixed_dictionaries({"_visit": st.fixed_dictionaries({}, optional={"identity_since": since})})
        calls.append(call("visit_identity_since", vars=visit | st.just({}), identity_since=since))
    return st.one_of(calls)


def _home_calls(capabilities: Collection[str], strict: bool) -> st.SearchStrategy[Step]:
    since = st.none() | (made.times | made.no_times if strict else made.utc_times)
    calls = [
        call("identity_change_cue", home=_HOME, since=since, now=made.times),
        call("identity_at_rev", home=_HOME, rev=st.integers(1, 4) | st.sampled_from([0, 9, True])),
    ]
    if "sleep-stats" in capabilities:
        calls.append(call("life_sleep_stats", home=_HOME))
    if "prelude" in capabilities:
        lines = st.lists(st.text("a😀", min_size=1, max_size=9), max_size=3)
        core = st.dictionaries(st.sampled_from(["limits", "header", "values"]), st.text("a😀", max_size=5), min_size=1)
        parts = {
            "opening": "<p>",
            "core": core,
            "diary": lines,
            "standing": lines,
            "budget": st.integers(5, 12) | st.integers(5, 60),
        }
        calls.append(call("compose_prelude", None, **parts, home=_HOME, identity_since=None, now=made.times))
    return st.one_of(calls)


def scripts(capabilities: Collection[str], strict: bool) -> st.SearchStrategy[list[Step]]:
    edge_file, history = made.edge_files(strict), made.histories(strict)
    read = call("read_identity", home=_HOME)
    home_call = _home_calls(capabilities, strict)
    untouched = st.just({"files": {".": {"unchanged": True}}})
    return st.one_of(
        st.lists(_pure_calls(capabilities, strict), min_size=1, max_size=20),
        st.lists(st.tuples(edge_file, read), min_size=1, max_size=20).map(chain.from_iterable),
        st.tuples(edge_file, home_call.filter(_has_sound_arguments)),
        st.tuples(history, read | call("read_identity", home=f"{_HOME}/nobody") | home_call, untouched),
        st.tuples(history, home_call, home_call, home_call),
    ).map(list)


def _has_sound_arguments(step: Step) -> bool:
    """Beside a file that may be unreadable, a bad argument would be a second fault."""
    params = step["params"]
    return params.get("since") is None and params.get("rev", 1) is not True and params.get("rev") != 0


def expectations(step: Step, outcome: Outcome, strict: bool) -> list[Step]:
    unreadable = outcome.get("error", {}).get("code") == "identity_unreadable"
    names_field = not unreadable or (
        strict and step["call"] == "read_identity" and "." in outcome["error"].get("field", "")
    )
    expect = exactly(outcome, details=("field",) if names_field else ())
    if step["call"] == "compose_prelude":
        expect["result"]["warnings"] = [_kind_of(warning) for warning in outcome["result"]["warnings"]]
    return [{**step, "expect": expect}]


def _kind_of(warning: str) -> Any:
    return {"$regex": f"{warning.split()[0]}.*"} if warning[0] == "#" else {"$contains": "identity cue unavailable"}
