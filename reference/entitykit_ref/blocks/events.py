"""What listeners are told, once a change is committed."""

from typing import NamedTuple

from entitykit_ref.blocks.version import Version

PREVIEW_LENGTH = 120


class Event(NamedTuple):
    name: str
    data: dict[str, object]


def proposed(version: Version) -> Event:
    return _about(version, "identity_proposed", rationale_preview=(version.rationale or "")[:PREVIEW_LENGTH])


def consented(version: Version) -> Event:
    return _about(version, "identity_consented", user_id=version.consenter_user_id)


def applied(version: Version) -> Event:
    return _about(version, "identity_applied", auto_applied=version.consenter_user_id is None)


def restored(version: Version, target: Version) -> Event:
    return _about(version, "identity_restored", target_version_id=target.version_id)


def _about(version: Version, name: str, **details: object) -> Event:
    common = {
        "agent_id": version.agent_id,
        "version_id": version.version_id,
        "block_key": version.block_key,
        "user_id": version.user_id,
    }
    return Event(name, common | details)
