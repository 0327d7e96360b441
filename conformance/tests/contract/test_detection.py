"""The fault tables fit the reference. `python -m conformance.detection.faults` runs them."""

import ast
import subprocess
import sys

import pytest

from detection import mutation, patches, syntax
from detection.editing import StaleEdit, reference
from entitykit.contract import spec
from entitykit.fuzz.campaign import Campaign
from entitykit.profiles import PROFILES
from entitykit.wire import target

each_profile = pytest.mark.parametrize("profile", PROFILES)


@pytest.fixture(scope="module")
def formattings(tmp_path_factory):
    """The reference as it is, as `ast.unparse` prints it, and as ruff does with other settings."""
    directory = tmp_path_factory.mktemp("formatted")
    for module, source in reference().items():
        (directory / f"{module}.py").write_text(source, encoding="utf-8")
    settings = ["--isolated", "--no-cache", "--line-length", "60", "--config", "format.quote-style='single'"]
    subprocess.run([sys.executable, "-m", "ruff", "format", "-q", *settings, directory], check=True)
    return {
        "unparsed": {module: ast.unparse(ast.parse(source)) for module, source in reference().items()},
        "narrow": {module: (directory / f"{module}.py").read_text(encoding="utf-8") for module in reference()},
    }


def stale(profile, sources=None):
    listed, messages = patches.of(profile), []
    for patch in (*listed.faults, *listed.variants):
        try:
            patch.changes(profile, sources and {name: sources.get(name, own) for name, own in patch.sources().items()})
        except StaleEdit as error:
            messages.append(str(error))
    return messages


@each_profile
def test_every_edit_applies(profile):
    assert stale(profile) == []


@pytest.mark.slow
@each_profile
@pytest.mark.parametrize("formatting", ["unparsed", "narrow"])
def test_every_edit_applies_in_another_formatting(profile, formatting, formattings):
    assert formattings[formatting] != reference()
    assert stale(profile, formattings[formatting]) == []


def test_no_formatting_changes_the_trees_that_edits_see(formattings):
    def trees(sources):
        return {module: ast.dump(syntax.parse(source)) for module, source in sources.items()}

    assert trees(reference()) == trees(formattings["unparsed"]) == trees(formattings["narrow"])


@each_profile
def test_every_must_has_a_fault_and_every_fault_a_known_requirement(profile):
    requirements = spec.requirements(profile)
    proven = {fault.requirement for fault in patches.of(profile).faults}
    assert [name for name, each in requirements.items() if each.level == "MUST" and name not in proven] == []
    assert proven <= set(requirements)


@pytest.mark.slow
@each_profile
def test_no_fault_merely_repeats_a_mutant(profile):
    assert [fault.name for fault in mutation.repeats(profile, patches.of(profile).faults)] == []


@pytest.mark.slow
@each_profile
def test_every_listed_equivalent_is_a_mutant(profile):
    keys = {mutation.comparable(mutant.key) for mutant in mutation.mutants(profile)}
    assert sorted(mutation.equivalents(profile) - keys) == []


@pytest.mark.slow
@each_profile
def test_the_fuzzer_finds_no_fault_in_the_reference(profile):
    campaign = Campaign(target.reference(), [profile], seed=1, seconds=2)
    campaign.run()
    assert campaign.tried and campaign.finding is None
