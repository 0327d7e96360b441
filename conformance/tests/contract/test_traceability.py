"""Holds the spec, the schemas, the fixtures and the reference together."""

import json
import re
import subprocess
import sys

import pytest

from entitykit.cases import loading
from entitykit.cases.model import Case
from entitykit.cases.steps import Script
from entitykit.contract import FIXTURES, SCHEMAS, SPEC, SPEC_VERSIONS, spec
from entitykit.contract.schemas import violation
from entitykit.profiles import PROFILES
from entitykit.runner.judging import judge
from entitykit.wire import target
from entitykit.wire.pool import Pool
from harness.support import entitykit
from harness.traffic import exchanges, method_schemas

each_profile = pytest.mark.parametrize("profile", PROFILES)


@each_profile
def test_the_reference_passes_with_nothing_skipped(profile):
    run = entitykit("check", "--profile", profile, "--strict")
    assert run.code == 0, run.output
    assert {case["status"] for case in run.report["cases"]} == {"passed"}
    assert violation("report.json", run.report) is None


@each_profile
def test_every_requirement_has_a_case_and_every_case_a_known_requirement(profile):
    cases = loading.bundled(profile)
    assert [case.id for case in cases if not case.requirements] == []
    assert {name for case in cases for name in case.requirements} == set(spec.requirements(profile))


@each_profile
def test_no_must_is_left_to_thorough_runs(profile):
    usual = {name for case in loading.bundled(profile) if not case.thorough for name in case.requirements}
    musts = {name for name, each in spec.requirements(profile).items() if each.level == "MUST"}
    assert musts - usual == set()


@each_profile
def test_a_case_tests_requirements_of_one_level(profile):
    levels = {name: requirement.level for name, requirement in spec.requirements(profile).items()}
    assert [case.id for case in loading.bundled(profile) if len({levels[r] for r in case.requirements}) > 1] == []


@each_profile
def test_every_requirement_is_read_once_and_has_a_fix(profile):
    requirements = spec.requirements(profile)
    assert re.findall(r"\*\*(\S+)\*\* \((?:MUST|SHOULD)", spec.chapter(profile)) == list(requirements)
    assert [name for name, requirement in requirements.items() if not requirement.fix] == []
    others = {
        name
        for other in PROFILES
        if other != profile and (SPEC / f"{other}.md").exists()
        for name in spec.requirements(other)
    }
    assert others.isdisjoint(requirements)


@each_profile
def test_capabilities_in_cases_are_those_of_the_spec(profile):
    used = {name for case in loading.bundled(profile) for name in (*case.needs, *case.unless)}
    assert used == set(spec.capabilities(profile))


@each_profile
def test_ids_are_plain_and_procedures_are_described(profile):
    cases = loading.bundled(profile)
    assert [case.id for case in cases if not re.fullmatch(f"{profile}(/[a-z0-9][a-z0-9-]*){{1,2}}", case.id)] == []
    assert [case.id for case in cases if not case.source and not case.run.__doc__] == []


@each_profile
def test_fixtures_follow_their_schema_and_say_when_they_came(profile):
    for path in (FIXTURES / profile).glob("*.json"):
        document = json.loads(path.read_text())
        assert violation("case-file.json", document) is None, path.name
        assert document["profile"] == profile
        assert all(case.get("added") in SPEC_VERSIONS for case in document.get("cases", ())), path.name
    assert {case.added for case in loading.bundled(profile)} <= set(SPEC_VERSIONS)


@each_profile
@pytest.mark.slow
def test_every_exchange_follows_its_method_schema(profile):
    for case_id, method, exchange in exchanges(profile):
        assert violation(method_schemas()[method], exchange) is None, case_id


@each_profile
def test_every_method_is_in_the_chapter(profile):
    methods = json.loads((SCHEMAS / profile / "methods.json").read_text())["$defs"]
    assert [name for name in methods if f"`{name}`" not in spec.chapter(profile)] == []


@each_profile
def test_the_examples_in_the_spec_agree_with_the_reference(profile):
    examples = re.findall(r'```json title="Example"\n(.*?)```', spec.chapter(profile), re.DOTALL)
    assert examples
    with Pool(target.reference(), [profile]) as pool:
        for example in map(json.loads, examples):
            steps = example if isinstance(example, list) else [example]
            assert judge(Case("example", profile, "", (), Script(steps, {}), ""), pool).problem is None


def test_the_example_case_file_passes(tmp_path):
    text = re.search(r'```json title="A case file"\n(.*?)```', (SPEC / "case-format.md").read_text(), re.DOTALL)[1]
    (tmp_path / "mine.json").write_text(text)
    run = entitykit("check", "--fixtures", tmp_path, "--case", "identity/my-refs")
    assert run.ids("passed") == ["identity/my-refs/first", "identity/my-refs/tenth"]


def test_deviations_name_real_requirements():
    known = {name for profile in PROFILES for name in spec.requirements(profile)}
    named = set(re.findall(r"\b(?:ID|IW|RS|TR|RES|TF|AV|BL)-[A-Z0-9-]+\b", (SPEC / "deviations.md").read_text()))
    assert named and named <= known


@each_profile
def test_loading_cases_imports_nothing_heavy(profile):
    """Only `fuzzing`, a module or a package, may import Hypothesis."""
    script = f"import sys; from entitykit.cases import loading; loading.bundled({profile!r}); print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {"hypothesis", "jsonschema", "jinja2", "pytest"}.isdisjoint(imported.split())
