"""The reference's blocks: what a longer history, or a longer text, costs each operation."""

import itertools
from functools import partial

import pytest

from entitykit_ref.blocks import Holder, Lifecycle, VersionStore, content_hash, identity_propose
from entitykit_ref.blocks.lifecycle import Change

HOLDER = Holder("agent", "customer", None)
CALLER = {"caller_agent_id": "agent"}
DECIDER = {"consenter_user_id": "user", **CALLER}
TEXTS = (f"text {number}" for number in itertools.count())


def filled(path, size):
    """A store with `size` applied versions in a block of each tier, and `size` proposals for another user."""
    store = VersionStore(path)
    with store.transaction() as table:
        change = Change(table, "2001-02-03T04:05:06+00:00")
        for text in itertools.islice(TEXTS, size):
            change.add(HOLDER, "personality", text, "active")
            change.add(HOLDER, "reinforcement", text, "active")
            change.add(HOLDER._replace(user_id="user"), "presence", text, "proposed")
    return Lifecycle(store)


def propose(lifecycle, block_key):
    return lifecycle.propose(HOLDER, block_key, next(TEXTS), "why", proposer_agent_id="agent", **CALLER).version


OPERATIONS = {
    "resolve_active": lambda it: it.store.resolve_active(HOLDER, "personality"),
    "find_versions_for_block": lambda it: it.store.find_versions_for_block(HOLDER, "personality"),
    "find_pending": lambda it: it.store.find_pending("agent", "user"),
    "find_pending, none": lambda it: it.store.find_pending("agent", None),
    "seed_active": lambda it: it.seed_active(Holder(next(TEXTS), None, None), "presence", "calm"),
    "propose": lambda it: propose(it, "reinforcement"),
    "propose and consent": lambda it: it.consent(HOLDER, propose(it, "personality").version_id, **DECIDER),
    "propose and reject": lambda it: it.reject(HOLDER, propose(it, "personality").version_id, **CALLER),
    "propose and rollback": lambda it: it.rollback(HOLDER, propose(it, "reinforcement").parent_version_id, **DECIDER),
    "propose and veto": lambda it: it.veto(HOLDER, propose(it, "reinforcement").version_id, **DECIDER),
    "identity_propose": lambda it: identity_propose(
        it, HOLDER, {"block_key": "reinforcement", "content": next(TEXTS), "rationale": "why"}
    ),
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_longer_history(growth, tmp_path, name):
    def prepare(size):
        lifecycle = filled(tmp_path / f"{size}.sqlite3", size)
        return lambda: OPERATIONS[name](lifecycle)

    growth(prepare, 1000)


def test_content_hash(growth):
    growth(lambda size: partial(content_hash, "é" * size), 100_000)


def test_proposing_a_longer_text(growth, tmp_path):
    lifecycle = Lifecycle(VersionStore(tmp_path / "blocks.sqlite3"))
    by_agent = {"proposer_agent_id": "agent", **CALLER}
    growth(lambda size: lambda: lifecycle.propose(HOLDER, "personality", "é" * size, None, **by_agent), 100_000)
