"""Texts, times and numbers that are nearly equal, in every field."""

from itertools import pairwise
from typing import Any

from entitykit.cases.lookalikes import CASE_LOOKALIKES, LOOKALIKES, SPACES
from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Trial, expect
from entitykit.profiles.run_store.ledger_model import step
from entitykit.profiles.run_store.model import Model
from entitykit.profiles.run_store.procedures import blame
from entitykit.profiles.run_store.procedures.comparing import compare, offered
from entitykit.profiles.run_store.records import (
    PAUSE,
    Json,
    append,
    batches,
    index,
    load,
    opened,
    plucked,
    run,
    save,
    wait,
)

TWINS = [text for text in (*LOOKALIKES, *CASE_LOOKALIKES) if "\0" not in text]
"""PostgreSQL cannot look U+0000 up."""

_HINT = "Compare and store text exactly: no collation that folds case or accents, no normalising, escaping or cutting."
_TIMES = [
    f"{time}+00:00"
    for time in (
        *("1969-12-31T23:59:59", "1970-01-01T00:00:00", "1999-12-31T23:59:59.999999", "2001-09-09T01:46:40"),
        *("2026-11-04T09:00:00", "2026-11-04T09:00:00.000001", "2026-11-04T09:00:00.000002"),
        *("2026-11-04T09:00:00.500000", "2026-11-04T09:00:01", "2038-01-19T03:14:08", "2262-04-12T00:00:00"),
        *("9999-12-30T23:59:58", "9999-12-30T23:59:59"),
    )
]


def _named(number: int, text: str) -> Json:
    """A run that has this text wherever text is free."""
    note = {"automation_id": text, "occurrence_index": 2**53 - 1 - number}
    variables = {"_meta": {"occurrence": note}, "events_mailbox": text, "workspace_root": text, text: text}
    waiting = wait("event", wait_key=text, prompt=text, result_key=text, choices=[text], details={text: text})
    texts = dict.fromkeys(("workflow_id", "session_id", "actor_id", "current_node", "error"), text)
    return run(f"r{number}", number, status="waiting", waiting=waiting, vars=variables, **texts)


def _model_of(only: Json) -> Model:
    model = Model()
    model.runs[only["run_id"]] = only
    return model


@procedure(
    "run-store/twin-ids",
    "Ids that look alike are kept apart",
    ["RS-FILTER", "RS-WAITERS", "RS-COLUMNS"],
    added="1.2",
    thorough=True,
    needs=["runs"],
    hint=_HINT,
)
def twin_ids(trial: Trial) -> None:
    """Each of over a hundred texts is the workflow, session, automation, wait key and mailbox of one run."""
    store, runs = opened(trial), [_named(*pair) for pair in enumerate(TWINS)]
    for batch in batches(runs):
        store.call(*save(*batch))
    if "durable" in trial.capabilities:
        opened(trial)
    rows = {row["run_id"]: row for row in store.call(*index())}
    model = Model()
    for each, text in zip(runs, TWINS, strict=True):
        expect(store.call(*load(each["run_id"])), each, "a run came back changed", "RS-ROUND-TRIP")
        columns = has(dict.fromkeys(("workflow_id", "session_id", "actor_id"), text))
        expect(rows.get(each["run_id"]), columns, "a row does not have its run's ids", "RS-COLUMNS")
        queries: list[Call] = [index(session_id=text), index(workflow_id=text)]
        queries += [("store.list_runs", {"workflow_id": text})]
        queries += [("store.latest_occurrence_row", {"automation_id": text})] * ("," not in text)
        model.runs[each["run_id"]] = each
        compare(store, _model_of(each), offered(queries, trial.capabilities), "among ids that look alike")
    queries = [
        query
        for some in (TWINS[::2], TWINS[::3], TWINS[1::5])
        for query in (
            index(automation_id=some),
            ("store.list_event_waiters", {"wait_keys": some}),
            ("store.list_mailbox_runs", {"names": some}),
        )
    ]
    prefixes = ("a", "A", "a%", "a_", "a\\", "a*", "a.", "caf\xe9", "cafe", "\U0001f600", "x" * 300)
    queries += [("store.list_event_waiters_by_prefix", {"prefix": prefix}) for prefix in prefixes]
    compare(store, model, offered(queries, trial.capabilities), "among keys that look alike")


@procedure(
    "run-store/twin-saves",
    "The least change to a run is saved",
    ["RS-REPLACE"],
    added="1.2",
    needs=["runs"],
    hint="Do not skip a save that looks like the last one: its time, its size and its hash may all seem the same.",
)
def twin_saves(trial: Trial) -> None:
    """A run is saved again and again with the same times, and one value that is nearly the last one."""
    store = opened(trial)
    values: list[Any] = [*TWINS[: None if trial.thorough else 12], "a\r\nz", "a\nz", "A\nZ"]
    values += [1, True, 0, False, None, "", [], {}, [1, 2], [2, 1], 2**53, 2**53 + 1, 0.3, 0.1 + 0.2]
    for value in [*values, dict.fromkeys(TWINS, 0), {text: number for number, text in enumerate(TWINS)}]:
        changed = run("r", vars={"value": value})
        store.call(*save(changed))
        expect(store.call(*load("r")), changed, "a save that changed very little was lost")


