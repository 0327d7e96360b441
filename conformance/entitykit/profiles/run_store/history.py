"""What a host has stored after some months: runs of every kind, and their ledger records."""

from collections.abc import Iterator
from itertools import count, islice
from typing import Any

from entitykit.profiles.run_store.records import Json, moment, record, run, wait

_ENDINGS = ("completed", "completed", "failed", "completed", "cancelled")
_MODES = ("automation", "occurrence", "chat")
"""The kind of session in which an automation's occurrences run: its own, one each, or that of the chat that made it."""


def runs(size: int) -> list[Json]:
    """About so many, in the order of their times. Every kind recurs throughout, under ids that sort in another."""
    made: list[Json] = []
    for number in count():
        if len(made) >= size:
            break
        for run_id, fields in (*_chat(number), *_automation(number), *_others(number)):
            made.append(run(run_id, len(made) + 1, created_at=moment(len(made)), **fields))
    return made


def records(size: int) -> list[Json]:
    """A few long runs and many short ones, interleaved. A step has two records, which share their time."""

    def steps() -> Iterator[Json]:
        for number in count():
            run_id = f"long-{number % 2}" if number % 3 else f"short-{number // 12}"
            usage = {"input_tokens": number % 7, "output_tokens": 2, "total_tokens": number % 7 + 2}
            effect = {"type": "llm_call", "payload": {"prompt": f"Ça va, {number}?"}, "result_key": "reply"}
            step = {"effect": effect, "idempotency_key": f"key-{number}", "started_at": moment(number)}
            yield record(f"step-{number}", run_id, **step, status="started")
            ending = {"result": {"usage": usage}} if number % 5 else {"status": "failed", "error": "busy"}
            yield record(f"step-{number}", run_id, **step, **ending, ended_at=moment(number + 1))

    return list(islice(steps(), size))


Runs = Iterator[tuple[str, Json]]


def _id(number: int, name: str) -> str:
    return f"{number * 40_503 % 65_536:04x}-{name}-{number}"


def _chat(number: int) -> Runs:
    ids = {"workflow_id": "assistant", "session_id": f"chat:{number}", "actor_id": f"user:{number % 4}"}
    for turn in range(3):
        vars: Json = {"prompt": f"Ça va, {turn}?", "context": {"messages": []}, "workspace_root": f"/chats/{number}"}
        vars |= {"_run_lifecycle": {"purpose": "draft_test"}} if (number + turn) % 7 == 0 else {}
        yield _id(number, f"turn{turn}"), {**ids, **_ended(number + turn), "vars": vars}
    yield _id(number, "tool"), {**ids, **_ended(number), "workflow_id": "tool", "parent_run_id": _id(number, "turn1")}
    question = wait("user", wait_key="go-on", prompt="Go on?", choices=["yes", "no"])
    yield _id(number, "asking"), {**ids, "status": "waiting", "waiting": question}


def _automation(number: int) -> Runs:
    automation, mode, workspace = _id(number, "controller"), _MODES[number % 3], f"/automations/{number}"
    wake = wait("event", wait_key=f"automation:{automation}:wake", until=moment(10**6 + number))
    vars = {"_meta": {"automation": {"title": f"Report {number}", "revision": 1}}, "workspace_root": workspace}
    own = f"automation:{automation}"
    yield (
        automation,
        {"workflow_id": "controller", "session_id": own, "status": "waiting", "waiting": wake, "vars": vars},
    )
    for index in (1, 2, 10):
        occurrence = _id(number, f"occurrence{index}")
        session = {"automation": own, "occurrence": f"occurrence:{occurrence}", "chat": f"chat:{number}"}[mode]
        note = {"automation_id": automation, "occurrence_index": index, "session_kind": mode}
        for run_id, parent, role in (
            (occurrence, automation, "occurrence"),
            (f"{occurrence}-sub", occurrence, "descendant"),
        ):
            vars = {"_meta": {"occurrence": {**note, "role": role}}, "workspace_root": workspace}
            yield run_id, {**_ended(number + index), "session_id": session, "parent_run_id": parent, "vars": vars}
    yield from _discussion(number, automation, workspace)


def _discussion(number: int, automation: str, mounted: str) -> Runs:
    root = _id(number, "discussion")
    note = {"automation_id": automation, "occurrence_index": 2, "revision": 1, "discussion_root_run_id": root}
    policy = {"workspace_root": f"/discussions/{number}", "_runtime": {"workspace_read_only_paths": [mounted]}}
    ids = {"workflow_id": "assistant", "session_id": f"discussion-session:{root}"}
    seed = {"seed_messages": [{"role": "user", "content": "Report"}]}
    yield root, {**ids, **_ended(number), "vars": {**policy, "_meta": {"discussion": note | seed}}}
    for turn in range(number % 3):
        yield f"{root}-{turn}", {**ids, **_ended(turn), "vars": {**policy, "_meta": {"discussion": note}}}


def _others(number: int) -> Runs:
    timer = {"status": "waiting", "waiting": wait("until", until=moment(2 * 10**6 - number))}
    schedule = {"_meta": {"schedule": {"kind": "scheduled_run"}}}
    yield _id(number, "schedule"), {**timer, "session_id": f"scheduled:{number}", "vars": schedule}
    listening = {"status": "waiting", "waiting": wait("event", wait_key=f"evt:global:global:ready-{number % 5}")}
    yield _id(number, "listener"), {**listening, "vars": {"events_mailbox": f"inbox-{number % 5}"}}
    yield _id(number, "worker"), {"vars": {"_runtime": {"control": {"paused": number % 2 == 0}}}}


def _ended(number: int) -> dict[str, Any]:
    status = _ENDINGS[number % len(_ENDINGS)]
    return {"status": status, **({"output": {"answer": "Bien"}} if status == "completed" else {"error": status})}
