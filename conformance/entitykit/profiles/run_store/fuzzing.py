"""What the fuzzer generates for `run-store`: a few runs or records and what is asked of them, or a session's start."""

import json
from collections.abc import Collection
from random import Random
from typing import Any

from hypothesis import strategies as st

from entitykit.cases.matching import to_json
from entitykit.cases.steps import Step
from entitykit.fuzz.recording import exactly
from entitykit.fuzz.strategies import sources
from entitykit.profiles.run_store import generators as made
from entitykit.profiles.run_store.generators import some
from entitykit.profiles.run_store.model import accepted
from entitykit.profiles.run_store.records import PAUSE, Json, Placements, moment, record, run
from entitykit.wire.messages import Outcome

_LIMITED = ("store.list_run_index", "store.list_runs", "store.list_due_wait_until")
_RUNS = ["a", "a_", "ab"]
_TOKENS = ("input_tokens", "prompt_tokens", "output_tokens", "completion_tokens", "total_tokens")


def scripts(capabilities: Collection[str], strict: bool) -> st.SearchStrategy[list[Step]]:
    # A script that knows only one of the optional queries asks it often enough to meet its edges.
    queries = made.optional_queries(capabilities)
    focused = st.sampled_from([capabilities, *({*capabilities} - {*queries} | {name} for name in queries)])
    stores = st.builds(_store_script, focused, sources(8), sources(40), st.booleans(), st.booleans())
    stores = stores if strict else stores.map(_without_moves)
    ledgers = st.builds(_ledger_script, st.just(capabilities), st.just(strict), sources(12), sources(14))
    parts = {"runs": stores, "ledger": ledgers, "attribution": st.builds(_session_script, sources(20))}
    offered = [part for name, part in parts.items() if name in capabilities]
    return st.one_of(offered) if offered else st.just([])


def _step(method: str, params: Json) -> Step:
    return {"call": method, "params": params}


def _store_script(
    capabilities: Collection[str], saves: list[Random], actions: list[Random], paged: bool, reopened: bool
) -> list[Step]:
    """A `paged` script only reads, with limits, and so saves its runs some time apart."""
    runs = [made.any_run(random, tick) for tick, random in enumerate(saves, 1)]
    paged = paged and len(runs) in (2, 3)
    steps = [_step("store.open", {"home": "${home}"})]
    steps += [_step("store.save", {"runs": runs, **({"pause": PAUSE} if paged else {})})]
    via = {"via": "reopened"} if reopened and "durable" in capabilities else {}
    for tick, random in enumerate(actions, len(runs) + 1):
        method, params = made.any_query(random, capabilities)
        if paged and method in _LIMITED:
            params["limit"] = 1
        elif not paged and random.random() < 0.3:
            method, params = _any_write(random, tick, runs, capabilities)
        steps.append(_step(method, {**params, **via}))
    return steps


def _without_moves(steps: list[Step]) -> list[Step]:
    """Following a run to another session, parent or workflow is only a SHOULD."""
    placements = Placements()
    for step in steps:
        params = step["params"]
        match step["call"]:
            case "store.save":
                params["runs"] = [placements.in_place(each) for each in params["runs"]]
            case "store.update":
                params["run"] = placements.in_place(params["run"])
            case "store.create_if_absent":
                placements.in_place(params["run"])
            case "store.delete":
                placements.forget(params["run_id"])
    return steps


def _any_write(random: Random, tick: int, saved: list[Json], capabilities: Collection[str]) -> tuple[str, Json]:
    new = made.any_run(random, random.choice([tick, tick, -tick]))
    part = random.choice(["status", "workflow_id", "session_id", "parent_run_id", "vars"])
    replay = {**random.choice(saved), "updated_at": moment(tick)}
    replay |= {"current_node": "again"} if part == "status" else {part: new[part]}
    writes = [("store.update", {"run": new}), ("store.create_if_absent", {"run": random.choice([new, replay, replay])})]
    writes += [("store.delete", {"run_id": new["run_id"]})] if "delete" in capabilities else []
    return random.choice(writes)


def _ledger_script(
    capabilities: Collection[str], strict: bool, appends: list[Random], actions: list[Random]
) -> list[Step]:
    records = [_any_record(random, strict) for random in appends]
    steps = [_step("ledger.open", {"home": "${home}"}), _step("ledger.append", {"records": records})]
    for random in actions:
        one = {"run_id": random.choice(_RUNS)}
        calls: dict[str, Json] = {
            **dict.fromkeys(("list", "count", "last_record", "delete"), one),
            "metrics_many": {"run_ids": _RUNS},
            "find_completed_result": {**one, "idempotency_key": "k"},
            "list_after": {**one, "after": random.randrange(3), "limit": random.randint(1, 2)},
            "append_chained": {"records": [_any_record(random, strict)]},
            "subscribe": {**one, "during": records[:2], "after": records[:1]},
            "subscribe_many": {"run_ids": random.choices([None, *_RUNS], k=3), "records": records[:3]},
        }
        name = random.choice([name for name in calls if name == "list" or f"ledger_{name}" in capabilities])
        steps.append(_step(f"ledger.{name}", calls[name]))
    return steps


