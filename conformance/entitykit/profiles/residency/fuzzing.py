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
Theme = st.SearchStrategy[list[Step]]

_ABSENT = "${absent}"
_TEXT = {"$type": "string"}
_ON_THE_REAL_CLOCK = {"$between": [1.5e9, 1e10]}  # The controlled one stays near 1e9.
_A = {"provider": "mlx", "model": "a"}
_OTHERS = [
    {"provider": "mlx", "model": "ab"},
    {"provider": "ollama", "model": "a"},
    {"provider": "huggingface", "model": "Org/Z:8b"},
]
_PAIRS = st.sampled_from([_A] * 8 + _OTHERS)
_LISTS = st.lists(_PAIRS, max_size=2) | st.permutations([_A, *_OTHERS]) | st.none()
_MOSTLY_TRUE = st.sampled_from([False] + [True] * 15)
_RESPELLED = [{"provider": " MLX", "model": "a"}, {"provider": "mlx", "model": "a\u3000"}]
_BAD_LOCKS = ["mlx/b", ["mlx/b"], [_OTHERS[0], {"provider": "mlx"}], [["mlx", " "]], [["mlx", "b", "c"]], _A]
_BAD_SECONDS = [-1, "60", -0.5, "soon", "", True, False, [], {}]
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
    timed = "clock" in capabilities
    ending = _story(_LIST, *([_waits(3600, 3599.5, 1800, 7200)] if timed else []))
    themes = [*_on_names(), *_on_settings(strict), *_on_locks(strict), *_on_failures(strict)]
    themes += _on_time() if timed else []
    themes += _on_restarts() if "host" in capabilities else []
    stories = st.tuples(st.one_of(themes), ending)
    return stories.map(lambda story: [_RESET, *_decided([*story[0], *story[1]], strict)])


def _on(method: str, pairs: st.SearchStrategy[Any] = _PAIRS, **params: Any) -> Steps:
    return pairs.flatmap(lambda pair: call(method, **pair, **params))


def _sets(*seconds: object, **params: Any) -> Steps:
    return call("set_model_idle_unload", seconds=st.sampled_from(seconds), **params)


def _keeps(locks: st.SearchStrategy[Any] = _LISTS, **params: Any) -> Steps:
    return call("set_model_residency_locks", locks=locks, **params)


def _waits(*seconds: float) -> Steps:
    return call("residency.elapse", seconds=st.sampled_from(seconds))


def _story(*opening: Steps, then: Steps | None = None) -> Theme:
    """These steps in order, and then a few of another kind. Any may be left out, so that shrinking can drop it."""
    slots = (st.tuples(_MOSTLY_TRUE, step) for step in opening)
    parts = st.tuples(st.tuples(*slots), st.just([]) if then is None else st.lists(then, max_size=3))
    return parts.map(lambda story: [*(step for kept, step in story[0] if kept), *story[1]])


_LOAD, _GENERATE = _on("load_model_residency"), _on("residency.generate")
_LOCK, _UNLOCK = _on("lock_model_residency"), _on("unlock_model_residency")
_UNLOAD = _on("unload_model_residency", force=st.booleans())
_LIST = call("list_model_residency") | _on("list_model_residency")
_KEEP = _keeps()
_SET = _sets(600, 7200, 1000.5, 1_000_000, 0, None)  # Long enough that nothing falls due on the real clock.
_BAD = _sets(*_BAD_SECONDS) | _keeps(st.sampled_from(_BAD_LOCKS))
_USE = _LOAD | _GENERATE


def _on_names() -> list[Theme]:
    spelled = st.sampled_from([_A, *_RESPELLED, *_OTHERS])
    by_id = st.sampled_from([_A, *_OTHERS]).map(
        lambda pair: {"runtime_id": "local:text_generation:{provider}:{model}".format(**pair)}
    )
    load = _on("load_model_residency", spelled)
    lock = _on("lock_model_residency", spelled | by_id | st.just({"runtime_id": "mlx:a"}))
    unload = _on("unload_model_residency", spelled | by_id)
    return [_story(load, then=load | lock | unload), _story(_keeps(st.just([_A, *_OTHERS])), lock, unload)]


def _on_settings(strict: bool) -> list[Theme]:
    ttl = st.sampled_from([_ABSENT, None, 0, 60])
    options = st.fixed_dictionaries({"keep_alive": ttl, "ttl_s": ttl})
    with_ttl = _on("load_model_residency", ttl_s=ttl, keep_alive=ttl, options=options, pin=st.booleans())
    bad = _BAD | _sets({"$raw": "1" + "0" * 400}) if strict else _BAD
    return [
        _story(_SET, _sets(*_BAD_SECONDS), then=bad | _LOAD),
        _story(_KEEP, then=_KEEP | bad),
        _story(_SET if strict else _sets(600, 7200, 0, None), with_ttl, then=with_ttl),  # RES-TTL-MINUTES
    ]


