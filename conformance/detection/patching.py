"""The reference with some modules changed, as a target for the runner."""

import shlex
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from entitykit.wire import target
from entitykit.wire.target import Target

from .editing import REFERENCE, Sources


@contextmanager
def patched(changed: Sources, adapter: Target | None = None, prologue: str = "") -> Iterator[Target]:
    """`adapter` is a Python adapter that imports the reference, by default the bundled one. `prologue` runs first."""
    with tempfile.TemporaryDirectory(prefix="entitykit-patched-") as directory:
        Path(directory).chmod(0o755)  # A case may start the adapter as another user.
        package = Path(directory, REFERENCE.name)
        package.mkdir()
        (package / "original").symlink_to(REFERENCE)
        overlay = Path(__file__).with_name("overlay.py").read_text()
        (package / "__init__.py").write_text(overlay + prologue)
        for module, source in changed.items():
            home = package if module.startswith(f"{REFERENCE.name}.") else package.parent
            (home / f"{module}.py").write_text(source, encoding="utf-8")
        served = adapter or target.reference()
        # What a faulty adapter writes to a relative path goes away with the directory.
        command = ("sh", "-c", f'cd "$0" && PYTHONPATH="$0" exec {shlex.join(served.command)}', directory)
        yield replace(served, command=command, arguments=served.arguments or ("--", *command))
