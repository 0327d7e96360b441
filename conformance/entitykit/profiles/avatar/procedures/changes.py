"""Ask, change, ask again: one process serves parents whose files, hosts and environments keep changing."""

import json
from contextlib import suppress
from random import Random
from typing import Any

from entitykit.cases.files import content_bytes
from entitykit.cases.matching import Pattern, has, unordered
from entitykit.cases.model import procedure
from entitykit.cases.pacing import rounds
from entitykit.cases.trial import Call, Failure, Peer, Trial, expect, result_of
from entitykit.cases.variations import SameHome
from entitykit.profiles.avatar.network import (
    BOOTS,
    FAILS,
    INIT,
    KID,
    LAUNCHES,
    LEDGER,
    MISSION,
    PARENT,
    ROOT,
    SCRIPT,
    launch_rows,
    network,
    request,
    spawn,
    spawning,
)

_PARENTS = (PARENT, f"{ROOT}/helen", "site/agents/other/castor")
_LANES = 12
_OK = has({"status": "ok"})


def _rewrite(trial: Trial, same: SameHome, files: dict[str, Any]) -> None:
    """In place, and with the size and the modification time that each had."""
    for name, content in files.items():
        (trial.home.path / name).parent.mkdir(parents=True, exist_ok=True)
        same.put(trial.home.path / name, content_bytes(content))
        trial.events.append((f"(file {name})", content))


def _expect_files(trial: Trial, files: dict[str, Any], message: str, requirement: str | None = None) -> None:
    if found := list(trial.home.differences(files)):
        raise Failure(message, found, requirement=requirement)


def _parent_of(mark: str) -> dict[str, Any]:
    """A parent's files, each of which holds the mark."""
    init = {"manifest": {"preset": {"default": f"{mark}.json"}}, f"only-{mark}": mark}
    psyche = {"schema_version": 1, "covenant": mark}
    return {"init.json": {"json": init}, "settings/psyche.json": {"json": psyche}, "knowledge/a.md": mark}


def _spawn_as(trial: Trial, parent: str, name: str, mark: str) -> Call:
    arguments = spawning(f"{MISSION} {mark}", name=name, type="deep", comment=f"note {mark}")
    return "avatar", request(trial.home.path, arguments, parent) | {"parent_name": f"Elder {mark}"}


def _child_of(trial: Trial, parent: str, name: str, mark: str) -> dict[str, Any]:
    manifest = has({"agent_name": name, "preset": has({"active": f"{trial.home.path}/{parent}/{mark}.json"})})
    init, comment = {"manifest": manifest, f"only-{mark}": mark}, {"comment": f"note {mark}"}
    files = {".prompt": Pattern("$regex", rf".*Elder {mark}.*\n\n{MISSION} {mark}"), "knowledge/a.md": mark}
    if "psyche" in trial.capabilities:
        files |= {"init.json": {"json": has(init)}, "settings/psyche.json": {"json": has(comment | {"covenant": mark})}}
    else:
        files["init.json"] = {"json": has(init | comment)}
    return {f"{parent.rpartition('/')[0]}/{name}/{path}": content for path, content in files.items()}


@procedure("avatar/generations", "Each child has what its parent has now", ["AV-FRESH"], added="1.2", waits=True)
def generations(trial: Trial) -> None:
    """Three parents in two networks spawn in turn. Their files change in place, and keep their sizes and times."""
    same = SameHome()
    trial.home.write(network(BOOTS))
    for number, parent in enumerate([PARENT, PARENT, *_PARENTS[1:], PARENT, PARENT]):
        name, mark, child = "kid", f"m{number}", f"{parent.rpartition('/')[0]}/kid"
        _rewrite(trial, same, {f"{parent}/{path}": content for path, content in _parent_of("mx").items()})
        trial.adapter.call(*spawn(trial, parent, dry_run=True, type="deep"))
        _rewrite(trial, same, {f"{parent}/{path}": content for path, content in _parent_of(mark).items()})
        trial.home.write({f"{parent}/exports": None, f"{parent}/exports/{mark}": mark, child: None})
        method, params = _spawn_as(trial, parent, name, mark)
        params["command"][1] = f"{trial.home.path}/{(script := f'child-{number // 2}.sh')}"
        trial.home.write({script: network(f"echo $# {mark} > launched; {BOOTS}")[SCRIPT]})
        expect(trial.adapter.call(method, params), _OK, "a name whose avatar had been removed could not be used again")
        files = _child_of(trial, parent, name, mark) | {f"{child}/exports": {"dir": [mark]}}
        files[f"{child}/launched"] = f"1 {mark}\n"
        _expect_files(trial, files, "a child has something of an earlier spawn's")
    rows = [row.get("mission") for row in launch_rows(trial)]
    expect(rows, [f"{MISSION} m{number}" for number in (0, 1, 4, 5)], "a parent's ledger lacks its own launches")


