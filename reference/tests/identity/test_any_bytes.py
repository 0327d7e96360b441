"""Any bytes give a result or the documented error."""

import json
from contextlib import suppress
from unittest import mock

import msgspec
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from entitykit_ref import identity, jsonl
from entitykit_ref.identity import IdentityInvalid, IdentityUnreadable

quick = settings(
    max_examples=200, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)

AVATAR = {"style": "a", "color": "#000000", "source": "default"}
RECORD = {
    "schema_version": 1,
    "rev": 2,
    "avatar": AVATAR,
    "voice": None,
    "set_at": "2026-11-04T09:00:00Z",
    "set_by": "default",
}
ROW = {"marker": "identity_changed", "rev": 2, "from": {**RECORD, "rev": 1}, "to": RECORD, "at": RECORD["set_at"]}

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(exclude_categories=()), max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from([*RECORD, *AVATAR, "speed"]), inner, max_size=3)
    ),
    max_leaves=6,
)


def damaged(document):
    """The document with one value replaced, or with some bytes spliced in, or any bytes at all."""
    text = json.dumps(document).encode()
    changed = st.builds(lambda key, value: {**document, key: value}, st.sampled_from([*document, "state"]), values)
    spliced = st.builds(
        lambda at, junk: text[:at] + junk + text[at + 1 :], st.integers(0, len(text)), st.binary(max_size=3)
    )
    return changed.map(lambda value: json.dumps(value).encode()) | spliced | st.binary()


@quick
@given(damaged(RECORD))
def test_the_record(tmp_path, content):
    (tmp_path / "identity.json").write_bytes(content)
    with suppress(IdentityUnreadable):
        assert identity.read_identity(tmp_path).rev == json.loads(content)["rev"]


@quick
@given(st.lists(damaged(ROW), max_size=3))
def test_the_biography(tmp_path, lines):
    (tmp_path / "identity.json").write_text(json.dumps(RECORD))
    (tmp_path / "state_history.jsonl").write_bytes(b"\n".join(lines))
    assert identity.life_sleep_stats(tmp_path)["transitions"] <= b"\n".join(lines).count(b"\n") + 1
    with suppress(IdentityUnreadable, IdentityInvalid):
        assert (identity.identity_change_cue(tmp_path, since=None) or "You").startswith("You")
    with suppress(IdentityUnreadable, LookupError):
        assert identity.identity_at_rev(tmp_path, 1).rev >= 1


@quick
@given(st.text(max_size=12) | st.from_regex(r"\A[a:#]{1,5}[0-9]{0,20}\Z") | values)
def test_refs(text):
    with suppress(ValueError):
        assert str(identity.parse_identity_ref(text)) == text


@quick
@given(st.lists(st.text(max_size=30)), st.integers(1, 40), st.sampled_from(["", "\n", "\r\n"]))
def test_reading_backwards_finds_every_row_whatever_the_block_size(tmp_path, rows, block, ending):
    path = tmp_path / "rows.jsonl"
    path.write_bytes(("\n".join(json.dumps(row, ensure_ascii=False) for row in rows) + ending).encode())
    with mock.patch.object(jsonl, "_BLOCK", block):
        assert list(jsonl.newest_first(path, msgspec.json.Decoder(str))) == rows[::-1]
