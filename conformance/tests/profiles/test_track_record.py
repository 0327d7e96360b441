"""`check --module` on a port that has only upstream's track-record names."""

import pytest

from harness.support import entitykit

PORT = """
import functools

import entitykit_ref.track_record as reference


class TrackRecordError(ValueError):
    pass


def _without_reasons(function):
    @functools.wraps(function)
    def call(*arguments, **options):
        try:
            return function(*arguments, **options)
        except reference.TrackRecordError as error:
            raise TrackRecordError(str(error)) from None

    return call


for _name in ("entity_track_record", "session_track_record", "entity_acquaintances", "session_acquaintances"):
    globals()[_name] = _without_reasons(getattr(reference, _name))
compute_reputation = reference.compute_reputation
"""


@pytest.mark.slow
def test_it_passes_without_the_optional_names(tmp_path):
    (tmp_path / "port.py").write_text(PORT)
    run = entitykit("check", "--module", "port", "--strict", cwd=tmp_path)
    assert run.code == 0, run.output
    assert {case["profile"] for case in run.report["cases"]} == {"track-record"}
    assert run.blamed("failed", "warned") == set() and "track-record/manifest/missing" in run.ids("passed")
    skipped = {name for case in run.report["cases"] if case["status"] == "skipped" for name in case["requirements"]}
    assert skipped == {"TR-REASON", "TR-SIGNALS", "TR-VERDICTS"}


def test_a_plain_value_error_is_no_refusal(tmp_path):
    (tmp_path / "port.py").write_text(PORT.replace("raise TrackRecordError", "raise ValueError"))
    run = entitykit("check", "--module", "port", "--case", "track-record/manifest/missing", cwd=tmp_path)
    assert (run.code, run.blamed()) == (1, {"TR-MANIFEST"})


OWN_STORES = """
import entitykit_ref.run_store as stores
from entitykit_ref.run_store import RunState, RunStatus, SqliteDatabase, SqliteRunStore


class SqliteLedgerStore(stores.SqliteLedgerStore):
    def list(self, run_id):
        return []
"""


def test_sqlite_uses_the_ports_own_stores(tmp_path):
    (tmp_path / "port.py").write_text(PORT + OWN_STORES)
    run = entitykit("check", "--module", "port", "--case", "track-record/token-tree*", cwd=tmp_path)
    assert run.ids("failed") and all("-sqlite/" in case for case in run.ids("failed"))
