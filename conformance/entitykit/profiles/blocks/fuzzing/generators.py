"""Generated calls: a short history of one scope, then writes and reads in and around it."""

from collections.abc import Collection, Sequence
from random import Random
from typing import Any

from entitykit.cases.steps import Step
from entitykit.fuzz.strategies import AWKWARD
from entitykit.profiles.blocks.scope import AGENT, CUSTOMER, USER

Params = dict[str, Any]

PAST = "2001-02-03T04:05"
"""How each generated `now` begins."""

_NIL = "00000000-0000-0000-0000-000000000000"
_STRANGER = "ffffffff-0000-4000-8000-000000000001"
_TIER_1 = ("personality", "anti_sycophant", "presence")
_TIER_2 = ("reinforcement", "self_improvement")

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

# The texts of the openings, or nearly. The hash of "39" begins with a zero.
_CONTENTS = (*"ababc", "a ", "b ", "A", "B", "", "e\u0301", "007", "39", {"$repeat": ["é", 70_000]})
_RATIONALES = ("why", None, "", "\U0001f600" * 121)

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
_ODD_ARGUMENTS: list[Params] = [{"block_key": "mood"}, {"content": 7}, {"rationale": "${absent}"}, {"user_id": _NIL}]


def script(capabilities: Collection[str], strict: bool, setting: Random, actions: Sequence[Random]) -> list[Step]:
    """Step `n` saves its answer as `s<n>`."""
    block_key = setting.choice([*_TIER_1, *_TIER_2])
    ids = {"customer_id": setting.choice([CUSTOMER, None]), "user_id": setting.choice([USER, None])}
    scope = {"home": "${home}", "agent_id": AGENT, **ids, "block_key": block_key}
    opening = setting.choice(_OPENINGS_OF_TIER_1 if block_key in _TIER_1 else _OPENINGS_OF_TIER_2).split()
    tick = setting.choice([None, None, 0, 1]) if strict and "clock" in capabilities else None
    steps = [_opening_step(scope, number, word, tick) for number, word in enumerate(opening)]

    usual = ("consent", "consent", "reject") if block_key in _TIER_1 else ("veto", "veto")
    methods = ["propose", "propose", "rollback", "seed_active", *usual, "consent", "veto", "tool", *["read"] * 3]
    offered = [name for name in methods if name not in ("veto", "tool") or name in capabilities]
    for random in actions:
        match random.choice(offered):
            case "read":
                steps.append(_read(random, scope))
            case "tool":
                steps.append(_tool_call(random, scope))
            case method:
                steps.append(_write(random, scope, method, opening, strict))
    steps.append({"call": "blocks.find_versions_for_block", "params": scope})
    return [{**step, "save": f"s{number}"} for number, step in enumerate(steps)]


def _version_of(number: int | str) -> str:
    return f"${{s{number}.version.version_id}}"


def _params(scope: Params, method: str, content: Any, target: str) -> Params:
    """Those of a write with nothing wrong."""
    if method == "seed_active":
        return {**scope, "content": content}
    params = {**scope, "caller_agent_id": AGENT}
    if method == "propose":
        return {**params, "content": content, "rationale": "why", "proposer_agent_id": _STRANGER}
    del params["block_key"]
    params["target_version_id" if method == "rollback" else "version_id"] = target
    return params if method == "reject" else {**params, "consenter_user_id": _STRANGER}


def _opening_step(scope: Params, number: int, word: str, tick: int | None) -> Step:
    """With a `tick`, the writes are dated so many seconds apart."""
    method, _, target = word.partition(":")
    now = {} if tick is None or method in ("consent", "reject") else {"now": f"{PAST}:{number * tick:02}Z"}
    return {"call": f"blocks.{method}", "params": _params(scope, method, "abc"[number], _version_of(target)) | now}


def _targets(scope: Params, method: str, opening: Sequence[str], strict: bool) -> list[str]:
    """Only a SHOULD decides a rollback to a version that was never active."""
    doubtful = method == "rollback" and not strict and scope["block_key"] in _TIER_1
    numbers = (n for n, word in enumerate(opening) if not (doubtful and word.startswith(("propose", "reject"))))
    return [_version_of(number) for number in numbers] or [_STRANGER]


def _content(random: Random) -> Any:
    awkward = "".join(random.choices("aZ0" + AWKWARD.replace("\0", ""), k=random.randrange(7)))
    return random.choice([*_CONTENTS, awkward, awkward])


def _write(random: Random, scope: Params, method: str, opening: Sequence[str], strict: bool) -> Step:
    params = _params(scope, method, _content(random), random.choice(_targets(scope, method, opening, strict)))
    if method == "propose":
        params["rationale"] = random.choice(_RATIONALES)
    other_agent = {"agent_id": _NIL} | ({"caller_agent_id": _NIL} if "caller_agent_id" in params else {})
    twists = random.choice([[*_OTHER_SCOPES, other_agent], [*_WRONG, *_WRONG_IF_STRICT * strict]])
    return {"call": f"blocks.{method}", "params": _twisted(random, params, twists)}


def _read(random: Random, scope: Params) -> Step:
    method = random.choice(["find_versions_for_block", "resolve_active", "find_pending"])
    unused = ("customer_id", "block_key") if method == "find_pending" else ()
    params = {name: value for name, value in scope.items() if name not in unused}
    return {"call": f"blocks.{method}", "params": _twisted(random, params, [*_OTHER_SCOPES, {"agent_id": _NIL}])}


def _twisted(random: Random, params: Params, twists: Sequence[Params]) -> Params:
    """Every other time, with one of the twists that fit."""
    return params | random.choice([{}, random.choice([twist for twist in twists if twist.keys() <= params.keys()])])


def _tool_call(random: Random, scope: Params) -> Step:
    ids = dict(scope)
    arguments = {"block_key": ids.pop("block_key"), "content": _content(random), "rationale": "why"}
    twist = random.choice([{}, random.choice(_ODD_ARGUMENTS)])
    return {"call": "identity_propose", "params": {**ids, "arguments": arguments | twist}}
