"""Versioned identity blocks (`spec/blocks.md`), stored in SQLite."""

from entitykit_ref.blocks.lifecycle import Event, Lifecycle, Proposal
from entitykit_ref.blocks.store import VersionStore
from entitykit_ref.blocks.tool import TOOL, identity_propose
from entitykit_ref.blocks.version import TIERS, BlockRefused, Holder, Version, content_hash

__all__ = [
    "TIERS",
    "TOOL",
    "BlockRefused",
    "Event",
    "Holder",
    "Lifecycle",
    "Proposal",
    "Version",
    "VersionStore",
    "content_hash",
    "identity_propose",
]
