"""Requests to write, and the runner's own audit of what writers left on disk."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from entitykit.cases import files
from entitykit.cases.matching import has, of_type, one_of
from entitykit.cases.trial import Call, Failure, expect
from entitykit.profiles.identity.home import AVATAR, BIOGRAPHY, RECORD, VOICE, record_at

_WHOLE_RECORD = {**record_at(1), "rev": of_type("integer"), "set_at": of_type("string")}
_WHOLE_RECORD |= {"avatar": of_type("object"), "voice": one_of(None, of_type("object")), "set_by": of_type("string")}


def write(home: Path, name: str = "amy", **more: Any) -> Call:
    """A write whose voice is `name`, so that each can be told from the others."""
    choice = {"avatar": AVATAR, "voice": {**VOICE, "voice": name}, "set_by": "operator"}
    return "write_identity", {"home": str(home), **choice, "cause": "chosen", "provenance": "runner", **more}


def default_pass(home: Path, **more: Any) -> Call:
    birth = {"entity_id": "entity:castor", "gateway_default_voice": None, "provenance": "runner"}
    return "record_default_identity", {"home": str(home), **birth, **more}


def stored_record(home: Path) -> Any:
    """The file's record, which must be there and whole."""
    try:
        record = files.parse_json((home / RECORD).read_bytes())
    except FileNotFoundError:
        raise Failure(f"there was no {RECORD}") from None
    expect(record, _WHOLE_RECORD, f"{RECORD} did not hold a whole record")
    return record


def identity_rows(home: Path) -> list[Any]:
    content = files.read(home / BIOGRAPHY)
    rows = files.parse_lines(content) if isinstance(content, bytes) else []
    return [row for row in rows if isinstance(row, dict) and row.get("marker") == "identity_changed"]


def expect_turns(home: Path, answered: Sequence[Any]) -> None:
    """The biography is one unbroken chain of exactly the answered records, and the file is its end."""
    expect(answered, [_WHOLE_RECORD] * len(answered), "a write did not answer a record")
    records = sorted(answered, key=lambda record: record["rev"])
    revs = [record["rev"] for record in records]
    expect(revs, list(range(1, len(revs) + 1)), "racing writers did not each get a rev of their own")
    chain = [
        has({"rev": record["rev"], "from": before, "to": record})
        for before, record in zip([None, *records], records, strict=False)
    ]
    expect(identity_rows(home), chain, "the biography is not one chain of the writes that were answered")
    expect(stored_record(home), records[-1], "the file is not the last write")
