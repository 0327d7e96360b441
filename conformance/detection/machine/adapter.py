"""A small identity writer, run store and ledger on plain files. Its argument names a fault or a harmless habit.

It has only the methods and rules that the cases of `spec/machine.md` use.
"""

import fcntl
import json
import mmap
import os
import sqlite3
import sys
import threading
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

HABIT = sys.argv[1]
kept = []


def read(path):
    """None when there is no such file."""
    if HABIT == "exists" and not os.path.exists(path):  # noqa: PTH110
        return None
    try:
        return path.read_bytes()
    except OSError as error:
        if HABIT == "leak":
            kept.append(os.open(os.devnull, os.O_RDONLY))
        if isinstance(error, FileNotFoundError) or HABIT == "read-as-absent":
            return None
        raise


def write(descriptor, content):
    with suppress(*[OSError] * (HABIT == "swallowed-write")):
        while content:
            done = os.write(descriptor, content)
            content = b"" if HABIT == "short-write" else content[done:]


def sync(descriptor):
    with suppress(*[OSError] * (HABIT == "ignored-sync")):
        if HABIT != "o-dsync":
            os.fsync(descriptor)


@contextmanager
def opened(path, flags):
    descriptor = os.open(path, flags | os.O_DSYNC * (HABIT == "o-dsync"), 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def replace(path, value):
    content = json.dumps(value).encode()
    temporary = path if HABIT == "in-place" else path.with_name(f".{uuid.uuid4().hex}.tmp")
    with opened(temporary, os.O_RDWR | os.O_CREAT | os.O_TRUNC) as file:
        if HABIT == "mmap":
            os.ftruncate(file, len(content))
            with mmap.mmap(file, len(content)) as memory:
                memory[:] = content
                memory.flush()
        else:
            write(file, content)
            if HABIT != "no-file-sync":
                sync(file)
    temporary.replace(path)
    if HABIT != "no-directory-sync":
        with suppress(OSError), opened(path.parent, os.O_RDONLY) as directory:
            os.fsync(directory)


def append(path, row):
    torn = (read(path) or b"\n")[-1:] != b"\n" and HABIT != "glued"
    with opened(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND) as file:
        write(file, b"\n" * torn + json.dumps(row).encode() + b"\n")
        if HABIT != "no-append-sync":
            sync(file)


def rows(path):
    for line in (read(path) or b"").split(b"\n"):
        with suppress(ValueError):
            yield json.loads(line.decode())


def document(path):
    return None if (content := read(path)) is None else json.loads(content)


@contextmanager
def locked(path):
    lock = os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)
    try:
        if HABIT != "race":
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
    except BaseException as error:
        if HABIT != "stuck-lock" or not isinstance(error, OSError):
            os.close(lock)
        raise
    os.close(lock)


def write_identity(home, avatar=None, voice=None, set_by="default", **_):
    file, biography = Path(home, "identity.json"), Path(home, "state_history.jsonl")
    with locked(Path(home, ".identity.lock")):
        current = document(file)
        if set_by == "default" and current:
            return {"record": current, "written": False}
        rev = 1 + max((row["rev"] for row in rows(biography)), default=0)
        record = {"schema_version": 1, "rev": rev, "avatar": avatar or {}, "voice": voice, "set_by": set_by}
        record["set_at"] = "2026-11-04T09:00:00+00:00"
        append(biography, {"marker": "identity_changed", "rev": rev, "from": current, "to": record})
        replace(file, record)
    return {"record": record, "written": True} if set_by == "default" else record


class Files:
    def __init__(self, home):
        self.home, self.runs = home, home / "runs"
        if HABIT != "first-open" or not self.runs.exists():
            self.runs.mkdir(exist_ok=HABIT != "first-open")
        if HABIT == "paths":  # Its data names its own place.
            with locked(home / "lock"):
                if not (place := document(home / "place")):
                    replace(home / "place", place := str(self.runs))
            self.runs = Path(place)

    def save(self, run):
        with locked(self.home / "lock"):
            if HABIT == "race":
                (self.runs / run["run_id"]).unlink(missing_ok=True)
            replace(self.runs / run["run_id"], run)

    def load(self, run_id):
        return document(self.runs / run_id)

    def ids(self):
        return [path.name for path in self.runs.iterdir() if not path.name.startswith(".")]

    def append(self, record):
        append(self.home / "ledger", record)

    def records(self):
        return list(rows(self.home / "ledger"))


