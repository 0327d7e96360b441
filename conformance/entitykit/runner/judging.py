"""Runs one case, and turns how it ended into a result."""

import time
from collections.abc import Iterable
from typing import Any

from entitykit.cases.matching import render
from entitykit.cases.model import Case
from entitykit.cases.templates import BadCase
from entitykit.cases.trial import Failure, Inconclusive, Trial
from entitykit.contract import spec
from entitykit.reports.model import CaseResult, Problem, Status
from entitykit.wire.messages import AdapterFault, AdapterTimeout
from entitykit.wire.pool import Pool


def result(case: Case, status: Status, **details: Any) -> CaseResult:
    return CaseResult(case.id, case.profile, status, list(case.requirements), case.title, **details)


def judge(case: Case, pool: Pool, *, strict: bool = False, keep: bool = False, thorough: bool = False) -> CaseResult:
    trial = Trial(pool, case.profile, keep=keep, thorough=thorough)
    if missing := [name for name in case.needs if name not in trial.capabilities]:
        cost = spec.capabilities(case.profile)[missing[0]]
        return result(case, "skipped", reason=f"no `{missing[0]}` capability. {cost}")
    started = time.perf_counter()
    with trial:
        try:
            status, problem = _attempt(case, trial)
        except Inconclusive as reason:
            trial.keep = False
            return result(case, "skipped", reason=str(reason))
        trial.keep = keep and problem is not None
        if problem:
            problem.sent = _sent(trial.events)
            problem.stderr = problem.stderr or trial.stderr
            problem.kept = str(trial.directory or "") if keep else ""
    if status == "warned" and strict:
        status = "failed"
    return result(case, status, seconds=round(time.perf_counter() - started, 4), problem=problem)


def _attempt(case: Case, trial: Trial) -> tuple[Status, Problem | None]:
    try:
        case.run(trial)
    except Failure as failure:
        blamed = failure.requirement or next(iter(case.requirements), "")
        level = spec.requirements(case.profile)[blamed].level if blamed else "MUST"
        cause = failure.cause or blamed or str(failure)
        problem = Problem(
            "crash" if failure.cause else "mismatch", cause, str(failure), blamed, failure.differences, hint=case.hint
        )
        return "failed" if level == "MUST" else "warned", problem
    except AdapterFault as fault:
        hung = isinstance(fault, AdapterTimeout)
        return "errored", Problem(
            "timeout" if hung else "adapter", fault.cause, str(fault), hint=fault.fix, stderr=fault.stderr
        )
    except BadCase as error:
        return "errored", Problem("case", "the case is faulty", f"the case is faulty: {error}")
    except Inconclusive:
        raise
    except Exception as error:
        # A procedure met an answer or a file of a shape that it cannot work with.
        cause = "the runner could not make sense of what the implementation answered or left on disk"
        return "errored", Problem("runner", cause, f"{cause} ({type(error).__name__}: {error})")
    return "passed", None


def _sent(events: Iterable[tuple[str, Any]]) -> list[str]:
    return [name if details is None else f"{name} {render(details)}" for name, details in list(events)]