@procedure("avatar/liveness", "Who is alive is looked up anew in each call", ["AV-FRESH"], added="1.2")
def liveness(trial: Trial) -> None:
    """A ledger is appended to, rewritten and cut short, and avatars come and go. A dry run follows each change."""
    random, same, ledger = Random(1), SameHome(), trial.home.path / LEDGER
    agents = {name: f"{ROOT}/{name}/.agent.json" for name in ("kid", "kit")}
    rows, live = list[str](), dict.fromkeys(agents, True)

    def line(name: str) -> str:
        return json.dumps({"event": "avatar", "name": name, "working_dir": name}) + "\n"

    def says(name: str) -> Any:
        return trial.adapter.call(*spawn(trial, name=name, dry_run=True)).get("status")

    trial.home.write(network(BOOTS) | {LEDGER: line("kid")} | dict.fromkeys(agents.values(), "{}"))
    if says("kid") != "already_active":
        return  # `avatar/active` fails.
    ledger.unlink()
    for _ in rounds(trial, 60):
        name, change = random.choice(list(agents)), random.choice(["append", "rewrite", "agent"])
        if change == "agent":
            live[name] = not live[name]
            _rewrite(trial, same, {agents[name]: {"json": {"admin": None if live[name] else {}}}})
        elif change == "rewrite" or len(rows) > 3:
            rows = [name] * random.randrange(3)
            _rewrite(trial, same, {LEDGER: "".join(map(line, rows))})
        else:
            rows.append(name)
            with ledger.open("a", buffering=1) as file:
                print(line(name)[:20], end="", file=file, flush=True)
                says(name)
                file.write(line(name)[20:])
        for name in agents:
            expected = "already_active" if name in rows and live[name] else "dry_run"
            expect(says(name), expected, f"the answer for `{name}` does not fit the ledger and the agents as they are")


@procedure("avatar/after-refusals", "A spawn after many refusals works", ["AV-FRESH"], added="1.2", waits=True)
def after_refusals(trial: Trial) -> None:
    """Each way to stop is taken 35 times, or a failed boot 9 times. Its cause is removed, and that name is spawned."""
    init, denied = f"{PARENT}/init.json", {"admission": {"state": "denied", "reason_code": "no", "audit_id": None}}
    row = {"jsonl": [{"event": "avatar", "name": "kid", "working_dir": "kid"}]}
    kinds: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
        "dry runs": ({}, {"arguments": spawning(dry_run=True, type="deep", comment="left over")}),
        "missions that need confirming": ({}, {"arguments": spawning("short")}),
        "spawns with no parent": ({init: None}, {}),
        "spawns with a broken parent": ({init: "{"}, {}),
        "spawns of a live avatar": ({LEDGER: row, f"{KID}/.agent.json": "{}"}, {}),
        "spawns through a link": ({KID: {"link": ".."}}, {}),
        "spawns of a name that is taken": ({KID: {"dir": []}}, {}),
        "launches of a missing program": ({}, {"command": [f"{trial.home.path}/missing"]}),
        "failed boots": (network(FAILS), {}),
        **({"refused launches": ({}, denied)} if "admission" in trial.capabilities else {}),
    }
    for kind, (obstacles, params) in kinds.items():
        method, plain = spawn(trial)
        launches = kind.startswith(("launches", "failed"))
        for number in rounds(trial, 9 if launches else 35, seconds=1.5):
            if launches or not number:
                trial.home.write(network(BOOTS) | {KID: None} | obstacles)
            with suppress(Failure):  # How it is answered is judged by other cases.
                trial.adapter.poll(method, plain | params)
        trial.home.write(network(BOOTS) | {KID: None, LAUNCHES: None})
        before = len(launch_rows(trial))
        expect(trial.adapter.call(method, plain), _OK, f"an ordinary spawn did not succeed after {kind}")
        expect(launch_rows(trial)[before:], [has({"name": "kid"})], f"a spawn after {kind} has not one row")
        _expect_files(trial, {LAUNCHES: f"{trial.home.path}/{KID}\n"}, f"a spawn after {kind} had not one launch")


