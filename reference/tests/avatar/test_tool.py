"""What the conformance suite cannot see of the avatar tool: its Python interface, and whole ranges of input."""

import json
import os
import re
import stat
import struct
import sys
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import psutil
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from entitykit_ref.avatar import Admission, Host, handle, is_valid_name, mission_problem

MISSION = "Index the 2019 field notes by site."
SETTINGS = {"action": "settings", "input": {}, "reasoning": ""}

seeded = settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@pytest.fixture
def host(tmp_path):
    parent = tmp_path / "site" / "net" / "castor"
    parent.mkdir(parents=True)
    (parent / "init.json").write_text('{"manifest": {}}')
    return Host(parent, "Castor", ["/bin/sh", "-c", ': > "$0/.agent.heartbeat"; sleep 0.3'])


def spawn(host, **options):
    return handle(host, {"action": "spawn", "input": {"name": "kid", **options}, "reasoning": MISSION})


def test_the_alphabet_is_the_word_characters_and_the_hyphen():
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    assert list(filter(is_valid_name, everything)) == re.findall(r"[\w-]", everything)


@seeded
@given(st.sampled_from(["", "test ", "Foo ", "tmp", " bar\t"]), st.text(max_size=30))
def test_the_gate_agrees_with_a_regular_expression(opening, rest):
    mission = (opening + rest).strip()
    unsafe = len(mission) < 20 or re.match("(bar|check|debug|foo|temp|test|tmp) ", mission.lower())
    assert bool(mission_problem(opening + rest)) == bool(unsafe)


@seeded
@given(st.dictionaries(st.sampled_from(["name", "type", "comment", "confirm", "other"]), json_values), json_values)
def test_any_dry_run_is_answered_in_json_and_writes_nothing(host, given_input, reasoning):
    answer = handle(host, {"action": "spawn", "input": {**given_input, "dry_run": True}, "reasoning": reasoning})
    assert json.loads(json.dumps(answer)).get("code") != "spawn_failed"
    assert sorted(path.name for path in host.parent.parent.rglob("*")) == ["castor", "init.json"]


def test_a_caller_cannot_change_the_settings(host):
    first = handle(host, SETTINGS)
    untouched = json.dumps(first)
    first["settings"][1]["current"].append("clone")
    assert json.dumps(handle(host, SETTINGS)) == untouched


def test_each_settings_anchor_is_a_heading_of_the_manual(host):
    manual = handle(host, {**SETTINGS, "action": "manual"})["manual"]
    headings = {f"avatar-manual#{title.lower().replace(' ', '-')}" for title in re.findall("^## (.+)", manual, re.M)}
    assert {row["comment"] for row in handle(host, SETTINGS)["settings"]} == headings


def test_the_host_is_asked_about_the_name(host):
    answer = spawn(replace(host, admit=lambda name: Admission("denied", f"not {name}")))
    assert answer["reason_code"] == "not kid"


def test_a_host_that_fails_to_decide_admits_nothing(host):
    def admit(name):
        raise ConnectionError("the broker is down")

    answer = spawn(replace(host, admit=admit))
    assert answer["code"] == "spawn_failed" and "the broker is down" in answer["error"]
    assert not (host.parent.parent / "kid").exists()


@pytest.mark.parametrize("spelling", [".", "../castor"])
def test_a_relative_parent_still_gets_a_sibling(host, monkeypatch, spelling):
    monkeypatch.chdir(host.parent)
    answer = spawn(replace(host, parent=Path(spelling)), dry_run=True)
    assert answer["preview"]["working_dir"] == str(host.parent.parent / "kid")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def kid(host):
    return host.parent.with_name("kid")


@pytest.fixture
def group(host):
    """One that is not the process's own, with which the parent is shared."""
    others = {4242} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    if not others:
        pytest.skip("this user has only one group")
    for path, bits in ((host.parent, 0o750), (host.parent / "init.json", 0o640)):
        os.chown(path, -1, min(others))
        path.chmod(bits)
    return min(others)


def test_a_child_is_shared_with_its_parents_group(host, kid, group):
    spawn(host)
    made = [kid, kid / "init.json", kid / ".prompt", host.parent / "delegates/ledger.jsonl"]
    assert [(mode(path), path.stat().st_gid) for path in made] == [(0o750, group), *[(0o640, group)] * 3]


@pytest.mark.usefixtures("group")
def test_a_group_that_cannot_be_kept_gets_nothing(host, kid):
    with mock.patch("os.chown", side_effect=PermissionError):
        assert spawn(host)["status"] == "ok"
    assert (mode(kid), mode(kid / "init.json")) == (0o700, 0o600)


def test_a_child_keeps_an_acl_that_shuts_the_group_out(host, kid):
    entries = [(0x01, 6, -1), (0x02, 4, 4242), (0x04, 0, -1), (0x10, 4, -1), (0x20, 0, -1)]  # u::rw, u:4242:r, m::r
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(host.parent / "init.json", "system.posix_acl_access", acl)
    except (AttributeError, OSError):
        pytest.skip("this file system has no POSIX ACLs")
    spawn(host)
    assert os.getxattr(kid / "init.json", "system.posix_acl_access") == acl


def test_an_open_ledger_of_a_private_parent_is_closed(host):
    spawn(host)
    ledger = host.parent / "delegates/ledger.jsonl"
    ledger.chmod(0o644)
    (host.parent / "init.json").chmod(0o600)
    spawn(host, name="second")
    assert mode(ledger) == 0o600


def test_a_failed_launch_frees_the_name(host):
    assert spawn(replace(host, command=["/nowhere"]))["code"] == "spawn_failed"
    assert spawn(host)["status"] == "ok"


def test_an_error_in_the_copy_fails_the_spawn_and_costs_the_parent_nothing(host, kid):
    (host.parent / "combo.json").write_text("{}")
    with mock.patch("shutil.copyfile", side_effect=OSError("No space left on device")):
        assert "No space left" in spawn(host, type="deep")["error"]
    assert not kid.exists() and (host.parent / "combo.json").read_text() == "{}"


def test_a_circle_of_links_does_not_hide_a_link_that_leads_out(host, kid, tmp_path):
    (tmp_path / "key").write_text("secret")
    (host.parent / "circle").symlink_to("circle")
    (host.parent / "out").symlink_to(tmp_path)
    (host.parent / "combo.json").symlink_to("circle/../out/key")
    assert "combo.json" in spawn(host, type="deep")["warning"]
    assert not (kid / "combo.json").exists()


@pytest.mark.parametrize("number", ["0.12345678901234567890123", "1e400", "1" + "0" * 30 + "1"])
def test_a_number_keeps_its_digits(host, kid, number):
    (host.parent / "init.json").write_text(f'{{"manifest": {{}}, "n": {number}}}')
    spawn(host)
    assert number in (kid / "init.json").read_text()


def test_a_child_that_ends_later_leaves_no_zombie(host):
    pid, deadline = spawn(host)["pid"], time.monotonic() + 30
    while psutil.pid_exists(pid) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not psutil.pid_exists(pid)
