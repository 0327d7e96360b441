"""What the fuzzer generates for `blocks`: up to four writes in and around one scope, and then a read."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from hypothesis import strategies as st

from entitykit.cases.steps import Step
from entitykit.fuzz.strategies import awkward_text
from entitykit.profiles.blocks.scope import AGENT, CUSTOMER, USER
from entitykit.wire.messages import Outcome

_MAX_WRITES = 4
_NIL = "00000000-0000-0000-0000-000000000000"
_STRANGER = "ffffffff-0000-4000-8000-000000000001"
_TIER_2 = ("reinforcement", "self_improvement")
_KEYS = ("personality", *_TIER_2, "anti_sycophant", "presence")
_UUID = re.compile("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ANY_TEXT = {"$type": "string"}

_storable = awkward_text().map(lambda text: text.replace("\0", ""))
_contents = st.sampled_from(["a", "b", "a", "", "a ", "A", "\u00e9", "e\u0301", "007"])
_rationales = st.sampled_from(["why", None, "", "\U0001f600" * 121]) | _storable


@dataclass
class _Script:
    """Draws one step after another, each of which may name the version that an earlier one answered."""

    draw: st.DrawFn
    capabilities: Collection[str]
    strict: bool
    scope: dict[str, Any]
    steps: list[Step] = field(default_factory=list)
    references: dict[str, str] = field(default_factory=dict)
    """For each id that the reference makes, the template that gives the target's. `expectations` fills it."""

    def pick(self, *choices: Any) -> Any:
        return self.draw(st.sampled_from(choices))

    def add(self, method: str, params: dict[str, Any]) -> None:
        save = f"s{len(self.steps)}"
        self.steps.append({"call": method, "params": params, "save": save, "references": self.references})

    def add_write(self) -> None:
        methods = ["propose", "seed_active"]
        if self._targets("consent"):
            decisions = ["veto"] if self.scope["block_key"] in _TIER_2 else ["consent", "consent", "reject"]
            methods += ["propose", "rollback", *decisions * 2, self.pick("reject", "consent", "veto")]
        method = self.pick(*methods)
        if method == "veto" and "veto" not in self.capabilities:
            method = "rollback"
        params = self._params(method)
        self.add(f"blocks.{method}", params | self._twist(params))

    def add_tool_call(self) -> None:
        ids = dict(self.scope)
        arguments = {"block_key": ids.pop("block_key"), "content": self.draw(_contents), "rationale": "why"}
        twist = self.pick({}, {}, {"block_key": "mood"}, {"content": 7}, {"rationale": "${absent}"}, {"user_id": _NIL})
        self.add("identity_propose", {**ids, "arguments": arguments | twist})

    def add_read(self) -> None:
        method = self.pick("find_versions_for_block", "find_versions_for_block", "resolve_active", "find_pending")
        unused = ("customer_id", "block_key") if method == "find_pending" else ()
        self.add(f"blocks.{method}", {name: value for name, value in self.scope.items() if name not in unused})

    def _params(self, method: str) -> dict[str, Any]:
        dated = "clock" in self.capabilities and self.strict and method in ("seed_active", "propose", "rollback")
        now = self.pick({}, {"now": "2001-02-03T04:05:06Z"}) if dated and not self.steps else {}
        if method == "seed_active":
            return {**self.scope, "content": self.draw(_contents), **now}
        params = {**self.scope, "caller_agent_id": AGENT, **now}
        if method == "propose":
            texts = {"content": self.draw(_contents), "rationale": self.draw(_rationales)}
            return {**params, **texts, "proposer_agent_id": self.pick(AGENT, _STRANGER)}
        del params["block_key"]
        params["target_version_id" if method == "rollback" else "version_id"] = self.pick(*self._targets(method))
        return params if method == "reject" else {**params, "consenter_user_id": self.pick(USER, _STRANGER)}

    def _targets(self, method: str) -> list[str]:
        """The latest first. Only a SHOULD decides a rollback to what may never have been active."""
        steps = [step for step in self.steps if step["call"] != "identity_propose"]
        if method == "rollback" and not self.strict:
            steps = [step for step in steps if _answers_active(step)]
        ids = [f"${{{step['save']}.version.version_id}}" for step in reversed(steps)]
        return ids or [_STRANGER] * bool(self.steps)

    def _twist(self, params: dict[str, Any]) -> dict[str, Any]:
        """Now and then, one thing about a write is foreign or wrong."""
        if self.pick(True, True, False):
            return {}
        twists: list[dict[str, Any]] = [
            *({name: other} for name in ("customer_id", "user_id") for other in (_STRANGER, None, _NIL)),
            *({"block_key": key} for key in ("presence", "self_improvement", "Presence", "presence ")),
            {"caller_agent_id": _STRANGER},
            {"caller_agent_id": _STRANGER, "block_key": "mood"},
            {"caller_agent_id": None},
            {"caller_agent_id": _STRANGER, "agent_id": _STRANGER},
            {"content": self.draw(_storable)},
        ]
        if self.strict:
            twists += [{"consenter_user_id": None}, {"consenter_user_id": AGENT}]
            twists += [{"content": "\0", "rationale": "why"}, {"rationale": "\0"}]
        twist: dict[str, Any] = self.pick(*(twist for twist in twists if twist.keys() <= params.keys()))
        return {} if twist.get("agent_id") == params.get("consenter_user_id", AGENT) else twist


def _answers_active(step: Step) -> bool:
    if step["call"] == "blocks.propose":
        return step["params"]["block_key"] in _TIER_2
    return bool(step["call"] != "blocks.reject")


@st.composite
def scripts(draw: st.DrawFn, capabilities: Collection[str], strict: bool) -> list[Step]:
    scope = {
        "home": "${home}",
        "agent_id": AGENT,
        "customer_id": draw(st.sampled_from([CUSTOMER, None])),
        "user_id": draw(st.sampled_from([USER, None])),
        "block_key": draw(st.sampled_from(_KEYS)),
    }
    script = _Script(draw, capabilities, strict, scope)
    for _ in range(_MAX_WRITES):
        # "skip" comes first, so that shrinking drops a step without disturbing the others.
        kind = script.pick("skip", *["write"] * 10, "tool")
        if kind == "write":
            script.add_write()
        elif kind == "tool" and "tool" in capabilities:
            script.add_tool_call()
    script.add_read()
    return script.steps


def expectations(step: Step, outcome: Outcome, strict: bool) -> list[Step]:
    call = dict(step)
    references = call.pop("references")
    if "error" in outcome:
        return [{**call, "expect": _refusal(outcome["error"]["code"])}]
    result = outcome["result"]
    if step["call"] == "identity_propose":
        for event in result["events"]:
            references[event["data"]["version_id"]] = f"${{{step['save']}.events.0.data.version_id}}"
        result = {**result, "text": _tool_text(result["text"], strict)}
    elif isinstance(result, dict) and result.get("version"):
        references.setdefault(result["version"]["version_id"], f"${{{step['save']}.version.version_id}}")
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
    return {"$not": {"$regex": "(Proposed|Updated).*"}} if strict else _ANY_TEXT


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
