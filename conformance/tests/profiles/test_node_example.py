import shutil

import pytest

from entitykit.contract import spec
from harness.support import EXAMPLES, entitykit, program

NODE = EXAMPLES / "node"
PROFILES = ["identity", "identity-write", "residency"]


@pytest.mark.slow
@pytest.mark.parametrize("profile", PROFILES)
def test_it_passes_the_whole_profile(profile):
    run = entitykit("check", "--strict", "--profile", profile, "--", program("node"), NODE / "adapter.mjs")
    assert run.code == 0, run.output
    assert set(run.report["implementation"]["profiles"][profile]) == set(spec.capabilities(profile))


@pytest.mark.slow
@pytest.mark.parametrize("profile", PROFILES)
def test_the_fuzzer_agrees_with_it(tmp_path, profile):
    options = ["--strict", "--profile", profile, "--seed", 1, "--seconds", 3]
    assert entitykit("fuzz", *options, "--", program("node"), NODE / "adapter.mjs", cwd=tmp_path).code == 0


def test_its_protocol_terms_and_scaffolds_are_the_starters(tmp_path):
    assert entitykit("init", "node", tmp_path, *(f"--profile={profile}" for profile in PROFILES)).code == 0
    for name in ("protocol", "threads", "careless", "json", "terms", "identity_write_scaffold", "residency_scaffold"):
        assert (NODE / f"{name}.mjs").read_text() == (tmp_path / f"{name}.mjs").read_text()


@pytest.mark.slow
def test_a_truncated_colour_fails_with_its_fix_on_the_first_screen(tmp_path):
    port = shutil.copytree(NODE, tmp_path / "port")
    (port / "default.mjs").write_text((NODE / "default.mjs").read_text().replace("255 + 0.5", "255"))
    run = entitykit("check", "--case", "identity/default-*", "--", program("node"), port / "adapter.mjs")
    assert (run.code, run.blamed()) == (1, {"ID-DEFAULT-COLOR"})
    first_screen = " ".join(" ".join(run.output.splitlines()[:24]).split())
    assert 'Expected "#d06439" Actual "#d06338"' in first_screen
    assert "Round each channel, do not truncate it" in first_screen
