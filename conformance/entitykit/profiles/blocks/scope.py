"""The requests that address one scope."""

from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from entitykit.cases.matching import has, of_type
from entitykit.cases.trial import Call, Peer, Trial, expect

AGENT = "aaaaaaaa-0000-4000-8000-000000000001"
CUSTOMER = "cccccccc-0000-4000-8000-000000000001"
USER = "eeeeeeee-0000-4000-8000-000000000001"
TIER_1, TIER_2 = "personality", "reinforcement"

Version = dict[str, Any]


@dataclass(frozen=True)
class Scope:
    home: str
    agent_id: str
    customer_id: str | None
    user_id: str | None
    block_key: str

    @classmethod
    def new(
        cls, trial: Trial, block_key: str, customer_id: str | None = CUSTOMER, user_id: str | None = USER
    ) -> "Scope":
        """An empty scope in the case's store."""
        return cls(str(trial.home.path), str(uuid4()), customer_id, user_id, block_key)

    def seed(self, content: str = "base") -> Call:
        return self._call("seed_active", block_key=self.block_key, content=content)

    def propose(self, content: str) -> Call:
        text = {"block_key": self.block_key, "content": content, "rationale": "why"}
        return self._by_owner("propose", **text, proposer_agent_id=self.agent_id)

    def consent(self, version: Version) -> Call:
        return self._by_owner("consent", version_id=version["version_id"], consenter_user_id=USER)

    def reject(self, version: Version) -> Call:
        return self._by_owner("reject", version_id=version["version_id"])

    def rollback(self, version: Version) -> Call:
        return self._by_owner("rollback", target_version_id=version["version_id"], consenter_user_id=USER)

    def veto(self, version: Version) -> Call:
        return self._by_owner("veto", version_id=version["version_id"], consenter_user_id=USER)

    def active(self) -> Call:
        return self._call("resolve_active", block_key=self.block_key)

    def history(self) -> Call:
        return self._call("find_versions_for_block", block_key=self.block_key)

    def pending(self) -> Call:
        return "blocks.find_pending", {"home": self.home, "agent_id": self.agent_id, "user_id": self.user_id}

    def _by_owner(self, method: str, **params: Any) -> Call:
        return self._call(method, **params, caller_agent_id=self.agent_id)

    def _call(self, method: str, **params: Any) -> Call:
        ids = {"agent_id": self.agent_id, "customer_id": self.customer_id, "user_id": self.user_id}
        return f"blocks.{method}", {"home": self.home, **ids, **params}


def version_in(result: Any) -> Version:
    """The version in the result of a write that had to apply."""
    expect(result, has({"version": has({"version_id": of_type("string")})}), "a write did not answer a version")
    version: Version = result["version"]
    return version


def write(peer: Peer, call: Call) -> Version:
    return version_in(peer.call(*call))
