"""An entity's look and voice: the `identity` and `identity-write` profiles, under upstream's names."""

from importlib import import_module
from typing import Any

from entitykit_ref.identity.biography import (
    BIOGRAPHY_FILENAME,
    IDENTITY_CHANGED_MARKER,
    identity_at_rev,
    life_sleep_stats,
)
from entitykit_ref.identity.cue import identity_change_cue
from entitykit_ref.identity.default import DEFAULT_LIGHTNESS, DEFAULT_SATURATION, DEFAULT_STYLE_POOL, default_identity
from entitykit_ref.identity.fingerprint import IdentityFingerprint, identity_fingerprint
from entitykit_ref.identity.prelude import compose_prelude, visit_identity_since
from entitykit_ref.identity.reading import IDENTITY_FILENAME, IDENTITY_MAX_BYTES, read_identity
from entitykit_ref.identity.record import (
    AVATAR_SOURCES,
    IDENTITY_SCHEMA_VERSION,
    AvatarChoice,
    DigitalIdentity,
    IdentityInvalid,
    IdentityUnreadable,
    VoiceChoice,
)
from entitykit_ref.identity.refs import (
    IDENTITY_REF_KEY,
    IdentityRef,
    identity_ref,
    parse_identity_ref,
    read_run_identity_ref,
    stamp_run_identity_ref,
)
from entitykit_ref.identity.writing import (
    IDENTITY_LOCK_FILENAME,
    RECORDED_DEFAULT_CAUSE,
    record_default_identity,
    write_identity,
)

__all__ = [
    "AVATAR_SOURCES",
    "BIOGRAPHY_FILENAME",
    "DEFAULT_LIGHTNESS",
    "DEFAULT_SATURATION",
    "DEFAULT_STYLE_POOL",
    "IDENTITY_CHANGED_MARKER",
    "IDENTITY_FILENAME",
    "IDENTITY_LOCK_FILENAME",
    "IDENTITY_MAX_BYTES",
    "IDENTITY_REF_KEY",
    "IDENTITY_SCHEMA_VERSION",
    "RECORDED_DEFAULT_CAUSE",
    "AvatarChoice",
    "DigitalIdentity",
    "IdentityFingerprint",
    "IdentityInvalid",
    "IdentityRef",
    "IdentityUnreadable",
    "VoiceChoice",
    "compose_prelude",
    "default_identity",
    "identity_at_rev",
    "identity_change_cue",
    "identity_fingerprint",
    "identity_ref",
    "life_sleep_stats",
    "parse_identity_ref",
    "read_identity",
    "read_run_identity_ref",
    "record_default_identity",
    "stamp_run_identity_ref",
    "visit_identity_since",
    "write_identity",
]


def __getattr__(name: str) -> Any:
    """The track record's names, which upstream has here too. `import *` leaves them out."""
    if not name.startswith("_") and name in (track_record := import_module("entitykit_ref.track_record")).__all__:
        return getattr(track_record, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
