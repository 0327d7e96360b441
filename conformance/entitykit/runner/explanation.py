"""Looks up a requirement, a case or a profile by its id."""

import difflib
import inspect
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from entitykit.cases import loading
from entitykit.cases.matching import to_json
from entitykit.cases.model import Case
from entitykit.cases.steps import Script, flatten
from entitykit.cases.templates import Scope
from entitykit.contract import SPEC, spec
from entitykit.errors import CannotRun, is_posix
from entitykit.profiles import PROFILES
from entitykit.runner.selection import profiles_of, selects
from entitykit.text import plural, shorten, visible

Facts = list[tuple[str, str]]

_POSIX_ONLY = "Races, kills and the other procedures are listed only on a POSIX system, such as WSL."


def explain(name: str) -> Facts:
    if name in PROFILES:
        return [(each.level, f"{each.id}: {each.text}") for each in spec.requirements(name).values()]
    requirements = {key: each for profile in PROFILES for key, each in spec.requirements(profile).items()}
    if requirement := requirements.get(name.upper()):
        tested = [case for case in loading.bundled(requirement.profile) if requirement.id in case.requirements]
        unlisted = [] if is_posix() else [("Note", _POSIX_ONLY)]
        chapter = str(SPEC / f"{requirement.profile}.md")
        return [*_requirement(requirement), ("Chapter", chapter), *_listing(tested), *unlisted]
    cases = [case for profile in profiles_of(name) for case in loading.bundled(profile) if selects(name, case.id)]
    if len({case.id for case in cases}) == 1:
        return [fact for case in cases for fact in _case(case)]
    if cases:
        return [("Case", f"{case.id}: {case.title}") for case in cases]
    known = [*requirements, *(case.id for profile in profiles_of(name) for case in loading.bundled(profile))]
    close = difflib.get_close_matches(name if "/" in name else name.upper(), known, 3)
    advice = f"; did you mean {' or '.join(close)}?" if close else f"; the profiles are {', '.join(PROFILES)}"
    raise CannotRun(
        f"no requirement, case or profile has the id {name}{advice}" + f". {_POSIX_ONLY}" * (not is_posix())
    )


def _requirement(requirement: spec.Requirement) -> Facts:
    facts = [
        ("Requirement", f"{requirement.id} ({requirement.level}) {requirement.text}"),
        ("Consequence", requirement.consequence),
        ("Fix", requirement.fix),
        ("Upstream", requirement.upstream),
    ]
    return [fact for fact in facts if fact[1]]


def _listing(cases: list[Case]) -> Facts:
    tables = Counter((case.table, case.title) for case in cases)
    return [
        ("Case", f"{table}: {title}" + (f" ({plural(rows, 'row')})" if rows > 1 else ""))
        for (table, title), rows in tables.items()
    ]


def _case(case: Case) -> Facts:
    facts = [("Case", f"{case.id}: {case.title}"), ("Since", f"spec {case.added}")]
    facts += [("Needs", ", ".join(case.needs)), ("Unless", ", ".join(case.unless))]
    facts += [fact for name in case.requirements for fact in _requirement(spec.requirements(case.profile)[name])]
    if isinstance(case.run, Script):
        facts += [("Step", step) for step in _steps(case.run)]
    else:
        facts.append(("Procedure", " ".join((inspect.getdoc(case.run) or "").split())))
    return [fact for fact in [*facts, ("Hint", case.hint)] if fact[1]]


def _steps(script: Script) -> Iterator[str]:
    """Each step with its references filled in, but for those to answers, which only a run can know."""
    scope = Scope(script.values, lambda: "${home}")
    for step in flatten(script.steps, scope):
        shown = dict(step)
        for key, value in step.items():
            with suppress(Exception):
                shown[key] = scope.expand(value)
        yield visible(shorten(json.dumps(shown, ensure_ascii=False, default=to_json), 2000))
