"""`check --module` on a package whose names are in its submodules."""

import pytest

from entitykit_ref import identity, track_record
from harness.support import entitykit

READER = "from entitykit_ref.identity import *\ndel life_sleep_stats\n"
SLEEP = "from entitykit_ref import identity\ndef life_sleep_stats(home): return identity.life_sleep_stats(home)\n"
NEVER_RUN = "raise SystemExit('an unrelated submodule ran')\n"


def defining(module, *names):
    functions = (f"def {name}(*a, **k): return source.{name}(*a, **k)\n" for name in names)
    return f"import {module.__name__} as source\n" + "".join(functions)


@pytest.fixture
def check(tmp_path):
    def run(files, *options):
        for name, source in {"__init__.py": "", **files}.items():
            (tmp_path / "port" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "port" / name).write_text(source)
        return entitykit("check", *options, "--module", "port", cwd=tmp_path)

    return run


def test_upstreams_layout_claims_all_three_profiles(check):
    files = {
        "digital_identity.py": READER,
        "life.py": "from entitykit_ref.identity import life_sleep_stats, read_work_order_verdicts",
        "track_record.py": "from entitykit_ref.track_record import *\ndel read_work_order_verdicts",
    }
    run = check(files, "--case", "identity/sleep-*", "--case", "*/first-write", "--case", "track-record/*verdict*")
    assert run.code == 0 and not run.ids("skipped")
    assert {case["profile"] for case in run.report["cases"]} == {"identity", "identity-write", "track-record"}


def test_any_submodule_that_defines_a_name_is_found_and_no_other_runs(check):
    answers = [name for name in track_record.__all__ if name.startswith(("entity_", "session_", "compute_"))]
    choices = "class AvatarChoice(source.AvatarChoice): pass\nclass VoiceChoice(source.VoiceChoice): pass\n"
    files = {
        "__init__.py": READER + "del write_identity, record_default_identity, AvatarChoice, VoiceChoice",
        "deep/__init__.py": "",
        "deep/writer.py": defining(identity, "write_identity", "record_default_identity") + choices,
        "answers.py": defining(track_record, *answers) + "SIGNALS = source.SIGNALS",
        "daemon.py": NEVER_RUN + "SIGNALS = ()\nfrom port.deep.writer import write_identity",
        "__main__.py": NEVER_RUN + SLEEP,
        "tests/helpers.py": NEVER_RUN + SLEEP,
    }
    run = check(files, "--case", "*/first-write", "--case", "track-record/*signals*")
    assert run.code == 0 and not run.ids("skipped")
    assert "signals" in run.report["implementation"]["profiles"]["track-record"]


def test_a_submodule_that_cannot_be_imported_is_not_taken_for_absent(check):
    run = check({"__init__.py": READER, "rest.py": "import not_installed\n" + SLEEP})
    assert run.code == 2
    assert "importing port.rest raised ModuleNotFoundError" in run.words


def test_a_profile_that_is_not_asked_for_imports_nothing(check):
    files = {"__init__.py": READER, "track_record.py": NEVER_RUN + "def compute_reputation(): pass"}
    assert check(files, "--profile", "identity", "--case", "identity/read-again").code == 0


def test_two_definitions_are_refused_unless_the_package_uses_one(check):
    files = {"__init__.py": READER, "new.py": SLEEP, "old.py": NEVER_RUN + SLEEP}
    run = check(files)
    assert run.code == 2 and "port.new and port.old each define life_sleep_stats" in run.words
    assert check({**files, "__init__.py": READER + "from . import new"}, "--case", "identity/sleep-*").code == 0
