"""Where the spec, the schemas and the fixtures are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_IN_WHEEL = _PACKAGE / "_contract"

ROOT = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parents[1]
SPEC = ROOT / "spec"
SCHEMAS = ROOT / "schemas"
FIXTURES = ROOT / "fixtures"

SPEC_VERSIONS = ("1.0", "1.1", "1.2")
SPEC_VERSION = SPEC_VERSIONS[-1]
PROTOCOL_VERSION = 1
SCRATCH_VARIABLE = "ENTITYKIT_SCRATCH"
"""Names a directory for an adapter's own temporary files, which the runner removes even after a kill."""
