"""Run stores, ledgers and session attribution: the `run-store` profile, under upstream's names."""

from entitykit_ref.run_store.attribution import (
    SessionAttributionError,
    anchored_vars,
    resolve_discussion_root,
    session_attribution,
    store_session_kinds,
)
from entitykit_ref.run_store.database import SqliteDatabase
from entitykit_ref.run_store.index import (
    automation_index_fields,
    filter_values,
    index_row,
    is_turn_root,
    latest_occurrence_of,
    row_matches,
    workspace_index_fields,
)
from entitykit_ref.run_store.ledger import ObservableLedgerStore, SqliteLedgerStore, open_ledger
from entitykit_ref.run_store.models import (
    IdentityConflict,
    RunIdentityConflict,
    RunState,
    RunStatus,
    StepRecord,
    StepStatus,
    WaitReason,
    WaitState,
    require_create_if_absent,
    run_from_dict,
    store_supports_create_if_absent,
    verify_run_identity,
)
from entitykit_ref.run_store.runs import SqliteRunStore, open_run_store
from entitykit_ref.run_store.tokens import record_tokens, usage_tokens

__all__ = [
    "IdentityConflict",
    "ObservableLedgerStore",
    "RunIdentityConflict",
    "RunState",
    "RunStatus",
    "SessionAttributionError",
    "SqliteDatabase",
    "SqliteLedgerStore",
    "SqliteRunStore",
    "StepRecord",
    "StepStatus",
    "WaitReason",
    "WaitState",
    "anchored_vars",
    "automation_index_fields",
    "filter_values",
    "index_row",
    "is_turn_root",
    "latest_occurrence_of",
    "open_ledger",
    "open_run_store",
    "record_tokens",
    "require_create_if_absent",
    "resolve_discussion_root",
    "row_matches",
    "run_from_dict",
    "session_attribution",
    "store_session_kinds",
    "store_supports_create_if_absent",
    "usage_tokens",
    "verify_run_identity",
    "workspace_index_fields",
]
