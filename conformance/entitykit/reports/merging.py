"""Joins the reports of a run's shards into the report of the whole run."""

import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from entitykit.contract import spec
from entitykit.contract.spec import Requirement
from entitykit.errors import CannotRun
from entitykit.profiles import PROFILES
from entitykit.reports.model import Report

T = TypeVar("T")

_MUST_AGREE = (
    "kit_version",
    "spec_version",
    "implementation",
    "build",
    "strict",
    "volatile",
    "filters",
    "cases_digest",
)


def merge(reports: Sequence[tuple[Path, Report]]) -> Report:
    """A report that is no shard stands for itself. Shards must be exactly 1 to N of one run."""
    first_path, first = reports[0]
    if len(reports) == 1 and first.shard is None:
        return first
    shards: dict[int, Report] = {}
    for path, report in reports:
        if report.shard is None or first.shard is None:
            raise CannotRun(f"{path} is not the report of a shard, so it cannot be merged")
        for name in _MUST_AGREE:
            if getattr(report, name) != getattr(first, name):
                raise CannotRun(f"{path} and {first_path} are from different runs: they differ in {name}")
        if report.shard.count != first.shard.count or report.shard.index > report.shard.count:
            raise CannotRun(f"{path} and {first_path} do not split the run into the same number of shards")
        if report.shard.index in shards:
            raise CannotRun(f"shard {report.shard.index}/{report.shard.count} is given twice")
        shards[report.shard.index] = report
        count = report.shard.count
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in shards]:
        raise CannotRun(f"the report of shard {', '.join(missing[:10])} is missing")
    parts = [shards[index] for index in sorted(shards)]
    return msgspec.structs.replace(
        first,
        shard=None,
        stopped="; ".join(_distinct(part.stopped for part in parts if part.stopped)),
        seconds=max(part.seconds for part in parts),
        notes=_distinct(note for part in parts for note in part.notes),
        stale=_distinct(sentence for part in parts for sentence in part.stale),
        unmet=_distinct(sentence for part in parts for sentence in part.unmet),
        unchecked=_distinct(sentence for part in parts for sentence in part.unchecked),
        answered=sorted({method for part in parts for method in part.answered}),
        requirements=sorted(_distinct(each for part in parts for each in part.requirements), key=_place_in_spec),
        cases=[case for row in itertools.zip_longest(*(part.cases for part in parts)) for case in row if case],
    )


def _distinct(items: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(items))


def _place_in_spec(requirement: Requirement) -> tuple[int, int]:
    """What a newer kit has added comes last."""
    if requirement.profile not in PROFILES:
        return len(PROFILES), 0
    names = [*spec.requirements(requirement.profile), requirement.id]
    return [*PROFILES].index(requirement.profile), names.index(requirement.id)
