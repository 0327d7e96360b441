"""A whole run of the fuzzer: every claimed profile in turn, until the time is up or something is found."""

import itertools
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass

from hypothesis.configuration import set_hypothesis_home_dir

from entitykit.fuzz.search import Finding, Search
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

    @property
    def tried(self) -> int:
        return self.search.tried if self.search else 0

    @property
    def finding(self) -> Finding | None:
        return self.search.finding if self.search else None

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

    def _take_turns(self, search: Search) -> None:
        deadline = time.monotonic() + self.seconds
        share = min(self.seconds / len(self.profiles), _LONGEST_ROUND)
        for turn, profile in enumerate(itertools.cycle(self.profiles)):
            remaining = deadline - time.monotonic()
            if search.finding or (turn and remaining <= 0):
                return
            search.round(profile, self.seed * 1_000_003 + turn, min(share, remaining))
