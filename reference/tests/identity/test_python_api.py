"""What the conformance suite cannot see: the Python signatures, the clock argument and the syncs."""

import dataclasses
import json
import os
import pickle
import subprocess
import sys
import unicodedata
from datetime import datetime, timedelta, timezone
from unittest import mock

import pytest

from entitykit_ref import identity
from entitykit_ref.identity import AvatarChoice, IdentityInvalid, IdentityUnreadable, VoiceChoice
from entitykit_ref.text import WHITESPACE, is_printable

CHOICE = {
    "avatar": AvatarChoice("watch-vortex", "#3a7bd5", "chosen"),
    "voice": VoiceChoice("abstractvoice", "qwen3-tts", "fr-male-rene", "chosen"),
    "set_by": "user:laurent",
    "cause": "chosen",
    "provenance": "test",
}


def test_now_is_converted_to_utc(tmp_path):
    now = datetime(2026, 11, 5, 1, tzinfo=timezone(timedelta(hours=2)))
    assert identity.write_identity(str(tmp_path), **CHOICE, now=now).set_at == "2026-11-04T23:00:00+00:00"


@pytest.mark.parametrize(
    ("field", "value"), [("now", datetime(2026, 11, 4)), ("avatar", {}), ("voice", {}), ("cause", None)]
)
def test_an_argument_of_the_wrong_kind_is_named(tmp_path, field, value):
    with pytest.raises(IdentityInvalid) as refusal:
        identity.write_identity(tmp_path, **{**CHOICE, field: value})
    assert refusal.value.field == field and str(refusal.value).startswith(f"{field}: ")
    assert pickle.loads(pickle.dumps(refusal.value)).field == field
    assert [path.name for path in tmp_path.iterdir()] == [".identity.lock"]


def test_a_newer_file_says_to_upgrade(tmp_path):
    (tmp_path / "identity.json").write_text('{"schema_version": 2}')
    with pytest.raises(IdentityUnreadable, match=r"identity\.json.*is newer than this runtime knows .*upgrade Abs"):
        identity.read_identity(tmp_path)


def test_records_are_frozen_and_round_trip(tmp_path):
    record = identity.write_identity(tmp_path, **CHOICE)
    assert identity.DigitalIdentity.from_dict(json.loads(record.to_json())) == record
    with pytest.raises(dataclasses.FrozenInstanceError):
        record.rev = 5


def test_only_a_ref_can_be_stamped():
    with pytest.raises(TypeError):
        identity.stamp_run_identity_ref({}, "entity:castor#1")


def test_the_row_then_the_file_then_the_directory_are_synced(tmp_path):
    synced = []
    with mock.patch("os.fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino)):
        identity.write_identity(tmp_path, **CHOICE)
    assert synced == [(tmp_path / name).stat().st_ino for name in ("state_history.jsonl", "identity.json", ".")]


def test_a_failed_replace_leaves_no_temporary_file(tmp_path):
    with pytest.raises(OSError):
        identity.write_identity(
            tmp_path, **CHOICE, check=lambda record: (tmp_path / "identity.json" / "x").mkdir(parents=True)
        )
    assert list(tmp_path.glob("*.tmp")) == []


def test_rows_survive_a_reader_that_splits_at_every_line_break(tmp_path):
    cause = "a\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029b"
    identity.write_identity(tmp_path, **{**CHOICE, "cause": cause})
    (line,) = (tmp_path / "state_history.jsonl").read_text(encoding="utf-8").splitlines()
    assert json.loads(line)["cause"] == cause


def test_the_fixed_tables_agree_with_unicode_on_every_assigned_code_point():
    characters = [chr(code) for code in range(sys.maxunicode + 1)]
    assigned = [character for character in characters if unicodedata.category(character) != "Cn"]
    assert [each for each in assigned if is_printable(each) != each.isprintable()] == []
    assert "".join(filter(str.isspace, characters)) == WHITESPACE
    assert sum(not is_printable(each) for each in characters if ord(each) & 0xFFFE == 0xFFFE) == 34


def test_the_track_records_names_are_here_too_and_load_on_first_use():
    script = """
import sys
from entitykit_ref.identity import *
assert "entitykit_ref.track_record" not in sys.modules and "compute_reputation" not in dir()
from entitykit_ref.identity import TrackRecordError, compute_reputation
from entitykit_ref import identity, track_record
assert compute_reputation is track_record.compute_reputation and not hasattr(identity, "render_summon_prelude")
"""
    subprocess.run([sys.executable, "-c", script], check=True)