def _any_record(random: Random, strict: bool) -> Json:
    counts = [0, 3, 10, None, *(["12", True, 1.5] if strict else [])]
    return record(
        random.choice(["s1", "s2"]),
        random.choice([*_RUNS, "a", "a"]),
        status=random.choice(["completed", "completed", "started", "failed"]),
        started_at=moment(random.randrange(9)),
        effect={
            "type": random.choice(["llm_call", "tool_calls"]),
            "payload": {"tool_calls": [{}] * random.randrange(3)},
        },
        result={"usage": some(random, dict.fromkeys(_TOKENS, counts), 0.6)},
        **some(random, {"idempotency_key": ["k", "k", "K"]}, 0.8),
    )


def _session_script(starts: list[Random]) -> list[Step]:
    return [_any_start(random) for random in starts]


def _any_start(random: Random) -> Step:
    """A discussion of two runs, or another session, now and then with one thing wrong."""

    def rarely(odd: Any, usual: Any) -> Any:
        return odd if random.random() < 0.1 else usual

    def workspace(folder: str) -> Json:
        mounts = some(random, {"workspace_read_only_paths": [[folder]], "workspace_read_only": [True, False]}, 0.6)
        return {**some(random, {"workspace_read_only": [True, False]}), "workspace_root": folder, "_runtime": mounts}

    note = {"discussion_root_run_id": "root", "automation_id": "a", "occurrence_index": 1, "revision": 2}
    seeded = {"discussion": rarely(note, {**note, "seed_messages": random.choice([[], ["hello"]])})}
    root = run("root", session_id="s", parent_run_id=rarely("p", None), vars={**workspace("/root"), "_meta": seeded})
    turn = run("turn", vars={"_meta": {"discussion": {**note, "discussion_root_run_id": rarely("turn", "root")}}})
    kind = random.choice(["discussion", "discussion", "chat", "automation"])
    rows = [{"run_id": "other", "role": None, "session_kind": rarely(None, random.choice(["chat", "occurrence"]))}]
    rows += [{"run_id": name, "role": kind, "session_kind": kind} for name in ("root", "turn")]
    store = {"runs": [root, *rarely([], [turn])], **rarely({}, {"rows": [{**row, "session_id": "s"} for row in rows]})}
    if random.random() < 0.4:
        return _step("session_attribution", {"store": store, "session_id": "s"})
    ids = some(random, {"parent_run_id": ["root"], "run_id": ["root", "new"]}, 0.2)
    return _step("start_vars", {"store": store, "vars": workspace("/mine"), "session_id": "s", **ids})


def expectations(step: Step, outcome: Outcome, strict: bool) -> list[Step]:
    if "error" in outcome:
        error = {key: value for key, value in outcome["error"].items() if strict or key != "names"}
        return [{**step, "expect": exactly({"error": error})}]
    return [{**step, "expect": {"result": _allowed(step["call"], outcome["result"], strict)}}]


def _allowed(method: str, result: Any, strict: bool) -> Any:
    """The reference's result as a template. Nothing that is generated has a `$` in it."""
    match method:
        case "ledger.list" | "ledger.subscribe":
            return [_record_pattern(each) for each in result]
        case "ledger.subscribe_many":
            return [_allowed("ledger.subscribe", heard, strict) for heard in result]
        case "ledger.last_record" if result:
            return _record_pattern(result)
        case "ledger.list_after":
            return {**result, "records": [_record_pattern(each) for each in result["records"]]}
        case "ledger.metrics_many":
            optional = () if strict else ("tokens_input", "tokens_output")
            return {run_id: _with_optional(totals, optional) for run_id, totals in result.items()}
        case "start_vars":
            return _at_least(result)
    return json.loads(json.dumps(accepted(method, result), default=to_json))


def _record_pattern(members: Json) -> Json:
    return {"$has": members}


def _with_optional(members: Json, optional: Collection[str]) -> Json:
    return {
        "$has": {key: {"$oneOf": [value, "${absent}"]} if key in optional else value for key, value in members.items()}
    }


def _at_least(value: Any) -> Any:
    """A runtime may add vars of its own, and list mounts in any order."""
    if isinstance(value, dict):
        return {"$has": {key: _at_least(member) for key, member in value.items()}}
    return {"$unordered": value} if isinstance(value, list) else value
