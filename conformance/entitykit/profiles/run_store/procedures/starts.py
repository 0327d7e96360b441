"""The runtime's side: starts after other starts, on a store that fails, and in a long discussion."""

from entitykit.cases.matching import has, one_of, unordered
from entitykit.cases.model import procedure
from entitykit.cases.trial import Trial, expect
from entitykit.profiles.run_store.records import Json, run

_MOUNTS = "workspace_read_only_paths"
_REFUSED = {"error": has({"code": "session_attribution_failed"})}
_PYTHON = ["attribution", "python"]
_TWIN_PATHS = ["/a", "/A", "/a/", "/a/b", "/ab", "/caf\xe9", "/cafe\u0301", "/a,b", "/a:b", "/a b", "/a\xa0b"]


def _discussion(workspace: str = "/talk", mounts: tuple[str, ...] = ("/a",), turns: int = 1) -> Json:
    """A stand-in whose root is its oldest run."""
    note = {"automation_id": "a1", "occurrence_index": 1, "revision": 1, "discussion_root_run_id": "root"}
    policy = {"workspace_root": workspace, "workspace_allowed_paths": [workspace], "_runtime": {_MOUNTS: list(mounts)}}
    runs = [run(f"t{turn}", turn, session_id="s", vars={"_meta": {"discussion": note}}) for turn in range(turns, 0, -1)]
    runs.append(run("root", session_id="s", vars={**policy, "_meta": {"discussion": note | {"seed_messages": []}}}))
    row = {"session_id": "s", "role": "discussion", "session_kind": "discussion"}
    return {"runs": runs, "rows": [row | {"run_id": each["run_id"]} for each in runs]}


def _chat(turns: int) -> list[Json]:
    return [{"run_id": f"c{turn}", "session_id": "s", "role": None, "session_kind": "chat"} for turn in range(turns)]


def _start(store: Json, *mounts: str) -> Json:
    return {"store": store, "session_id": "s", "vars": {"workspace_root": "/mine", "_runtime": {_MOUNTS: list(mounts)}}}


def _anchored(*mounts: str) -> Json:
    top = {"workspace_root": "/talk", "workspace_allowed_paths": ["/talk"]}
    return {"result": has({**top, "_runtime": has({_MOUNTS: unordered(list(mounts))})})}


@procedure(
    "run-store/starts-in-a-row",
    "A start is judged by the store as it is now, whatever started before",
    ["RS-ANCHOR", "RS-MOUNTS"],
    added="1.2",
    needs=_PYTHON,
    unless=["store_only"],
    hint="Remember no session's kind or root. Build new lists: never add a caller's paths to those of the root.",
)
def starts_in_a_row(trial: Trial) -> None:
    """The same store object has served a start before: as it is, and when it was empty, a chat, or another root's."""
    talk = _discussion()
    earlier = _start(talk, "/earlier")
    answer = trial.ask("start_vars", _start(talk | {"earlier": [earlier]}, "/b"))
    expect(answer, _anchored("/a", "/b"), "a start got something of an earlier start's", "RS-MOUNTS")
    pasts: list[Json] = [{"rows": []}, {"rows": _chat(1)}, _discussion("/other"), {"rows": talk["rows"]}]
    for before in pasts:
        for now in (talk, talk | {"kinds": {"s": ["discussion"]}}):
            kinds = {"kinds": {"s": sorted({row["session_kind"] for row in before["rows"]})}} if "kinds" in now else {}
            answer = trial.ask("start_vars", _start(now | {"earlier": [_start(before | kinds)]}))
            expect(answer, _anchored("/a"), "a start went by what the store held at an earlier start")
    broken = talk | {"runs": talk["runs"][1:], "earlier": [earlier]}
    expect(trial.ask("start_vars", _start(broken)), _REFUSED, "a member that is gone was not missed", "RS-ROOT")


@procedure(
    "run-store/starts-on-failing-store",
    "A store that fails lets no discussion start unanchored",
    ["RS-ANCHOR"],
    added="1.2",
    needs=_PYTHON,
    unless=["store_only"],
    hint="Let the store's error pass, or refuse. A session that could not be read is neither new nor a chat.",
)
def starts_on_failing_store(trial: Trial) -> None:
    """Each method of the store raises in turn. The start must fail, or be anchored."""
    for store in (_discussion(), _discussion() | {"kinds": {"s": ["discussion"]}}):
        for method in ("load", "list_run_index", "session_kinds"):
            for error in ("OSError", "TimeoutError", "KeyError", "TypeError", "ValueError", "NotImplementedError"):
                answer = trial.ask("start_vars", _start(store | {"raises": {method: error}}))
                expect(answer, one_of(_REFUSED, _anchored("/a")), f"a start went wrong when `{method}` raised {error}")


@procedure(
    "run-store/large-discussion",
    "Every run and every path of a discussion counts",
    ["RS-ROOT", "RS-MOUNTS"],
    added="1.2",
    needs=["attribution"],
    unless=["store_only"],
    hint="Ask for 1,000,000 rows, load every member, and compare paths as plain text.",
)
def large_discussion(trial: Trial) -> None:
    """The root lies under 1,100 members, or 10,500 with `--thorough`. One in the middle then names another root."""
    size = 10_500 if trial.thorough else 1_100
    talk = _discussion(turns=size)
    talk["rows"][:0] = _chat(size)
    expect(trial.ask("start_vars", _start(talk)), _anchored("/a"), f"a root under {size:,} members was not found")
    note = talk["runs"][-20]["vars"]["_meta"]["discussion"]
    talk["runs"][-20]["vars"] = {"_meta": {"discussion": note | {"discussion_root_run_id": "ROOT"}}}
    expect(trial.ask("start_vars", _start(talk)), _REFUSED, "an old member that names another root was overlooked")
    answer = trial.ask("start_vars", _start(_discussion(mounts=tuple(_TWIN_PATHS[::2])), *_TWIN_PATHS[1:]))
    expect(answer, _anchored(*_TWIN_PATHS), "paths that look alike were taken for one", "RS-MOUNTS")
