"""The pytest plugin: each case becomes a test of your own suite.

from entitykit.testing import store_tests

test_store = store_tests("my_pkg:factory")
"""

import os
import sys
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pytest

from entitykit.cases.model import Case
from entitykit.contract import spec
from entitykit.errors import CannotRun
from entitykit.profiles.run_store.target import Stores
from entitykit.reports.causes import facts_text
from entitykit.runner.baseline import Baseline, Entry
from entitykit.runner.check import Check
from entitykit.runner.fault_budget import FaultBudget
from entitykit.runner.selection import Selection
from entitykit.text import visible
from entitykit.wire import target as targets
from entitykit.wire.greeting import Greeting
from entitykit.wire.pool import Pool
from entitykit.wire.target import DEFAULT_JOBS, DEFAULT_TIMEOUT, Target

Test = Callable[..., None]
Factory = str | Callable[[Path], object]


class ConformanceWarning(UserWarning):
    """A SHOULD was missed."""


def store_tests(
    factory: Factory | None = None,
    *,
    ledger: Factory | None = None,
    upgrade_from: Factory | None = None,
    ledger_upgrade_from: Factory | None = None,
    cleanup: Factory | None = None,
    volatile: bool = False,
    **options: Any,
) -> Test:
    """As `entitykit check-store`. A factory is `"module:name"`, or a function at the top of a module.

    No factory is called before a test's fixtures have run, so they can give it a DSN through the environment.
    """
    if not factory and not ledger:
        raise TypeError("give a store's factory, or a ledger's as `ledger`")
    stores = Stores(
        factory=_import_name(factory),
        ledger=_import_name(ledger),
        upgrade_from=_import_name(upgrade_from),
        ledger_upgrade_from=_import_name(ledger_upgrade_from),
        cleanup=_import_name(cleanup),
        volatile=volatile,
    )
    target = stores.target(options.get("spec_version", Selection.spec_version))
    return _tests(target, possible=stores.possible_greetings(), **options)


def adapter_tests(command: Sequence[str | Path], **options: Any) -> Test:
    """As `entitykit check -- COMMAND`, with the command as a list of words."""
    if isinstance(command, str) or not command:
        raise TypeError('give the command as a list of words, such as ["node", "adapter.mjs"]')
    return _tests(targets.command([str(word) for word in command]), **options)


def module_tests(name: str, **options: Any) -> Test:
    """As `entitykit check --module NAME`."""
    return _tests(targets.module(name), **options)


def _import_name(factory: Factory | None) -> str | None:
    return f"{factory.__module__}:{factory.__qualname__}" if callable(factory) else factory


def _tests(target: Target, **options: Any) -> Test:
    suite = _Suite(target, **options)

    @pytest.mark.parametrize("case", suite)
    def test(case: Case | str | None, request: pytest.FixtureRequest) -> None:
        if isinstance(case, str):
            pytest.fail(visible(case), pytrace=False)
        suite.run(case, request.config)

    return test


