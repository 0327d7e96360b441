"""What an audit finds, as `schemas/run-store/audit.json` describes it."""

from typing import Any, Literal

from msgspec import Struct

Row = dict[str, Any]
Code = Literal[
    "wrong-row", "stale-row", "wrong-kinds", "no-row", "no-run", "unreadable", "two-rows", "broken-discussion", "capped"
]
Risk = Literal["starts as a chat", "refused", "wrong kind", "wrong history"]
RISKS: dict[Risk, str] = {
    "starts as a chat": "The discussion's next turn may write to the automation's workspace.",
    "refused": "No new turn can start in the session.",
    "wrong kind": "The session is taken for another kind, or, from AbstractRuntime 0.18.0 on, refused if it has none.",
    "wrong history": "Its history, or a list of runs or automations, has wrong entries or lacks some.",
}
"""The worst first."""


class Problem(Struct, gc=False):
    code: Code
    run_id: str | None = None
    session_id: str | None = None
    found: Row = {}
    """The row's values for the columns in `right`, but for those that it lacks."""
    right: Row = {}
    detail: str = ""


class SessionAtRisk(Struct):
    session_id: str
    risk: Risk
    kind: str
    """What its runs say that it is."""
    cause: str
    updated_at: str


class Audit(Struct, kw_only=True):
    format: int = 1
    store: str
    directory: str | None
    runs: int
    sessions: int
    not_checked: list[str]
    sessions_at_risk: list[SessionAtRisk]
    problems: list[Problem]
