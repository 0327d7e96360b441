"""Small stores and homes. Values come from short lists, so that they collide, and none is unspecified."""

from typing import Any

from hypothesis import strategies as st

from entitykit.profiles.track_record.records import MANIFEST, PERSON, Document, decision, llm_call, run

World = tuple[list[Document], list[Document]]
"""Runs and ledger records."""

one = st.sampled_from

TIMES = [f"2026-12-01T08:{rest}+00:00" for rest in ("00:00", "00:00.000001", "01:00", "02:00", "03:00")]
# These sort otherwise as text than as instants. No instant has two spellings.
_OTHER_FORMS = ["2026-12-01T08:00:30Z", "2026-12-01T10:01:30+02:00", "2026-12-01T03:02:30-05:00"]

_IDS = ["a", "Z", "r10", "r9", "\uff5e", "\U0001f600"]
_STATUSES = ["completed", "failed", "cancelled", "running", "waiting"]
_WORKFLOWS = ["help", "Help", " help\x85", "\ufeffa/b", "__x__", "__", "__x", "x__"]
_PHASES = ["work", "visit", "sleep", "resident", "own_time", "tasked", " Work ", "", None]
_NAMES = ["person:omar", "entity:vega", " person:omar", "entity:rigel", "person:Z", "entity:vega@home-2", "agent:x"]
_ODD_NAMES = ["Person:x", "x", "person:", ":x", "person:a:b", " ", None, " entity:vega"]
_ORIGINS = [
    PERSON,
    {"kind": "trigger", "actor": "acme:mina"},
    {"kind": "agent", "actor": "acme:mina"},
    {"kind": "system"},
    {"kind": "person"},
    {"kind": "person", "actor": " person:omar"},
    {"kind": "Person"},
    None,
]
_NOT_FROM_INSIDE = [origin for origin in _ORIGINS if not origin or origin["kind"] not in ("agent", "system")]
_ROLES = [{}, {"discussion": {}}, {"automation": {}}, {"schedule": {"kind": "scheduled_run"}}]
_MANIFESTS = one([{"json": MANIFEST}, {"json": {**MANIFEST, "entity_id": "entity:vega@home-7c1e"}}])
_EVENT = {"task_id": "k1", "status": "done", "by": "person:omar", "title": "a\u2028b"}
_NAN = '{"task_id": "k9", "n": NaN}\n'
_BAD_DECISIONS = [("run_id", "gone"), ("status", "running"), ("finished_at", None), ("index", True), ("index", 1.0)]
_USAGE_KEYS = ["total_tokens", "input_tokens", "prompt_tokens", "output_tokens", "completion_tokens"]


def _mostly(usual: Any, others: st.SearchStrategy[Any]) -> st.SearchStrategy[Any]:
    return st.integers(0, 2).flatmap(lambda roll: others if roll == 2 else st.just(usual))


def _times(strict: bool) -> st.SearchStrategy[str]:
    return one(TIMES + _OTHER_FORMS * strict)


def sinces(strict: bool) -> st.SearchStrategy[str | None]:
    return st.none() | one([*TIMES, *[*_OTHER_FORMS, "2026-12-01T08:01:00Z"] * strict])


def _names(strict: bool) -> st.SearchStrategy[Any]:
    return one(_NAMES) | one([*_ODD_NAMES, *["entity:vega@home-7c1e"] * strict])


def _runtimes(strict: bool) -> st.SearchStrategy[Document]:
    stamp = st.fixed_dictionaries(
        {}, optional={"phase": one(_PHASES), "participants": st.lists(_names(strict), max_size=3)}
    )
    ref = st.fixed_dictionaries({"of": _mostly("session:s1", st.just("entity:vega")), "rev": st.integers(1, 3)})
    return st.fixed_dictionaries({}, optional={"entity": _mostly(None, one([{}, "work"])) | stamp, "identity_ref": ref})


