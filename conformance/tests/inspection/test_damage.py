"""Each kind of damage is found where it is, and costs only itself."""

import json
import os
import shutil

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from entitykit.contract.schemas import violation
from entitykit.inspection import page
from entitykit.inspection.home import inspect_home
from entitykit.inspection.view import view_of
from entitykit.profiles.track_record.records import decision, llm_call, run
from harness.homes import DATABASE, USAGE, bare_home, execute, lived_in_home

BIOGRAPHY, INBOX, ARCHIVE = "state_history.jsonl", "task_inbox.jsonl", "work_order.done.md"


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return lived_in_home(tmp_path_factory.mktemp("sound"))


@pytest.fixture
def home(sound, tmp_path):
    return shutil.copytree(sound, tmp_path / "vega")


def assert_found(home, severity, file, line, words):
    inspection = inspect_home(home)
    found = [
        each.cause for each in inspection.problems if (each.severity, each.file, each.line) == (severity, file, line)
    ]
    assert any(words in cause for cause in found), inspection.problems
    assert bool(inspection.violations) == (severity == "violation")
    return inspection


@pytest.mark.parametrize(
    ("file", "old", "new", "severity", "line", "words"),
    [
        ("manifest.json", b'"home_id"', b'"id"', "violation", None, "home_id"),
        ("identity.json", b'"rev": 3', b'"rev": 3,', "violation", 3, "unreadable"),
        ("identity.json", b"#3a7bd5", b"#3A7BD5", "violation", None, "avatar.color"),
        ("identity.json", b"#3a7bd5", b"#000000", "violation", None, "differs from rev 3 on line 3"),
        ("identity.json", b'"rev": 3', b'"rev": 9', "violation", None, "rev 9 has no row"),
        ("identity.json", b'"rev": 3', b'"rev": 1', "violation", None, "gone back to rev 1"),
        (BIOGRAPHY, b'"rev": 3', b'"rev": 2', "violation", 3, "given twice, first on line 2"),
        (BIOGRAPHY, b'"rev": 3', b'"rev": 5', "violation", 3, "where rev 3 is due"),
        (BIOGRAPHY, b'"rev": 3, "from"', b'"rev": "3", "from"', "violation", 3, "must be an integer"),
        (BIOGRAPHY, b'"written_by": "user:mina"', b'"written_by": 7', "violation", 1, "`written_by` differs"),
        (BIOGRAPHY, b'"cause": "chosen"', b'"cause": " "', "violation", 2, "`cause`"),
        (BIOGRAPHY, b'"at": "2026', b'"at": "1999', "violation", 3, "`at` differs"),
        (BIOGRAPHY, b'"from": null', b'"from": []', "violation", 1, "`from` is no valid record"),
        (BIOGRAPHY, b"", b"oops\n", "violation", 1, "not JSON"),
        (BIOGRAPHY, b"", b'{"a": 1}}\n', "violation", 1, "not JSON"),
        (BIOGRAPHY, b"", b"[]\n", "violation", 1, "not an object"),
        (BIOGRAPHY, b"", b"[" * 100_000 + b"\n", "violation", 1, "not JSON"),
        (BIOGRAPHY, b"", b'\n{"marker": "identity_ch\xc3\n', "warning", 2, "torn"),
        (INBOX, b"", b'\n{"event": "ad\n', "violation", 2, "not JSON"),
        (INBOX, b'"entity:vega"}\n', b'"entity:v', "warning", 2, "torn"),
        (INBOX, b'"task_id": "k1", "status"', b'"task_id": 1, "status"', "violation", 2, "task_id"),
        (INBOX, b'"done", "at": "', b'"done", "at": "on ', "violation", 2, "no time"),
        (INBOX, b'"done"', b'"Done"', "warning", 2, "read as not done"),
        (ARCHIVE, b"build", b"\xff", "violation", 1, "not UTF-8"),
        (ARCHIVE, b"---", b"--- ", "warning", 4, "exactly `---`"),
        (ARCHIVE, b"blocked:", b"failed:", "warning", 4, "not counted"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_damaged_file(home, file, old, new, severity, line, words):
    content = (home / file).read_bytes()
    (home / file).write_bytes(content.replace(old, new) if old else new + content)
    assert assert_found(home, severity, file, line, words).acquaintances.humans


def test_a_row_with_no_file_is_a_warning(home):
    second = json.loads((home / BIOGRAPHY).read_text().splitlines()[1])
    (home / "identity.json").write_text(json.dumps(second["to"]))
    inspection = assert_found(home, "warning", BIOGRAPHY, 3, "nothing shows that rev 3 landed")
    assert [change.landed for change in inspection.history] == [True, True, False]


def test_a_row_torn_at_any_byte_is_a_warning(home):
    row = '{"marker": "identity_changed", "n": [-1.5e+3, true, null], "to": {"é": "}\\"\\ud83c\\udf1f"}}'.encode()
    tears = [row[:length] for length in range(1, len(row))] + [row[:20] + bytes(9), bytes(9)]
    with (home / BIOGRAPHY).open("ab") as file:
        file.writelines(tear + b"\n" for tear in tears)
    problems = inspect_home(home).problems
    assert [(each.severity, each.line) for each in problems] == [("warning", 4 + n) for n in range(len(tears))]


def test_unusual_json_is_json(home):
    with (home / BIOGRAPHY).open("a") as file:
        file.write('{"note": "\\ud800", "size": 1e999}\n')
    assert inspect_home(home).problems == []


def test_a_damaged_from_still_shows_that_its_rev_landed(home):
    rows = [json.loads(line) for line in (home / BIOGRAPHY).read_text().splitlines()]
    rows[1]["from"]["avatar"] = None
    (home / BIOGRAPHY).write_text("".join(json.dumps(row) + "\n" for row in rows))
    inspection = assert_found(home, "violation", BIOGRAPHY, 2, "`from` is no valid record")
    assert len(inspection.problems) == 1 and all(change.landed for change in inspection.history)


def test_an_unreadable_file_does_not_prove_that_its_rev_never_landed(home):
    (home / "identity.json").write_text("{")
    shown = page.render(view_of(inspect_home(home)))
    assert "not known to have landed" in shown and "never" not in shown


def test_one_damaged_decision_costs_no_other(tmp_path):
    attempt = run("a", vars={"_meta": {"occurrence": {"automation_id": "auto", "occurrence_index": 1}}})
    sound = {"index": 1, "run_id": "a", "status": "completed", "finished_at": attempt["updated_at"]}
    home = bare_home(tmp_path, [attempt], [decision("auto", "oops"), decision("auto", sound)])
    assert assert_found(home, "violation", DATABASE, None, "not an object").track_record.successes == 1


def test_a_silent_visit_counts_for_nothing(tmp_path):
    visits = [run(f"v{turns}", workflow_id="entity-visit@1") for turns in (0, 2, "many")]
    for visit, turns in zip(visits, (0, 2, "many"), strict=True):
        visit["vars"]["_visit"] = {"turn_n": turns}
    inspection = assert_found(bare_home(tmp_path, visits), "violation", DATABASE, None, "run vmany")
    assert (inspection.track_record.runs, inspection.acquaintances.humans[0].interactions) == (1, 1)


def test_a_from_that_is_not_the_earlier_record(home):
    (home / BIOGRAPHY).write_text((home / BIOGRAPHY).read_text().replace("#d06439", "#000000", 1))
    assert_found(home, "violation", BIOGRAPHY, 2, "`from` differs from rev 1")


@pytest.mark.parametrize(
    ("file", "severity", "words"), [("identity.json", "violation", "missing"), (BIOGRAPHY, "warning", "there is no")]
)
def test_a_missing_half_of_the_identity(home, file, severity, words):
    (home / file).unlink()
    assert_found(home, severity, "identity.json", None, words)


@pytest.mark.parametrize("file", ["manifest.json", "identity.json", BIOGRAPHY, INBOX, ARCHIVE, DATABASE])
def test_a_pipe_in_place_of_a_file_is_not_opened(home, file):
    (home / file).unlink()
    os.mkfifo(home / file)
    assert_found(home, "violation", file, None, "not a regular file")


@pytest.mark.parametrize(
    ("change", "words", "runs"),
    [
        ("runs SET run_json = '{oops'", "run ok0: its document is damaged", 5),
        ("runs SET run_json = CAST(x'22ff22' AS TEXT)", "run ok0: its document is damaged", 5),
        ("runs SET run_json = json_set(run_json, '$.workflow_id', 7)", "$.workflow_id", 5),
        ("runs SET run_json = '{\"vars\":' || replace(hex(zeroblob(50000)), '0', '[')", "its document is damaged", 5),
        ("runs SET run_json = json_set(run_json, '$.vars._runtime.entity.phase', 'holiday')", "unknown phase", 5),
        ("runs SET status = 'failed'", "the index has status 'failed', but the run has 'completed'", 6),
        ("runs SET session_kind = 'discussion'", "the index has session_kind", 6),
        ("runs SET session_id = x'ff'", "the index has session_id", 6),
        ("ledger SET record_json = '[]'", "run ok0: ledger record 2 is damaged", 6),
        ("ledger SET record_json = json_set(record_json, '$.result.usage.total_tokens', 1e300)", "tokens", 6),
    ],
)
def test_a_damaged_row(home, change, words, runs):
    execute(home, f"UPDATE {change} WHERE run_id = 'ok0'")
    assert assert_found(home, "violation", DATABASE, None, words).track_record.runs == runs


@pytest.mark.parametrize("table", ["runs", "ledger"])
def test_a_missing_table(home, table):
    execute(home, f"DROP TABLE {table}")
    assert_found(home, "violation", DATABASE, None, table)


def test_every_page_of_the_database_is_checked(home):
    content = (home / DATABASE).read_bytes()
    for start in range(0, len(content), 4096):
        (home / DATABASE).write_bytes(content[:start] + b"\xff" * 4096 + content[start + 4096 :])
        assert [each.file for each in inspect_home(home).problems][:1] == [DATABASE]


def test_what_upstream_may_write_is_no_damage(tmp_path):
    odd = run("a", output={"score": float("nan"), "text": "\ud800"}, parent_run_id="")
    odd["vars"]["_runtime"] = "text"
    home = bare_home(tmp_path, [odd], [{**llm_call("a", USAGE), "cost": float("inf")}])
    execute(home, "ALTER TABLE runs DROP COLUMN session_kind")
    inspection = inspect_home(home)
    assert (inspection.problems, inspection.track_record.tokens.total) == ([], 12)


@seed(1)
@settings(max_examples=200, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    file=st.sampled_from(["manifest.json", "identity.json", BIOGRAPHY, INBOX, ARCHIVE, DATABASE]),
    place=st.floats(0, 1),
    length=st.integers(0, 40),
    junk=st.binary(max_size=40) | st.sampled_from([b"null", b"[]", b"\\ud800", b"\n", b"1e999", b'"']),
)
def test_any_bytes_give_an_inspection(sound, home, file, place, length, junk):
    content = (sound / file).read_bytes()
    start = int(place * len(content))
    (home / file).write_bytes(content[:start] + junk + content[start + (len(junk) if file == DATABASE else length) :])
    inspection = inspect_home(home)
    (home / file).write_bytes(content)
    assert violation("inspection.json#/properties/problems", inspection.to_dict()["problems"]) is None
    assert page.render(view_of(inspection)).encode()
    assert json.loads(inspection.to_json()) == json.loads(json.dumps(inspection.to_dict()))
