"""Reads the differences themselves, and names the slip that would explain one. Many failures often share a slip."""

import html
import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from entitykit.cases.matching import ABSENT, render
from entitykit.reports.model import CaseResult, Problem

# The characters on which languages disagree when they trim or split, as themselves or as a report spells them.
_ODD_SPACE = "[\x0b\x0c\x1c-\x1f\x85\xa0\u1680\u180e\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff]"
_SPELLED = re.compile(r"(?<!\\)\\u([0-9a-f]{4})")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d")
_STAMP = re.compile(_TIME.pattern + r"[.\d]*(?:Z|[+-]\d\d:\d\d)?")
_UNREADABLE = object()


@dataclass(frozen=True)
class Slip:
    words: str
    """Completes "the answers differ"."""
    fix: str = ""
    """Empty where the requirement's own says more."""


WHITESPACE = Slip(
    "only in whitespace",
    "Trim and split by the spec's own whitespace (spec/terms.md), and not by your language's: U+001C to U+001F, "
    "U+0085 and U+00A0 are whitespace, and U+FEFF and U+200B are not.",
)
NULL_FOR_EMPTY = Slip(
    "by null for an empty list or object",
    "Answer [] or {} when there is nothing. In Go, a nil slice or map is encoded as null, so make an empty one.",
)
CASE = Slip("only in letter case", "Keep and compare text, and keys, exactly: never fold case.")
NORMAL_FORM = Slip("only in Unicode normal form", "Keep text code point for code point: never normalise it.")
ESCAPING = Slip("only in escaping", "Turn off HTML and URL escaping in your encoder, and encode text only once.")
ORDER = Slip("only in order")
ROUNDING = Slip("only by rounding", "Compute with doubles, keep integers exact, and round only where the spec does.")
TIME_ZONE = Slip("only by a time zone", "Work in UTC, and keep each time's offset: adapters run at UTC+14.")


def shared_slips(cases: Sequence[CaseResult]) -> dict[str, Slip]:
    """The slip of each failure that has one, by the case's id.

    A slip counts only where it explains all that fails of some requirement; elsewhere it is a coincidence.
    """
    problems = {case.id: case.problem for case in cases if case.problem and case.problem.kind == "mismatch"}
    slips = {name: _slip_of(problem) for name, problem in problems.items()}
    slips |= dict.fromkeys(*_by_spaces(problems, slips))
    of_requirement: dict[str, set[Slip | None]] = {}
    for name, problem in problems.items():
        of_requirement.setdefault(problem.cause, set()).add(slips[name])
    telling = {slip for found in of_requirement.values() if len(found) == 1 for slip in found}
    return {name: slip for name, slip in slips.items() if slip and slip in telling}


def odd_spaces(text: str) -> set[str]:
    """Those in a text, whether they stand as themselves or as JSON spells them."""
    return set(re.findall(_ODD_SPACE, _SPELLED.sub(lambda match: chr(int(match[1], 16)), text)))


def last_key(path: str) -> str:
    """The innermost key of a path into an answer; empty for the whole answer, or for a file."""
    return (
        path.rpartition(".")[2].partition("[")[0].partition(" (")[0] if re.match(r"(result|error)\b.*\.", path) else ""
    )


def _by_spaces(problems: Mapping[str, Problem], slips: Mapping[str, Slip | None]) -> tuple[list[str], Slip]:
    """Failures to trim, and with them every failure that was sent the same odd spaces, whatever came of that."""
    direct = [name for name, slip in slips.items() if slip == WHITESPACE]
    sides = [(_text(each.expected), _text(each.actual)) for name in direct for each in problems[name].differences]
    culprits = {
        space for one, other in sides for space in odd_spaces(one + other) if one.count(space) != other.count(space)
    }
    sent = {name: {chr(int(point[2:], 16)) for point in problem.odd_spaces} for name, problem in problems.items()}
    innocent = {problem.cause for name, problem in problems.items() if not sent[name]}
    suspects = [name for name, problem in problems.items() if problem.cause not in innocent]
    if len({problems[name].cause for name in (*direct, *suspects)}) > 1:
        for spaces in sorted((sent[name] for name in suspects), key=len):
            culprits |= set() if spaces & culprits else spaces
    if not culprits:
        return direct, WHITESPACE
    points = ", ".join(f"U+{ord(space):04X}" for space in sorted(culprits))
    slip = Slip(f"over which characters are whitespace ({points})", WHITESPACE.fix)
    return [
        *direct,
        *(name for name in problems if sent[name] & culprits and (name in suspects or not slips[name])),
    ], slip