def _runs(run_id: str, meta: Document, strict: bool, **fixed: Any) -> st.SearchStrategy[Document]:
    return st.builds(
        lambda runtime, **members: run(run_id, vars={"_meta": meta, "_runtime": runtime}, **members | fixed),
        _runtimes(strict),
        workflow_id=_mostly("help", one([*_WORKFLOWS, *["help\x1c", "entity-visit@1"] * strict])),
        status=one(_STATUSES),
        session_id=_mostly("s1", one(["s2", None])),
        created_at=_times(strict),
        updated_at=_times(strict),
    )


def _calls(run_id: str) -> st.SearchStrategy[list[Document]]:
    usage = st.dictionaries(one(_USAGE_KEYS), one([7, 0, None, 30.0, -2, "5", True, 1.5]), min_size=1)
    status, effect = _mostly("completed", st.just("started")), _mostly("llm_call", st.just("tool_calls"))
    return st.lists(
        st.builds(llm_call, st.just(run_id), st.just({"total_tokens": 1}) | usage, status, effect), max_size=2
    )


@st.composite
def plain_worlds(draw: st.DrawFn, strict: bool) -> World:
    """Plain runs, and trees of sub-runs below them."""
    runs: list[Document] = []
    ledger: list[Document] = []
    for run_id in draw(st.lists(one(_IDS), min_size=1, max_size=4, unique=True)):
        meta = {"origin": draw(_mostly(PERSON, one(_ORIGINS))), **draw(_mostly({}, one(_ROLES)))}
        parent = draw(one([None, runs[-1]["run_id"] if runs else None]) | _mostly(None, one(["gone", " "])))
        runs.append(draw(_runs(run_id, meta, strict, parent_run_id=parent)))
        ledger += draw(_calls(run_id))
    return runs, ledger


@st.composite
def automation_worlds(draw: st.DrawFn, strict: bool) -> World:
    """Occurrences with their attempts and decisions. The attempts at one share an origin, a session and a workflow."""
    runs, ledger = [run("root", created_at=TIMES[0], updated_at=TIMES[0])] * draw(st.integers(0, 1)), []
    beside = draw(one([[], [("other", 1)], [("auto", 2)]]))
    for automation, index in [("auto", draw(one([1, 0, None]))), *beside]:
        occurrence = {"automation_id": automation, "occurrence_index": index}
        meta = {"occurrence": occurrence, "origin": draw(one(_ORIGINS if strict else _NOT_FROM_INSIDE))}
        parent = draw(one([automation, None, *["root"] * strict]))
        ids = [f"{automation}{index}{name}" for name in _IDS[2 : 2 + draw(st.integers(1, 3))]]
        for run_id in ids:
            runs.append(draw(_runs(run_id, meta, strict, parent_run_id=parent, session_id="s1", workflow_id="digest")))
            ledger += [llm_call(run_id, {"total_tokens": 1})] * draw(st.integers(0, 1))
        body = {
            "index": _mostly(index, one([True, 1.0, "1", 7])),
            "run_id": one(ids),
            "status": one(_STATUSES[:3]),
            "finished_at": _times(strict),
        }
        name = _mostly("automation.completed", st.just("automation.started"))
        ledger += draw(
            st.lists(st.builds(decision, st.just(automation), st.fixed_dictionaries(body), name), max_size=3)
        )
    later = decision("auto", {}, "automation.started")
    return runs, ledger + [later] * draw(one([0] * 15 + [300]))


def damaged_worlds(strict: bool) -> st.SearchStrategy[World]:
    """One run or decision with one fault, which matters or not by the run's origin."""
    refs = [{"identity_ref": None}, {"identity_ref": {"of": "session:s1", "rev": True}}]
    runtimes = one([*refs, {"entity": {"phase": "x"}}, {"entity": {"participants": "person:a"}}])
    columns = one([{"status": "paused"}, {"workflow_id": " "}, *[{"created_at": "soon"}] * strict])
    meta = one(_ORIGINS[:3]).map(lambda origin: {"origin": origin})
    odd_run = st.builds(lambda meta, runtime: run("a", vars={"_meta": meta, "_runtime": runtime}), meta, runtimes)
    odd_run |= st.builds(lambda meta, column: run("a", vars={"_meta": meta}, **column), meta, columns)
    attempt = run("a", vars={"_meta": {"occurrence": {"automation_id": "auto", "occurrence_index": 1}}})
    sound = {"index": 1, "run_id": "a", "status": "completed", "finished_at": TIMES[0]}
    bodies = one(["oops", *({**sound, key: value} for key, value in _BAD_DECISIONS)])
    return odd_run.map(lambda odd: ([odd], [])) | bodies.map(lambda body: ([attempt], [decision("auto", body)]))


