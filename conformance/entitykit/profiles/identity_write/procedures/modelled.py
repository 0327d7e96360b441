"""A write to a generated home, audited on disk."""

from datetime import datetime, timedelta, timezone
from typing import Any

from entitykit.cases import files
from entitykit.cases.matching import has, of_type
from entitykit.cases.trial import Failure, Peer, expect
from entitykit.profiles.identity.home import BIOGRAPHY
from entitykit.profiles.identity.life import Life
from entitykit.profiles.identity_write.procedures.history import stored_record

_NOTES = {"cause": "chosen", "provenance": "runner"}
_SLACK = timedelta(minutes=1)


def write_to(
    life: Life, writer: Peer, choice: dict[str, Any], when: str, notes: dict[str, str] = _NOTES, padding: str = ""
) -> None:
    """Write the look, voice and author of `choice`. The answer, the file and the one new row must be the spec's."""
    biography = life.home / BIOGRAPHY
    before = biography.read_bytes() if biography.exists() else b""
    given = {key: choice[key] for key in ("avatar", "voice", "set_by")}
    padded = {key: padding + text + padding for key, text in notes.items()}
    started = datetime.now(timezone.utc)
    record = writer.call("write_identity", {"home": str(life.home), **given, **padded})
    wanted = {"schema_version": 1, "rev": life.next_rev(), "set_at": of_type("string"), **given}
    expect(record, wanted, f"a write {when} answered the wrong record")
    ends = started - _SLACK, datetime.now(timezone.utc) + _SLACK
    if not ends[0].isoformat() <= record["set_at"] <= ends[1].isoformat():
        raise Failure(f"a write {when} has the `set_at` {record['set_at']}, which is not the clock")
    expect(stored_record(life.home), record, f"a write {when} left another record in the file")
    after = biography.read_bytes() if biography.exists() else b""
    if not after.startswith(before):
        raise Failure(f"a write {when} did not leave the biography's {len(before):,} bytes as they were")
    added = after[len(before) :]
    if before[-1:] not in (b"", b"\n") and not added.startswith(b"\n"):
        raise Failure(f"a write {when} glued its row to a torn line")
    life.add(record)
    life.rows[-1] |= notes
    expect(files.parse_lines(added), [has(life.rows[-1])], f"a write {when} appended the wrong rows")
