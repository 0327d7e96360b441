"""What the fuzzer generates for `track-record`: a home, a small store, and each answer about them."""

from collections.abc import Collection
from typing import Any

from hypothesis import strategies as st

from entitykit.cases.steps import Step
from entitykit.fuzz.recording import exactly
from entitykit.profiles.track_record.fuzzing import generators as made
from entitykit.profiles.track_record.records import MANIFEST, Document, run
from entitykit.wire.messages import Outcome

_HOME = "${home}"
_PLAIN_HOME = {"manifest.json": {"json": MANIFEST}}
_NO_RUNS: made.World = ([], [])
_ONE_RUN: made.World = ([run("a")], [])
_MANY_RUNS: made.World = ([run(f"r{number}", number) for number in range(101)], [])
_ANY_TEXT = {"$type": "string"}


def _questions(kind: str, subject: Document, world: made.World, since: str | None, store: Document) -> list[Step]:
    runs, ledger = world
    met = {**subject, "runs": runs, **store}
    record = {**met, "ledger": ledger, "since": since, **({"book_head": "9f"} if kind == "entity" else {})}
    params = {"track_record": record, "reputation": record, "acquaintances": met}
    return [{"call": f"{kind}_{answer}", "params": each} for answer, each in params.items()]


def _of_entity(files: Document, world: made.World, since: str | None, store: Document) -> list[Step]:
    return [{"write": files}, *_questions("entity", {"home": _HOME}, world, since, store)]


def _of_session(session_id: str, world: made.World, since: str | None, store: Document) -> list[Step]:
    return _questions("session", {"session_id": session_id}, world, since, store)


def _with_verdicts(steps: list[Step]) -> list[Step]:
    """An archive names nobody, so its verdicts take the place of the acquaintances."""
    return [*steps[:-1], {"call": "read_work_order_verdicts", "params": {"home": _HOME}}]


def scripts(capabilities: Collection[str], strict: bool) -> st.SearchStrategy[list[Step]]:
    worlds = made.plain_worlds(strict) | made.automation_worlds(strict)
    sinces = made.sinces(strict)
    stores = st.sampled_from([{}] * 7 + [{"store": "sqlite"}] * ("sqlite" in capabilities))
    broken = ["no-index", "no-load"] if "broken-stores" in capabilities else []
    odd_stores = st.sampled_from([{}, *({"store": name} for name in broken)])
    odd_sinces = st.sampled_from([None, *["yesterday", ""] * strict])
    plain_home, no_store, one_run = st.just(_PLAIN_HOME), st.just(Document()), st.just(_ONE_RUN)
    no_runs = st.just(_NO_RUNS)
    of_archive = st.builds(_of_entity, made.archives(strict), no_runs, st.none(), no_store)
    return st.one_of(
        st.builds(_of_entity, plain_home, worlds, sinces, stores),
        st.builds(_of_session, st.just("s1"), worlds, sinces, stores),
        st.builds(_of_entity, plain_home, made.plain_worlds(strict), st.none(), no_store),
        st.builds(_of_entity, made.inboxes(strict), no_runs, sinces, no_store),
        of_archive.map(_with_verdicts) if "verdicts" in capabilities else of_archive,
        st.builds(_of_entity, made.homes(), one_run, st.none(), no_store),
        st.builds(_of_entity, made.damaged_inboxes(strict), no_runs, st.none(), no_store),
        st.builds(_of_entity, plain_home, made.damaged_worlds(strict), st.none(), no_store),
        st.builds(
            _of_session, st.sampled_from(["s1", " s1 ", " "]), one_run | st.just(_MANY_RUNS), odd_sinces, odd_stores
        ),
    )


def expectations(step: Step, outcome: Outcome, strict: bool) -> list[Step]:
    expect = exactly(outcome, details=())
    if isinstance(answer := expect.get("result"), dict):
        _loosen(answer, strict, since=step["params"].get("since"))
    untouched = [{"files": {".": {"unchanged": True}}}] if step["call"] == "entity_track_record" else []
    return [{**step, "expect": expect}, *untouched]


def _loosen(answer: dict[str, Any], strict: bool, since: str | None) -> None:
    """Leave open what the clock, a rounding, or a SHOULD that is not asked for decides."""
    answer["computed_at"] = _ANY_TEXT
    if "recent_outcomes" in answer and (since or not strict):
        answer["as_of"] = {"$type": "any"}
    if "overall" in answer:
        for cell in (answer["overall"], *answer["by_task_kind"].values()):
            cell["trust"] = {"$near": cell["trust"]}
        if not strict:
            answer["overall"]["text"] = _ANY_TEXT