def inboxes(strict: bool) -> st.SearchStrategy[Document]:
    """A task is added and done, with a few more events around those two."""

    def events(name: str, key: str, values: list[Any]) -> st.SearchStrategy[Document]:
        return st.builds(lambda at, value: {**_EVENT, "event": name, "at": at, key: value}, _times(strict), one(values))

    added = events(
        "added",
        "by",
        ["person:omar", " person:omar", "entity:rigel", *["entity:vega", "entity:vega@home-7c1e"] * strict],
    )
    status = events("status", "status", ["done", "pending", "Done"])
    other = one([{**_EVENT, "event": "note"}, {**_EVENT, "event": "added", "task_id": "k2", "at": TIMES[0]}])
    more = st.lists(status | added | other, max_size=2)
    lines = st.builds(
        lambda before, first, done, after: {"jsonl": [*before, first, done, *after]},
        _mostly([], more),
        added,
        events("status", "by", _NAMES[:2]),
        more,
    )
    return st.fixed_dictionaries({"manifest.json": _MANIFESTS, "task_inbox.jsonl": lines})


def damaged_inboxes(strict: bool) -> st.SearchStrategy[Document]:
    sound = {"jsonl": [{**_EVENT, "event": name, "at": TIMES[0]} for name in ("added", "status")]}
    odd = [" \r\n", '{"ev\n', "[]\n", '{"task_id": ""}\n', {"base64": "Isc="}, *[_NAN] * strict]
    contents = [*([line, sound] for line in odd), *([sound, line] for line in odd)]
    return st.fixed_dictionaries(
        {"manifest.json": _MANIFESTS, "task_inbox.jsonl": one([*contents, *[["\ufeff", sound], {"dir": []}] * strict])}
    )


def archives(strict: bool) -> st.SearchStrategy[Document]:
    """Many sound verdicts, or one after them whose rule, time or words are unusual."""
    order = "Do{}[{}]{}\n".format
    rule, time, rest = "\n\n---\n", TIMES[0], " done: ok"
    rules = ["\r\n\r\n---\r\n", "\r\r---\r", "\n---\n", "\n \n---\n", "\n\n----\n"]
    odd = [
        *(order(each, time, rest) for each in rules),
        *(order(rule, each, rest) for each in ["soon", *["2026-12-01"] * strict]),
        *(order(rule, time, each) for each in [" DONE:", "  Blocked: [x] Y ", "done:", " done", " not done:"]),
        {"base64": "/wo="},
    ]
    done, blocked = order(rule, TIMES[3], rest), order(rule, TIMES[2], " blocked: no")
    counts = one([0, 1, 2, 4, 6, 20])
    sound = st.builds(lambda successes, failures: done * successes + blocked * failures, counts, counts)
    contents = one(odd).map(lambda last: [done, last]) | sound
    return contents.map(lambda content: {"manifest.json": {"json": MANIFEST}, "work_order.done.md": content})


def homes() -> st.SearchStrategy[Document]:
    """A manifest and an identity, sound or not."""
    lacking = [{"json": {**MANIFEST, key: " "}} for key in MANIFEST]
    record = {"schema_version": 1, "rev": 3, "voice": None, "set_at": TIMES[0], "set_by": "default"}
    identity = {"json": {**record, "avatar": {"style": "halo", "color": "#aa3344", "source": "default"}}}
    return st.one_of(
        st.fixed_dictionaries({"manifest.json": _MANIFESTS, "identity.json": one([identity, "{"])}),
        st.fixed_dictionaries({"manifest.json": one([*lacking, "[]", "{", {"base64": "/w=="}, None])}),
    )
