"""Where the spec, the schemas and the fixtures are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_IN_WHEEL = _PACKAGE / "_contract"

ROOT = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parents[1]
SPEC = ROOT / "spec"
SCHEMAS = ROOT / "schemas"
FIXTURES = ROOT / "fixtures"

SPEC_VERSIONS = ("1.0", "1.1")
SPEC_VERSION = SPEC_VERSIONS[-1]
PROTOCOL_VERSION = 1
PROFILES = (
    "identity",
    "identity-write",
    "run-store",
    "track-record",
    "residency",
    "tool-failure",
    "avatar",
    "blocks",
)


def module_name(profile: str) -> str:
    """The name of a profile's module under `entitykit.profiles` and `entitykit.adapters`."""
    return profile.replace("-", "_")