def _slip_of(problem: Problem) -> Slip | None:
    """The one slip that explains all of a problem's differences, if there is one."""
    pairs = [(_value(each.expected), _value(each.actual)) for each in problem.differences]
    if pairs and ABSENT in pairs[0] and (key := last_key(problem.differences[0].path)):
        return Slip(f"by the {'missing' if pairs[0][1] is ABSENT else 'extra'} key `{key}`")
    if len(pairs) > 1 and _reordered(*map(list, zip(*pairs, strict=True))):
        return ORDER
    slips = {_slip(*pair) for pair in pairs}
    return slips.pop() if len(slips) == 1 else None


def _slip(expected: Any, actual: Any) -> Slip | None:
    if expected is _UNREADABLE or actual is _UNREADABLE:
        return None
    if actual is None and expected in ([], {}):
        return NULL_FOR_EMPTY
    if isinstance(expected, list) and isinstance(actual, list) and _reordered(expected, actual):
        return ORDER
    if isinstance(expected, str) and isinstance(actual, str):
        return next((slip for slip, explains in _TEXT_SLIPS if explains(expected, actual)), None)
    if {type(expected), type(actual)} <= {int, float} and _rounded(expected, actual):
        return ROUNDING
    return None


def _value(shown: str) -> Any:
    if shown == render(ABSENT):
        return ABSENT
    try:
        value = json.loads(shown)
    except (ValueError, RecursionError):
        return _UNREADABLE
    return value["$near"] if isinstance(value, dict) and value.keys() == {"$near"} else value


def _text(shown: str) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value := _value(shown), list | dict) else str(value)


def _reordered(expected: list[Any], actual: list[Any]) -> bool:
    """Two flags or counts that trade places are no list out of order."""
    distinct = all(isinstance(item, str | list | dict) for item in expected) or len(expected) > 2
    return distinct and expected != actual and sorted(map(repr, expected)) == sorted(map(repr, actual))


def _rounded(expected: float, actual: float) -> bool:
    if max(abs(expected), abs(actual)) > 1e300:
        return False
    if type(expected) is int and type(actual) is int and abs(expected) < 2**53:
        return False
    to_places = (
        round(one, places) == other for one, other in ((expected, actual), (actual, expected)) for places in range(2, 9)
    )
    return math.isclose(expected, actual, rel_tol=1e-6) or any(to_places)


def _same_after(change: Callable[[str], str]) -> Callable[[str, str], bool]:
    return lambda expected, actual: change(expected) == change(actual)


def _unescaped(text: str) -> str:
    return _SPELLED.sub(lambda match: chr(int(match[1], 16)), unquote(html.unescape(text)))


def _shifted(expected: str, actual: str) -> bool:
    """The same text, but for times that are some whole half hours apart."""

    def seconds(text: str) -> Iterator[float]:
        return ((datetime.fromisoformat(time) - datetime.min).total_seconds() for time in _TIME.findall(text))

    if _STAMP.sub("", expected) != _STAMP.sub("", actual):
        return False
    try:
        gaps = {abs(one - other) for one, other in zip(seconds(expected), seconds(actual), strict=True)}
    except ValueError:
        return False
    zoned = any(re.search(r"[+-](?!00:00)\d\d:\d\d", text) for text in (expected, actual))
    return gaps == {14 * 3600} or (zoned and len(gaps) == 1 and min(gaps) % 1800 == 0 and min(gaps) < 86_400)


_TEXT_SLIPS: list[tuple[Slip, Callable[[str, str], bool]]] = [
    (WHITESPACE, _same_after(lambda text: re.sub(f"\\s|{_ODD_SPACE}", "", text))),
    (NORMAL_FORM, _same_after(lambda text: unicodedata.normalize("NFKC", text))),
    (CASE, _same_after(str.casefold)),
    (ESCAPING, _same_after(_unescaped)),
    (TIME_ZONE, _shifted),
]
