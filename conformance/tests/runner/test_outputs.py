"""A file that the kit writes is whole, replaces only its own kind, and never outlives the next run."""

import json
import os
import resource
import stat
import subprocess

import pytest

from harness.support import ENTITYKIT, entitykit, misbehaving

ONE = ["--case", "identity/default-color/castor"]
OPTIONS = ["--json", "--junit", "--html", "--markdown", "--badge"]
ALL = [word for option in OPTIONS for word in (option, option[2:])]


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    assert entitykit("check", *ONE, *ALL, "--write-baseline", "write-baseline", cwd=folder).code == 0
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def earlier(written, tmp_path):
    for name, content in written.items():
        (tmp_path / name).write_bytes(content)
    return tmp_path


@pytest.mark.parametrize(
    ("option", "other"),
    [
        *zip(OPTIONS, ["write-baseline", "badge", "markdown", "json", "junit"], strict=True),
        ("--write-baseline", "json"),
    ],
)
def test_a_file_of_another_kind_is_left_alone(earlier, written, option, other):
    assert entitykit("check", *ONE, option, other, cwd=earlier).code == 2
    assert (earlier / other).read_bytes() == written[other]


@pytest.mark.parametrize("command", [["check", "--html"], ["fuzz", "--save"], ["inspect", "nowhere", "--json"]])
def test_a_users_own_file_is_left_alone(tmp_path, command):
    (tmp_path / "mine").write_text("<!doctype html><p>{}")
    run = entitykit(*command, "mine", cwd=tmp_path)
    assert run.code == 2 and "left alone" in run.words
    assert (tmp_path / "mine").read_text() == "<!doctype html><p>{}"


@pytest.mark.parametrize(
    "trouble",
    [
        ["--", "false"],
        ["--no-such-option"],
        ["--timeout", "0"],
        ["--baseline", "absent"],
        ["--"],
        ["--module", "a", "b"],
    ],
    ids=" ".join,
)
def test_no_earlier_report_outlives_exit_2(earlier, trouble):
    assert entitykit("check", *ALL, "--write-baseline", "write-baseline", *trouble, cwd=earlier).code == 2
    assert names(earlier) == ["write-baseline"]


@pytest.mark.parametrize("more", [[], ["--no-such-option"]])
def test_a_report_that_is_read_is_not_cleared(earlier, written, more):
    assert entitykit("report", "json", "--json", "./json", "--badge", "badge", *more, cwd=earlier).code == 2
    assert (earlier / "json").read_bytes() == written["json"] and "badge" not in names(earlier)


def test_a_replaced_file_keeps_its_mode_its_owner_and_the_link_to_it(earlier):
    (earlier / "link").symlink_to("json")
    (earlier / "json").chmod(0o640)
    owner = (os.getuid() or 65534, os.getgid() or 65534)
    os.chown(earlier / "json", *owner)
    assert entitykit("check", *ONE, "--json", "link", "--build", "new", *ALL[2:], cwd=earlier).code == 0
    found = (earlier / "json").stat()
    assert (stat.S_IMODE(found.st_mode), found.st_uid, found.st_gid) == (0o640, *owner)
    assert (earlier / "link").is_symlink() and json.loads((earlier / "json").read_text())["build"] == "new"


def test_a_write_that_is_cut_short_leaves_nothing_half_done(earlier, written):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    command = [*ENTITYKIT, "check", *ONE, "--case", "identity/parse-ref", *ALL, "--write-baseline", "write-baseline"]
    assert subprocess.run(command, cwd=earlier, preexec_fn=limit, capture_output=True).returncode == 2
    assert names(earlier) == ["write-baseline"]
    assert (earlier / "write-baseline").read_bytes() == written["write-baseline"]


def test_an_output_may_be_a_stream():
    assert '"cases_digest"' in entitykit("check", *ONE, "--json", "/dev/stdout", "--junit", "/dev/null").output


@pytest.mark.parametrize(
    ("redirection", "passing", "failing"), [("| true", 0, 1), (">&- 2>&-", 0, 1), (">/dev/full", 2, 1)]
)
def test_a_broken_stdout_never_turns_the_verdict(redirection, passing, failing):
    for habit, code in (("none", passing), ("always-refuses", failing)):
        shell = ["bash", "-c", f'set -o pipefail; "$@" {redirection}', "-", *ENTITYKIT, "check", *ONE]
        done = subprocess.run([*shell, *misbehaving(habit)], capture_output=True, text=True)
        assert done.returncode == code and "Traceback" not in done.stderr and "Exception" not in done.stderr


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_stdout_in_another_encoding(encoding):
    greeting = json.dumps({"name": "星"})
    run = entitykit("check", *ONE, *misbehaving("none"), env={"PYTHONIOENCODING": encoding, "GREETING": greeting})
    assert run.code == 0 and "\\u661f" in run.output
