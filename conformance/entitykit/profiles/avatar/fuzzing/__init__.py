"""What the fuzzer generates for `avatar`: a network, and calls that are bent in some way."""

from collections.abc import Collection, Sequence
from typing import Any, TypeVar

from hypothesis import strategies as st

from entitykit.cases.steps import Step
from entitykit.cases.templates import literal
from entitykit.profiles.avatar.fuzzing import calls, families
from entitykit.profiles.avatar.network import FAILS, HOME, KID, LAUNCHES, ROOT, network
from entitykit.wire.messages import Outcome

T = TypeVar("T")

_PROSE = {"$regex": ".+"}
_INVALID = {"status": "failed", "error_code": "INVALID_ARGUMENT", "message": _PROSE}
_AFTER_ADMISSION = ("launch_refused", "outside_network", "already_exists")


def scripts(capabilities: Collection[str], strict: bool) -> st.SearchStrategy[list[Step]]:
    """A script takes one entry of each table, or none. A whole spawn stands alone, as it is too slow to shrink."""
    quiet, staged = calls.quiet(capabilities, strict), calls.staged(capabilities, strict)

    def script(choices: bytes) -> list[Step]:
        remaining = iter(choices)

        def pick(options: Sequence[T]) -> T:
            return options[next(remaining) % len(options)]

        if pick([False, True]):
            return families.birth(pick, capabilities, strict)
        steps = [step for table in quiet for step in pick([[], *table])]
        steps = [{"write": network(FAILS)}, *steps] if steps else []
        return steps + [step for table in staged for step in pick([[], *table])]

    size = 1 + max(len(quiet) + len(staged), families.PICKS)
    return st.binary(min_size=size, max_size=size).map(script).filter(bool)


def expectations(step: Step, outcome: Outcome, strict: bool) -> list[Step]:
    answer = outcome["result"]
    expected = _loosened(answer)
    if _may_be_invalid(step["params"]["arguments"].get("input"), answer):
        expected = {"$oneOf": [expected, _INVALID]}
    checked: list[Step] = [{**step, "expect": {"result": expected}}]
    if "pid" in answer:
        return checked
    unchanged = {"unchanged": True}
    untouched = {KID: unchanged, LAUNCHES: None} if answer.get("code") in _AFTER_ADMISSION else {".": unchanged}
    return [*checked, {"files": untouched}]


def _loosened(answer: dict[str, Any]) -> dict[str, Any]:
    """The answer, with a pattern for each part in which correct implementations differ."""
    expected: dict[str, Any] = literal(answer)
    expected |= dict.fromkeys(answer.keys() & {"error", "message", "warning", "reason", "manual_path"}, _PROSE)
    if "pid" in answer:
        expected["pid"] = {"$type": "integer"}
    if answer.get("manual") and not answer["manual_path"].endswith(calls.MANUAL):
        expected["manual"] = _PROSE
    if answer.get("error_code") == "SETTINGS_UNAVAILABLE":
        expected["message"] = {"$not": {"$contains": "provider-secret"}}
    if answer.get("status") == "dry_run":
        preview = expected["preview"]
        preview["working_dir"] = f"{HOME}/{ROOT}/{preview['address']}"
        preview["mission_reason"] = preview["mission_reason"] and _PROSE
    return expected


def _may_be_invalid(given: Any, answer: dict[str, Any]) -> bool:
    """A strict envelope refuses a spawn with a key left out, or with a `name` or `type` that is no string."""
    if not isinstance(given, dict) or answer.get("code") == "unknown_action":
        return False
    return "${absent}" in given.values() or not all(isinstance(given.get(key), str | None) for key in ("name", "type"))
