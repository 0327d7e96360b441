"""What the fuzzer generates for `residency`: short stories about a few models, on one theme each."""

from collections.abc import Collection, Iterator
from typing import Any

from hypothesis import strategies as st

from entitykit.cases.steps import Step
from entitykit.cases.templates import literal
from entitykit.fuzz.recording import exactly
from entitykit.fuzz.strategies import call
from entitykit.wire.messages import Outcome

Steps = st.SearchStrategy[Step]

_ABSENT = "${absent}"
_TEXT = {"$type": "string"}
_ON_THE_REAL_CLOCK = {"$between": [1.5e9, 1e10]}  # The controlled one stays near 1e9.
_A = {"provider": "mlx", "model": "a"}
_OTHERS = [
    {"provider": "mlx", "model": "b"},
    {"provider": "ollama", "model": "a"},
    {"provider": "huggingface", "model": "Org/Z:8b"},
]
_RESPELLED = [{"provider": " MLX", "model": "a"}, {"provider": "mlx", "model": "a\u3000"}]
_BAD_LOCKS = ["mlx/b", ["mlx/b"], [_OTHERS[0], {"provider": "mlx"}], [["mlx", " "]], [["mlx", "b", "c"]], _A]
_BAD_SECONDS = [-1, -0.5, "soon", "", "60", True, False, [], {}]
_IDLE_FIELDS = ("idle_unload_s", "last_used_at", "idle_unload_at", "in_use", "locked_by")

_RESET: Step = {"call": "residency.reset"}
_SETTLE: Step = {"call": "residency.elapse", "params": {"seconds": 0}}
_MAY_MAKE_DUE = {
    "set_model_idle_unload",
    "set_model_residency_locks",
    "unlock_model_residency",
    "residency.close_client",
    "residency.script",
}
_MAY_WAIT_FOR_A_CALL = {
    "residency.generate",
    "residency.begin_call",
    "residency.restart_host",
    "load_model_residency",
    "unload_model_residency",
}


def scripts(capabilities: Collection[str], strict: bool) -> st.SearchStrategy[list[Step]]:
    """Only RES-SHARED says what a client sees of another's model, so there are several clients only if `strict`."""
    timed = "clock" in capabilities
    pairs = st.sampled_from([_A] * 5 + _OTHERS)
    clients = st.sampled_from([_ABSENT, "bob#1", "bob#2", "Eve"] if strict else [_ABSENT])
    ttl = st.sampled_from([_ABSENT, None, 0, 60])

    def on(method: str, models: st.SearchStrategy[Any] = pairs, **params: Any) -> Steps:
        return models.flatmap(lambda pair: call(method, **pair, **params))

    def sets(*seconds: object) -> Steps:
        return call("set_model_idle_unload", seconds=st.sampled_from(seconds))

    # On the real clock nothing may fall due, so each setting is long.
    setting = sets(600, 7200, 1000.5, 0, None, *([100, 0.5] if timed else []))
    load, generate = on("load_model_residency"), on("residency.generate")
    lock, unlock = on("lock_model_residency"), on("unlock_model_residency")
    begin = on("residency.begin_call", call="long")
    end = call("residency.end_call", call="long", fail=st.booleans())
    unload = on("unload_model_residency", force=st.booleans())
    listing = call("list_model_residency") | on("list_model_residency")
    wait = call("residency.elapse", seconds=st.sampled_from([3600, 1800, 3599.5, 7200, 600])) if timed else listing
    lists = st.lists(pairs, max_size=3) | st.none()
    keep = call("set_model_residency_locks", locks=lists)
    bad = sets(*_BAD_SECONDS) | call("set_model_residency_locks", locks=st.sampled_from(_BAD_LOCKS))
    shared = call("set_model_residency_locks", locks=st.just([_A]) | lists, client=clients)
    close = call("residency.close_client", client=clients.filter(lambda name: name != _ABSENT)) if strict else keep
    spelled = st.sampled_from([_A, *_RESPELLED, *_OTHERS])
    by_id = pairs.map(lambda pair: {"runtime_id": "local:text_generation:{provider}:{model}".format(**pair)})
    with_ttl = on(
        "load_model_residency",
        ttl_s=ttl,
        keep_alive=ttl,
        options=st.fixed_dictionaries({"keep_alive": ttl, "ttl_s": ttl}),
        pin=st.sampled_from([_ABSENT, True]),
    )
    # Only RES-RETRY says what follows a failed unload.
    failing = st.sampled_from(["load mlx/a", "unload mlx/a"] if strict else ["load mlx/a"])
    script = call("residency.script", operation=failing, to=st.sampled_from(["fail", "fail", "work"]))

    def theme(opening: Steps, *steps: Steps) -> st.SearchStrategy[list[Step]]:
        parts = (st.lists(st.one_of(steps), max_size=5), st.lists(wait | listing, max_size=2))
        return st.tuples(opening, *parts).map(lambda story: [story[0], *story[1], *story[2]])

    themes = [
        theme(load | generate, wait, load, generate, setting, listing, unload),
        theme(begin, wait, end, listing | setting),
        theme(load | keep, wait, lock, unlock, keep, unload, load | generate),
        theme(shared, shared, unload, unlock, close, load, call("set_model_idle_unload", seconds=900, client=clients)),
        theme(keep | setting | bad, keep, bad, setting, load),
        theme(setting | with_ttl, with_ttl),
        theme(
            on("load_model_residency", spelled),
            on("load_model_residency", spelled),
            on("lock_model_residency", spelled | by_id),
            on("unload_model_residency", spelled | by_id),
        ),
        theme(script, load, generate, keep, unload, script, wait),
    ]
    if "host" in capabilities:
        restart = call("residency.restart_host")
        themes.append(theme(keep | setting, restart, restart | load, keep | setting, bad, lock | script))
    return st.one_of(themes).map(lambda story: [_RESET, *_decided(story, strict)])


