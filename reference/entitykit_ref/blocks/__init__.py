"""Versioned identity blocks (`spec/blocks.md`), stored in SQLite."""

from entitykit_ref.blocks.errors import BlockRefused
from entitykit_ref.blocks.events import Event
from entitykit_ref.blocks.keys import TIERS
from entitykit_ref.blocks.lifecycle import Lifecycle, Proposal
from entitykit_ref.blocks.store import VersionStore
from entitykit_ref.blocks.tool import TOOL, identity_propose
from entitykit_ref.blocks.version import Holder, Version, content_hash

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
