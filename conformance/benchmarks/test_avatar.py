"""How the avatar tool's cost grows with its input."""

import itertools
import json
from functools import partial

import pytest

from entitykit_ref.avatar import Host, handle, is_valid_name, mission_problem

MISSION = "Index the 2019 field notes by site. "


@pytest.fixture
def new_host(tmp_path):
    """Makes a parent with these files. Its child boots and ends at once, so no poll is waited out."""

    def make(files, **options):
        parent = tmp_path / f"net-{len(list(tmp_path.iterdir()))}" / "castor"
        for name, text in {"init.json": '{"manifest": {}}', **files}.items():
            (parent / name).parent.mkdir(parents=True, exist_ok=True)
            (parent / name).write_text(text)
        return Host(parent, "Castor", ["/bin/sh", "-c", ': > "$0/.agent.heartbeat"'], **options)

    return make


def spawner(host, status, **options):
    numbers = itertools.count()

    def spawn():
        call = {"action": "spawn", "input": {"name": f"kid-{next(numbers)}", **options}, "reasoning": MISSION}
        assert handle(host, call)["status"] == status

    return spawn


def test_is_valid_name(growth):
    growth(lambda size: partial(is_valid_name, "学" * size), 6)


def test_mission_problem(growth):
    growth(lambda size: partial(mission_problem, MISSION * size), 100)


def test_manual_by_kilobytes(growth, tmp_path):
    def prepare(size):
        (tmp_path / "manual.md").write_text("x" * 1000 * size)
        host = Host(tmp_path, "Castor", [], manual=tmp_path / "manual.md")
        return lambda: handle(host, {"action": "manual", "input": {}, "reasoning": ""})

    growth(prepare, 10)


def test_settings_by_rows(growth, new_host):
    def prepare(size):
        row = {"key": "k", "current": 1, "default": 1, "configurable": False, "comment": "c"}
        host = new_host({}, settings=lambda: [row] * size)
        return lambda: handle(host, {"action": "settings", "input": {}, "reasoning": ""})

    growth(prepare, 16)


def test_dry_run_by_ledger_rows(growth, new_host):
    line = json.dumps({"ts": 1.5, "event": "avatar", "name": "old", "working_dir": "old", "mission": MISSION}) + "\n"
    growth(lambda size: spawner(new_host({"delegates/ledger.jsonl": line * size}), "dry_run", dry_run=True), 1000)


def test_shallow_spawn_by_init_members(growth, new_host):
    def prepare(size):
        init = {"manifest": {}, **{f"key-{number}": MISSION for number in range(size)}}
        return spawner(new_host({"init.json": json.dumps(init)}), "ok")

    growth(prepare, 1000)


def test_deep_spawn_by_files(growth, new_host):
    def prepare(size):
        files = {f"knowledge/{number % 10}/{number}.md": MISSION * 30 for number in range(size)}
        return spawner(new_host(files), "ok", type="deep")

    growth(prepare, 100)
