"""The spec's store as a list of versions: what each write must answer, and what each read must then give."""

import hashlib
from collections.abc import Sequence
from typing import Any

from entitykit.cases.matching import Difference, has, render
from entitykit.cases.trial import Call, Failure, Peer, expect
from entitykit.profiles.blocks.scope import Scope, Version, version_in

_IDS = ("agent_id", "customer_id", "user_id")
_AT_ONCE = ("reinforcement", "self_improvement")


class Model:
    """Makes writes that must apply. A failure is blamed on the rule of the write or read that shows it."""

    def __init__(self) -> None:
        self._made: list[tuple[Scope, Version]] = []
        self._active: dict[Scope, Version] = {}

    def active(self, scope: Scope) -> Version | None:
        return self._active.get(scope)

    def versions(self, scope: Scope, *statuses: str) -> list[Version]:
        """The first created first."""
        return [each for own, each in self._made if own == scope and (not statuses or each["status"] in statuses)]

    def seed(self, peer: Peer, scope: Scope, content: str, **more: Any) -> Version:
        if active := self.active(scope):
            return self._answered(peer, scope.seed(content), active, [], "BL-SEED-ONCE", more)
        return self._add(peer, scope, scope.seed(content), {"content": content}, [], "BL-SEED", more)

    def propose(self, peer: Peer, scope: Scope, content: str, rationale: str = "why", **more: Any) -> Version:
        call, active, more = scope.propose(content), self.active(scope), {"rationale": rationale, **more}
        if active and active["content"] == content:
            return self._answered(peer, call, active, [], "BL-DEDUP", more)
        fields = {"content": content, "rationale": rationale, "proposer_agent_id": scope.agent_id}
        if scope.block_key in _AT_ONCE:
            return self._add(peer, scope, call, fields, ["identity_applied"], "BL-APPLY", more)
        return self._add(peer, scope, call, fields | {"status": "proposed"}, ["identity_proposed"], "BL-PROPOSE", more)

    def consent(self, peer: Peer, scope: Scope, version: Version) -> Version:
        call = scope.consent(version)
        version |= {"status": "active", "consenter_user_id": call[1]["consenter_user_id"]}
        self._activate(scope, version)
        return self._answered(peer, call, version, ["identity_consented", "identity_applied"], "BL-CONSENT", {})

    def reject(self, peer: Peer, scope: Scope, version: Version) -> Version:
        version["status"] = "rejected"
        return self._answered(peer, scope.reject(version), version, [], "BL-REJECT", {})

    def rollback(self, peer: Peer, scope: Scope, target: Version) -> Version:
        call = scope.rollback(target)
        fields = {"content": target["content"], "rationale": f"rollback to {target['version_id']}"}
        fields["consenter_user_id"] = call[1]["consenter_user_id"]
        return self._add(peer, scope, call, fields, ["identity_restored"], "BL-ROLLBACK", {})

    def check(self, peer: Peer, scope: Scope, when: str) -> None:
        """Make all three reads. `when` completes a sentence."""
        active = self.active(scope)
        expect(peer.call(*scope.active()), active and has(active), f"the active version is wrong {when}", "BL-ACTIVE")
        _expect_listed(
            peer.call(*scope.history()), self.versions(scope)[::-1], f"history is wrong {when}", "BL-HISTORY"
        )
        queue = scope.pending()
        pending = [each for own, each in self._made if each["status"] == "proposed" and own.pending() == queue]
        _expect_listed(peer.call(*queue), pending, f"queue is wrong {when}", "BL-PENDING")

    def _add(
        self, peer: Peer, scope: Scope, call: Call, fields: Version, events: list[str], rule: str, more: dict[str, Any]
    ) -> Version:
        parent = self.active(scope)
        version = {
            **{name: getattr(scope, name) for name in (*_IDS, "block_key")},
            **dict.fromkeys(("rationale", "proposer_agent_id", "consenter_user_id")),
            "content_hash": hashlib.sha256(fields["content"].encode()).hexdigest(),
            "parent_version_id": parent and parent["version_id"],
            "status": "active",
            **fields,
        }
        self._made.append((scope, self._answered(peer, call, version, events, rule, more)))
        if version["status"] == "active":
            self._activate(scope, version)
        return version

    def _activate(self, scope: Scope, version: Version) -> None:
        self._active.get(scope, {})["status"] = "superseded"
        self._active[scope] = version

    def _answered(
        self, peer: Peer, call: Call, version: Version, events: list[str], rule: str, more: dict[str, Any]
    ) -> Version:
        result = peer.call(call[0], call[1] | more)
        expect(result, has({"version": has(version)}), f"`{call[0]}` answered the wrong version", rule)
        version["version_id"] = version_in(result)["version_id"]
        data = has({name: version[name] for name in ("agent_id", "version_id", "block_key")})
        sent = [has({"name": name, "data": data}) for name in events]
        expect(result["events"], sent, f"`{call[0]}` sent the wrong events", "BL-EVENTS" if events else "BL-SILENT")
        return version


def _expect_listed(listed: Sequence[Version], expected: Sequence[Version], message: str, rule: str) -> None:
    """Versions of one instant may come in any order: BL-TIES has its own case."""
    by_id = {version["version_id"]: version for version in listed}
    missing = [version["content"][:40] for version in expected if version["version_id"] not in by_id]
    if missing or len(listed) != len(expected):
        found = [Difference("versions", f"{len(expected):,}", f"{len(listed):,}, without {render(missing[:5])}")]
        raise Failure(f"the {message}", found, requirement=rule)
    for version in expected:
        if not version.items() <= by_id[version["version_id"]].items():
            expect(by_id[version["version_id"]], has(version), f"the {message}", rule)
    times = [by_id[version["version_id"]]["date_created"] for version in expected]
    expect([version["date_created"] for version in listed], times, f"the {message}: it is out of order", rule)
