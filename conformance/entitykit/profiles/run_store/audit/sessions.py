"""What becomes of a session's next turn."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from entitykit.profiles.run_store.audit.model import Problem, Risk
from entitykit.profiles.run_store.audit.reader import Reader
from entitykit.serve.server import describe

_PRECEDENCE = ("discussion", "automation", "occurrence", "chat")


class Member(NamedTuple):
    """What matters of a discussion's run, without its payload."""

    root_id: str | None
    unfit: str
    """Why it could not be the root."""

    @classmethod
    def of(cls, run: Any) -> "Member":
        note = run.vars["_meta"]["discussion"]
        root_id, unfit = note.get("discussion_root_run_id"), ""
        if run.parent_run_id:
            unfit = "has a parent"
        elif "seed_messages" not in note:
            unfit = "has no seed_messages"
        elif not str(run.vars.get("workspace_root") or "").strip():
            unfit = "has no workspace_root"
        return cls(root_id.strip() if isinstance(root_id, str) else None, unfit)


class Session:
    __slots__ = ("answer", "kinds", "listed_members", "members", "row_kinds", "updated_at")

    def __init__(self) -> None:
        self.kinds: set[Any] = set()
        self.members: dict[str, Member] = {}
        """These two go by the runs, and the next two by the index."""
        self.row_kinds: set[Any] = set()
        self.listed_members: list[str] = []
        self.answer: set[Any] | str = self.row_kinds
        """The kinds that the runtime is given, or what went wrong in asking for them."""
        self.updated_at = ""

    @property
    def kind(self) -> str:
        return _kind(self.kinds) or "unknown"

    def examine(self, session_id: str, reader: Reader) -> Iterator[Problem]:
        """The problems of the session as a whole. Kinds that only repeat wrong rows are not one more."""
        if self.members and (flaw := _flaw(self.members, self.members)):
            yield Problem("broken-discussion", session_id=session_id, detail=flaw)
        if not reader.has_kinds:
            return
        try:
            self.answer = answer = reader.kinds(session_id)
        except Exception as error:
            self.answer = f"session_kinds raised {describe(error)}"
            yield Problem("wrong-kinds", session_id=session_id, detail=self.answer)
            return
        if answer != self.kinds and answer != self.row_kinds and not (reader.cap and answer > self.kinds):
            yield Problem("wrong-kinds", session_id=session_id, detail=self._disagreement("session_kinds says"))

    def risk(self, session_id: str, reader: Reader) -> tuple[Risk, str] | None:
        """As the runtime starts a turn: it reads the kinds, and then a discussion's members."""
        if isinstance(self.answer, str):
            return "refused", self.answer
        if not reader.has_index and (self.members or not reader.has_kinds):
            return "refused", "the store has no list_run_index"
        told = self._disagreement("session_kinds says" if reader.has_kinds else "the index says")
        if "discussion" in self.answer:
            if flaw := self._listed_flaw(session_id, reader):
                return "refused", flaw
        elif "discussion" in self.kinds:
            return "starts as a chat", told
        misread = None in self.answer or (_kind(self.answer) or "chat") != (_kind(self.kinds) or "chat")
        return ("wrong kind", told) if misread else None

    def _listed_flaw(self, session_id: str, reader: Reader) -> str:
        try:  # A store may filter by a role that its rows do not show.
            listed = self.listed_members or [
                row["run_id"] for row in reader.rows(session_id=session_id, role="discussion")
            ]
        except Exception as error:
            return f"list_run_index cannot find its members by role: {describe(error)}"
        return _flaw(listed, self.members) if listed else "no row of it has the role `discussion`"

    def _disagreement(self, source: str) -> str:
        return f"its runs say {_listed(self.kinds)}, and {source} {_listed(self.answer)}"


def _flaw(listed: Collection[str], members: Mapping[str, Member]) -> str:
    """Why the runtime would refuse a discussion with these runs."""
    for run_id in listed:
        if run_id not in members:
            return f"{run_id} is listed as one of its runs, but does not load as one"
        if not members[run_id].root_id:
            return f"{run_id} names no discussion_root_run_id"
    root_id, *others = sorted({str(members[run_id].root_id) for run_id in listed})
    if others:
        return f"its runs name different roots, such as {root_id} and {others[0]}"
    if root_id not in listed:
        return f"its root {root_id} is not among its {'rows' if root_id in members else 'runs'}"
    return members[root_id].unfit and f"its root {root_id} {members[root_id].unfit}"


def _kind(kinds: Collection[Any]) -> str | None:
    return next((kind for kind in _PRECEDENCE if kind in kinds), None)


def _listed(kinds: Collection[Any]) -> str:
    return " and ".join(sorted("null" if kind is None else str(kind) for kind in kinds)) or "nothing"
