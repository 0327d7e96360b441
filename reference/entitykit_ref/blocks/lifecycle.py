"""The writes. Each is one transaction, and answers None when it does not apply to the version that it names."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import NamedTuple
from uuid import uuid4

from entitykit_ref.blocks.store import Table, VersionStore
from entitykit_ref.blocks.version import KEY_LIST, TIERS, BlockRefused, Holder, Status, Version, content_hash
from entitykit_ref.text import is_unicode
from entitykit_ref.times import utc_now

CONSENT_TIER = 1
PREVIEW_LENGTH = 120


class Event(NamedTuple):
    name: str
    data: dict[str, object]


@dataclass
class Change:
    """The moves that one write makes inside its transaction."""

    table: Table
    now: str
    events: list[Event] = field(default_factory=list)

    def add(self, holder: Holder, block_key: str, content: str, status: Status, **credits: str | None) -> Version:
        """A child of the active version. If it is active itself, it takes its parent's place."""
        parent = self.table.active(holder, block_key)
        if parent and status == "active":
            self.move(parent, "superseded")
        version = Version(
            version_id=str(uuid4()),
            agent_id=holder.agent_id,
            customer_id=holder.customer_id,
            user_id=holder.user_id,
            block_key=block_key,
            content=content,
            content_hash=content_hash(content),
            parent_version_id=parent.version_id if parent else None,
            status=status,
            date_created=self.now,
            date_updated=self.now,
            **credits,
        )
        self.table.insert(version)
        return version

    def move(self, version: Version, status: Status) -> Version:
        moved = version._replace(status=status, date_updated=self.now)
        self.table.update(moved)
        return moved

    def announce(self, name: str, version: Version, **details: object) -> None:
        """The event is sent once the transaction is committed."""
        common = {field: getattr(version, field) for field in ("agent_id", "version_id", "block_key", "user_id")}
        self.events.append(Event(name, common | details))


class Proposal(NamedTuple):
    version: Version
    is_new: bool
    """False when the content was already active, so that nothing was written."""


@dataclass(frozen=True)
class Lifecycle:
    store: VersionStore
    listener: Callable[[Event], object] | None = None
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
        check_text("" if rationale is None else rationale)
        with self._change() as change:
            active = change.table.active(holder, block_key)
            if active and active.content == content:
                return Proposal(active, is_new=False)
            credits = {"rationale": rationale, "proposer_agent_id": proposer_agent_id}
            if TIERS[block_key] == CONSENT_TIER:
                version = change.add(holder, block_key, content, "proposed", **credits)
                change.announce("identity_proposed", version, rationale_preview=(rationale or "")[:PREVIEW_LENGTH])
            else:
                version = change.add(holder, block_key, content, "active", **credits)
                change.announce("identity_applied", version, auto_applied=True)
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
            change.announce("identity_consented", version, user_id=consenter_user_id)
            change.announce("identity_applied", version, auto_applied=False)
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
    change.announce("identity_restored", copy, target_version_id=target.version_id)
    return copy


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
