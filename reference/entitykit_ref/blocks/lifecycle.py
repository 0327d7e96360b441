"""The writes. Each is one transaction, and answers None when it does not apply to the version that it names."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import NamedTuple

from entitykit_ref.blocks import events
from entitykit_ref.blocks.change import Change
from entitykit_ref.blocks.checks import check_caller, check_consenter, check_key, check_text
from entitykit_ref.blocks.errors import BlockRefused
from entitykit_ref.blocks.keys import needs_consent
from entitykit_ref.blocks.store import VersionStore
from entitykit_ref.blocks.version import Holder, Status, Version
from entitykit_ref.times import utc_now


class Proposal(NamedTuple):
    version: Version
    is_new: bool
    """False when the content was already active, so that nothing was written."""


@dataclass(frozen=True)
class Lifecycle:
    store: VersionStore
    listener: Callable[[events.Event], object] | None = None
    clock: Callable[[], datetime] = utc_now

    def seed_active(self, holder: Holder, block_key: str, content: str) -> Version:
        """Import existing text as a block's first active version, unless it has one."""
        check_key(block_key)
        check_text(content)
        with self._change() as change:
            return change.table.active(holder, block_key) or change.add(holder, block_key, content, "active")

    def propose(
        self,
        holder: Holder,
        block_key: str,
        content: str,
        rationale: str | None,
        *,
        proposer_agent_id: str,
        caller_agent_id: str,
    ) -> Proposal:
        """Queue new text for a tier-1 block, or apply it to a tier-2 block at once."""
        check_caller(holder, caller_agent_id)
        check_key(block_key)
        check_text(content)
        if rationale is not None:
            check_text(rationale)
        with self._change() as change:
            active = change.table.active(holder, block_key)
            if active and active.content == content:
                return Proposal(active, is_new=False)
            status: Status = "proposed" if needs_consent(block_key) else "active"
            version = change.add(
                holder, block_key, content, status, rationale=rationale, proposer_agent_id=proposer_agent_id
            )
            change.events.append(events.proposed(version) if status == "proposed" else events.applied(version))
            return Proposal(version, is_new=True)

    def consent(
        self, holder: Holder, version_id: str, *, consenter_user_id: str, caller_agent_id: str
    ) -> Version | None:
        """Make a proposal active, unless its block has changed since it was made."""
        check_caller(holder, caller_agent_id)
        check_consenter(holder, consenter_user_id)
        with self._change() as change:
            proposal = change.table.find(holder, version_id)
            if not proposal or proposal.status != "proposed":
                return None
            if active := change.table.active(holder, proposal.block_key):
                if active.version_id != proposal.parent_version_id:
                    raise BlockRefused("out_of_date", "the block has changed since this was proposed; reject it")
                change.move(active, "superseded")
            version = change.move(proposal._replace(consenter_user_id=consenter_user_id), "active")
            change.events += [events.consented(version), events.applied(version)]
            return version

    def reject(self, holder: Holder, version_id: str, *, caller_agent_id: str) -> Version | None:
        check_caller(holder, caller_agent_id)
        with self._change() as change:
            proposal = change.table.find(holder, version_id)
            return change.move(proposal, "rejected") if proposal and proposal.status == "proposed" else None

    def rollback(
        self, holder: Holder, target_version_id: str, *, consenter_user_id: str, caller_agent_id: str
    ) -> Version | None:
        """Bring back, as a new version, the text of one that was once active."""
        check_caller(holder, caller_agent_id)
        check_consenter(holder, consenter_user_id)
        with self._change() as change:
            return _restore(change, change.table.find(holder, target_version_id), consenter_user_id)

    def veto(self, holder: Holder, version_id: str, *, consenter_user_id: str, caller_agent_id: str) -> Version | None:
        """Undo a change that took effect without consent, by a rollback to its parent."""
        check_caller(holder, caller_agent_id)
        check_consenter(holder, consenter_user_id)
        with self._change() as change:
            vetoed = change.table.find(holder, version_id)
            if not vetoed or vetoed.status != "active" or vetoed.consenter_user_id is not None:
                return None
            return _restore(change, change.table.find(holder, vetoed.parent_version_id), consenter_user_id)

    @contextmanager
    def _change(self) -> Iterator[Change]:
        with self.store.transaction() as table:
            change = Change(table, self.clock().astimezone(timezone.utc).isoformat())
            yield change
        if self.listener:
            for event in change.events:
                self.listener(event)


def _restore(change: Change, target: Version | None, consenter_user_id: str) -> Version | None:
    if not target or target.status not in ("active", "superseded"):
        return None
    credits = {"rationale": f"rollback to {target.version_id}", "consenter_user_id": consenter_user_id}
    copy = change.add(target.holder, target.block_key, target.content, "active", **credits)
    change.events.append(events.restored(copy, target))
    return copy
