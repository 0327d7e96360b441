"""A correct run store that shares no storage code with the reference: one JSON file a run, and no index of its own."""

import json
import os
import threading
from contextlib import suppress
from dataclasses import asdict

from entitykit_ref.run_store import index_row, is_turn_root, row_matches, run_from_dict, verify_run_identity


class FileRunStore:
    def __init__(self, directory):
        self._directory = directory
        self._parsed = {}

    def save(self, run):
        self._draft(run).replace(self._path(run.run_id))
        _sync(self._directory)

    def load(self, run_id):
        with suppress(FileNotFoundError):
            return run_from_dict(json.loads(self._path(run_id).read_text()))
        return None

    def supports_create_if_absent(self):
        return True

    def create_if_absent(self, run):
        draft = self._draft(run)
        try:
            os.link(draft, self._path(run.run_id))
        except FileExistsError:
            existing = self.load(run.run_id)
            verify_run_identity(existing, run)
            return existing, False
        finally:
            draft.unlink()
        _sync(self._directory)
        return run, True

    def list_run_index(self, *, root_only=False, limit=100, oldest_first=False, **filters):
        exact = {name: filters.pop(name, None) for name in ("status", "workflow_id", "session_id")}
        rows = [
            row
            for row in self._rows()
            if all(value in (None, row[name]) for name, value in exact.items())
            and row_matches(row, **filters)
            and (not root_only or is_turn_root(parent_run_id=row["parent_run_id"], role=row["role"]))
        ]
        return sorted(rows, key=lambda row: row["updated_at"], reverse=not oldest_first)[:limit]

    def session_kinds(self, session_id):
        return {row["session_kind"] for row in self._rows() if row["session_id"] == session_id}

    def _rows(self):
        for name in os.listdir(self._directory):  # noqa: PTH208
            if name.endswith(".json"):
                text = (self._directory / name).read_bytes()
                if text not in self._parsed:
                    self._parsed[text] = index_row(run_from_dict(json.loads(text)))
                yield self._parsed[text]

    def _path(self, run_id):
        return self._directory / f"{run_id}.json"

    def _draft(self, run):
        draft = self._directory / f"{os.getpid()}-{threading.get_ident()}-{run.run_id}.tmp"
        draft.unlink(missing_ok=True)
        draft.write_text(json.dumps(asdict(run)))
        _sync(draft)
        return draft


def _sync(path):
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