class Sqlite:
    """The habit is `sqlite-JOURNAL_MODE-SYNCHRONOUS`, and perhaps a fault after that."""

    def __init__(self, home):
        _, mode, self.synchronous, self.fault = [*HABIT.split("-", 3), ""][:4]
        self.path, self.local = home / "db", threading.local()
        with locked(home / (uuid.uuid4().hex if self.fault == "first-open" else "lock")):
            self.run("PRAGMA journal_mode = " + mode)
            self.run("CREATE TABLE IF NOT EXISTS runs (id TEXT PRIMARY KEY, body TEXT)")
            self.run("CREATE TABLE IF NOT EXISTS records (body TEXT)")

    def run(self, statement, *values):
        if not hasattr(self.local, "connection"):
            connection = sqlite3.connect(self.path, isolation_level=None)
            connection.execute("PRAGMA synchronous = " + self.synchronous)
            self.local.connection = connection
            kept.extend([connection] * (self.fault == "thread-leak" and threading.active_count() > 1))
        with suppress(*[sqlite3.Error] * (self.fault == "swallowed" and bool(values))):
            return [row[0] for row in self.local.connection.execute(statement, values)]
        return []

    def save(self, run):
        if self.fault == "two-commits":
            self.run("DELETE FROM runs WHERE id = ?", run["run_id"])
        self.run("INSERT OR REPLACE INTO runs VALUES (?, ?)", run["run_id"], json.dumps(run))

    def load(self, run_id):
        return next(map(json.loads, self.run("SELECT body FROM runs WHERE id = ?", run_id)), None)

    def ids(self):
        return self.run("SELECT id FROM runs")

    def append(self, record):
        self.run("INSERT INTO records VALUES (?)", json.dumps(record))

    def records(self):
        return list(map(json.loads, self.run("SELECT body FROM records ORDER BY rowid")))


class Adapter:
    store = None
    broken = False

    def perform(self, method, params):
        match method:
            case "hello":
                profiles = {"identity-write": [], "run-store": ["runs", "ledger", "durable", "threads"]}
                return {"protocol": 1, "name": HABIT, "profiles": profiles}
            case "threads":
                replies = []
                thread = threading.Thread(target=lambda: replies.append(self.answer(params["lanes"][0][0])))
                thread.start()
                thread.join()
                return [replies]
            case "write_identity" | "record_default_identity":
                return write_identity(**params)
            case "read_identity":
                return document(Path(params["home"], "identity.json"))
            case "store.open" | "ledger.open":
                if isinstance(self.store, Sqlite):
                    self.store.local.connection.close()
                self.store = (Sqlite if HABIT.startswith("sqlite") else Files)(Path(params["home"]))
            case "store.save":
                for run in params["runs"]:
                    self.store.save(run)
            case "store.load":
                return self.store.load(params["run_id"])
            case "store.list_run_index":
                runs = filter(None, map(self.store.load, self.store.ids()))
                chosen = (run for run in runs if params.get("session_id") in (None, run["session_id"]))
                return sorted(chosen, key=lambda run: run["updated_at"], reverse=True)
            case "ledger.append":
                for record in params["records"]:
                    self.store.append(record)
            case "ledger.list":
                return [record for record in self.store.records() if record["run_id"] == params["run_id"]]
        return None

    def answer(self, request):
        place = request["params"].get("home") or getattr(self.store, "home", None)
        try:
            if self.broken and self.broken == place:
                raise OSError("an earlier call failed")
            return {"result": self.perform(request["method"], request["params"])}
        except Exception as error:
            if HABIT == "dies" and isinstance(error, OSError) and not isinstance(error, FileNotFoundError):
                raise
            self.broken = HABIT == "poisoned" and place
            return {"error": {"code": -32603, "message": repr(error)}}


def main():
    adapter = Adapter()
    for request in map(json.loads, sys.stdin):
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **adapter.answer(request)}), flush=True)


if __name__ == "__main__":
    main()
