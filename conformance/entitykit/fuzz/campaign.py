"""A whole run of the fuzzer: every claimed profile in turn, until the time is up or something is found."""

import itertools
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from hypothesis.configuration import set_hypothesis_home_dir

from entitykit.errors import CannotRun
from entitykit.fuzz.finding import Finding, disagreement
from entitykit.fuzz.search import Search
from entitykit.runner.selection import Selection
from entitykit.wire import target
from entitykit.wire.pool import Pool
from entitykit.wire.target import DEFAULT_TIMEOUT, Target

_LONGEST_ROUND = 30.0


@dataclass
class Campaign:
    target: Target
    profiles: Sequence[str] = ()
    seed: int = 0
    seconds: float = 60
    strict: bool = False
    timeout: float = DEFAULT_TIMEOUT
    short_enough: int = 0
    """Stop shrinking at so many steps."""
    search: Search | None = None
    confirmed: Finding | None = None
    """The smallest finding that recurs as `check` would replay it: in a new process, with the whole timeout."""
    notes: list[str] = field(default_factory=list)
    _started: float = field(default_factory=time.monotonic)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    @property
    def tried(self) -> int:
        return self.search.tried if self.search else 0

    @property
    def finding(self) -> Finding | None:
        found = self.search.findings if self.search else []
        if self.confirmed or not found:
            return self.confirmed
        return found[0] if found[0].is_hang else found[-1]  # Only the first of a hang had the whole timeout.

    def run(self) -> None:
        """What was found so far survives an interrupt."""
        selection = Selection(self.profiles)
        with Pool(self.target, selection.wanted, self.timeout) as pool:
            self.profiles = selection.claimed(pool.greeting)
            with Pool(target.reference(), self.profiles) as oracle, tempfile.TemporaryDirectory() as scratch:
                set_hypothesis_home_dir(scratch)
                try:
                    self.search = Search(pool, oracle, strict=self.strict, short_enough=self.short_enough)
                    self._take_turns(self.search)
                finally:
                    set_hypothesis_home_dir(None)
        self.notes = pool.visit.notes()
        self.confirmed = next(filter(None, map(self._replay, reversed(self.search.findings))), None)

    def _replay(self, finding: Finding) -> Finding | None:
        try:
            with Pool(self.target, [finding.result.profile], self.timeout) as pool:
                return disagreement(finding.steps, finding.result.profile, pool)
        except CannotRun:
            return None

    def _take_turns(self, search: Search) -> None:
        deadline = time.monotonic() + self.seconds
        share = min(self.seconds / len(self.profiles), _LONGEST_ROUND)
        for turn, profile in enumerate(itertools.cycle(self.profiles)):
            remaining = deadline - time.monotonic()
            if search.findings or (turn >= len(self.profiles) and remaining <= 0):
                return
            search.round(profile, self.seed * 1_000_003 + turn, min(share, remaining))