def _decided(story: list[Step], strict: bool) -> Iterator[Step]:
    """The story without the steps whose outcome the spec leaves open."""
    calling = turned_off = time_passed = unsettled = unloaded = False
    for step in story:
        method, params = step["call"], step["params"]
        sets_on = method == "set_model_idle_unload" and bool(params["seconds"])
        if (
            (method in _MAY_WAIT_FOR_A_CALL if calling else method == "residency.end_call")
            or (sets_on and turned_off and time_passed)  # The idle time may start at the first sweep while it is on.
            or (method == "residency.elapse" and unloaded and not strict)  # RES-RELOAD
        ):
            continue
        if unsettled and method != "residency.elapse":
            yield _SETTLE  # Otherwise the background sweeper would decide what this step finds.
        yield step
        calling = method == "residency.begin_call" or (calling and method != "residency.end_call")
        turned_off |= method == "set_model_idle_unload" and not sets_on
        time_passed |= method == "residency.elapse"
        unloaded |= method == "unload_model_residency"
        unsettled = time_passed and method in _MAY_MAKE_DUE


def expectations(step: Step, outcome: Outcome, strict: bool) -> list[Step]:
    return [{**step, "expect": _expected(step["call"], outcome)}]


def _expected(method: str, outcome: Outcome) -> dict[str, Any]:
    if "error" in outcome:
        refusal = exactly(outcome, ())
        return _failure(refusal) if method == "set_model_residency_locks" else refusal
    answer = outcome["result"]
    match method:
        case "set_model_idle_unload":
            return {"result": _any_wording(answer)}
        case "set_model_residency_locks":
            return {"result": {**literal(answer), "results": [_any_wording(each) for each in answer["results"]]}}
        case "load_model_residency" if not answer["ok"]:
            return _failure({"error": {"code": "load_failed"}})
        case "load_model_residency":
            members = _pick(answer, "ok", "operation", "loaded_new", "unsupported_options", "warnings")
            return {"result": {"$has": {**members, "runtime": _row(answer["runtime"])}}}
        case "unload_model_residency":
            return {"result": {"$has": _pick(answer, "ok", "unloaded", "refused")}}
        case "lock_model_residency":
            return {"result": {"$has": _pick(answer, "ok", *(("locked", "runtime_id") if answer["ok"] else ()))}}
        case "unlock_model_residency":
            return {"result": {"$type": "object"}}  # Unspecified if the client does not have the model.
        case "list_model_residency":
            return {"result": {"$has": {"ok": True, "models": _resident_rows(answer["models"])}}}
        case "residency.elapse":
            return {"result": {"$has": _pick(answer, "copies", "doubled", "interrupted")}}
    return exactly(outcome)


def _failure(refusal: dict[str, Any]) -> dict[str, Any]:
    return {"$oneOf": [refusal, {"result": {"$has": {"ok": False}}}]}


def _pick(answer: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: literal(answer[key]) if key in answer else _ABSENT for key in keys}


def _any_wording(answer: dict[str, Any]) -> dict[str, Any]:
    return {**literal(answer), **({"error": _TEXT} if answer.get("error") else {})}


def _row(row: dict[str, Any]) -> dict[str, Any]:
    members = _pick(row, "runtime_id", "provider", "model", "resident", "loaded", "locked", "pinned", *_IDLE_FIELDS)
    for key in ("last_used_at", "idle_unload_at"):
        if members[key] not in (None, _ABSENT):
            members[key] = {"$oneOf": [members[key], _ON_THE_REAL_CLOCK]}
    if members["last_used_at"] is None:
        members["last_used_at"] = {"$oneOf": [None, {"$type": "number"}]}
    return {"$has": members}


def _resident_rows(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """These resident rows and no other; rows that are not resident may come and go."""
    resident = [row for row in rows if row["resident"]]
    stranger = {"$not": {"$oneOf": [row["runtime_id"] for row in resident]}}
    no_other = {"$not": {"$contains": {"$has": {"resident": True, "runtime_id": stranger}}}}
    return {"$allOf": [*({"$contains": _row(row)} for row in resident), no_other]}
