"""Random histories, with a plain table of what should be resident as the oracle."""

from collections import Counter, defaultdict
from contextlib import ExitStack

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from entitykit.profiles.residency.binding.backend import Stage
from entitykit_ref.residency import IdleEngine, Relay
from entitykit_ref.residency.pairs import Pair

PAIRS = [Pair("mlx", "a"), Pair("huggingface", "b"), Pair("ollama", "c")]
LABELS = ["ann", "bob"]

pairs, labels = st.sampled_from(PAIRS), st.sampled_from(LABELS)


class Residency(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.now = 0
        self.stage = Stage()
        self.engine = IdleEngine(self.stage.backends(), lambda: self.now)
        self.clients = {label: Relay(self.engine, label) for label in LABELS}
        self.open_calls = []
        self.setting = 3600
        self.idle_since = {}
        self.owners = defaultdict(set)
        self.calls = Counter()

    def teardown(self):
        self.engine.close()

    def deadline(self, pair):
        if self.setting and pair.provider != "ollama" and not self.owners[pair] and not self.calls[pair]:
            return self.idle_since[pair] + self.setting
        return None

    @rule(seconds=st.sampled_from([1, 99, 100, 3599, 3600]))
    def time_passes(self, seconds):
        self.now += seconds

    @rule(label=labels, seconds=st.sampled_from([None, 0, 100, 3600, -1, "soon"]))
    def set_idle(self, label, seconds):
        valid = seconds not in (-1, "soon")
        assert self.clients[label].set_model_idle_unload(seconds)["ok"] == valid
        self.setting = (seconds or None) if valid else self.setting

    @rule(label=labels, pair=pairs)
    def load(self, label, pair):
        assert self.clients[label].load_model_residency(**pair._asdict())["loaded_new"] == (pair not in self.idle_since)
        self.idle_since.setdefault(pair, self.now)

    @rule(pair=pairs)
    def begin_call(self, pair):
        call = ExitStack()
        self.open_calls.append((pair, call.enter_context(self.engine.use(pair)), call))
        self.calls[pair] += 1
        self.idle_since[pair] = self.now

    @precondition(lambda self: self.open_calls)
    @rule(oldest=st.booleans())
    def end_call(self, oldest):
        pair, model, call = self.open_calls.pop(0 if oldest else -1)
        assert model.generate("") == str(pair)
        call.close()
        self.calls[pair] -= 1
        self.idle_since[pair] = self.now

    @rule(label=labels, pair=pairs)
    def lock(self, label, pair):
        resident = pair in self.idle_since
        assert self.clients[label].lock_model_residency(**pair._asdict())["ok"] == resident
        self.owners[pair] |= {label} if resident else set()

    @rule(label=labels, pair=pairs)
    def unlock(self, label, pair):
        self.clients[label].unlock_model_residency(**pair._asdict())
        self.owners[pair].discard(label)

    @rule(label=labels, wanted=st.lists(pairs, max_size=3))
    def set_locks(self, label, wanted):
        assert self.clients[label].set_model_residency_locks(wanted)["ok"]
        for pair in PAIRS:
            self.owners[pair].discard(label)
        for pair in wanted:
            self.owners[pair].add(label)
            self.idle_since.setdefault(pair, self.now)

    @rule(label=labels, pair=pairs, force=st.booleans())
    def unload(self, label, pair, force):
        if self.calls[pair]:
            return  # It would wait for a call that only this thread can end.
        allowed = force or not self.owners[pair]
        assert self.clients[label].unload_model_residency(**pair._asdict(), force=force)["ok"] == allowed
        if allowed:
            self.idle_since.pop(pair, None)
            self.owners[pair].discard(label)

    @invariant()
    def after_a_sweep_memory_and_rows_agree_with_the_table(self):
        self.engine.sweep()
        for pair in list(self.idle_since):
            if (deadline := self.deadline(pair)) is not None and deadline <= self.now:
                del self.idle_since[pair]
        report = self.stage.report()
        assert report["copies"] == sorted(map(str, self.idle_since))
        assert report["doubled"] == report["interrupted"] == 0
        listed = self.clients["ann"].list_model_residency()["models"]
        rows = {Pair(row["provider"], row["model"]): row for row in listed if row["resident"]}
        assert rows.keys() == self.idle_since.keys()
        for pair, row in rows.items():
            assert row["locked"] == ("ann" in self.owners[pair])
            assert row.get("idle_unload_at") == self.deadline(pair)
            if pair.provider != "ollama":
                assert (row["in_use"], row["locked_by"]) == (self.calls[pair] > 0, sorted(self.owners[pair]))


TestResidency = Residency.TestCase
TestResidency.settings = settings(max_examples=80, stateful_step_count=40, deadline=None, derandomize=True)