@procedure(
    "run-store/twin-times",
    "Times are told apart to the microsecond today, and to the second in any year",
    ["RS-ORDER", "RS-DUE"],
    added="1.2",
    needs=["runs"],
    hint="Keep and compare times as text. Milliseconds, 32 bits or 64 bits of nanoseconds cannot hold them all.",
)
def twin_times(trial: Trial) -> None:
    """Runs have times and deadlines from 1969 to 9999, with and without a fraction. Their ids sort otherwise."""
    store, model = opened(trial), Model()
    for number, time in sorted(enumerate(_TIMES), key=lambda pair: pair[0] * 5 % len(_TIMES)):
        times: Json = {"created_at": time, "updated_at": time, "waiting": wait("until", until=time)}
        each = run(f"r{number * 7 % len(_TIMES):02}", status="waiting", **times)
        store.call(*save(each))
        model.runs[each["run_id"]] = each
    queries = [index(oldest_first=True), index(oldest_first=False), ("store.list_runs", {})]
    queries += [("store.next_wait_deadline", {}), *(("store.list_due_wait_until", {"now_iso": now}) for now in _TIMES)]
    compare(store, model, offered(queries, trial.capabilities), "for times that are close together, or far off")


@procedure(
    "run-store/twin-whitespace",
    "What is trimmed is the spec's whitespace",
    ["RS-WORKSPACE", "RS-FILTER-SET"],
    added="1.2",
    needs=["runs"],
    hint="Trim by the list of whitespace in the terms. SQL's `trim` removes only spaces, and JavaScript's U+FEFF too.",
)
def twin_whitespace(trial: Trial) -> None:
    """Each kind of whitespace, and some marks that are none, stand around a workspace and around a filter's value."""
    store, pads = opened(trial), [*SPACES, *"\ufeff\u200b\u180e"]
    runs = [run(f"r{tick}", tick, vars={"workspace_root": f"{pad}/a{pad}z{pad}"}) for tick, pad in enumerate(pads)]
    store.call(*save(*runs))
    roots = {row["run_id"]: row.get("workspace_root") for row in store.call(*index())}
    for each, pad in zip(runs, pads, strict=True):
        root = each["vars"]["workspace_root"].strip(SPACES)
        expect(roots.get(each["run_id"]), root, f"`workspace_root` is wrong with U+{ord(pad):04X} at its ends")
    store.call(*save(run("controller", 100, vars={"_meta": {"automation": {}}})))
    for pad in pads:
        found = blame.answer(store, index(role=f"{pad}controller{pad}"))
        message = f"a filter is wrong with U+{ord(pad):04X} at its ends"
        expect(found, plucked("run_id", ["controller"] * (pad in SPACES)), message, "RS-FILTER-SET")


@procedure(
    "run-store/twin-identities",
    "Identities that look alike conflict, and conflicts leave no trace",
    ["RS-CONFLICT", "RS-DURABLE"],
    added="1.2",
    needs=["runs"],
    hint="Compare identities exactly. End the transaction, and give back the lock and the connection, on every path.",
)
def twin_identities(trial: Trial) -> None:
    """Over a hundred runs are created, refused for a twin in each part of the identity, and replayed."""

    def request(number: int, part: int, text: str) -> Json:
        fields: Json = (
            {"workflow_id": text},
            {"session_id": text},
            {"vars": {"_meta": {"creation_digest": text}}},
            {"vars": {"_meta": {"occurrence": {"automation_id": "a", "trigger": [{"id": text}]}}}},
        )[part]
        return {"run": run(f"r{number}-{part}", **fields)}

    store = opened(trial)
    pairs = [*pairwise(TWINS), ("az", "AZ"), ("a\r\nz", "a\nz"), ("a z", "a  z")]
    for number, (text, twin) in enumerate(pairs):
        for part in range(4) if trial.thorough or number < 8 or text in ("az", "a z") else [number % 4]:
            first = request(number, part, text)
            store.call("store.create_if_absent", first)
            refused = store.ask("store.create_if_absent", request(number, part, twin))
            expect(refused, {"error": has({"code": "identity_conflict"})}, "another identity was taken for the same")
    replayed = store.call("store.create_if_absent", first)
    expect(replayed, {**first, "created": False}, "a replay after a conflict went wrong", "RS-REPLAY")
    store.ask("store.create_if_absent", request(0, 0, "other"))
    store.call("store.save", {"runs": [run("next")], "pause": PAUSE})
    reader = opened(trial, peer=trial.process()) if "durable" in trial.capabilities else store
    expect(reader.call(*load("next")), run("next"), "a save after a conflict was lost", "RS-DURABLE")


@procedure(
    "run-store/twin-records",
    "Records that look alike are kept apart",
    ["RS-LEDGER", "RS-IDEMPOTENT"],
    added="1.2",
    thorough=True,
    needs=["ledger"],
    hint=_HINT,
)
def twin_records(trial: Trial) -> None:
    """Each of over a hundred texts is the step, the key and the result of one record."""
    ledger = opened(trial, "ledger")
    twins = [step(0, "r", step_id=text, node_id=text, idempotency_key=text, result={text: text}) for text in TWINS]
    for batch in batches(twins):
        ledger.call(*append(*batch))
    expect(ledger.call("ledger.list", {"run_id": "r"}), list(map(has, twins)), "a record came back changed")
    for text in TWINS if "ledger_find_completed_result" in trial.capabilities else ():
        found = ledger.call("ledger.find_completed_result", {"run_id": "r", "idempotency_key": text})
        expect(found, {text: text}, "a key was taken for one that looks like it", "RS-IDEMPOTENT")
