"""Whole commands, as users run them: start-up included."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from entitykit.profiles import PROFILES
from harness.environments import environment
from harness.support import EXAMPLES
from harness.timing import best_seconds

ENTITYKIT = Path(sys.executable).with_name("entitykit")
NODE = ["--profile", "identity", "--", "node", EXAMPLES / "node" / "adapter.mjs"]


def run(*words, program=ENTITYKIT, **options):
    subprocess.run([program, *words], check=True, capture_output=True, **options)


def file_free_cases(folder, count):
    """The arguments that run `count` cases of one call each."""
    step = {
        "call": "parse_identity_ref",
        "params": {"text": "a:b#${n}"},
        "expect": {"result": {"of": "a:b", "rev": "${n}"}},
    }
    case = {"id": "many", "title": "Many", "steps": [step], "rows": {f"r{n}": {"n": n} for n in range(1, count + 1)}}
    path = folder / f"{count}.json"
    path.write_text(json.dumps({"format": 1, "profile": "identity", "cases": [case]}))
    return ["check", "--fixtures", path, "--case", "identity/many"]


@pytest.mark.parametrize(
    ("words", "goal"),
    [
        pytest.param(["--help"], 0.3, id="help"),
        pytest.param(["check", "--case", "identity/default-color/castor"], 0.5, id="one-case"),
        pytest.param(["check"], 20, id="all-profiles"),
        pytest.param(["check", "--profile", "identity", "--profile", "identity-write"], 10, id="identity-both"),
        pytest.param(["check", "--profile", "residency", "--profile", "tool-failure"], 5, id="residency-tool-failure"),
        pytest.param(["check", "--profile", "avatar", "--profile", "blocks"], 12, id="avatar-blocks"),
        pytest.param(["check", "--module", "entitykit_ref.identity"], None, id="module"),
        pytest.param(["check", *NODE], None, id="node"),
        pytest.param(["explain", "ID-DEFAULT-COLOR"], None, id="explain"),
        pytest.param(["export", "contract"], None, id="export"),
        pytest.param(["init", "node", "port"], None, id="init"),
        *(pytest.param(["check", "--profile", name], None, id=name) for name in PROFILES),
    ],
)
def test_time(words, goal, seconds, figure, tmp_path):
    taken = seconds(partial(run, *words, cwd=tmp_path), rounds=3)
    figure(f"{taken:.2f} s" + (f" (goal {goal} s)" if goal else ""))


def test_check_growth(growth, tmp_path):
    growth(lambda count: partial(run, *file_free_cases(tmp_path, count)), 2000, rounds=3)


def test_report_growth(growth, tmp_path):
    def prepare(count):
        run(*file_free_cases(tmp_path, count), "--json", tmp_path / "r.json")
        return partial(run, "report", "r.json", "--html", "r.html", "--junit", "r.xml", cwd=tmp_path)

    growth(prepare, 2000, rounds=3)


def test_serve_growth(growth):
    request = b'{"jsonrpc": "2.0", "id": 1, "method": "parse_identity_ref", "params": {"text": "a:b#1"}}\n'
    growth(lambda count: partial(run, "serve", input=request * count), 10_000, rounds=3)


@pytest.fixture(scope="module")
def bowtie():
    return partial(run, program=environment(packages=("bowtie-json-schema",), python="3.13").with_name("bowtie"))


def test_start_up_beside_bowtie(bowtie, against):
    against(partial(run, "--help"), partial(bowtie, "--help"), goal=4, rounds=7)


def test_cases_a_second_beside_bowtie(bowtie, seconds, figure, tmp_path):
    """Each kit runs 5,000 one-call cases as a whole process. Bowtie's implementation is in-process; ours is a child."""
    count = 5000
    tests = ([{"description": "t", "instance": n, "valid": True}] for n in range(count))
    lines = (json.dumps({"description": "c", "schema": {"type": "integer"}, "tests": each}) + "\n" for each in tests)
    cases = "".join(lines).encode()
    ours = count / seconds(partial(run, *file_free_cases(tmp_path, count)), rounds=3)
    theirs = count / best_seconds(partial(bowtie, "run", "-i", "direct:python-jsonschema", input=cases), rounds=1)
    figure(f"{ours:,.0f} cases a second (goal 2,000) against {theirs:,.0f}, {ours / theirs:.1f}x (goal 5x)")
