"""Plain cases again, after what a call may have left behind, and stores that fail."""

from entitykit.cases.matching import has, one_of
from entitykit.cases.model import procedure
from entitykit.cases.trial import Trial, expect
from entitykit.cases.variations import DENSE, Buried, Careless, Insistent, SameHome, varied
from entitykit.profiles.track_record.records import Document, decision, llm_call, run

same_home = varied(
    "track-record/same-home",
    "A home made again at the same path is read anew",
    ["TR-PURE"],
    SameHome,
    of=[
        "entity",
        "manifest",
        "identity-unreadable",
        "ref",
        "inbox-[dt]*",
        "task-done",
        "work-order",
        "met-self",
        "empty",
    ],
    but=["*-reason"],
    most=30,
    added="1.2",
)
many_refusals = varied(
    "track-record/many-refusals",
    "Refusals leave nothing behind",
    ["TR-PURE"],
    lambda: Insistent(35),
    of=["manifest", "inbox-damage", "status-unknown", "occurrence-damage", "store", "work-order"],
    most=6,
    added="1.2",
)
careless_caller = varied(
    "track-record/careless-caller",
    "The stores' runs and records, and an answer, stay their owner's",
    ["TR-OWN-OBJECTS"],
    Careless,
    of=["empty", "met-actor", "met-counts", "kind-phase", "occurrence-retry*", "token-keys", "reputation", "verdicts"],
    most=26,
    added="1.2",
    needs=["careless"],
)
buried = varied(
    "track-record/buried",
    "Events and damage count wherever they stand in a long inbox",
    ["TR-EVERY-LINE"],
    lambda: Buried(
        {
            "task_inbox.jsonl": lambda n: {
                "event": "status",
                "task_id": f"{DENSE * 9}{n}",
                "status": "open",
                "at": "2000-01-01T00:00:00+00:00",
            }
        },
        2**17,
    ),
    of=["task-order", "inbox-lines", "inbox-damage"],
    most=9,
    added="1.2",
)


@procedure(
    "track-record/failing-stores",
    "A store's error never passes for an empty store",
    ["TR-STORE-FAILS"],
    added="1.2",
    needs=["live-stores"],
)
def failing_stores(trial: Trial) -> None:
    """The index, one load, one sub-run's ledger or one controller's ledger fails, with each kind of error."""
    no_answer = {"error": has({"code": one_of("track_record_error", "store_error")})}
    for number in range(7):
        index, load, ledger = (f"{operation}-fails-{number}" for operation in ("index", "load", "ledger"))
        attempt = run(
            "b", parent_run_id=ledger, vars={"_meta": {"occurrence": {"automation_id": ledger, "occurrence_index": 1}}}
        )
        decided = decision(
            ledger, {"index": 1, "run_id": "b", "status": "completed", "finished_at": attempt["updated_at"]}
        )
        for odd, records, whole in (
            (run(index), [], {"successes": 2}),
            (run(load), [], {"successes": 2}),
            (attempt, [decided], {"successes": 2}),
            (run(ledger, parent_run_id="a"), [llm_call(ledger, {"total_tokens": 3})], {"tokens": has({"total": 3})}),
        ):
            params = {"session_id": "s1", "runs": [run("a"), odd]}
            asked: dict[str, tuple[Document, Document]] = {
                "session_track_record": (params | {"ledger": records, "since": None}, whole)
            }
            if not records:
                asked["session_acquaintances"] = params, {"humans": [has({"interactions": 2})]}
            for method, (given, wanted) in asked.items():
                answer = {"result": has(wanted)}
                failing = trial.ask(method, given | {"store": "failing"})
                expect(failing, one_of(no_answer, answer), f"`{method}` answered without what the store failed to give")
                expect(trial.ask(method, given), answer, f"`{method}` was wrong once the store worked again")
