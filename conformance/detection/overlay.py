"""Stands in for `entitykit_ref/__init__.py` in an adapter: the real package, but for the modules that lie beside it.

The unchanged modules load from where they are, with their bytecode.
"""

import resource
import sys
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path

_HERE = Path(__file__).parent
__path__ = [str((_HERE / "original").readlink())]


class _Changed:
    @staticmethod
    def find_spec(name, path, target=None):
        if f"{name}.py" not in _CHANGED:
            return None
        spec = PathFinder.find_spec(name, path)
        spec.loader = SourceFileLoader(name, f"{_HERE}/{name}.py")
        return spec


_CHANGED = {path.name for path in _HERE.iterdir()}
sys.meta_path.insert(0, _Changed)

# Stops a mutant that allocates without end. macOS refuses such a limit.
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
