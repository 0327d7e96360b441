"""A copy of the reference with some files changed, as a target for the runner."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import entitykit_ref
from entitykit.wire.target import Target

REFERENCE = Path(entitykit_ref.__file__).parent

# The limit on memory stops a mutant that allocates without end.
_START = """\
import os, resource, sys
os.chdir(sys.argv[1])
resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
sys.path[0] = sys.argv[1]
{prologue}
from entitykit.serve.reference import main
main()
"""


@contextmanager
def patched(sources: Mapping[str, str], prologue: str = "") -> Iterator[Target]:
    """`sources` maps paths under `entitykit_ref` to their new text."""
    with tempfile.TemporaryDirectory(prefix="entitykit-patched-") as directory:
        copy = shutil.copytree(REFERENCE, Path(directory, REFERENCE.name))
        for name, source in sources.items():
            (copy / name).write_text(source, encoding="utf-8")
        command = (sys.executable, "-c", _START.format(prologue=prologue), directory)
        yield Target(command, "a patched reference", ("--", *command))