@procedure(
    "avatar/side-by-side",
    "Spawns at one time get each their own files",
    ["AV-FRESH"],
    added="1.2",
    needs=["threads"],
    waits=True,
)
def side_by_side(trial: Trial) -> None:
    """Twelve threads each spawn one child for a parent of their own, and one for a parent that they share."""
    parents = {f"m{lane}": f"{ROOT}/elder-{lane}" for lane in range(_LANES)}
    files = {f"{parent}/{path}": each for mark, parent in parents.items() for path, each in _parent_of(mark).items()}
    trial.home.write(network(BOOTS) | files | {f"{PARENT}/init.json": INIT})
    trial.adapter.connection.timeout *= 3  # For 24 spawns. The pool sets it again for the next case.
    for number in range(6 if trial.thorough else 1):
        lanes = [
            [_spawn_as(trial, parent, f"own-{number}-{mark}", mark), spawn(trial, name=f"kid-{number}-{mark}")]
            for mark, parent in parents.items()
        ]
        answers = [[result_of(outcome, "avatar") for outcome in lane] for lane in trial.adapter.threads(lanes)]
        for (mark, parent), own in zip(parents.items(), answers, strict=True):
            names = [f"own-{number}-{mark}", f"kid-{number}-{mark}"]
            expect(own, [has({"status": "ok", "address": name}) for name in names], "a spawn among others went wrong")
            _expect_files(trial, _child_of(trial, parent, names[0], mark), "a child has something of another spawn's")
        rows = unordered([has({"name": answer["address"], "pid": answer["pid"]}) for _, answer in answers])
        expect(launch_rows(trial)[number * _LANES :], rows, "a launch has no row of its own", "AV-LEDGER-APPEND")


_VARIABLES = {
    **dict.fromkeys(("OPENAI_API_KEY", "DB_PASSWORD", "LINGTAI_NOTE", "lower_case", "PYTHONNOTE"), "a=b 'c'\n\xe9"),
    "EMPTY": "",
    "LONG": "x" * 40_000,
}


def _inherited(trial: Trial, peer: Peer, name: str, **params: Any) -> dict[str, str]:
    """The child's values of the variables that it has."""
    script = "".join(f'[ -z "${{{key}+set}}" ] || printf %s "${key}" > env-{key}\n' for key in _VARIABLES)
    trial.home.write(network(script + BOOTS))
    method, plain = spawn(trial, name=name)
    expect(peer.call(method, plain | params), has({"status": "ok"}), "the spawn did not succeed", "AV-SPAWN")
    return {path.name[4:]: path.read_bytes().decode() for path in (trial.home.path / ROOT / name).glob("env-*")}


@procedure("avatar/environment-whole", "The child inherits every variable", ["AV-ENVIRONMENT"], added="1.2")
def environment_whole(trial: Trial) -> None:
    """The adapter is started with variables that look secret, are empty, are long, or hold a line feed."""
    peer = trial.process(launcher=["env", *(f"{key}={value}" for key, value in _VARIABLES.items())])
    expect(_inherited(trial, peer, "kid"), _VARIABLES, "the child's environment is not the adapter's")


@procedure(
    "avatar/environment-changed",
    "The child inherits the environment as it is at its launch",
    ["AV-ENVIRONMENT"],
    added="1.2",
    needs=["environment"],
    hint="Do not copy the environment at import, or at the first spawn.",
)
def environment_changed(trial: Trial) -> None:
    """Variables are set after a first spawn, then changed, and then removed."""
    for number, value in enumerate((None, "first", "later", None)):
        found = _inherited(trial, trial.adapter, f"kid-{number}", environment=dict.fromkeys(_VARIABLES, value))
        expect(found, dict.fromkeys(_VARIABLES, value) if value else {}, "the child has an earlier environment")
