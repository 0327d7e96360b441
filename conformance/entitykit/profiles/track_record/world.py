"""Generated runs, records and files, with ids that look alike and times that tie. Nothing in them is refused."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from entitykit.cases.lookalikes import CASE_LOOKALIKES, LOOKALIKES, SPACES
from entitykit.cases.variations import aligned, rewrite, spelled
from entitykit.profiles.identity.home import RECORD, record_at
from entitykit.profiles.track_record.records import MANIFEST, Document, decision, llm_call, run, time_at

T = TypeVar("T")

ASPECTS: tuple[str, ...] = (
    "statuses",
    "usage",
    "decisions",
    "tasks",
    "verdicts",
    "origins",
    "names",
    "kinds",
    "parents",
    "sessions",
)
ASPECTS += ("refs", "manifest", "times", "order")
SESSIONS = ("caf\xe9", "cafe\u0301", "CAF\xc9", "caf_")
TIMES = [
    *(
        f"{day}T23:59:59{fraction}+00:00"
        for day in ("1969-12-31", "2026-12-01")
        for fraction in ("", ".000001", ".999999")
    ),
    *(f"{year}-06-01T08:00:00{fraction}+00:00" for year in ("0001", "9998") for fraction in ("", ".000001", ".000002")),
]

_TEXTS = [*LOOKALIKES, *CASE_LOOKALIKES]
_STATUSES = ("completed", "completed", "failed", "cancelled", "running", "waiting")
_ORIGINS = ("person", "person", "trigger", "agent")
_COUNTS = (0, 1, 7, 2**24 + 1, 2**31, 2**32 + 1)


def _id(number: int) -> str:
    lap, place = divmod(number, len(_TEXTS))
    return f"{_TEXTS[place]}~{lap}" if lap else _TEXTS[place]


class World:
    """`size` runs, and `lines` lines of the inbox. Each aspect has its own seed, so that one can change alone."""

    def __init__(self, size: int, lines: int, seeds: Counter[str] | None = None) -> None:
        self._random = {aspect: Random(f"{aspect}{(seeds or Counter())[aspect]}") for aspect in ASPECTS}
        self._size = size
        self._times = TIMES + [time_at(second) for second in range(size // 200)]
        self.manifest = MANIFEST | {
            "slug": "v" + self._pick("manifest", SESSIONS),
            "home_id": self._pick("manifest", _TEXTS),
        }
        self.rev = self._pick("manifest", range(1, 10))
        self.runs: list[Document] = []
        self.ledger: list[Document] = []
        for number in range(size // 5):
            self._add_runs(number)
        self.ledger += [llm_call(self.runs[2]["run_id"], {"total_tokens": 1})] * (size // 2)
        # No rule on `as_of` that is only a SHOULD can show behind these.
        latest = f"9999-12-31T23:59:59.{self._pick('times', range(1, 10**6)):06}+00:00"
        self.runs += [run(f"late {each}", session_id=each, updated_at=latest, vars={}) for each in SESSIONS]
        self._random["order"].shuffle(self.runs)
        self.events = self._events(lines // 3)
        self.verdicts = [self._verdict(number) for number in range(lines // 2)]

    def save(self, home: Path, changed: dict[Path, int], block: int = 1024) -> None:
        """Files keep their inode, their modification time and their size. `changed` is that of `rewrite`."""
        orders = (f"Order\r\n\r\n---\r\n[{each['at']}] {each['line']}\r\n".encode() for each in self.verdicts)
        home.mkdir(parents=True, exist_ok=True)
        for name, content in {
            "manifest.json": spelled(self.manifest, 0).ljust(1024),
            RECORD: spelled(record_at(self.rev), 0),
            "task_inbox.jsonl": aligned((spelled(event, number) for number, event in enumerate(self.events)), block),
            "work_order.done.md": aligned(orders, 2 * block, b"x"),
        }.items():
            rewrite(home / name, content, changed)

    def _pick(self, aspect: str, options: Sequence[T]) -> T:
        return options[int(self._random[aspect].random() * len(options))]

    def _text(self, aspect: str) -> str:
        """Few enough for some to come twice, and in a large world more than any cap."""
        return _id(self._pick(aspect, range(self._size if self._size > 99 else 8)))

    def _padded(self, aspect: str, text: str) -> str:
        return self._pick(aspect, SPACES) + text + self._pick(aspect, SPACES)

    def _name(self, aspect: str) -> str:
        return self._padded(
            aspect, self._pick(aspect, ("person:", "person:", "entity:", "agent:")) + self._text(aspect)
        )

    def _add_runs(self, number: int) -> None:
        """Two plain runs, two attempts at one occurrence, and a sub-run of the first attempt or of any run."""
        ids = [_id(5 * number + each) for each in range(5)]
        for run_id in ids[:2]:
            sessions = (*SESSIONS, *[f"s{number}"] * (4 if self._size > 999 else 0))
            self._add_run(run_id, self._pick("origins", _ORIGINS), self._pick("sessions", sessions))
        automation, index = f"auto {SESSIONS[number % 3]}", number // 3 * (1 if number % 3 else 2**32)
        session = self._pick("sessions", SESSIONS)
        for run_id in ids[2:4]:
            self._add_run(run_id, "trigger", session, automation)
            self.runs[-1]["vars"]["_meta"]["occurrence"] = {"automation_id": automation, "occurrence_index": index}
        for _ in range(2):
            body = {"run_id": self._pick("decisions", ids[2:4]), "status": self._pick("decisions", _STATUSES[:4])}
            body |= {"finished_at": self._pick("decisions", self._times)}
            record = decision(automation, {"index": index if self._pick("decisions", range(3)) else -1, **body})
            self.ledger.insert(self._pick("decisions", (0, len(self.ledger))), record)
        parent = self._pick("parents", (self.runs[2], self._pick("parents", self.runs)))
        self._add_run(ids[4], "person", parent["session_id"], parent["run_id"])

    def _add_run(self, run_id: str, origin: str, session: str, parent: str | None = None) -> None:
        runtime: dict[str, Any] = {}
        participants = [self._name("names"), self._name("names")]
        if phase := self._pick("kinds", (None, "work", "visit")):
            runtime["entity"] = {"phase": self._padded("kinds", phase.upper()), "participants": participants}
        if rev := self._pick("refs", (0, 1, 2, 3, 2**53 - 1)):
            runtime["identity_ref"] = {"of": f"session:{session}", "rev": rev}
        created, updated = sorted([self._pick("times", self._times), self._pick("times", self._times)])
        self.runs.append(
            {
                "run_id": run_id,
                "workflow_id": self._padded("kinds", self._text("kinds")),
                "status": self._pick("statuses", _STATUSES),
                "parent_run_id": parent,
                "session_id": session,
                "created_at": created,
                "updated_at": updated,
                "vars": {"_meta": {"origin": {"kind": origin, "actor": self._name("names")}}, "_runtime": runtime},
            }
        )
        usage = {f"{key}_tokens": self._pick("usage", _COUNTS) for key in ("input", "output", "total")}
        self.ledger += [llm_call(run_id, usage)] * (1 + len(self.runs) % 4 // 3)

    def _events(self, tasks: int) -> list[Document]:
        """A task's events are a third of the file apart. The last may reopen it, or add it again."""
        return [
            {
                "task_id": f"星{_id(number)}",
                "event": self._pick("tasks", names),
                "status": self._pick("tasks", ("done", "done", "open")),
                "at": self._pick("tasks", self._times),
                "by": self._name("tasks"),
            }
            for names in (["added"], ["status"], ["status", "added"])
            for number in range(tasks)
        ]

    def _verdict(self, number: int) -> Document:
        word, text = self._pick("verdicts", ("done", "blocked")), _TEXTS[(number // 2) % len(_TEXTS)]
        line = f"{word}: 星{text}".replace("\r", "").replace("\n", "")
        return {"at": self._pick("verdicts", self._times), "verdict": word, "line": line}
