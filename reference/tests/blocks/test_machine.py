"""A state machine holds the reference to a plain model of the spec, through failures in mid-write."""

import sqlite3
import tempfile
from collections import defaultdict
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, invariant, multiple, rule

from entitykit_ref.blocks import BlockRefused, Holder, Lifecycle, VersionStore
from entitykit_ref.blocks.store import Table

HOLDERS = [Holder("agent", "customer", "user"), Holder("agent", None, None)]
TIER_1, TIER_2 = "personality", "reinforcement"
CALLER = {"caller_agent_id": "agent"}
DECIDER = {"consenter_user_id": "user", **CALLER}

scopes = st.tuples(st.sampled_from(HOLDERS), st.sampled_from([TIER_1, TIER_2]))
contents = st.sampled_from("abc")


class Blocks(RuleBasedStateMachine):
    versions = Bundle("versions")

    def __init__(self):
        super().__init__()
        self.directory = tempfile.TemporaryDirectory()
        self.store = VersionStore(Path(self.directory.name, "blocks.sqlite3"))
        self.lifecycle = Lifecycle(self.store)
        self.created = defaultdict(list)
        self.chains = defaultdict(list)
        """For each scope, the versions that were ever active, in that order."""
        self.rejected = set()

    def teardown(self):
        self.directory.cleanup()

    def head(self, scope):
        return self.chains[scope][-1] if self.chains[scope] else None

    def status(self, version):
        chain = ids(self.chains[scope_of(version)])
        if version.version_id in chain:
            return "active" if version.version_id == chain[-1] else "superseded"
        return "rejected" if version.version_id in self.rejected else "proposed"

    def record(self, version, scope, content, *, active):
        assert (scope_of(version), version.content) == (scope, content)
        assert version.parent_version_id == id_of(self.head(scope))
        self.created[scope].append(version)
        if active:
            self.chains[scope].append(version)
        return version

    @rule(target=versions, scope=scopes, content=contents)
    def seed(self, scope, content):
        version = self.lifecycle.seed_active(*scope, content)
        if head := self.head(scope):
            assert version.version_id == head.version_id
            return multiple()
        return self.record(version, scope, content, active=True)

    @rule(target=versions, scope=scopes, content=contents)
    def propose(self, scope, content):
        version, is_new = self.lifecycle.propose(*scope, content, "why", proposer_agent_id="agent", **CALLER)
        head = self.head(scope)
        assert is_new == (head is None or head.content != content)
        return self.record(version, scope, content, active=scope[1] == TIER_2) if is_new else multiple()

    @rule(version=versions)
    def consent(self, version):
        arguments = (version.holder, version.version_id)
        if self.status(version) != "proposed":
            assert self.lifecycle.consent(*arguments, **DECIDER) is None
        elif version.parent_version_id != id_of(self.head(scope_of(version))):
            with pytest.raises(BlockRefused, match="out_of_date"):
                self.lifecycle.consent(*arguments, **DECIDER)
        else:
            self.chains[scope_of(version)].append(self.lifecycle.consent(*arguments, **DECIDER))

    @rule(version=versions)
    def reject(self, version):
        rejected = self.lifecycle.reject(version.holder, version.version_id, **CALLER)
        assert bool(rejected) == (self.status(version) == "proposed")
        self.rejected.add(id_of(rejected))

    @rule(target=versions, version=versions)
    def rollback(self, version):
        copy = self.lifecycle.rollback(version.holder, version.version_id, **DECIDER)
        assert bool(copy) == (self.status(version) in ("active", "superseded"))
        return self.record(copy, scope_of(version), version.content, active=True) if copy else multiple()

    @rule(target=versions, version=versions)
    def veto(self, version):
        scope = scope_of(version)
        copy = self.lifecycle.veto(version.holder, version.version_id, **DECIDER)
        applied = scope[1] == TIER_2 and version.proposer_agent_id and self.status(version) == "active"
        assert bool(copy) == bool(applied and len(self.chains[scope]) > 1)
        return self.record(copy, scope, self.chains[scope][-2].content, active=True) if copy else multiple()

    @rule(version=versions, write=st.sampled_from([Lifecycle.consent, Lifecycle.rollback, Lifecycle.veto]))
    def another_holder_tries(self, version, write):
        (other,) = set(HOLDERS) - {version.holder}
        assert write(self.lifecycle, other, version.version_id, **DECIDER) is None

    @rule(scope=scopes)
    def the_insert_fails_after_the_supersede(self, scope):
        full = sqlite3.OperationalError("database or disk is full")
        with mock.patch.object(Table, "insert", side_effect=full), pytest.raises(sqlite3.OperationalError):
            self.lifecycle.propose(*scope, "lost", None, proposer_agent_id="agent", **CALLER)

    @invariant()
    def nothing_is_lost_and_one_chain_ends_in_the_one_active_version(self):
        for scope, created in self.created.items():
            history = self.store.find_versions_for_block(*scope)
            assert [(v.version_id, v.content, v.parent_version_id, v.status) for v in reversed(history)] == [
                (v.version_id, v.content, v.parent_version_id, self.status(v)) for v in created
            ]
            chain = self.chains[scope]
            assert [version.parent_version_id for version in chain] == [None, *ids(chain)][:-1]
            assert id_of(self.store.resolve_active(*scope)) == id_of(self.head(scope))


def scope_of(version):
    return version.holder, version.block_key


def id_of(version):
    return version and version.version_id


def ids(versions):
    return [version.version_id for version in versions]


TestBlocks = Blocks.TestCase
TestBlocks.settings = settings(max_examples=40, stateful_step_count=30, derandomize=True, database=None, deadline=None)
