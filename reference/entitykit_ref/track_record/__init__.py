"""Track record, reputation and acquaintances: the `track-record` profile, under upstream's names."""

from entitykit_ref.track_record.acquaintances import (
    NOT_COUNTED_NO_ACTOR,
    NOT_COUNTED_NO_NAMESPACE,
    NOT_COUNTED_OTHER_NAMESPACE,
    Acquaintance,
    Acquaintances,
)
from entitykit_ref.track_record.answers import (
    entity_acquaintances,
    entity_track_record,
    session_acquaintances,
    session_track_record,
)
from entitykit_ref.track_record.files import (
    TASK_INBOX_KIND,
    WORK_ORDER_ARCHIVE_FILENAME,
    WORK_ORDER_KIND,
    read_task_events,
    read_work_order_verdicts,
)
from entitykit_ref.track_record.record import (
    COMPLETION_RATE_ONLY,
    EVIDENCE_WINDOW,
    FEEDBACK_SIGNALS,
    SIGNALS,
    OutcomeEvidence,
    TaskKindRecord,
    TrackRecord,
)
from entitykit_ref.track_record.reputation import Reputation, TrustCell, compute_reputation, trust_of
from entitykit_ref.track_record.runs import COUNTED_ORIGIN_KINDS, has_counted_origin, is_counted_candidate, task_kind_of
from entitykit_ref.track_record.subject import read_manifest
from entitykit_ref.track_record.tokens import TokenCounts, ledger_token_counts, token_counts_of_records
from entitykit_ref.track_record.values import TrackRecordError

__all__ = [
    "COMPLETION_RATE_ONLY",
    "COUNTED_ORIGIN_KINDS",
    "EVIDENCE_WINDOW",
    "FEEDBACK_SIGNALS",
    "NOT_COUNTED_NO_ACTOR",
    "NOT_COUNTED_NO_NAMESPACE",
    "NOT_COUNTED_OTHER_NAMESPACE",
    "SIGNALS",
    "TASK_INBOX_KIND",
    "WORK_ORDER_ARCHIVE_FILENAME",
    "WORK_ORDER_KIND",
    "Acquaintance",
    "Acquaintances",
    "OutcomeEvidence",
    "Reputation",
    "TaskKindRecord",
    "TokenCounts",
    "TrackRecord",
    "TrackRecordError",
    "TrustCell",
    "compute_reputation",
    "entity_acquaintances",
    "entity_track_record",
    "has_counted_origin",
    "is_counted_candidate",
    "ledger_token_counts",
    "read_manifest",
    "read_task_events",
    "read_work_order_verdicts",
    "session_acquaintances",
    "session_track_record",
    "task_kind_of",
    "token_counts_of_records",
    "trust_of",
]
