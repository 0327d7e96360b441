"""Ask, change, ask again: store objects and threads take turns, so that whatever they remember goes stale."""

import time
from itertools import count
from random import Random

from entitykit.cases.matching import has, unordered
from entitykit.cases.model import procedure
from entitykit.cases.pacing import rounds
from entitykit.cases.trial import Call, Peer, Trial, expect
from entitykit.profiles.run_store.generators import IDS, any_query, any_run
from entitykit.profiles.run_store.ledger_model import LedgerModel, step
from entitykit.profiles.run_store.model import Model
from entitykit.profiles.run_store.procedures.comparing import compare, offered
from entitykit.profiles.run_store.procedures.races import race
from entitykit.profiles.run_store.records import (
    DISCUSSION,
    PAUSE,
    Json,
    Placements,
    append,
    index,
    load,
    opened,
    plucked,
    run,
    save,
)

_LANES = 12
_SECONDS = 8
_STALE = "Whatever you cache must be dropped by every write that bears on it, and keyed by all that it depends on."


def _objects(trial: Trial, kind: str) -> list[tuple[Peer, dict[str, str]]]:
    """Two in one process and one in another, each with the params that name it."""
    first = opened(trial, kind)
    if "durable" not in trial.capabilities:
        return [(first, {})]
    return [(first, {}), (first, {"via": "second"}), (opened(trial, kind, trial.process()), {})]


@procedure(
    "run-store/asked-again",
    "The same questions follow every write",
    ["RS-CURRENT", "RS-KINDS", "RS-FILTER"],
    added="1.2",
    thorough=True,
    needs=["runs"],
    hint=_STALE,
)
def asked_again(trial: Trial) -> None:
    """Runs are created, saved and deleted, often with the time that they had. The same queries follow each write."""
    random, store, model, placements = Random(4), opened(trial), Model(), Placements()
    queries: list[Call] = []
    for number in rounds(trial, 36, _SECONDS):
        if number % 12 == 0:
            queries = [any_query(random, set(trial.capabilities) - {"probe_control"}) for _ in range(10)]
            queries += offered([index(), ("store.next_wait_deadline", {})], trial.capabilities)
        changed = any_run(random, 0)
        name = changed["run_id"]
        changed = placements.in_place(changed | {"updated_at": run(name, IDS.index(name))["updated_at"]})
        around = offered([load(name), *_around(changed), *queries], trial.capabilities)
        compare(store, model, around[:5], "before a write")
        if name in model.runs and random.random() < 0.4 and "delete" in trial.capabilities:
            store.call("store.delete", {"run_id": model.runs.pop(name)["run_id"]})
        else:
            store.call("store.update", {"run": changed})
            model.runs[name] = changed
        compare(store, model, around, "when it is asked again after a write")


def _around(changed: Json) -> list[Call]:
    """The lookups by a run's session and parent."""
    session = {"session_id": changed["session_id"] or "none"}
    children = {"parent_run_id": changed["parent_run_id"] or "none"}
    return [index(**session), ("store.session_kinds", session), ("store.list_children", children)]


@procedure(
    "run-store/objects-in-turn",
    "Open store objects follow one another's writes",
    ["RS-SHARED"],
    added="1.2",
    needs=["runs", "durable"],
    hint="A run's size and times, and the number of runs, can all stay the same while another object writes.",
)
def objects_in_turn(trial: Trial) -> None:
    """Three objects write in turn: a run that keeps its size and times, and one run in place of another."""
    objects, model = _objects(trial, "store"), Model()
    for number in rounds(trial, 7, _SECONDS):
        writer, via = objects[number % 2 if number % 6 < 4 else 2]
        time.sleep(PAUSE)
        place: Json = {"session_id": "s", "parent_run_id": "p"}
        written = [run("same", vars={"text": "ab"[number % 2]})]
        written += [run(f"r{number % 3}", **place, vars=DISCUSSION if number % 3 == 1 else {})]
        for each in written:
            if each["run_id"] == "same" or each["run_id"] not in model.runs:
                writer.call("store.save", {"runs": [each], **via})
                model.runs[each["run_id"]] = each
        if "delete" in trial.capabilities and (last := f"r{(number - 1) % 3}") in model.runs:
            del model.runs[last]
            writer.call("store.delete", {"run_id": last, **via})
        members = [name for name in model.runs if name != "same"]
        for reader, own in objects:
            message = "an open store object does not follow another's writes"
            for name in ("same", "r0", "r1", "r2"):
                expect(reader.call("store.load", {"run_id": name, **own}), model.runs.get(name), message)
            expect(reader.call(*index(session_id="s", **own)), plucked("run_id", unordered(members)), message)
            if "list_children" in trial.capabilities:
                children = reader.call("store.list_children", {"parent_run_id": "p", **own})
                expect(children, plucked("run_id", unordered(members)), message)
            if "session_kinds" in trial.capabilities:
                kinds = writer.call("store.session_kinds", {"session_id": "s", **via})
                expect(reader.call("store.session_kinds", {"session_id": "s", **own}), unordered(kinds), message)


