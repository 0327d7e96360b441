import shutil

from harness.support import EXAMPLES, entitykit, program

NODE = EXAMPLES / "node"


def test_it_passes_the_whole_profile():
    run = entitykit("check", "--strict", "--", program("node"), NODE / "adapter.mjs")
    assert run.code == 0
    assert {(case["profile"], case["status"]) for case in run.report["cases"]} == {("identity", "passed")}


def test_the_fuzzer_agrees_with_it(tmp_path):
    options = ["--strict", "--seed", 1, "--seconds", 3]
    assert entitykit("fuzz", *options, "--", program("node"), NODE / "adapter.mjs", cwd=tmp_path).code == 0


def test_a_truncated_colour_fails_with_its_fix_on_the_first_screen(tmp_path):
    port = shutil.copytree(NODE, tmp_path / "port")
    (port / "default.mjs").write_text((NODE / "default.mjs").read_text().replace("255 + 0.5", "255"))
    run = entitykit("check", "--", program("node"), port / "adapter.mjs")
    assert (run.code, run.blamed()) == (1, {"ID-DEFAULT-COLOR"})
    first_screen = " ".join(" ".join(run.output.splitlines()[:24]).split())
    assert 'Expected "#d06439" Actual "#d06338"' in first_screen
    assert "Round each channel, do not truncate it" in first_screen
