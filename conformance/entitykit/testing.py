"""The pytest plugin: each case becomes a test of your own suite.

from entitykit.testing import store_tests

test_store = store_tests("my_pkg:factory")
"""

import os
import sys
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from entitykit.cases.model import Case
from entitykit.contract import spec
from entitykit.errors import CannotRun
from entitykit.reports.causes import facts_text
from entitykit.runner.baseline import Baseline
from entitykit.runner.check import Check
from entitykit.runner.patience import Patience
from entitykit.runner.selection import Selection
from entitykit.text import visible
from entitykit.wire import target as targets
from entitykit.wire.pool import Pool
from entitykit.wire.target import DEFAULT_TIMEOUT, Target

Test = Callable[..., None]
Factory = str | Callable[[Path], object]


class ConformanceWarning(UserWarning):
    """A SHOULD was missed."""


def store_tests(
    factory: Factory | None = None, *, ledger: Factory | None = None, volatile: bool = False, **options: Any
) -> Test:
    """As `entitykit check-store`. A factory is `"module:name"`, or a function at the top of a module."""
    return _tests(targets.store(_import_name(factory), ledger=_import_name(ledger), volatile=volatile), **options)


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
    def test(case: Case | str, request: pytest.FixtureRequest) -> None:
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
        profiles: Sequence[str] = (),
        cases: Sequence[str] = (),
        fixtures: Sequence[str | Path] = (),
        spec_version: str = Selection.spec_version,
        baseline: str | Path | None = None,
        strict: bool = False,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        selection = Selection(profiles, cases, [Path(path).absolute() for path in fixtures], spec_version)
        self._check = Check(target, selection, strict=strict, timeout=timeout)
        self._baseline = baseline
        self._pool: Pool | None = None
        self._patience = Patience()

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
        baseline = Baseline.read(Path(self._baseline)) if self._baseline else Baseline()
        self._check = check = replace(check, target=target, baseline=baseline)
        with check.pool() as pool:
            claimed = pool.greeting.profiles
            cases = check.selection.choose(pool.greeting)
        if not any(set(case.needs) <= set(claimed[case.profile]) for case in cases):
            raise CannotRun("there is no case to run: nothing is selected, or every case would be skipped")
        yield from (pytest.param(case, id=case.id) for case in cases)
        for entry in baseline.unmatched(check.selection, claimed):
            yield pytest.param(entry.complaint, id=f"baseline/{entry.case}")

    def run(self, case: Case, config: pytest.Config) -> None:
        if self._patience.lost:
            pytest.skip(f"not run: {self._patience.lost}")
        result = self._check.judge(case, self._started(config))
        self._patience.observe(result)
        blamed = spec.requirements(case.profile).get(result.problem.requirement) if result.problem else None
        details = visible(facts_text(result, blamed))
        for complaint in self._check.baseline.outdated([result]):
            pytest.fail(complaint, pytrace=False)
        if result.status in ("failed", "errored"):
            pytest.fail(details, pytrace=False)
        elif result.status == "expected_failure":
            pytest.xfail(result.reason)
        elif result.status == "skipped":
            pytest.skip(result.reason)
        elif result.status == "warned":
            warnings.warn(details, ConformanceWarning, stacklevel=1)

    def _started(self, config: pytest.Config) -> Pool:
        if self._pool is None:
            until_pytest_ends = ExitStack()
            config.add_cleanup(until_pytest_ends.close)
            self._pool = until_pytest_ends.enter_context(self._check.pool())
        return self._pool
