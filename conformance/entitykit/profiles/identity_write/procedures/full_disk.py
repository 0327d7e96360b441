"""A disk that fills in the middle of a row, staged with a limit on the size of files."""

import sys
from contextlib import suppress

import psutil

from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Inconclusive, Peer, Trial, expect
from entitykit.profiles.identity.home import BIOGRAPHY, files_at, record_at
from entitykit.profiles.identity_write.procedures.history import identity_rows, stored_record, write

# The limit binds every file of the adapter, so the biography is made far larger than its others.
_PADDING = {"jsonl": [{"state": "awake", "written_by": "operator", "reason": "x" * 2**20}]}


def _limit_files(writer: Peer, size: int | None) -> None:
    """Let the adapter and its children write no file beyond `size` bytes. None lifts the limit."""
    if sys.platform != "linux":
        raise Inconclusive("only Linux can limit the files of a running process")
    adapter = psutil.Process(writer.connection.pid)
    for process in [adapter, *adapter.children(recursive=True)]:
        with suppress(psutil.Error):
            _, most = process.rlimit(psutil.RLIMIT_FSIZE)
            process.rlimit(psutil.RLIMIT_FSIZE, (most if size is None else size, most))


@procedure(
    "identity-write/full-disk",
    "A write whose row is cut short fails, and a later one works",
    ["IW-ROW-FIRST", "IW-TORN"],
    added="1.2",
)
def full_disk(trial: Trial) -> None:
    """The biography has room for none of a row, and then for 100 bytes of one. Then the room comes back."""
    home, start = trial.home.path, files_at(1)
    biography = home / BIOGRAPHY
    trial.home.write({**start, BIOGRAPHY: [start[BIOGRAPHY], _PADDING]})
    writer = trial.process(launcher=["sh", "-c", 'trap "" XFSZ && exec "$@"', "sh"])
    for room in (0, 100):
        limit = biography.stat().st_size + room
        _limit_files(writer, limit)
        outcome = writer.ask(*write(home))
        if biography.stat().st_size > limit:
            raise Inconclusive("a limit on the size of files does not reach the adapter")
        message = f"a write with room for {room} bytes of its row did not fail"
        expect(outcome, {"error": has({"code": "io_error"})}, message)
        expect(stored_record(home), record_at(1), "the file changed although its row was not written whole")
    _limit_files(writer, None)
    record = writer.call(*write(home))
    rows = [has({"rev": 1}), has({"from": record_at(1), "to": record})]
    expect(identity_rows(home), rows, "the row after a full disk is not on a line of its own", "IW-TORN")
