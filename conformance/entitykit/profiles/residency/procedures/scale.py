"""More models than any default page or batch holds."""

from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Trial, expect
from entitykit.profiles.residency.procedures.driver import Driver, pair, set_locks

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
