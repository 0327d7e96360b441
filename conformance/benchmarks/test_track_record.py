"""`entitykit inspect` against upstream's reading alone, and how the reference grows."""

import json
import subprocess
import sys
from functools import cache, partial
from pathlib import Path

import pytest

from entitykit.profiles.track_record.records import llm_call, run, time_at
from entitykit_ref import run_store
from entitykit_ref import track_record as tr
from harness.environments import environment
from harness.homes import EVENTS, USAGE, bare_home
from harness.support import ENTITYKIT

PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def output(*command):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout


def upstream(*arguments):
    python = environment(packages=("pydantic", "httpx"), bare=("abstractruntime==0.13.0", "abstractcore==2.30.0"))
    return output(python, Path(__file__).with_name("upstream_home.py"), *arguments)


@pytest.fixture(scope="module")
def upstream_home(tmp_path_factory):
    @cache
    def home(runs, *payload):
        upstream("fill", path := tmp_path_factory.mktemp("upstream") / "vega", runs, *payload)
        return path

    return home


def inspection(home):
    return *ENTITYKIT, "inspect", home, "--json", home.with_name("out.json")


def test_inspect_against_upstreams_reading(upstream_home, seconds, figure):
    home = upstream_home(50_000)
    ours, theirs = seconds(partial(output, *inspection(home)), 3), min(float(upstream("read", home)) for _ in range(3))
    assert json.loads(home.with_name("out.json").read_text())["track_record"]["runs"] == 40_000
    figure(f"{ours:.2f} s against {theirs:.2f} s at 50,000 runs, {theirs / ours:.1f}x faster (goal 2x)")


def test_inspect_growth(upstream_home, growth):
    growth(lambda runs: partial(output, *inspection(upstream_home(runs))), 5_000, rounds=3)


def test_inspect_memory(upstream_home, seconds, figure):
    small, large = (inspection(upstream_home(5_000, *payload)) for payload in ([], [36_000]))
    seconds(partial(output, *large), 1)
    peaks = [int(output(sys.executable, "-c", PEAK_MEMORY, *command)) // 1024 for command in (small, large)]
    figure("{} MiB with runs of 4 KB, {} MiB with runs of 40 KB".format(*peaks))


@pytest.fixture(scope="module")
def life(tmp_path_factory):
    """A home and the reference's stores, with so many runs, tasks and verdicts."""

    @cache
    def of_size(size):
        home = bare_home(tmp_path_factory.mktemp("life"))
        runs, ledger = run_store.open_run_store(home), run_store.open_ledger(home)
        for number in range(size):
            document = run(f"r{number}", number, workflow_id=f"flow-{number % (size // 10)}", current_node="end")
            runs.save(run_store.run_from_dict(document))
            ledger.append(run_store.StepRecord(step_id="step", node_id="ask", **llm_call(f"r{number}", USAGE)))
        events = ({**event, "task_id": f"k{number}"} for number in range(size) for event in EVENTS)
        (home / "task_inbox.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
        (home / "work_order.done.md").write_text(f"Do it.\n\n---\n[{time_at(0)}] done: ok\n" * size)
        return home, runs, ledger

    return of_size


def ids(runs):
    return [row["run_id"] for row in runs.list_run_index(limit=sys.maxsize)]


def each(function, items):
    return lambda: [function(item) for item in items]


ARGUMENTS = {
    "entity_track_record": lambda ask, home, runs, ledger: partial(ask, home, runs, ledger, book_head=None),
    "session_track_record": lambda ask, home, runs, ledger: partial(ask, "s1", runs, ledger),
    "entity_acquaintances": lambda ask, home, runs, ledger: partial(ask, home, runs),
    "session_acquaintances": lambda ask, home, runs, ledger: partial(ask, "s1", runs),
    "compute_reputation": lambda ask, home, runs, ledger: partial(ask, tr.session_track_record("s1", runs, ledger)),
    "read_work_order_verdicts": lambda ask, home, runs, ledger: partial(ask, home),
    "read_task_events": lambda ask, home, runs, ledger: partial(ask, home),
    "read_manifest": lambda ask, home, runs, ledger: partial(ask, home),
    "ledger_token_counts": lambda ask, home, runs, ledger: partial(ask, ledger, ids(runs)),
    "token_counts_of_records": lambda ask, home, runs, ledger: partial(ask, ledger.list("r0") * len(ids(runs))),
    "is_counted_candidate": lambda ask, home, runs, ledger: each(ask, runs.list_run_index(limit=sys.maxsize)),
    "has_counted_origin": lambda ask, home, runs, ledger: each(ask, runs.list_runs(limit=sys.maxsize)),
    "task_kind_of": lambda ask, home, runs, ledger: each(partial(ask, role=None), runs.list_runs(limit=sys.maxsize)),
    "trust_of": lambda ask, home, runs, ledger: each(partial(ask, 4), range(len(ids(runs)))),
}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_growth(name, life, growth):
    growth(lambda size: ARGUMENTS[name](getattr(tr, name), *life(size)), 500)
