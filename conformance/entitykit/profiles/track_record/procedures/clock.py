"""`computed_at`, against the runner's own clock."""

import re
import time
from datetime import datetime, timezone

from entitykit.cases.model import procedure
from entitykit.cases.trial import Failure, Trial
from entitykit.profiles.track_record.records import Document, run

_UTC_TIME = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d{1,9})?(Z|\+00:00)", re.ASCII)
_SLACK_SECONDS = 2


@procedure("track-record/computed-at", "`computed_at` is the clock, in UTC", ["TR-CLOCK"], added="1.0")
def computed_at(trial: Trial) -> None:
    """The runner reads its own clock before and after asking for each of the three answers."""
    session: Document = {"session_id": "s1", "runs": [run("a")]}
    with_ledger: Document = {**session, "ledger": [], "since": None}
    calls = {"session_track_record": with_ledger, "session_reputation": with_ledger, "session_acquaintances": session}
    for method, params in calls.items():
        before = time.time()
        text = trial.adapter.call(method, params).get("computed_at")
        if not (match := _UTC_TIME.fullmatch(str(text))):
            raise Failure(f"the `computed_at` of `{method}` is {text!r}, which is no UTC time")
        seconds = datetime.fromisoformat(match[1]).replace(tzinfo=timezone.utc).timestamp()
        if not before - _SLACK_SECONDS <= seconds <= time.time() + _SLACK_SECONDS:
            raise Failure(f"the `computed_at` of `{method}` is {text}, {seconds - before:+.0f} s from the clock")
