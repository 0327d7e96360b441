"""The residency reference with a real model: `pytest -m model`."""

import json
import subprocess
import venv
from pathlib import Path

import pytest

from harness.support import ROOT

pytestmark = pytest.mark.model

TORCH = "torch==2.13.0"
WEIGHTS_MIB = 312  # distilgpt2 has 81.9 million parameters of four bytes.


@pytest.fixture(scope="module")
def python():
    """An environment with the `transformers` extra. pip builds it, so that a CPU wheel in pip's settings is used."""
    home = ROOT / ".cache" / "environments" / "transformers"
    interpreter = home / "bin" / "python"
    if not interpreter.exists():
        venv.create(home, clear=True, symlinks=True, with_pip=True)
    subprocess.run([interpreter, "-m", "pip", "install", "-q", TORCH, "-e", f"{ROOT}[transformers]"], check=True)
    return interpreter


@pytest.fixture(scope="module")
def cycles(python):
    script = Path(__file__).with_name("transformers_cycle.py")
    done = subprocess.run([python, script], capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)


def test_it_generates_and_does_so_again_after_each_unload(cycles):
    assert [cycle["text"] for cycle in cycles] == [" the capital of the French Republic."] * 3


def test_it_idles_out(cycles):
    assert [(cycle["used"]["resident"], cycle["idle"]["resident"]) for cycle in cycles] == [(True, False)] * 3


def test_its_memory_comes_back(cycles):
    assert min(cycle["used"]["mib"] - cycle["idle"]["mib"] for cycle in cycles) > WEIGHTS_MIB / 2
    assert cycles[-1]["idle"]["mib"] - cycles[0]["idle"]["mib"] < WEIGHTS_MIB / 4


def test_the_reference_imports_torch_only_for_this_backend(python):
    code = "import sys, entitykit_ref.residency; assert not {'torch', 'transformers'} & set(sys.modules)"
    subprocess.run([python, "-c", code], check=True)