def _delete(trial: Trial, ledger: Peer, via: dict[str, str], model: LedgerModel, run_id: str) -> None:
    """The run is then begun again with as many records, so that only this object sees it empty."""
    gone, message = model.records.pop(run_id), "a deleted run's records are still answered"
    ledger.call("ledger.delete", {"run_id": run_id, **via})
    model.check(ledger, run_id, "after its run was deleted", **via)
    for each in gone if "ledger_find_completed_result" in trial.capabilities else ():
        key = {"run_id": run_id, "idempotency_key": each["idempotency_key"], **via}
        expect(ledger.call("ledger.find_completed_result", key), None, message, "RS-LEDGER-DELETE")


@procedure(
    "run-store/ledgers-in-turn",
    "Ledger objects follow one another's appends",
    ["RS-LEDGER", "RS-COUNT", "RS-IDEMPOTENT"],
    added="1.2",
    needs=["ledger"],
    hint=_STALE,
)
def ledgers_in_turn(trial: Trial) -> None:
    """Up to three objects append to two runs, and delete them and begin again. All are asked after each write."""
    random, objects, model = Random(5), _objects(trial, "ledger"), LedgerModel(trial.capabilities)
    # A step starts and completes once: of two results for one key, each object may remember its own.
    steps = {run_id: (number for number in count(2) if number % 3 != 1) for run_id in ("r", "r1")}
    for number in rounds(trial, 15, _SECONDS):
        (writer, via), run_id, size = random.choice(objects), random.choice(list(steps)), 1
        if number % 5 == 4 and "ledger_delete" in trial.capabilities:
            size = len(model.records[run_id])
            _delete(trial, writer, via, model, run_id)
        for added in (step(next(steps[run_id]), run_id) for _ in range(size)):
            if random.random() < 0.4 and "ledger_append_chained" in trial.capabilities:
                writer.call("ledger.append_chained", {"records": [added], **via})
                previous = next(reversed(model.records[run_id]), {}).get("record_hash")
                added |= {"prev_hash": previous, "record_hash": f"{previous or ''}/{added['step_id']}"}
                last = writer.call("ledger.list", {"run_id": run_id, **via})[-1:]
                expect(last, [has(added)], "a record does not link to the one before it", "RS-CHAIN")
            else:
                writer.call("ledger.append", {"records": [added], **via})
            model.add(added)
        for reader, own in objects:
            model.check(reader, run_id, "when it is asked again after a write", **own)


@procedure(
    "run-store/race-everything",
    "Many threads write and read, and nothing stale remains",
    ["RS-THREADS"],
    added="1.2",
    needs=["runs", "threads"],
    hint="A read that began before a write must not put its answer in a cache after that write.",
)
def race_everything(trial: Trial) -> None:
    """Twelve threads each save a run, and load it and their neighbour's. All must then be as they were last saved."""
    store = opened(trial)
    for number in rounds(trial, 3, _SECONDS):
        forms = [
            [run(f"r{lane}", number, session_id="s", current_node=f"{number}-{turn}") for turn in range(3)]
            for lane in range(_LANES)
        ]
        lanes = [
            [call for form in own for call in (save(form), load(form["run_id"]), load(f"r{(lane + 1) % _LANES}"))]
            for lane, own in enumerate(forms)
        ]
        answers = race(store, [[*lane, index(session_id="s", limit=1)] for lane in lanes])
        expect([own[1::3] for own in answers], forms, "a thread did not load the run that it had just saved")
        last = [own[-1] for own in forms]
        expect([store.call(*load(each["run_id"])) for each in last], last, "an older run remained after the race")
        rows = [has({"run_id": each["run_id"], "updated_at": each["updated_at"]}) for each in last]
        expect(store.call(*index(session_id="s")), unordered(rows), "an older row remained after the race")


@procedure(
    "run-store/race-ledgers",
    "Many threads append to their own runs and to one that they share",
    ["RS-LEDGER-THREADS"],
    added="1.2",
    thorough=True,
    needs=["ledger", "threads"],
)
def race_ledgers(trial: Trial) -> None:
    """Twelve threads append records of 10 KiB and list them. Every answer must then fit the records."""
    ledger, model = opened(trial, "ledger"), LedgerModel(trial.capabilities)
    for number in rounds(trial, 2, _SECONDS):
        own = [step(lane, f"r{number}-{lane}", node_id="n" * 10_000) for lane in range(_LANES)]
        shared = {f"s{lane}": each | {"run_id": f"r{number}", "step_id": f"s{lane}"} for lane, each in enumerate(own)}
        listing = "ledger.list", {"run_id": f"r{number}"}
        race(ledger, [[append(*pair), listing] for pair in zip(own, shared.values(), strict=True)])
        order = [each["step_id"] for each in ledger.call(*listing)]
        expect(order, unordered(list(shared)), "the records of a thread are lost or repeated")
        model.add(*own, *(shared[name] for name in order))
        for run_id in (f"r{number}", own[0]["run_id"], own[-1]["run_id"]):
            model.check(ledger, run_id, "after threads appended at once")
