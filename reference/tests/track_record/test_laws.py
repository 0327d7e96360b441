"""What holds for any store and any home."""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from entitykit_ref import track_record as tr
from entitykit_ref.run_store import RunState, RunStatus, index_row

CHAPTER = (Path(__file__).parents[3] / "spec" / "track-record.md").read_text()
MANIFEST = {"slug": "vega", "entity_id": "entity:vega", "home_id": "h1", "spark_hash": "3b"}
TIMES = ["2026-12-01T08:00:00Z", "2026-12-01T08:00:00+00:00", "2026-12-01T09:30:00+02:00", "2026-12-01T08:01:00.5Z"]
PERSON = {"_meta": {"origin": {"kind": "person", "actor": "acme:mina"}}}


def law(test):
    return seed(1)(
        settings(max_examples=100, deadline=None, database=None, suppress_health_check=list(HealthCheck))(test)
    )


class Store:
    """A run store that lists its runs in the order given."""

    def __init__(self, runs):
        self.runs = {run.run_id: run for run in runs}
        self.load = self.runs.get

    def list_run_index(self, *, session_id, limit):
        return [index_row(run) for run in self.runs.values()]


class Ledger(defaultdict):
    """Each run made one model call, and the automation decided the occurrences in `decided`."""

    def __init__(self, decided=None):
        call = {"status": "completed", "effect": {"type": "llm_call"}, "result": {"usage": {"total_tokens": 1}}}
        super().__init__(lambda: [call])
        bodies = ({"index": index, "status": end, "finished_at": TIMES[3]} for index, end in (decided or {}).items())
        events = ({"name": "automation.completed", "payload": body} for body in bodies)
        self["auto"] = [{"effect": {"type": "emit_event", "payload": event}} for event in events]

    list = defaultdict.__getitem__


def meta(origin, index=None):
    occurrence = {} if index is None else {"occurrence": {"automation_id": "auto", "occurrence_index": index}}
    return {"_meta": {"origin": {"kind": origin, "actor": "acme:mina"}, **occurrence}}


def runs_of(prefix, run_vars, parents, workflows=("a", "b")):
    one = st.builds(
        RunState,
        run_id=st.integers(0, 9).map(f"{prefix}{{}}".format),
        workflow_id=st.sampled_from(workflows),
        status=st.sampled_from(RunStatus),
        current_node=st.just("end"),
        vars=st.sampled_from(run_vars),
        created_at=st.sampled_from(TIMES),
        updated_at=st.sampled_from(TIMES),
        session_id=st.just("s"),
        parent_run_id=st.sampled_from(parents),
    )
    return st.lists(one, max_size=8, unique_by=lambda run: run.run_id)


any_runs = runs_of("r", [PERSON, meta("agent"), meta("trigger", 0), meta("person", 1)], [None, None, "r0", "r1"])
uncounted = (
    runs_of("u", [meta("agent"), meta("system"), meta("agent", 2), {}], [None])
    | runs_of("u", [PERSON], ["r0", "gone"])
    | runs_of("u", [PERSON, meta("trigger", 2)], [None], ["__memory__"])
)
decisions = st.dictionaries(st.integers(0, 2), st.sampled_from(["completed", "failed", "cancelled"]))


def record_of(runs, decided):
    return replace(tr.session_track_record("s", Store(runs), Ledger(decided)), computed_at="")


@law
@given(any_runs.flatmap(lambda runs: st.tuples(st.just(runs), st.permutations(runs))), decisions)
def test_the_order_of_runs_never_matters(orders, decided):
    assert record_of(orders[0], decided) == record_of(orders[1], decided)
    first, second = (replace(tr.session_acquaintances("s", Store(runs)), computed_at="") for runs in orders)
    assert first == second


@law
@given(any_runs, uncounted, decisions)
def test_uncounted_runs_never_move_trust(runs, more, decided):
    before, after = (tr.compute_reputation(record_of(each, decided)) for each in (runs, runs + more))
    assert before == after


@law
@given(any_runs, decisions, st.sampled_from(RunStatus))
def test_a_retry_never_counts_twice(runs, decided, status):
    retries = [
        replace(run, run_id=f"{run.run_id}-2", status=status) for run in runs if "occurrence" in run.vars["_meta"]
    ]
    before, after = record_of(runs, decided), record_of(runs + retries, decided)
    for count in ("runs", "successes", "failures", "cancelled", "in_progress"):
        assert getattr(before, count) == getattr(after, count)
    assert after.tokens.total == before.tokens.total + len(retries) <= len(runs + retries)


PIECES = [
    json.dumps(MANIFEST).encode(),
    *(b'{"task_id": "k", "event": "added", "by": ', b'{"task_id": "k", "event": "status", "status": "done", "at": '),
    *(
        b'"person:a"',
        b'"2026-12-01T08:00:00Z"',
        b"[{}]",
        b"null",
        b"NaN",
        b"}\n",
        b'"\\ud800"',
        b"9" * 5000,
        b"[" * 2000,
    ),
    *(b"\n\n---\n[2026-12-01T08:00:00Z] done:", b"\xef\xbb\xbf", b"\xff", b"\r", b"\0"),
]


@pytest.mark.parametrize("file", ["manifest.json", "task_inbox.jsonl", "work_order.done.md"])
@law
@given(content=st.lists(st.sampled_from(PIECES) | st.binary(max_size=8), max_size=8).map(b"".join))
def test_any_bytes_give_an_answer_or_the_documented_error(tmp_path, file, content):
    (tmp_path / "manifest.json").write_text(json.dumps(MANIFEST))
    (tmp_path / file).write_bytes(content)
    for ask in (
        lambda: tr.entity_track_record(tmp_path, Store([]), Ledger(), book_head=None),
        lambda: tr.entity_acquaintances(tmp_path, Store([])),
    ):
        try:
            assert ask().to_dict()["subject"] == "entity:vega"
        except tr.TrackRecordError as error:
            assert f"`{error.reason}`" in CHAPTER and str(error).startswith(file)


def test_upstreams_helpers(tmp_path):
    run = RunState("a", " help ", RunStatus.COMPLETED, "end", PERSON)
    assert (tr.task_kind_of(run, role=None), tr.task_kind_of(run, role="discussion")) == (
        "chat/help",
        "discussion/help",
    )
    assert tr.has_counted_origin(run) and not tr.has_counted_origin(replace(run, vars=meta("agent")))
    assert tr.ledger_token_counts(Ledger(), ["a", "auto"]) == {"a": tr.TokenCounts(total=1), "auto": tr.TokenCounts()}
    assert tr.trust_of(4, 1) == 5 / 7
    (tmp_path / "task_inbox.jsonl").write_text('{"task_id": "k", "title": "x"}\n{"torn')
    assert tr.read_task_events(tmp_path) == [{"task_id": "k", "title": "x"}]


def test_a_run_that_its_store_cannot_parse_is_refused():
    store = Store([RunState("a", "help", RunStatus.COMPLETED, "end", PERSON)])
    store.load = json.loads
    with pytest.raises(tr.TrackRecordError, match="run a: it cannot be loaded"):
        tr.session_acquaintances("s", store)
