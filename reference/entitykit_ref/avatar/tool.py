"""The tool's one entry point."""

from collections.abc import Mapping
from typing import Any

from entitykit_ref.avatar.answers import Answer, Refused, error
from entitykit_ref.avatar.envelope import check_envelope
from entitykit_ref.avatar.host import Host
from entitykit_ref.avatar.manual import show_manual
from entitykit_ref.avatar.settings import show_settings
from entitykit_ref.avatar.spawn import spawn


def handle(host: Host, call: Mapping[str, Any]) -> Answer:
    """Answer one call of the model's. A failure is an answer like any other."""
    try:
        check_envelope(call)
        if call["action"] == "manual":
            return show_manual(host.manual)
        if call["action"] == "settings":
            return show_settings(host.settings)
        return spawn(host, call["input"], call["reasoning"])
    except Refused as refused:
        return refused.answer
    except Exception as problem:  # The disk, the launch or the host's own `admit` failed.
        return error("spawn_failed", f"the spawn failed: {problem}")
