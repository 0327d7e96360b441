"""The manual's commands and examples work, and the site builds.

A page's `sh` blocks run in order in one empty folder; a line that should fail ends in `# exits N`. A block whose title
is a file name is saved under that name, and any other `python` block is run. `bash` blocks, which install things or
take minutes, are left to CI's own steps.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

from entitykit.cli import main
from entitykit.contract.schemas import violation
from harness.support import ROOT, program

PAGES = ["README.md", "docs/porting.md", "docs/ci.md", "docs/reference.md"]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.slow
def test_a_page_works_as_written(page, tmp_path):
    program("node")
    (tmp_path / "conformance").symlink_to(ROOT / "conformance")
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    folder, ran = tmp_path, 0

    def run(command, code=0):
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == code, f"{command}\n{done.stdout}{done.stderr}"
        return 1

    for language, title, text in BLOCK.findall((ROOT / page).read_text()):
        if re.fullmatch(r"\S+\.\w+", title):
            (folder / title).write_text(text)
        elif title == "A baseline":
            assert violation("baseline.json", json.loads(text)) is None
        elif language == "python":
            ran += run([sys.executable, "-c", text])
        elif language == "sh":
            for line in text.splitlines():
                if line.startswith("cd "):
                    folder /= line.removeprefix("cd ")
                else:
                    ran += run(["sh", "-c", line], int(line.partition("# exits ")[2] or 0))
    assert ran


def test_the_command_line_page_names_every_command_and_option():
    page, context = (ROOT / "docs" / "cli.md").read_text(), click.Context(main)
    for name in main.list_commands(context):
        assert f"`entitykit {name}" in page
        options = (option for each in main.get_command(context, name).params for option in each.opts)
        assert [option for option in options if option.startswith("--") and option not in page] == []


@pytest.mark.slow
def test_the_site_builds_with_each_requirement_linked_to_its_cases(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "mkdocs", "build", "-q", "--strict", "-f", ROOT / "docs" / "mkdocs.yml", "-d", tmp_path],
        check=True,
    )
    assert 'href="../cases/identity.html#ID-DEFAULT-COLOR"' in (tmp_path / "spec" / "identity.html").read_text()
    entries = json.loads((tmp_path / "search" / "search_index.json").read_text())["docs"]
    found = [entry["location"] for entry in entries if entry["title"] == "RS-SESSION-KIND · session_kind"]
    assert found == ["spec/run-store.html#RS-SESSION-KIND"]
    assert "identity/default-color" in (tmp_path / "cases" / "identity.html").read_text()
