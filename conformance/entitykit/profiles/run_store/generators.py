"""Runs and queries, drawn from pools so small and so alike that they keep meeting.

They stay inside what the spec decides: no two runs share a deadline, and a run's `created_at` never changes.
"""

from collections.abc import Callable, Collection
from random import Random
from typing import Any

from entitykit.cases.trial import Call
from entitykit.profiles.run_store.records import Json, moment, run, wait

IDS = ["a", "a_", "ab", "A", "07", "7"]
SESSIONS = ["s_", "s1", "S_", "s_1"]

_WORKFLOWS = ["w", "W"]
_STATUSES = ["running", "waiting", "completed", "cancelled"]
_REASONS = ["event", "until", "user"]
_AUTOMATIONS = ["a", "a_"]
_KEYS = ["k_", "k1", "K_", "k_1"]
_SETS: dict[str, list[Any]] = {
    "automation_id": ["a", "a, a_", ["a", "ab"], ["a,a_"], ["a_,a"], []],
    "role": ["occurrence", "discussion", "descendant, controller", ["occurrence", "legacy_schedule"], ""],
    "session_kind": ["chat", "discussion", "chat, discussion", [" automation", "occurrence"], []],
}
_VARS: dict[str, list[Any]] = {
    "workspace_root": ["/w", " /w/../x ", " "],
    "events_mailbox": ["k_", ["k1", "k_"], ["k_1"]],
    "_run_lifecycle": [{"purpose": "draft_test"}],
    "_runtime": [{"control": {"paused": True}}, {"control": {"paused": False}}],
    "text": ["\0", "é😀\u2028"],
    "value": [0, None, 2**70 + 1, 0.30000000000000004, {"a.b": [], "": {}}],
}


def some(random: Random, pools: dict[str, list[Any]], chance: float = 0.35) -> Json:
    """Some of the keys, each with one of its values."""
    return {key: random.choice(pool) for key, pool in pools.items() if random.random() > 1 - chance}


def any_run(random: Random, tick: int) -> Json:
    run_id = random.choice(IDS)
    place = IDS.index(run_id)
    status = random.choice([*_STATUSES, "waiting"])
    fields = some(random, {"session_id": [*SESSIONS, *SESSIONS[:1] * 2]}, 0.8)
    fields |= some(random, {"parent_run_id": IDS[:3], "workflow_id": _WORKFLOWS, "actor_id": ["me"], "error": [""]})
    if status in ("waiting", "cancelled"):
        details = some(random, {"until": [moment(place)]}, 0.7) | some(random, {"details": [{"n": 1}]})
        fields["waiting"] = wait(random.choice(_REASONS), wait_key=random.choice(_KEYS), **details)
    variables = some(random, _VARS) | {"_meta": _meta(random)}
    return run(run_id, tick, status=status, vars=variables, created_at=moment(-(place % 3)), **fields)


def _meta(random: Random) -> Json:
    note = {"automation_id": random.choice(_AUTOMATIONS), "occurrence_index": random.choice([9, 10, 0])}
    claims = some(random, {"role": ["descendant", "controller"], "session_kind": ["chat", "automation", "discussion"]})
    meta = some(random, {"occurrence": [note | claims]}, 0.4) | some(random, {"discussion": [note, {}, None]}, 0.4)
    rare: dict[str, list[Any]] = {"automation": [{}], "schedule": [{"kind": "scheduled_run"}, {}]}
    return meta | some(random, {**rare, "creation_digest": ["x", "y"]}, 0.15)


def _index_filters(random: Random) -> Json:
    plain: dict[str, list[Any]] = {"session_id": SESSIONS, "status": _STATUSES, "workflow_id": _WORKFLOWS}
    return some(random, {**plain, **_SETS, "root_only": [True], "oldest_first": [True]}, 0.18)


_QUERIES: dict[str, Callable[[Random], Json]] = {
    "list_run_index": _index_filters,
    "load": lambda random: {"run_id": random.choice(IDS)},
    "session_kinds": lambda random: {"session_id": random.choice(SESSIONS)},
    "latest_occurrence_row": lambda random: {"automation_id": random.choice(_AUTOMATIONS)},
    "list_runs": lambda random: some(random, {"status": _STATUSES, "wait_reason": _REASONS, "workflow_id": _WORKFLOWS}),
    "list_due_wait_until": lambda random: {"now_iso": moment(random.randrange(len(IDS)))},
    "list_children": lambda random: {"parent_run_id": random.choice(IDS[:3]), **some(random, {"status": _STATUSES})},
    "list_event_waiters": lambda random: {"wait_keys": random.sample(_KEYS, 2)},
    "list_event_waiters_by_prefix": lambda random: {"prefix": random.choice(["k", "k_", "_"])},
    "list_mailbox_runs": lambda random: {"names": random.sample(_KEYS, 2)},
    "next_wait_deadline": lambda random: {},
    "probe_control": lambda random: {"run_id": random.choice(IDS)},
}


def optional_queries(capabilities: Collection[str]) -> list[str]:
    return [name for name in _QUERIES if name in capabilities]


def any_query(random: Random, capabilities: Collection[str]) -> Call:
    """Half of them are the optional queries, however few of those there are."""
    required = ["list_run_index", "list_run_index", "load"]
    name = random.choice(random.choice([required, optional_queries(capabilities) or required]))
    return f"store.{name}", _QUERIES[name](random)
