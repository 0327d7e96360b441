"""An audit on the terminal, and in the files that the user asked for."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import click
import msgspec

from entitykit import __version__
from entitykit.profiles.run_store.audit.model import RISKS, Audit, Code, Problem, Row
from entitykit.text import plural, shorten, visible

_LINES, _PAGE_ROWS = 10, 500
_BACKFILL = "Derive each row from its run again; --backfill FILE writes the right values."
_WORDS: dict[Code, tuple[str, str]] = {
    "capped": ("list_run_index has a cap on `limit`", "Remove it: the runtime asks for 1,000,000 rows."),
    "wrong-row": ("Rows with a wrong", _BACKFILL),
    "stale-row": ("Rows with an outdated", _BACKFILL),
    "no-row": ("Runs without a row", _BACKFILL),
    "wrong-kinds": ("Sessions for which session_kinds is wrong", "Rebuild whatever it answers from."),
    "no-run": ("Rows without a run", "Restore each run, or delete its row."),
    "unreadable": ("Runs that do not load", "Restore them, or teach `load` their format."),
    "two-rows": ("Runs with a second row", "Keep one row for each run id."),
    "broken-discussion": ("Broken discussions", "Restore each root, or delete the session's runs."),
}


@dataclass
class Cause:
    title: str
    count: int
    example: str
    fix: str


def causes(audit: Audit) -> list[Cause]:
    """A column is one cause, however many rows it is wrong in."""
    found: dict[tuple[Code, str, bool], Cause] = {}
    for problem in audit.problems:
        for column in problem.right or [""]:
            key = problem.code, column, bool(column) and column not in problem.found
            if key not in found:
                title, fix = _WORDS[problem.code]
                title = f"{'Rows without the column' if key[2] else title} `{column}`" if column else title
                found[key] = Cause(title, 0, _example(problem, column), fix)
            found[key].count += 1
    order = sorted(found, key=lambda key: (list(_WORDS).index(key[0]), key[1] != "session_kind"))
    return [found[key] for key in order]


def _example(problem: Problem, column: str) -> str:
    place = f"run {problem.run_id}" if problem.run_id else problem.session_id and f"session {problem.session_id}"
    what = problem.detail
    if column:
        what = f"should be {_json(problem.right[column])}"
        what = f"is {_json(problem.found[column])}, and {what}" if column in problem.found else what
    return ": ".join(filter(None, (place, what)))


def conclusion(audit: Audit) -> str:
    size = f"{plural(audit.runs, 'run')} and {plural(audit.sessions, 'session')}"
    if audit.problems:
        return f"{plural(audit.problems, 'problem')} in {size}; {plural(audit.sessions_at_risk, 'session')} at risk"
    return f"no problem found in {size}{', but not all was checked' if audit.not_checked else ''}"


def show(audit: Audit) -> None:
    title = click.style(_line(audit.store), bold=True)
    click.echo(f"{title}: {click.style(conclusion(audit), 'red' if audit.problems else 'green', bold=True)}")
    for line in _report(audit):
        click.echo(line)


def _report(audit: Audit) -> Iterator[str]:
    yield from (f"Not checked: {_line(note)}" for note in audit.not_checked)
    for risk, count in Counter(each.risk for each in audit.sessions_at_risk).items():
        yield f"\n{click.style(f'{risk.capitalize()}: ' + plural(count, 'session'), bold=True)}. {RISKS[risk]}"
        sessions = [each for each in audit.sessions_at_risk if each.risk == risk]
        yield from (f"  {_line(each.session_id)}: {_line(each.cause)}" for each in sessions[:_LINES])
        if count > _LINES:
            yield f"  and {count - _LINES:,} more; --json FILE has them all"
    found = causes(audit)
    for fix in dict.fromkeys(cause.fix for cause in found):
        yield ""
        for cause in (cause for cause in found if cause.fix == fix):
            yield f"{click.style(cause.title, bold=True)} ({cause.count:,}), as in {_line(cause.example)}"
        yield f"  Fix: {fix}"


def page(audit: Audit) -> str:
    from entitykit.text import pages

    context = {"conclusion": conclusion(audit), "causes": causes(audit), "risks": RISKS, "line": _line}
    return pages.render("audit.html", audit=audit, limit=_PAGE_ROWS, version=__version__, **context)


def as_json(audit: Audit) -> str:
    members = msgspec.structs.asdict(audit)
    lists = {name: members.pop(name) for name in ("sessions_at_risk", "problems")}
    lines = [f"{_json(name)}: {_json(value)}" for name, value in members.items()]
    lines += [f"{_json(name)}: [\n" + ",\n".join(map(_json, items)) + "\n]" for name, items in lists.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def as_json_lines(rows: list[Row]) -> str:
    return "".join(f"{_json(row)}\n" for row in rows)


def _json(value: Any) -> str:
    """A wrong row may hold anything."""
    return json.dumps(value, default=_plain, skipkeys=True)


def _plain(value: object) -> object:
    return msgspec.structs.asdict(value) if isinstance(value, msgspec.Struct) else repr(value)


def _line(text: str) -> str:
    return visible(shorten(text, 300)).replace("\n", "\\n")
