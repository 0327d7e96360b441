"""`identity_propose`, the one tool that an agent gets. Deciding on a proposal is the user's business."""

from collections.abc import Mapping
from typing import Any

from entitykit_ref.blocks.lifecycle import Lifecycle
from entitykit_ref.blocks.version import KEY_LIST, TIERS, BlockRefused, Holder

_ARGUMENTS = ("block_key", "content", "rationale")

TOOL = {
    "name": "identity_propose",
    "description": f"Ask to replace the whole text of one of your identity blocks, and say why. Blocks: {KEY_LIST}.",
    "input_schema": {
        "type": "object",
        "properties": {name: {"type": "string"} for name in _ARGUMENTS},
        "required": list(_ARGUMENTS),
    },
}


def identity_propose(lifecycle: Lifecycle, holder: Holder, arguments: Mapping[str, Any]) -> str:
    """The answer for the model. `holder` comes from the host, and only `arguments` from the model."""
    if not all(isinstance(arguments.get(name), str) for name in _ARGUMENTS):
        raise BlockRefused("bad_arguments", "block_key, content and rationale must all be given, as strings")
    block_key, content, rationale = (arguments[name] for name in _ARGUMENTS)
    if block_key not in TIERS:
        return f"Unknown block_key {block_key!r}. The blocks are: {KEY_LIST}."
    version, is_new = lifecycle.propose(
        holder, block_key, content, rationale, proposer_agent_id=holder.agent_id, caller_agent_id=holder.agent_id
    )
    cited = f"{block_key} [version:{version.version_id}]"
    if not is_new:
        return f"Unchanged: {cited} already has this text."
    if version.status == "proposed":
        return f"Proposed {cited}. Nothing changes until the user consents."
    return f"Updated {cited}. The change is in effect, and the user may undo it."
