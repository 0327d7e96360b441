"""The kit is whole when installed from a wheel or a git URL, away from the checkout."""

import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin

from entitykit.profiles import PROFILES
from harness.support import ROOT, entitykit, program

pytestmark = pytest.mark.upstream  # It installs from the registry.


def sh(*words, cwd):
    return subprocess.run(words, cwd=cwd, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A repository of the files that git would commit now."""
    copy = tmp_path_factory.mktemp("repository")
    for name in sh(program("git"), "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    for words in (("init",), ("add", "-A"), (*identity, "commit", "-m", "Copy")):
        sh("git", *words, cwd=copy)
    return copy


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_every_command_works_after_a_plain_install(source, repository, tmp_path):
    uv = find_uv_bin()
    if source == "wheel":
        sh(uv, "build", "--out-dir", tmp_path, cwd=repository)
    package = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{repository.as_uri()}"
    sh(uv, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    sh(uv, "pip", "install", "--python", "env/bin/python", package, cwd=tmp_path)

    def run(*words):
        return entitykit(*words, cwd=tmp_path, launcher=[tmp_path / "env" / "bin" / "entitykit"])

    check = run("check", "--html", "r.html", "--badge", "r.svg")
    assert check.code == 0 and {case["profile"] for case in check.report["cases"]} == set(PROFILES)
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "manifest.json").write_text(
        '{"slug": "a", "entity_id": "e:a", "home_id": "h", "spark_hash": "s"}'
    )
    for words in (
        ["inspect", "home", "--html", "h.html"],
        ["fuzz", "--seconds", 2],
        ["export", "out"],
        ["init", "go", "go"],
    ):
        assert run(*words).code == 0, words
    assert "site-packages" in run("explain", "ID-READ").output
    assert (tmp_path / "go" / "go.mod").exists()