def _on_locks(strict: bool) -> list[Theme]:
    """Only RES-SHARED says what a client sees of another's model, so there are several clients only if `strict`."""
    themes = [
        _story(_LOAD | _KEEP, then=st.one_of(_LOCK, _UNLOCK, _KEEP, _UNLOAD, _USE)),
        _story(_KEEP, _LOCK | _UNLOAD, _UNLOCK | _USE, then=_USE),
        _story(_GENERATE, _UNLOAD, _GENERATE),
    ]
    if not strict:
        return themes
    others = st.sampled_from(["bob#1", "bob#2", "Eve"])
    theirs = _keeps(st.just([_A]) | _LISTS, client=others)
    mine = _keeps(st.just([_A]))
    ends = _on("unload_model_residency", force=st.booleans(), client=others | st.just(_ABSENT)) | _UNLOCK
    changes = call("residency.close_client", client=others) | _sets(900, client=others)
    return [
        *themes,
        _story(theirs, ends | changes, then=ends | _LOAD),
        _story(mine | theirs, theirs, then=ends | mine),
        _story(mine, _on("unload_model_residency", force=True, client=others), then=mine | _LOAD),
    ]


def _on_failures(strict: bool) -> list[Theme]:
    """Only RES-RETRY says what follows a failed unload."""

    def story(operation: str, opening: list[Steps], attempt: Steps) -> Theme:
        fail, work = (call("residency.script", operation=operation, to=to) for to in ("fail", "work"))
        return _story(*opening, fail, attempt, then=work | attempt)

    loads = story("load mlx/a", [], _USE | _KEEP)
    return [loads, story("unload mlx/a", [_LOAD | _KEEP], _UNLOAD | _LOAD)] if strict else [loads]


def _on_time() -> list[Theme]:
    begin, end = _on("residency.begin_call", call="long"), call("residency.end_call", call="long", fail=st.booleans())
    meanwhile = st.one_of(_USE, _SET, _sets(0.5, 100), _UNLOCK, _LOCK, _UNLOAD, _LIST, _KEEP, _waits(1800))
    return [
        _story(_USE | _KEEP, _waits(1800, 60), meanwhile, then=meanwhile),
        _story(_USE, _waits(1800), _UNLOAD, _on("load_model_residency", st.sampled_from([_A, *_OTHERS]))),
        _story(begin, _waits(1800, 7200), then=end | _SET),
    ]


def _on_restarts() -> list[Theme]:
    setters, restart = _KEEP | _SET, call("residency.restart_host")
    failing = call("residency.script", operation="load mlx/a", to="fail")
    return [
        _story(setters, st.one_of(setters, _BAD, _UNLOCK, restart), restart, _LOAD),
        _story(_SET, _sets(*_BAD_SECONDS), restart, _LOAD),
        _story(failing | call("residency.stop_host"), setters, restart, _LOAD),
    ]


def _decided(story: list[Step], strict: bool) -> Iterator[Step]:
    """The story without the steps whose outcome the spec leaves open."""
    calling = stopped = turned_off = unsettled = unloaded = False
    elapsed, shortest = 0, 3600
    for step in story:
        method, params = step["call"], step["params"]
        is_setter = method == "set_model_idle_unload"
        turns_on = is_setter and type(params["seconds"]) in (int, float) and params["seconds"] > 0
        if (
            (method in _MAY_WAIT_FOR_A_CALL if calling else method == "residency.end_call")
            or (stopped and not method.startswith(("set_", "residency.restart_host")))
            or (turns_on and turned_off and elapsed)  # The idle time may start at the first sweep while it is on.
            or (method == "residency.elapse" and unloaded and not strict)  # RES-RELOAD
        ):
            continue
        if unsettled and method != "residency.elapse":
            yield _SETTLE  # Otherwise the background sweeper would decide what this step finds.
        yield step
        calling = method == "residency.begin_call" or (calling and method != "residency.end_call")
        stopped = method == "residency.stop_host" or (stopped and method != "residency.restart_host")
        turned_off |= is_setter and not turns_on
        unloaded |= method == "unload_model_residency"
        elapsed += params["seconds"] if method == "residency.elapse" else 0
        shortest = min(shortest, params["seconds"]) if turns_on else shortest
        unsettled = elapsed >= shortest and method in _MAY_MAKE_DUE


def expectations(step: Step, outcome: Outcome, strict: bool) -> list[Step]:
    return [{**step, "expect": _expected(step["call"], outcome)}]


def _expected(method: str, outcome: Outcome) -> dict[str, Any]:
    if "error" in outcome:
        refusal = exactly(outcome, ())
        return _failure(refusal) if method == "set_model_residency_locks" else refusal
    answer = outcome["result"]
    match method:
        case "set_model_idle_unload" | "set_model_residency_locks" if answer is None:
            return {"result": {"$type": "any"}}  # The host is stopped.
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
