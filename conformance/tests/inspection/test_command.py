"""`entitykit inspect` as its users run it."""

import json
import shutil
import subprocess
import sys

import pytest

from entitykit.contract.schemas import violation
from entitykit.profiles.track_record.records import run
from harness.homes import bare_home, contents, lived_in_home
from harness.support import entitykit


def inspect(home, tmp_path, **options):
    done = entitykit("inspect", home, "--json", tmp_path / "out.json", "--html", tmp_path / "out.html", **options)
    found = json.loads((tmp_path / "out.json").read_text())
    assert violation("inspection.json", found) is None
    return done, found, (tmp_path / "out.html").read_text()


def test_a_sound_home_is_shown_and_left_as_it_was(tmp_path):
    home = lived_in_home(tmp_path / "odd ?#%41 é")
    before = contents(home)
    done, found, page = inspect(".", tmp_path, cwd=home)
    assert (done.code, found["problems"], contents(home)) == (0, [], before)
    record = found["track_record"]
    assert (record["runs"], record["successes"], record["failures"], record["tokens"]["total"]) == (6, 6, 2, 48)
    assert [change["record"]["rev"] for change in found["history"] if change["landed"]] == [1, 2, 3]
    for text in ("#3a7bd5", "Your look changed", "trust 0.71 over 5 outcomes", "entity:rigel", "person:zoé"):
        assert text in done.words and text in page


def test_the_counts_are_explained(tmp_path):
    done, _, page = inspect(lived_in_home(tmp_path), tmp_path)
    assert "6 runs, 1 finished task, 1 work order" in done.words and "6 runs, 1 finished task, 1 work order" in page


def test_a_crowd_does_not_push_changes_off_the_timeline(tmp_path):
    home = lived_in_home(tmp_path)
    with (home / "task_inbox.jsonl").open("a") as file:
        for number in range(250):
            event = {"event": "added", "task_id": f"t{number}", "at": "2099-01-01T00:00:00Z", "by": f"person:{number}"}
            print(json.dumps(event), file=file)
    _, _, page = inspect(home, tmp_path)
    assert (page.count("<b>Rev "), page.count("First met ")) == (3, 20)


def test_it_imports_nothing_that_windows_lacks():
    script = """
import sys
import portalocker  # It has its own way on Windows.
sys.modules.update(dict.fromkeys(["fcntl", "resource", "pwd", "grp", "termios", "pty"]))
import entitykit.cli.inspect, entitykit.inspection.home, entitykit.inspection.outputs, entitykit.inspection.page
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_new_home_is_normal(tmp_path):
    done, found, _ = inspect(bare_home(tmp_path), tmp_path)
    assert (done.code, found["identity"], found["problems"], found["track_record"]["runs"]) == (0, None, [], 0)
    assert "no experience yet" in done.words


def test_a_violation_gives_file_line_and_cause(tmp_path):
    home = lived_in_home(tmp_path)
    (home / "manifest.json").write_text('{\n"slug": "vega",\n}')
    done, found, page = inspect(home, tmp_path)
    assert (done.code, found["track_record"], found["identity"]["rev"]) == (1, None, 3)
    assert "manifest.json:" in done.words and "violation: it is not JSON" in done.words and "not JSON" in page
    assert done.words.count("Unknown until manifest.json") == page.count("Unknown until manifest.json") == 2


def test_text_from_the_home_stays_text(tmp_path):
    hostile = "<script>alert(1)</script>\x1b[2J\n[bold]\u202e"
    stamp = {"participants": [f"person:{hostile}\ud800"]}
    runs = [run(hostile, workflow_id=hostile), run("b", vars={"_runtime": {"entity": stamp}}), run("c", status=hostile)]
    done, found, page = inspect(bare_home(tmp_path, runs), tmp_path)
    assert done.code == 1 and f"chat/{hostile}" in found["reputation"]["by_task_kind"]
    assert "<script>" not in page and "&lt;script&gt;" in page and "\\u001b[2J\\n[bold]\\u202e" in done.output
    assert not {"\x1b", "\u202e"} & set(done.output + page)


def test_a_terminal_without_unicode_is_served(tmp_path):
    done = entitykit("inspect", lived_in_home(tmp_path), env={"PYTHONIOENCODING": "ascii"})
    assert done.code == 0 and "trust 0.71" in done.words


@pytest.mark.parametrize(
    ("name", "words"), [("nothing", "No such file"), ("vega/manifest.json", "Not a directory"), (".", "did you mean")]
)
def test_what_is_no_home_exits_with_2(tmp_path, name, words):
    bare_home(tmp_path)
    done = entitykit("inspect", tmp_path / name)
    assert done.code == 2 and words in done.output


@pytest.mark.parametrize("name", ["vega/identity.json", "vega/new/out.json", "soft", "hard", "elsewhere.md"])
def test_an_output_may_not_reach_into_the_home(tmp_path, name):
    home = lived_in_home(tmp_path)
    (tmp_path / "soft").symlink_to(home / "manifest.json")
    (tmp_path / "hard").hardlink_to(home / "manifest.json")
    (home / "work_order.done.md").symlink_to(shutil.move(home / "work_order.done.md", tmp_path / "elsewhere.md"))
    before = contents(home)
    done = entitykit("inspect", home, "--json", tmp_path / name)
    assert (done.code, contents(home)) == (2, before) and "belongs to the home" in done.output
