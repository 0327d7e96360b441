"""Biographies past any window, page or chunk."""

from entitykit.cases.model import procedure
from entitykit.cases.pacing import growing
from entitykit.cases.trial import Trial
from entitykit.cases.variations import DENSE, Buried, varied
from entitykit.profiles.identity.home import BIOGRAPHY
from entitykit.profiles.identity.life import Life

buried = varied(
    "identity/buried",
    "Rows count wherever they stand in a long biography",
    ["ID-SCALE"],
    lambda: Buried(
        {BIOGRAPHY: lambda n: {"marker": "phase_changed", "from": "work", "to": "sleep", "n": [n, DENSE * 9]}}, 2**17
    ),
    of=["at-rev*", "damaged-line", "line-ends", "row-spelling", "not-an-identity-row", "cue-current-row", "sleep-kind"],
    most=18,
    added="1.2",
)


@procedure("identity/long-life", "A long biography is read from end to end", ["ID-SCALE"], added="1.2")
def long_life(trial: Trial) -> None:
    """Rows that belong together stand at its two ends, revs are out of order, and one line has megabytes."""
    for size in growing(trial, 10_500, 110_000):
        life = Life(trial.home.path)
        life.add(life.any_record(1), cause=DENSE * size * 3)
        life.live([2, 3, 10**9])
        life.add(life.any_record(4), lands=False)
        stranded, current = life.rows[-1]["to"], life.record
        life.live(range(size // 8, 6, -1))
        for _ in range(size - len(life.rows)):
            life.add_state()
        life.add(life.any_record(2), lands=False)
        life.record = stranded
        life.add(life.any_record(6), lands=False)
        life.record = current
        life.save(block=2048 if size < 20_000 else 1024)
        when = f"in a biography of {len(life.rows):,} rows and {(life.home / BIOGRAPHY).stat().st_size:,} bytes"
        life.check(trial.adapter, when, [1, 2, 4, size // 16], sleep="sleep-stats" in trial.capabilities)
