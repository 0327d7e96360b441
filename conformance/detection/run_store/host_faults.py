"""Faults that show in an upgrade, or under the real runtime."""

from dataclasses import replace
from pathlib import Path

from entitykit.profiles.run_store.target import Stores
from harness.environments import with_runtime

from ..patches import Fault

_REFERENCE = Stores("entitykit_ref.run_store:open_run_store", "entitykit_ref.run_store:open_ledger")


class Upgrade(Fault):
    """Edits `upgrading_store.py`."""

    adapter = Stores(*(f"upgrading_store:{name}" for name in ("open_store", "open_ledger", "Old", "Old"))).target()

    def sources(self):
        return {"upgrading_store": Path(__file__).with_name("upgrading_store.py").read_text()}


class Driven(Fault):
    @property
    def adapter(self):
        target = _REFERENCE.target()
        return replace(target, command=(str(with_runtime()), *target.command[1:]))


def _carried_over_as(run):
    return "open_store", "ref.run_from_dict(run)", f"ref.run_from_dict({run})"


def _listing(rows):
    return "SqliteRunStore.list_run_index", "self._rows(...)", rows


FAULTS = [
    Upgrade("an upgrade drops the vars", "RS-OLD-KINDS", _carried_over_as('run | {"vars": {}}')),
    Upgrade("an upgrade drops the actor", "RS-OLD-CHATS", _carried_over_as('run | {"actor_id": None}')),
    Upgrade("an upgrade drops the output", "RS-OLD-RUNS", _carried_over_as('run | {"output": None}')),
    Upgrade("an upgrade drops the wait", "RS-OLD-WAITS", _carried_over_as('run | {"waiting": None}')),
    Upgrade(
        "an upgrade is taken for done once it has begun",
        "RS-OLD-KILL",
        ("open_store", '_lines(directory / "old.jsonl")', "[] if store.list_run_index(limit=1) else OLD"),
        deterministic=False,
    ),
    Upgrade(
        "an upgrade orders records by their step",
        "RS-OLD-LEDGER",
        ("open_ledger", '_lines(directory / "old.jsonl")', 'sorted(OLD, key=lambda record: record["step_id"])'),
    ),
    Driven(
        "a tick is never told of a pause",
        "RS-DRIVEN-RUNS",
        ("SqliteRunStore.probe_control", "...", 'return "running", False'),
    ),
    Driven("a history of mappings", "RS-DRIVEN-CHATS", _listing("list(map(types.MappingProxyType, OLD))")),
    Driven(
        "a discussion is told as a chat",
        "RS-DRIVEN-DISCUSSIONS",
        ("SqliteRunStore.session_kinds", "...", 'return {"chat"}'),
    ),
    Driven(
        "approvals are asked for by a tuple", "RS-DRIVEN-AUTOMATIONS", _listing("[] if type(role) is tuple else OLD")
    ),
    Driven("no timer is due", "RS-DRIVEN-SCHEDULER", ("SqliteRunStore.list_due_wait_until", "...", "return []")),
    Driven("a wrapped history of mappings", "RS-DRIVEN-WRAPPER", _listing("list(map(collections.UserDict, OLD))")),
    Driven(
        "a chain of numbered records",
        "RS-DRIVEN-LEDGER",
        ("SqliteLedgerStore.list", "self._select(...)", '[each | {"seq": seq} for seq, each in enumerate(OLD, 1)]'),
    ),
]
