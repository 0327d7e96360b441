"""What a variation is, and the procedure that runs plain cases under one."""

import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from entitykit.cases import loading
from entitykit.cases.files import Home
from entitykit.cases.model import Case, procedure
from entitykit.cases.steps import Script
from entitykit.cases.trial import Failure, Inconclusive, Peer, Trial
from entitykit.contract import spec
from entitykit.wire.messages import Outcome
from entitykit.wire.workspace import remove_tree

_SECONDS = 8
"""After so long no further plain case is begun, so that a slow implementation gets fewer and not a timeout."""
_THOROUGH_SECONDS = 45
_THOROUGH_FACTOR = 10


class Variation:
    """By itself it changes nothing. A subclass overrides some of the hooks, which the plain case cannot see."""

    addition = ""
    """Completes "it passes alone, but fails"."""
    rehearses = False
    """Run each case plain first, so that `begin` is told what it sends."""

    def directory(self, number: int) -> str:
        """The name of the home for the plain case of this number."""
        return f"home-{number}"

    def begin(self, trial: Trial, sent: Sequence[Any]) -> bool:
        """Before each plain case; False leaves it out. `sent` has the params and the files of its rehearsal."""
        return True

    def ask(self, peer: Peer, method: str, params: dict[str, Any]) -> Outcome:
        """Make one of the case's calls. Use `peer.poll`, so that a failure shows only the plain case."""
        return peer.poll(method, params)

    def content(self, content: Any) -> Any:
        """A file that the case writes, as the case language spells it."""
        return content

    def put(self, path: Path, content: bytes) -> None:
        """Write one of the case's files."""
        path.write_bytes(content)

    def seen(self, path: Path, content: bytes) -> bytes:
        """What the case is to see of a file. Raise Failure if what was added to it is damaged."""
        return content

    def end(self, peer: Peer) -> None:
        """After each plain case that passed."""


def varied(
    case_id: str,
    title: str,
    requirements: Sequence[str],
    variation: Callable[[], Variation],
    *,
    of: Sequence[str] = ("*",),
    but: Sequence[str] = (),
    most: int | None = None,
    **options: Any,
) -> Case:
    """A case that runs the profile's data cases of MUSTs under a variation. `options` are those of `procedure`.

    `of` and `but` are globs of ids without the profile. With `most`, a row of each table is taken in turn until there
    are so many, or ten times as many under `--thorough`.
    """
    profile = case_id.partition("/")[0]

    def run(trial: Trial) -> None:
        cases = _plain_cases(profile, trial, of, but)
        if most:
            cases = _in_turn(cases)[: most * (_THOROUGH_FACTOR if trial.thorough else 1)]
        _run_all(cases, variation(), trial)

    run.__doc__ = f"{title}. Runs the data cases {', '.join(of)} again; one that fails by itself is left out."
    return procedure(case_id, title, requirements, **options)(run)


def _plain_cases(profile: str, trial: Trial, of: Sequence[str], but: Sequence[str]) -> list[Case]:
    def among(globs: Sequence[str], case: Case) -> bool:
        return any(fnmatchcase(name, f"{profile}/{glob}") for glob in globs for name in (case.id, case.table))

    return [
        case
        for case in loading.bundled(profile)
        if case.source and among(of, case) and not among(but, case)
        if trial.capabilities.issuperset(case.needs) and trial.capabilities.isdisjoint(case.unless)
        if spec.requirements(profile)[case.requirements[0]].level == "MUST"
    ]


def _in_turn(cases: list[Case]) -> list[Case]:
    rows: Counter[str] = Counter()

    def row_number(case: Case) -> int:
        rows[case.table] += 1
        return rows[case.table]

    return sorted(cases, key=row_number)


def _run_all(cases: list[Case], variation: Variation, trial: Trial) -> None:
    deadline = time.monotonic() + (_THOROUGH_SECONDS if trial.thorough else _SECONDS)
    passed = 0
    # What the adapter remembers may fail a case alone too, so a new process has the last word.
    witness = cache(lambda: trial.process(fresh=True))
    for number, case in enumerate(cases):
        if passed and time.monotonic() > deadline:
            break
        alone = _Scene(trial, Variation(), f"alone-{number}")
        if (variation.rehearses and alone.play(case)) or not variation.begin(trial, alone.sent):
            continue
        scene = _Scene(trial, variation, variation.directory(number))
        if (failure := scene.play(case)) is None:
            passed += 1
        elif variation.rehearses or not alone.play(case) or not alone.on(witness()).play(case):
            trial.events.extend(scene.events)
            message = f"{case.id} ({case.requirements[0]}) passes alone, but fails {variation.addition}: {failure}"
            raise Failure(message, failure.differences, cause=failure.cause)
    if not passed:
        raise Inconclusive("none of the cases that it varies passes alone", lacks="failures")


class _Scene:
    """One plain case's own home, on the trial's adapter, with a variation between the case and both."""

    def __init__(self, trial: Trial, variation: Variation, directory: str) -> None:
        self.events: deque[tuple[str, Any]] = deque(maxlen=trial.events.maxlen)
        self.sent: list[Any] = []
        self.home = _VariedHome(trial.home.path / directory, variation, self.sent)
        self._peer = trial.adapter
        self._variation = variation

    def on(self, peer: Peer) -> "_Scene":
        self._peer = peer
        return self

    def ask(self, method: str, params: dict[str, Any]) -> Outcome:
        self.events.append((method, params))
        self.sent.append(params)
        return self._variation.ask(self._peer, method, params)

    def play(self, case: Case) -> Failure | None:
        """A failing case's files stay, for `--keep`."""
        assert isinstance(case.run, Script)
        remove_tree(self.home.path)
        self.home.path.mkdir()
        try:
            case.run(self)
            self._variation.end(self._peer)
        except Failure as failure:
            return failure
        remove_tree(self.home.path)
        return None


class _VariedHome(Home):
    def __init__(self, path: Path, variation: Variation, sent: list[Any]) -> None:
        super().__init__(path)
        self._variation = variation
        self._sent = sent

    def write(self, files: dict[str, Any]) -> None:
        self._sent.extend(files.values())
        super().write({name: self._variation.content(content) for name, content in files.items()})

    def _put(self, path: Path, content: bytes) -> None:
        self._variation.put(path, content)

    def _get(self, path: Path) -> Any:
        found = super()._get(path)
        return self._variation.seen(path, found) if isinstance(found, bytes) else found
