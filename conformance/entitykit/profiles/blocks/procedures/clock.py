"""The times that a write records, against the runner's clock."""

import time

from entitykit.cases.matching import Pattern
from entitykit.cases.model import procedure
from entitykit.cases.trial import Trial, expect
from entitykit.profiles.blocks.scope import TIER_2, Scope, write

_SLACK_SECONDS = 60
"""For a database server that has a clock of its own."""


@procedure("blocks/clock", "A new version carries the present time, in UTC", ["BL-CLOCK"], added="1.0")
def clock(trial: Trial) -> None:
    """Both times of a new version must be within a minute or so of the runner's clock."""
    scope = Scope.new(trial, TIER_2)
    started = int(time.time())
    write(trial.adapter, scope.propose("a"))
    seconds = range(started - _SLACK_SECONDS, int(time.time()) + _SLACK_SECONDS + 1)
    minutes = sorted({time.strftime("%Y-%m-%dT%H:%M", time.gmtime(second)) for second in seconds})
    present = Pattern("$regex", rf"({'|'.join(minutes)}):[0-5][0-9](\.[0-9]{{1,9}})?(Z|\+00:00)")
    version = trial.adapter.call(*scope.active())
    for field in ("date_created", "date_updated"):
        expect(version[field], present, f"`{field}` is not the present time in UTC")


@procedure("blocks/clock-moves", "Each write reads the clock anew", ["BL-CLOCK"], added="1.2", waits=True)
def clock_moves(trial: Trial) -> None:
    """Two versions that are made over a second apart have different times, whatever `now` an earlier write gave."""
    scope = Scope.new(trial, TIER_2)
    method, params = scope.seed()
    write(trial.adapter, (method, params | ({"now": "2001-01-01T00:00:00Z"} if "clock" in trial.capabilities else {})))
    first = write(trial.adapter, scope.propose("a"))
    time.sleep(1.1)
    second = write(trial.adapter, scope.propose("b"))
    for field in ("date_created", "date_updated"):
        expect(second[field], Pattern("$not", first[field]), f"`{field}` is that of a version made a second earlier")
