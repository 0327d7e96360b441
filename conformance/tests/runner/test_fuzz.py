"""`entitykit fuzz`, against small ports with one fault each."""

import json
import shlex

import pytest

from harness.support import entitykit


@pytest.fixture
def fuzz(tmp_path):
    """Fuzzes the reference with its `default_identity` replaced, and gives the run and the saved steps."""

    def run(body, *options):
        (tmp_path / "port.py").write_text(
            "import os, time\n"
            "from entitykit_ref.identity import *\n"
            "exact, calls = default_identity, []\n"
            f"def default_identity(name, voice):\n    calls.append(name)\n    {body}\n"
        )
        settings = ["--profile", "identity", "--seed", 1, "--seconds", 120, *options]
        done = entitykit("fuzz", *settings, "--module", "port", cwd=tmp_path)
        (saved,) = tmp_path.glob("fuzz-*.json")
        assert done.code == 1
        return done, json.loads(saved.read_text())["cases"][0]["steps"]

    return run


def rerun(run):
    return shlex.split(run.output.partition("Rerun")[2])[1:]


@pytest.mark.slow
def test_a_finding_is_shrunk_saved_and_replayed(fuzz, tmp_path):
    run, steps = fuzz("return exact(name, None)")
    assert [step["call"] for step in steps] == ["default_identity"] and "Note" not in run.output
    assert entitykit(*rerun(run), cwd=tmp_path).code == 1
    assert entitykit(*rerun(run)[:-2], cwd=tmp_path).code == 0
    assert len({path.name for path in tmp_path.iterdir()} - {"port.py", "__pycache__"}) == 1


@pytest.mark.slow
def test_the_same_seed_gives_the_same_finding(fuzz):
    assert fuzz("return exact(name, None)")[1] == fuzz("return exact(name, None)")[1]


@pytest.mark.slow
def test_a_hang_is_shrunk_and_told_with_the_whole_timeout(fuzz, tmp_path):
    run, steps = fuzz("return time.sleep(8) if voice else exact(name, voice)", "--timeout", 4)
    assert len(steps) <= 5 and "within 4 s" in run.output
    assert entitykit(*rerun(run), cwd=tmp_path).ids("errored")


@pytest.mark.slow
def test_a_slow_reply_met_while_a_hang_is_shrunk_is_not_the_finding(fuzz):
    body = "time.sleep(60 if voice and len(calls) > 1 else 0.4); return exact(name, voice)"
    run, steps = fuzz(body, "--timeout", 3)
    assert "within 3 s" in run.output and steps[-1]["params"]["gateway_default_voice"]


@pytest.mark.slow
def test_a_finding_that_needs_earlier_cases_says_so(fuzz, tmp_path):
    run, _ = fuzz("return exact(name if len(calls) < 50 else 'other', voice)")
    assert "not seen again in a new process" in " ".join(run.output.split())
    assert entitykit(*rerun(run), cwd=tmp_path).code == 0


def test_a_finding_is_kept_when_the_target_will_not_start_again(fuzz):
    run, steps = fuzz("open('port.py', 'w').write('raise SystemExit'); return exact(name, None)")
    assert steps[-1]["call"] == "default_identity" and "Note" in run.output