class _Suite(Collection[Any]):
    """The parameters of one test. Nothing starts until pytest collects them, so its module is cheap to import."""

    def __init__(
        self,
        target: Target,
        *,
        possible: Sequence[Greeting] = (),
        profiles: Sequence[str] = (),
        cases: Sequence[str] = (),
        fixtures: Sequence[str | Path] = (),
        spec_version: str = Selection.spec_version,
        baseline: str | Path | None = None,
        require: Sequence[str] = (),
        strict: bool = False,
        thorough: bool = False,
        timeout: float = DEFAULT_TIMEOUT,
        jobs: int = DEFAULT_JOBS,
    ) -> None:
        """With the `possible` greetings, collecting starts no process, and one last test looks for what is lacking."""
        for name, words in {"profiles": profiles, "cases": cases, "fixtures": fixtures, "require": require}.items():
            if isinstance(words, str | Path):
                raise TypeError(f"give `{name}` as a list, such as [{str(words)!r}]")
        if not 0 < timeout <= 86_400:
            raise ValueError("give `timeout` as a number of seconds above 0 and at most 86400")
        paths = [Path(path).absolute() for path in fixtures]
        self._selection = partial(Selection, profiles, cases, paths, spec_version, thorough)
        self._check = Check(target, strict=strict, timeout=timeout, jobs=jobs, required=require)
        self._baseline = baseline
        self._possible = possible
        self._pool: Pool | None = None
        self._gaps: list[str] = []
        self._running = ExitStack()
        self._environment: dict[str, str] = {}
        self._budget = FaultBudget()
        self._reported: set[Entry] = set()

    def __iter__(self) -> Iterator[Any]:
        return iter(self._parameters)

    def __len__(self) -> int:
        return len(self._parameters)

    def __contains__(self, parameter: object) -> bool:
        return parameter in self._parameters

    @cached_property
    def _parameters(self) -> list[Any]:
        """Whatever keeps the check from running, or makes the baseline stale, is a failing test."""
        try:
            return list(self._collect())
        except CannotRun as error:
            return [pytest.param(str(error), id="cannot-run")]

    def _collect(self) -> Iterator[Any]:
        check = self._check
        target = check.target
        if target.searches_imports:  # The child imports what this process can.
            target = replace(target, environment={"PYTHONPATH": os.pathsep.join(sys.path)})
        baseline = Baseline() if self._baseline is None else Baseline.read(Path(self._baseline))
        self._check = check = replace(check, target=target, baseline=baseline, selection=self._selection())
        check.demands.validate()
        if self._possible:
            cases = {case.id: case for case in check.selection.choose(self._possible[0])}
            for greeting in self._possible[1:]:
                with suppress(CannotRun):  # What is selected may need more than this one has.
                    cases |= {case.id: case for case in check.selection.choose(greeting)}
            yield from (pytest.param(case, id=case.id) for case in cases.values())
            yield pytest.param(None, id="required")
            return
        with check.pool() as pool:
            gaps = self._greeted(pool.greeting)
        yield from (pytest.param(case, id=case.id) for case in self._cases)
        yield from (pytest.param(gap, id=name) for name, gap in gaps.items())

    def _greeted(self, greeting: Greeting) -> dict[str, str]:
        """Choose the cases. Gives each complaint that needs no case to run, by the id of its test."""
        check, baseline = self._check, self._check.baseline
        self._cases = cases = check.selection.choose(greeting)
        runnable = (case for case in cases if set(case.needs) <= set(greeting.profiles[case.profile]))
        if all(any(not entry.flaky for entry in baseline.covering(case.id)) for case in runnable):
            raise CannotRun("no case could pass: nothing is selected, or each is skipped or a known failure")
        foreseen = check.report(greeting, [], cases)
        self._foreseen = [*foreseen.unmet, *foreseen.unchecked]
        stale = baseline.unmatched(check.selection, greeting.profiles)
        gaps = {f"baseline/{entry.case}": entry.complaint for entry in stale}
        return gaps | {f"required/{number}": gap for number, gap in enumerate(self._foreseen, 1)}

    def run(self, planned: Case | None, config: pytest.Config) -> None:
        if self._budget.reason_to_stop:
            pytest.skip(f"not run: {self._budget.reason_to_stop}")
        try:
            pool = self._started(config)
            if planned is None:
                if self._gaps:
                    raise CannotRun("\n".join(self._gaps))
                return
            if pool is None:
                pytest.skip("not run: the check could not start, as an earlier test says")
            if not (case := next((each for each in self._cases if each.id == planned.id), None)):
                pytest.skip("it does not apply to this implementation")
            result = self._check.judge(case, pool)
        except CannotRun as error:
            raise pytest.fail.Exception(visible(str(error)), pytrace=False) from None
        self._budget.observe(result)
        blamed = spec.requirements(case.profile).get(result.problem.requirement) if result.problem else None
        details = visible(facts_text(result, blamed))
        complaints = self._check.baseline.outdated([result], self._check.selection)
        written = set(self._check.baseline.written_since(pool.answered)) - self._reported
        self._reported |= written
        complaints += sorted(entry.complaint for entry in written)
        if result.status in ("warned", "expected_failure") or result.skipped_for:
            report = self._check.report(pool.greeting, [result], self._cases)
            complaints += [gap for gap in (*report.unmet, *report.unchecked) if gap not in self._foreseen]
        if complaints:
            pytest.fail("\n".join([*complaints, details]).strip(), pytrace=False)
        if result.status in ("failed", "errored"):
            pytest.fail(details, pytrace=False)
        elif result.status == "expected_failure":
            pytest.xfail(result.reason)
        elif result.status == "skipped":
            pytest.skip(result.reason)
        elif result.status == "warned":
            warnings.warn(details, ConformanceWarning, stacklevel=1)

    def _started(self, config: pytest.Config) -> Pool | None:
        """Processes have the environment of their start, so a fixture that changes it gets new ones.

        A start that fails raises once, and gives None after that.
        """
        environment = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
        if environment != self._environment:
            self._running.close()
            self._pool, self._environment = None, environment
            config.add_cleanup(self._running.close)
            try:
                pool = self._running.enter_context(self._check.pool())
                self._gaps = list(self._greeted(pool.greeting).values())
            except CannotRun as error:
                self._gaps = [str(error)]
                raise
            self._pool = pool
        return self._pool
