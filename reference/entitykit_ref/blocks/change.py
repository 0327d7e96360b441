"""The moves that one write makes inside its transaction."""

from dataclasses import dataclass, field
from uuid import uuid4

from entitykit_ref.blocks.events import Event
from entitykit_ref.blocks.table import Table
from entitykit_ref.blocks.version import Holder, Status, Version, content_hash


@dataclass
class Change:
    table: Table
    now: str
    events: list[Event] = field(default_factory=list)
    """To be sent once the transaction is committed."""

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
