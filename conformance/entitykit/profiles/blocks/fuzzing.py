"""What the fuzzer generates for `blocks`: a short history of one scope, then calls in and around it."""

import re
from collections.abc import Collection, Sequence
from copy import deepcopy
from typing import Any

from hypothesis import strategies as st

from entitykit.cases.steps import Step
from entitykit.fuzz.strategies import awkward_text
from entitykit.profiles.blocks.scope import AGENT, CUSTOMER, USER
from entitykit.wire.messages import Outcome

Params = dict[str, Any]

_NIL = "00000000-0000-0000-0000-000000000000"
_STRANGER = "ffffffff-0000-4000-8000-000000000001"
_UUID = re.compile("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TIER_1 = ("personality", "anti_sycophant", "presence")
_TIER_2 = ("reinforcement", "self_improvement")
_READS = ("find_versions_for_block", "find_versions_for_block", "resolve_active", "find_pending")

# Each write of an opening answers a version, which later steps may name. `consent:1` names that of step 1.
_OPENINGS_OF_TIER_1 = (
    "propose",
    "seed_active propose",
    "propose seed_active",
    "propose consent:0 propose",
    "propose propose consent:1",
    "seed_active propose consent:1",
    "seed_active propose reject:1",
    "seed_active propose rollback:0",
)
_OPENINGS_OF_TIER_2 = ("", "seed_active", "propose propose", "seed_active rollback:0", "seed_active propose propose")

_storable = awkward_text().map(lambda text: text.replace("\0", ""))
# Mostly the texts of the openings, or nearly. The hash of "39" begins with a zero.
_contents = st.sampled_from([*"ababc", "a ", "b ", "A", "B", "", "e\u0301", "007", "39", None]).flatmap(
    lambda text: _storable if text is None else st.just(text)
)
_rationales = st.sampled_from(["why", None, "", "\U0001f600" * 121])

_OTHER_SCOPES: list[Params] = [
    *({name: other} for name in ("customer_id", "user_id") for other in (_STRANGER, None, _NIL)),
    {"block_key": "presence"},
]
_WRONG: list[Params] = [
    {"block_key": "Presence"},
    {"block_key": "presence "},
    {"caller_agent_id": _STRANGER},
    {"caller_agent_id": None},
    {"caller_agent_id": _STRANGER, "block_key": "mood"},
]
_WRONG_IF_STRICT: list[Params] = [
    {"consenter_user_id": None},
    {"consenter_user_id": AGENT},
    {"content": "\0", "rationale": "why"},
    {"rationale": "\0"},
]


@st.composite
def scripts(draw: st.DrawFn, capabilities: Collection[str], strict: bool) -> list[Step]:
    block_key = draw(st.sampled_from([*_TIER_1, *_TIER_2]))
    ids = {"customer_id": draw(st.sampled_from([CUSTOMER, None])), "user_id": draw(st.sampled_from([USER, None]))}
    scope = {"home": "${home}", "agent_id": AGENT, **ids, "block_key": block_key}
    opening = draw(st.sampled_from(_OPENINGS_OF_TIER_1 if block_key in _TIER_1 else _OPENINGS_OF_TIER_2)).split()
    dated = strict and "clock" in capabilities and draw(st.sampled_from([False, False, False, True]))
    steps = [_opening_step(scope, number, word, dated) for number, word in enumerate(opening)]

    usual = ("consent", "consent", "reject") if block_key in _TIER_1 else ("veto", "veto")
    methods = ["propose", "propose", "rollback", "seed_active", *usual, "consent", "veto"]
    calls = [_writes(scope, name, opening, strict) for name in methods if name != "veto" or "veto" in capabilities]
    calls += [_tool_calls(scope)] if "tool" in capabilities else []
    steps += draw(st.lists(st.sampled_from(calls).flatmap(lambda call: call), min_size=1, max_size=5))
    steps.append(draw(_reads(scope, draw(st.sampled_from(_READS)))))

    # For each id that the reference makes, `expectations` enters here the template that gives the target's.
    references: dict[str, str] = {}
    return [{**step, "save": f"s{number}", "references": references} for number, step in enumerate(steps)]


def _version_of(number: int | str) -> str:
    return f"${{s{number}.version.version_id}}"


def _params(scope: Params, method: str, content: str, target: str) -> Params:
    """Those of a write with nothing wrong."""
    if method == "seed_active":
        return {**scope, "content": content}
    params = {**scope, "caller_agent_id": AGENT}
    if method == "propose":
        return {**params, "content": content, "rationale": "why", "proposer_agent_id": _STRANGER}
    del params["block_key"]
    params["target_version_id" if method == "rollback" else "version_id"] = target
    return params if method == "reject" else {**params, "consenter_user_id": _STRANGER}


def _opening_step(scope: Params, number: int, word: str, dated: bool) -> Step:
    method, _, target = word.partition(":")
    now = {"now": "2001-02-03T04:05:06Z"} if dated and not target else {}
    return {"call": f"blocks.{method}", "params": _params(scope, method, "abc"[number], _version_of(target)) | now}


def _targets(scope: Params, method: str, opening: Sequence[str], strict: bool) -> list[str]:
    """The latest first. Only a SHOULD decides a rollback to a version that was never active."""
    doubtful = method == "rollback" and not strict and scope["block_key"] in _TIER_1
    numbers = (n for n, word in enumerate(opening) if not (doubtful and word.startswith(("propose", "reject"))))
    return [_version_of(number) for number in numbers][::-1] or [_STRANGER]


@st.composite
def _writes(draw: st.DrawFn, scope: Params, method: str, opening: Sequence[str], strict: bool) -> Step:
    content = draw(_contents) if method in ("seed_active", "propose") else ""
    params = _params(scope, method, content, draw(st.sampled_from(_targets(scope, method, opening, strict))))
    if method == "propose":
        params["rationale"] = draw(_rationales)
    other_agent = {"agent_id": _NIL} | ({"caller_agent_id": _NIL} if "caller_agent_id" in params else {})
    twist = draw(_twists(params, [*_OTHER_SCOPES, other_agent, *_WRONG, *(_WRONG_IF_STRICT if strict else ())]))
    return {"call": f"blocks.{method}", "params": params | twist}


def _reads(scope: Params, method: str) -> st.SearchStrategy[Step]:
    unused = ("customer_id", "block_key") if method == "find_pending" else ()
    params = {name: value for name, value in scope.items() if name not in unused}
    twists = _twists(params, [*_OTHER_SCOPES, {"agent_id": _NIL}])
    return twists.map(lambda twist: {"call": f"blocks.{method}", "params": params | twist})


def _twists(params: Params, twists: Sequence[Params]) -> st.SearchStrategy[Params]:
    """One time in three, one of the twists that fit."""
    fitting = [twist for twist in twists if twist.keys() <= params.keys()]
    return st.sampled_from([{}] * 2 * len(fitting) + fitting)


@st.composite
def _tool_calls(draw: st.DrawFn, scope: Params) -> Step:
    ids = dict(scope)
    arguments = {"block_key": ids.pop("block_key"), "content": draw(_contents), "rationale": "why"}
    twists: list[Params] = [
        {},
        {},
        {"block_key": "mood"},
        {"content": 7},
        {"rationale": "${absent}"},
        {"user_id": _NIL},
    ]
    return {"call": "identity_propose", "params": {**ids, "arguments": arguments | draw(st.sampled_from(twists))}}


def expectations(step: Step, outcome: Outcome, strict: bool) -> list[Step]:
    call = dict(step)
    references = call.pop("references")
    if "error" in outcome:
        return [{**call, "expect": _refusal(outcome["error"]["code"])}]
    result = deepcopy(outcome["result"])  # Later steps still read the original.
    if step["call"] == "identity_propose":
        for event in result["events"]:
            references[event["data"]["version_id"]] = f"${{{step['save']}.events.0.data.version_id}}"
        result = {**result, "text": _tool_text(result["text"], strict)}
    elif isinstance(result, dict) and result.get("version"):
        if (version_id := result["version"]["version_id"]) not in references:
            references[version_id] = f"${{{step['save']}.version.version_id}}"
            result["version"]["version_id"] = {"$regex": _UUID.pattern}
        if "now" in step["params"]:
            result["version"]["date_created"] = {"$regex": re.escape(step["params"]["now"][:-1]) + ".*"}
        if step["call"] == "blocks.consent" and not strict:
            del result["events"][0]["data"]["user_id"]
    return [{**call, "expect": {"result": _pattern(result, references)}}]


def _refusal(code: str) -> dict[str, Any]:
    refusal = {"error": {"code": code, "events": []}}
    if code != "bad_consenter":
        return refusal
    # The version may be unfit too, and either fault may be the one reported.
    return {"$oneOf": [refusal, {"error": {"code": "out_of_date"}}, {"result": {"$has": {"version": None}}}]}


def _tool_text(text: str, strict: bool) -> dict[str, Any]:
    if "Unknown block_key" in text:
        return {"$contains": "Unknown block_key"}
    if opening := re.match("Proposed|Updated", text):
        return {"$regex": rf"{opening[0]}.*\[version:.*"}
    return {"$not": {"$regex": "(Proposed|Updated).*"}} if strict else {"$type": "string"}


def _pattern(value: Any, references: dict[str, str]) -> Any:
    """`value` with the target's ids for the reference's, any times, and room for more fields."""
    if isinstance(value, str):
        return _UUID.sub(lambda found: references.get(found[0], found[0]), value)
    if isinstance(value, list):
        return [_pattern(item, references) for item in value]
    if not isinstance(value, dict) or next(iter(value)).startswith("$"):
        return value
    members = {name: item for name, item in value.items() if not (name.startswith("date_") and isinstance(item, str))}
    return {"$has": {name: _pattern(item, references) for name, item in members.items()}}
