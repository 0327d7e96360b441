"""More models, clients and calls than any page, batch or cache holds, and names that only look alike."""

from collections.abc import Sequence
from typing import Any

from entitykit.cases.lookalikes import CASE_LOOKALIKES, LOOKALIKES, SPACES
from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.pacing import growing
from entitykit.cases.trial import Trial, expect
from entitykit.profiles.residency.procedures.driver import (
    LIST,
    RESTART,
    A,
    B,
    Driver,
    by,
    generate,
    load,
    lock,
    pair,
    set_idle,
    set_locks,
    unload,
    unlock,
)

_MODELS = [f"mlx/m{number:03}" for number in range(101)]


@procedure(
    "residency/many-models",
    "A hundred models are all locked, listed and swept",
    ["RES-SET-EXACT", "RES-LIST", "RES-IDLE"],
    added="1.1",
)
def many_models(trial: Trial) -> None:
    """One list locks 101 models, and a listing has them all. With the clock, they are unlocked and idle out at once."""
    driver = Driver(trial)
    pairs = [pair(name) for name in _MODELS]
    expect(driver.do(set_locks(*_MODELS)), has({"locks": pairs}), "a part of a long list is not locked")
    resident = [row for row in driver.do(("list_model_residency", {}))["models"] if row["resident"]]
    expect(resident, [has(each) for each in pairs], "a long listing leaves models out", "RES-LIST")
    if driver.has_clock:
        driver.do(set_locks())
        driver.pass_time(3600)
        expect(driver.backend(), has({"copies": []}), "a sweep left models that were due", "RES-IDLE")


def _expect_names(actual: list[str], due: list[str], message: str, requirement: str) -> None:
    if actual != due:
        astray = {"missing": sorted(set(due) - set(actual)), "unexpected": sorted(set(actual) - set(due))}
        expect(astray, {"missing": [], "unexpected": []}, f"{message}, of {len(due):,}", requirement)
        expect(actual, due, f"{message}: they are repeated, or not in the order of their code points", requirement)


def _names(pairs: list[Any]) -> list[str]:
    return [f"{each['provider']}/{each['model']}" for each in pairs]


def _expect_each_to_count(trial: Trial, models: Sequence[str]) -> None:
    """All are locked by one list. Every other one is then let go, and the rest outlast a sweep and a restart."""
    driver, given = Driver(trial), [f"mlx/{model}" for model in models]
    names = sorted(given)
    answer = driver.do(set_locks(*given))
    _expect_names(_names(answer["locks"]), names, "the locks are not the listed models", "RES-SET-EXACT")
    _expect_names(_names(answer["results"]), names, "the results are not one for each model", "RES-SET-ANSWER")
    _expect_names(driver.backend()["copies"], names, "the backend did not load the listed models", "RES-KEY")
    _expect_names(driver.locked(), names, "the rows are not one for each model", "RES-LIST")
    kept = names[::2]
    _expect_names(_names(driver.do(set_locks(*kept))["locks"]), kept, "the wrong locks ended", "RES-SET-EXACT")
    if driver.has_clock:
        driver.pass_time(3600)
        _expect_names(driver.backend()["copies"], kept, "a sweep did not leave just the locked models", "RES-IDLE")
    if "host" in trial.capabilities:
        driver.do(RESTART)
        _expect_names(driver.backend()["copies"], kept, "a replay did not load just the listed models", "RES-REPLAY")


_EACH_COUNTS = ["RES-KEY", "RES-SET-EXACT", "RES-SET-ANSWER", "RES-LIST", "RES-IDLE", "RES-REPLAY"]


@procedure("residency/thousand-models", "Among a thousand models, each one counts", _EACH_COUNTS, added="1.2")
def thousand_models(trial: Trial) -> None:
    """1,100 models, or 11,000 with `--thorough`, are locked, listed, half unlocked, swept and replayed."""
    for size in growing(trial, 1100, 11_000, power=2):
        _expect_each_to_count(trial, [f"org/{number}" for number in range(size)])


