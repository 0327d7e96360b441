"""What a write refuses before it looks at the store."""

from entitykit_ref.blocks.errors import BlockRefused
from entitykit_ref.blocks.keys import KEY_LIST, TIERS
from entitykit_ref.blocks.version import Holder
from entitykit_ref.text import is_unicode


def check_caller(holder: Holder, caller_agent_id: str) -> None:
    if caller_agent_id != holder.agent_id:
        raise BlockRefused("access_denied", f"only the agent {holder.agent_id} may change its blocks")


def check_key(block_key: str) -> None:
    if block_key not in TIERS:
        raise BlockRefused("unknown_block", f"the key {block_key!r} is none of {KEY_LIST}")


def check_text(text: str) -> None:
    if not is_unicode(text) or "\0" in text:
        raise BlockRefused("bad_text", "content and rationale must be text with no U+0000 and no lone surrogate")


def check_consenter(holder: Holder, consenter_user_id: str) -> None:
    if consenter_user_id in (None, holder.agent_id):
        raise BlockRefused("bad_consenter", "the consenter must be a user, and not the agent itself")
