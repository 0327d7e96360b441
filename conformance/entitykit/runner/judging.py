"""Runs one case, and turns how it ended into a result."""

import json
import time
from collections.abc import Collection, Iterable
from typing import Any, Literal

from entitykit.cases.matching import render, to_json
from entitykit.cases.model import Case
from entitykit.cases.templates import BadCase
from entitykit.cases.trial import Failure, Inconclusive, Trial
from entitykit.contract import SPEC_VERSION, spec
from entitykit.errors import CannotRun, describe
from entitykit.reports.model import MACHINE, PROCESSES, CaseResult, Problem, Status
from entitykit.reports.slips import odd_spaces
from entitykit.wire.messages import AdapterFault, AdapterTimeout
from entitykit.wire.pool import OneAtATime, Pool


def result(case: Case, status: Status, **details: Any) -> CaseResult:
    return CaseResult(case.id, case.profile, status, list(case.requirements), case.title, **details)


def lacking_capability(case: Case, capabilities: Collection[str]) -> CaseResult | None:
    """The result of a case that needs a capability which is not claimed."""
    if missing := [name for name in case.needs if name not in capabilities]:
        cost = spec.capabilities(case.profile)[missing[0]]
        return result(case, "skipped", reason=f"no `{missing[0]}` capability. {cost}")
    return None


def judge(
    case: Case,
    pool: Pool,
    *,
    strict: bool = False,
    keep: bool = False,
    thorough: bool = False,
    spec_version: str = SPEC_VERSION,
) -> CaseResult:
    trial = Trial(pool, case.profile, thorough=thorough, spec_version=spec_version)
    if skipped := lacking_capability(case, trial.capabilities):
        return skipped
    started = time.perf_counter()
    with trial:
        try:
            status, problem = _attempt(case, trial)
        except Inconclusive as reason:
            return result(case, "skipped", reason=str(reason), skipped_for=reason.lacks or MACHINE)
        except OneAtATime:
            return result(case, "skipped", reason="it needs several adapter processes", skipped_for=PROCESSES)
        if problem:
            pool.workspace.require_health()
            trial.keep = keep and not pool.closed
            problem.sent = problem.sent or _sent(trial.events)
            problem.odd_spaces = sorted(f"U+{ord(space):04X}" for space in odd_spaces(_whole(trial.events)))
            problem.stderr = problem.stderr or trial.stderr
            problem.kept = str(trial.directory or "") if keep else ""
    if status == "warned" and strict:
        status = "failed"
    return result(case, status, seconds=round(time.perf_counter() - started, 4), problem=problem)


def _attempt(case: Case, trial: Trial) -> tuple[Status, Problem | None]:
    try:
        case.run(trial)
    except Failure as failure:
        return _failed(case, failure)
    except AdapterFault as fault:
        kind: Literal["timeout", "adapter"] = "timeout" if isinstance(fault, AdapterTimeout) else "adapter"
        return "errored", Problem(kind, fault.cause, str(fault), hint=fault.fix, stderr=fault.stderr)
    except (Inconclusive, OneAtATime, CannotRun):
        raise
    except Exception as error:
        if malformed := _malformed_answer(trial):
            return _failed(case, Failure(malformed))
        if isinstance(error, BadCase):
            return "errored", Problem("case", "the case is faulty", f"the case is faulty: {error}")
        cause = "the kit could not judge this case, through an error of its own"
        hint = "This shows no fault of the implementation. Please report it, with the files that --keep leaves."
        return "errored", Problem("runner", cause, f"{cause}: {describe(error)}", hint=hint)
    return "passed", None


def _failed(case: Case, failure: Failure) -> tuple[Status, Problem]:
    blamed = failure.requirement or next(iter(case.requirements), "")
    level = spec.requirements(case.profile)[blamed].level if blamed else "MUST"
    problem = Problem(
        "crash" if failure.cause else "mismatch",
        failure.cause or blamed or str(failure),
        str(failure),
        blamed,
        failure.differences,
        hint=case.hint,
        missing_method=failure.missing_method,
    )
    return "failed" if level == "MUST" else "warned", problem


def _malformed_answer(trial: Trial) -> str | None:
    """A case may trip over an answer of the wrong shape. Only then is the implementation to blame."""
    from entitykit.contract.schemas import exchange_violation

    for method, outcome in reversed(trial.answers):
        if violation := exchange_violation(method, outcome):
            return f"the answer to `{method}` does not follow its schema: {violation}"
    return None


def _whole(events: Iterable[tuple[str, Any]]) -> str:
    return json.dumps(list(events), ensure_ascii=False, skipkeys=True, default=to_json)


def _sent(events: Iterable[tuple[str, Any]]) -> list[str]:
    return [name if details is None else f"{name} {render(details)}" for name, details in list(events)]
