"""The blocks, a version of one, and how a call is refused."""

import hashlib
from typing import Literal, NamedTuple

Status = Literal["proposed", "active", "superseded", "rejected"]

TIERS = {"personality": 1, "reinforcement": 2, "anti_sycophant": 1, "self_improvement": 2, "presence": 1}
KEY_LIST = ", ".join(TIERS)


class Holder(NamedTuple):
    """Whose blocks they are. With a block key, this is a scope. None is an id like any other."""

    agent_id: str
    customer_id: str | None
    user_id: str | None


class Version(NamedTuple):
    version_id: str
    agent_id: str
    customer_id: str | None
    user_id: str | None
    block_key: str
    content: str
    content_hash: str
    parent_version_id: str | None
    status: Status
    date_created: str
    date_updated: str
    rationale: str | None = None
    proposer_agent_id: str | None = None
    consenter_user_id: str | None = None

    @property
    def holder(self) -> Holder:
        return Holder(self.agent_id, self.customer_id, self.user_id)


def content_hash(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()


class BlockRefused(ValueError):
    """Nothing was changed. `code` is one of the spec's refusals, such as `out_of_date`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return ": ".join(self.args)