@procedure("residency/lookalike-models", "Names that only look alike are different models", _EACH_COUNTS, added="1.2")
def lookalike_models(trial: Trial) -> None:
    """Models whose names differ in normal form, whitespace, escapes or a last digit are each locked and swept."""
    _expect_each_to_count(trial, LOOKALIKES)


@procedure("residency/lookalike-selectors", "A request finds its model among lookalikes", ["RES-SELECT"], added="1.2")
def lookalike_selectors(trial: Trial) -> None:
    """Among models whose names look alike, each is listed, called, unlocked and unloaded, by its pair or its id."""
    driver, names = Driver(trial), [f"mlx/{model}" for model in LOOKALIKES]
    driver.do(set_locks(*names))
    for name in names:
        by_id = {"runtime_id": f"local:text_generation:mlx:{pair(name)['model']}"}
        calls = [(LIST[0], pair(name)), generate(name), (unlock(name)[0], by_id), unload(name)]
        due = [has({"models": [has(pair(name) | by_id)]}), name, has(pair(name)), has({"unloaded": True})]
        expect(driver.do_many(calls), due, f"a request for {name!a} found another model, or none")
    expect(driver.backend(), has({"copies": [], "loads": len(names)}), "the models were not each unloaded")


@procedure("residency/each-whitespace", "Each whitespace is trimmed from a pair", ["RES-KEY"], added="1.2")
def each_whitespace(trial: Trial) -> None:
    """A resident model is loaded, locked and listed under a pair that is padded with each whitespace in turn."""
    driver = Driver(trial, A)
    for space in SPACES:
        padded = f"{space}Mlx{space}/{space}a{space}"
        due = [has({"loaded_new": False}), has(pair(A)), has({"locks": [pair(A)]})]
        calls = [load(padded), lock(padded), set_locks(padded)]
        expect(driver.do_many(calls), due, f"U+{ord(space):04X} was not trimmed")


@procedure("residency/many-owners", "Among many owners, each one counts", ["RES-LOCKED-BY", "RES-OWNERS"], added="1.2")
def many_owners(trial: Trial) -> None:
    """Over a hundred clients, whose labels look alike, lock one model. All but the last then let go."""
    labels = [label for label in LOOKALIKES + CASE_LOOKALIKES if "#" not in label]
    labels += [f"account {number}" for number in range(1000 * trial.thorough)]
    driver = Driver(trial, A)
    driver.do_many([by(label, set_locks(A)) for label in labels])
    _expect_names(driver.row(A)["locked_by"], sorted(labels), "`locked_by` is not the owners' labels", "RES-LOCKED-BY")
    driver.do_many([by(label, set_locks()) for label in labels[1:]])
    driver.pass_time(7200)
    expect(driver.row(A), has({"locked_by": labels[:1]}), "the last owner's lock did not hold", "RES-OWNERS")


@procedure(
    "residency/long-life",
    "A long history changes nothing",
    ["RES-CALL", "RES-LOCKED-STAYS", "RES-REPLAY", "RES-IDLE"],
    added="1.2",
)
def long_life(trial: Trial) -> None:
    """A model is locked once. 300 calls follow, or 11,000 with `--thorough`, among loads, unloads and settings."""
    driver, rounds = Driver(trial), 1100 if trial.thorough else 30
    driver.do(set_locks(A))
    for number in range(rounds):
        answers = driver.do_many([*[generate(A)] * 10, generate(B), unload(B), set_idle(600 + number)])
        expect(answers[:11], [*[A] * 10, B], f"a call was not served after {number * 10} others")
    due = has({"copies": [A], "loads": 1 + rounds, "interrupted": 0})
    expect(driver.backend(), due, "the locked model was not loaded just once", "RES-LOCKED-STAYS")
    if "host" in trial.capabilities:
        driver.do(RESTART)
        replayed = has({"locked": True, "idle_unload_s": 600 + rounds - 1})
        expect(driver.row(A), replayed, "the last call of each setter was not replayed", "RES-REPLAY")
    driver.do(generate(B), set_locks())
    if driver.has_clock:
        driver.pass_time(3600)
        expect(driver.backend(), has({"copies": []}), "the models no longer idle out", "RES-IDLE")
