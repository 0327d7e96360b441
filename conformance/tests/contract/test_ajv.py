"""Every schema gives the same verdict on every fixture in jsonschema and in Ajv."""

import json
import subprocess
from contextlib import suppress

import pytest

from entitykit.cases import files, loading
from entitykit.cases.steps import flatten
from entitykit.cases.templates import BadCase, MissingPart, Scope
from entitykit.contract import FIXTURES, SCHEMAS
from entitykit.contract.schemas import BASE, validator
from entitykit.profiles import PROFILES
from harness.support import ROOT, missing, program
from harness.traffic import exchanges, method_schemas

AJV = ROOT / "conformance" / "tests" / "ajv"
NAMES = sorted(path.relative_to(SCHEMAS).as_posix() for path in SCHEMAS.rglob("*.json"))


def ajv_verdicts(checks):
    if not (AJV / "node_modules").is_dir():
        missing("Ajv: run `npm install --no-package-lock` in conformance/tests/ajv")
    schemas = {BASE + name: json.loads((SCHEMAS / name).read_text()) for name in NAMES}
    job = json.dumps({"schemas": schemas, "checks": [[BASE + name, value] for name, value in checks]})
    done = subprocess.run([program("node"), AJV / "verdicts.mjs"], input=job, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)


def written_values(case):
    """Each JSON value that a case writes into a file."""
    scope = Scope(case.run.values, lambda: "/home")
    for step in flatten(case.run.steps, scope):
        with suppress(BadCase, MissingPart):
            for content in scope.data(step.get("write", {})).values():
                with suppress(BadCase):
                    yield from files.parse_lines(files.content_bytes(content)[:20_000] + b"\n")[:10]


def distinct(values):
    texts = dict.fromkeys(json.dumps(value) for value in values)
    return [json.loads(text) for text in texts if "Infinity" not in text]


@pytest.mark.slow
@pytest.mark.parametrize("profile", PROFILES)
def test_both_validators_agree(profile):
    documents = [json.loads(path.read_text()) for path in (FIXTURES / profile).glob("*.json")]
    stored = [value for case in loading.bundled(profile) if case.source for value in written_values(case)]
    spoken = [value for *_, each in exchanges(profile) for value in (each.get("result"), *each["params"].values())]
    objects = distinct(value for value in (*stored, *spoken) if isinstance(value, dict))
    own = [name for name in NAMES if name.startswith(f"{profile}/") and not name.endswith("methods.json")]
    checks = [(name, document) for name in NAMES for document in documents]
    checks += [(name, value) for name in own for value in objects]
    checks += [(method_schemas()[method], exchange) for _, method, exchange in exchanges(profile)]
    ours = [validator(name).is_valid(value) for name, value in checks]
    assert [check for check, a, b in zip(checks, ours, ajv_verdicts(checks), strict=True) if a != b][:3] == []
    assert True in ours and False in ours


@pytest.mark.parametrize("name", NAMES)
def test_each_schema_is_valid(name):
    validator(name).check_schema(json.loads((SCHEMAS / name).read_text()))
