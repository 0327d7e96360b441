"""The order of a write, seen by holding it open in its check hook."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timezone

from entitykit.cases import files
from entitykit.cases.matching import Pattern, between, has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Call, Failure, Trial, expect
from entitykit.profiles.identity.home import BIOGRAPHY, RECORD, files_at, record_at
from entitykit.profiles.identity_write.procedures.history import identity_rows, stored_record, write

_UTC_TIME = Pattern("$regex", r"[0-9-]{10}T[0-9:]{8}(\.[0-9]{1,9})?(Z|\+00:00)")
_STATE_ROW = b'{"state": "awake", "written_by": "operator"}\n'


@contextmanager
def paused_in_hook(trial: Trial, request: Callable[..., Call] = write) -> Iterator[None]:
    """Start a write, run the block while it waits in its check hook, and let it go on."""
    log, gate = trial.home.path / "checked.jsonl", trial.home.path / "gate"
    trial.adapter.send(*request(trial.home.path, check={"log": str(log), "gate": str(gate)}))
    try:
        trial.wait_until(lambda: log.exists() or trial.adapter.has_reply(), "the check hook to be called")
        if trial.adapter.has_reply():
            trial.adapter.result()
            raise Failure("the write ended without waiting in its check hook", requirement="IW-CHECK")
        yield
    finally:
        gate.touch()


@procedure(
    "identity-write/clock", "A record carries the time of its write, in UTC", ["IW-CLOCK"], added="1.0", waits=True
)
def clock(trial: Trial) -> None:
    """Two writes, a second apart: each `set_at` must be the runner's own time, give or take its fraction."""
    for pause in (0, 1.2):
        time.sleep(pause)
        before = time.time()
        set_at = trial.adapter.call(*write(trial.home.path))["set_at"]
        taken = time.time() - before
        expect(set_at, _UTC_TIME, "`set_at` is not a UTC time")
        lead = datetime.fromisoformat(set_at[:19]).replace(tzinfo=timezone.utc).timestamp() - before
        expect(lead, between(-1.1, taken + 0.1), f"`set_at` is {set_at}, which is this many seconds off the clock")


@procedure("identity-write/check-before-row", "The hook runs before anything is written", ["IW-CHECK"], added="1.0")
def check_before_row(trial: Trial) -> None:
    """While a write waits in its hook, both files must be as they were."""
    trial.home.write(files_at(1))
    with paused_in_hook(trial):
        found = list(trial.home.differences({RECORD: {"unchanged": True}, BIOGRAPHY: {"unchanged": True}}))
    trial.adapter.result()
    if found:
        raise Failure("something was written before the check hook had returned", found)


@procedure("identity-write/other-appenders", "Rows that others append meanwhile stay", ["IW-APPEND"], added="1.0")
def other_appenders(trial: Trial) -> None:
    """The runner keeps the biography open, and appends a state row during a write and another after it."""
    trial.home.write(files_at(1))
    biography = trial.home.path / BIOGRAPHY
    with biography.open("ab", buffering=0) as appender:
        with paused_in_hook(trial):
            appender.write(_STATE_ROW)
        trial.adapter.result()
        appender.write(_STATE_ROW)
    state = files.parse_json(_STATE_ROW)
    rows = [has({"rev": 1}), state, has({"rev": 2}), state]
    expect(files.parse_lines(biography.read_bytes()), rows, "a row that another program appended was lost")


@procedure("identity-write/row-fails", "With no row, the file does not change", ["IW-ROW-FIRST"], added="1.0")
def row_fails(trial: Trial) -> None:
    """While a write waits in its hook, the runner puts a directory where the biography was."""
    home = trial.home.path
    trial.home.write(files_at(1))
    with paused_in_hook(trial):
        moved = (home / BIOGRAPHY).rename(home / "moved")
        (home / BIOGRAPHY).mkdir()
    outcome = trial.adapter.outcome()
    if "result" in outcome and len(moved.read_bytes().splitlines()) > 1:
        return  # The writer had the biography open already, and its row went there.
    expect(stored_record(home), record_at(1), "the file changed although its row could not be written")
    expect(outcome, {"error": has({"code": "io_error"})}, "a write whose row could not be written did not fail")


@procedure("identity-write/file-fails", "A write whose file fails burns its rev", ["IW-ROW-FIRST"], added="1.0")
def file_fails(trial: Trial) -> None:
    """While a write waits in its hook, the runner puts a directory where the file was. Later it puts the file back."""
    home = trial.home.path
    trial.home.write(files_at(1))
    with paused_in_hook(trial):
        trial.home.write({RECORD: None, f"{RECORD}/in-the-way": ""})
    outcome = trial.adapter.outcome()
    expect(outcome, {"error": has({"code": "io_error"})}, "a write whose file could not be replaced did not fail")
    expect([row["rev"] for row in identity_rows(home)], [1, 2], "the row of the failed write is not in the biography")
    trial.home.write({RECORD: {"json": record_at(1)}})
    expect(trial.adapter.call(*write(home)), has({"rev": 3}), "the burnt rev was given again", "IW-REV")
