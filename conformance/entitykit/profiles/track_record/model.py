"""What the chapter says of a generated world, worked out by the runner. Plain times compare as text."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from entitykit.cases.matching import between, has, of_type
from entitykit.profiles.track_record.records import Document
from entitykit.profiles.track_record.world import World

_OUTCOMES = {"completed": "success", "failed": "failure"}
_OTHERS = "participant of another kind (not an entity or a human)"


@dataclass
class _Work:
    kind: str
    status: str
    signal: str
    start: str
    last: str
    ended: str
    shown: Document | None = None
    attempts: list[Document] = field(default_factory=list)


class Model:
    """The answers for one session of a world, or with no session for its entity."""

    def __init__(self, world: World, session: str | None = None, since: str | None = None) -> None:
        self._world, self._session, self._since = world, session, since
        self._runs = [run for run in world.runs if session in (None, run["session_id"])]
        self._candidates = [
            run
            for run in self._runs
            if run["vars"] and (not run["parent_run_id"] or "occurrence" in run["vars"]["_meta"])
        ]
        self._events = [] if session else world.events
        self._work = [work for work in (*self._run_work(), *self._home_work()) if work.start >= (since or "")]

    def track_record(self) -> Any:
        shown = [work.shown for work in self._work if work.shown]
        statuses, tokens = Counter(work.status for work in self._work), self._tokens()
        kinds = {
            kind: {
                "runs": sum(bool(work.shown) for work in works),
                **_counts(works),
                "cancelled": sum(work.status == "cancelled" for work in works),
                "tokens_total": tokens[kind, "total"],
                "first_at": min(work.start for work in works),
                "last_at": max(work.last for work in works),
            }
            for kind, works in self._by_kind().items()
        }
        manifest = {"display_name": self._world.manifest["slug"], "home_id": self._world.manifest["home_id"]}
        return has(
            self._heading(shown)
            | {"runs": len(shown), "successes": statuses["completed"], "failures": statuses["failed"]}
            | {"cancelled": statuses["cancelled"], "in_progress": statuses["running"] + statuses["waiting"]}
            | {"sessions": len({run["session_id"] for run in shown}), "since": self._since, "as_of": self._as_of()}
            | {"tokens": {key: sum(tokens[kind, key] for kind in kinds) for key in ("input", "output", "total")}}
            | {"by_task_kind": kinds, "recent_outcomes": self._evidence()}
            | {"fingerprint": None if self._session else has(manifest)}
        )

    def reputation(self) -> Any:
        cells, weighted = {}, 0.0
        for kind, works in self._by_kind().items():
            counts = _counts(works)
            support = counts["successes"] + counts["failures"]
            trust = (counts["successes"] + 1) / (support + 2)
            text = f"trust {trust:.2f} over {support} outcome{'s' * (support != 1)}" if support else "no experience yet"
            cells[kind] = {**counts, "support": support, "trust": _near(trust), "text": text}
            weighted += trust * support
        overall = _counts(self._work)
        support = overall["successes"] + overall["failures"]
        overall |= {
            "support": support,
            "trust": _near(weighted / support if support else 0.5),
            "text": of_type("string"),
        }
        heading = self._heading([work.shown for work in self._work if work.shown])
        return has(heading | {"by_task_kind": cells, "overall": overall, "evidence": self._evidence()})

    def acquaintances(self) -> Any:
        meetings: list[Any] = [
            ([event["by"]], None, event["at"], event["at"], "work/task_inbox")
            for event in self._events
            if event["event"] == "added"
        ]
        for run in self._candidates:
            origin, names = (
                run["vars"]["_meta"]["origin"],
                run["vars"]["_runtime"].get("entity", {}).get("participants", []),
            )
            actor = origin["actor"].strip() if origin["kind"] == "person" else None
            meetings.append((names, actor, run["created_at"], run["updated_at"], _kind(run)))
        met: dict[tuple[str, str], list[tuple[str, str, str]]] = defaultdict(list)
        others = 0
        for names, actor, start, last, kind in meetings:
            mentions = [(name.partition(":")[0], name) for name in map(str.strip, names)]
            others += sum(group == "agent" for group, _ in mentions)
            for mention in {*mentions, *[("person", actor)] * bool(actor)}:
                met[mention].append((start, last, kind))
        lists: dict[str, list[Document]] = defaultdict(list)
        for (group, name), each in sorted(met.items(), key=lambda item: (min(item[1])[0], item[0])):
            starts, lasts, kinds = zip(*each, strict=True)
            seen = {"first_seen": min(starts), "last_seen": max(lasts)}
            lists[group].append({"id": name, **seen, "interactions": len(each), "kinds": dict(Counter(kinds))})
        return has(
            self._heading(self._candidates)
            | {"humans": lists["person"], "entities": lists["entity"], "as_of": self._as_of()}
            | {"not_counted": {_OTHERS: others} if others else {}}
        )

    def _heading(self, runs: list[Document]) -> Document:
        if not self._session:
            subject = f"entity:{self._world.manifest['slug']}"
            return {"subject": subject, "identity_ref": {"of": subject, "rev": self._world.rev}}
        refs = {_order(run): run["vars"]["_runtime"].get("identity_ref") for run in runs}
        newest = max((order for order in refs if refs[order]), default=None)
        return {"subject": f"session:{self._session}", "identity_ref": newest and refs[newest]}

    def _as_of(self) -> Any:
        return max(run["updated_at"] for run in self._runs)

    def _run_work(self) -> list[_Work]:
        works, occurrences = [], defaultdict(list)
        for run in self._candidates:
            meta, status, last = run["vars"]["_meta"], run["status"], run["updated_at"]
            if "occurrence" in meta:
                occurrences[tuple(meta["occurrence"].values())].append(run)
            elif meta["origin"]["kind"] != "agent":
                works.append(_Work(_kind(run), status, f"run_{status}", run["created_at"], last, last, run, [run]))
        bodies = [(record["run_id"], record["effect"].get("payload")) for record in self._world.ledger]
        decisions = {(run_id, body["payload"]["index"]): body["payload"] for run_id, body in bodies if body}
        for key, attempts in occurrences.items():
            attempts.sort(key=_order)
            body = decisions.get(key, {"run_id": attempts[-1]["run_id"], "status": "running", "finished_at": ""})
            shown = next(run for run in attempts if run["run_id"] == body["run_id"])
            times = attempts[0]["created_at"], max(run["updated_at"] for run in attempts), body["finished_at"]
            works.append(_Work(_kind(shown), body["status"], f"occurrence_{body['status']}", *times, shown, attempts))
        return works

    def _home_work(self) -> list[_Work]:
        added = {event["task_id"]: event for event in reversed(self._events) if event["event"] == "added"}
        statuses = {event["task_id"]: event for event in self._events if event["event"] == "status"}
        works = [
            _Work("work/task_inbox", "completed", "task_done", added[task]["at"], event["at"], event["at"])
            for task, event in statuses.items()
            if event["status"] == "done"
        ]
        for each in [] if self._session else self._world.verdicts:
            status, at = "completed" if each["verdict"] == "done" else "failed", each["at"]
            works.append(_Work("work/work_order", status, f"work_order_{each['verdict']}", at, at, at))
        return works

    def _by_kind(self) -> dict[str, list[_Work]]:
        kinds = defaultdict(list)
        for work in self._work:
            kinds[work.kind].append(work)
        return kinds

    def _tokens(self) -> Counter[tuple[str, str]]:
        kinds = {run["run_id"]: work.kind for work in self._work for run in work.attempts}
        parents = {run["run_id"]: run["parent_run_id"] for run in self._runs}
        tokens: Counter[tuple[str, str]] = Counter()
        for record in self._world.ledger:
            top = record["run_id"]
            while top and top not in kinds:
                top = parents.get(top)
            for key, count in record["result"]["usage"].items() if top else ():
                tokens[kinds[top], key.removesuffix("_tokens")] += count
        return tokens

    def _evidence(self) -> list[Document]:
        ranked = sorted(
            (work.ended, work.signal, work.shown["run_id"] if work.shown else "", work.kind, _OUTCOMES[work.status])
            for work in self._work
            if work.status in _OUTCOMES
        )
        return [
            {"run_id": run_id or None, "task_kind": kind, "outcome": outcome, "at": at, "signal": signal, "by": None}
            for at, signal, run_id, kind, outcome in ranked[-20:]
        ]


def _order(run: Document) -> tuple[str, str]:
    return run["created_at"], run["run_id"]


def _kind(run: Document) -> str:
    stamp, role = (
        run["vars"]["_runtime"].get("entity"),
        "occurrence" if "occurrence" in run["vars"]["_meta"] else "chat",
    )
    return f"{stamp['phase'].strip().lower() if stamp else role}/{run['workflow_id'].strip()}"


def _counts(works: list[_Work]) -> Document:
    statuses = [work.status for work in works]
    last = max((work.ended for work in works if work.status in _OUTCOMES), default=None)
    return {"successes": statuses.count("completed"), "failures": statuses.count("failed"), "last_outcome_at": last}


def _near(number: float) -> Any:
    return between(number - 1e-12, number + 1e-12)
