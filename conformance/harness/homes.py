"""Entity homes for tests, with a database in AbstractRuntime 0.13.0's layout."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime

from entitykit.profiles.track_record.records import MANIFEST, decision, llm_call, run, time_at
from entitykit_ref.identity import AvatarChoice, VoiceChoice, write_identity
from entitykit_ref.run_store import automation_index_fields

DATABASE = "runtime_vega.sqlite3"
TABLES = """
CREATE TABLE runs (
    run_id TEXT PRIMARY KEY, workflow_id TEXT NOT NULL, status TEXT NOT NULL, parent_run_id TEXT, session_id TEXT,
    created_at TEXT, updated_at TEXT, run_json TEXT NOT NULL,
    automation_id TEXT, role TEXT, occurrence_index INTEGER, session_kind TEXT
);
CREATE TABLE ledger (run_id TEXT NOT NULL, seq INTEGER NOT NULL, record_json TEXT NOT NULL, PRIMARY KEY (run_id, seq));
"""
USAGE = {"input_tokens": 10, "output_tokens": 2, "total_tokens": 12}

_OCCURRENCE = {"_meta": {"occurrence": {"automation_id": "auto", "occurrence_index": 1}}}
_VISIT = {"_runtime": {"entity": {"participants": ["entity:rigel", "agent:scribe"]}}}
RUNS = [
    *(run(f"ok{number}", 60 * number) for number in range(4)),
    run("bad", 300, status="failed"),
    run("sub", 301, parent_run_id="bad"),
    run("meet", 360, vars=_VISIT),
    run("try1", 420, workflow_id="digest", status="failed", parent_run_id="auto", vars=_OCCURRENCE),
    run("try2", 480, workflow_id="digest", parent_run_id="auto", vars=_OCCURRENCE),
]
LEDGER = [
    *(llm_call(run_id, USAGE) for run_id in ("ok0", "ok0", "sub", "meet", "try1")),
    decision("auto", {"index": 1, "run_id": "try2", "status": "completed", "finished_at": time_at(490)}),
]
EVENTS = [
    {"event": "added", "task_id": "k1", "title": "Arroser le thé", "at": time_at(30), "by": "person:zoé"},
    {"event": "status", "task_id": "k1", "status": "done", "at": time_at(540), "by": "entity:vega"},
]


def connect(home):
    return sqlite3.connect(home / DATABASE, isolation_level=None)


def insert(connection, runs=(), ledger=()):
    for each in runs:
        row = {**each, **automation_index_fields(each["vars"], run_id=each["run_id"]), "json": json.dumps(each)}
        connection.execute(
            "INSERT INTO runs VALUES (:run_id, :workflow_id, :status, :parent_run_id, :session_id, :created_at,"
            " :updated_at, :json, :automation_id, :role, :occurrence_index, :session_kind)",
            row,
        )
    for record in ledger:
        connection.execute(
            "INSERT INTO ledger SELECT :id, count(*) + 1, :json FROM ledger WHERE run_id = :id",
            {"id": record["run_id"], "json": json.dumps(record)},
        )


def execute(home, statement, *arguments):
    with closing(connect(home)) as connection:
        connection.execute(statement, arguments)


def bare_home(parent, runs=None, ledger=()):
    home = parent / "vega"
    home.mkdir(parents=True)
    (home / "manifest.json").write_text(json.dumps(MANIFEST, indent=1))
    if runs is not None:
        with closing(connect(home)) as connection:
            connection.executescript(f"PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; {TABLES}")
            insert(connection, runs, ledger)
    return home


def choose_look(home, color, seconds=0):
    return write_identity(
        home,
        avatar=AvatarChoice("watch-vortex", color, "chosen"),
        voice=VoiceChoice("abstractvoice", "qwen3-tts", "fr-male-rene", "chosen"),
        set_by="user:mina",
        cause="chosen",
        provenance="a test",
        now=datetime.fromisoformat(time_at(seconds)),
    )


def lived_in_home(parent):
    """Six runs that count, with five successes; a finished task; a blocked order; and three revs."""
    home = bare_home(parent, RUNS, LEDGER)
    for number, color in enumerate(("#d06439", "#aa3344", "#3a7bd5")):
        choose_look(home, color, 200 * number - 100)
    lines = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in EVENTS)
    (home / "task_inbox.jsonl").write_text(lines, encoding="utf-8")
    (home / "work_order.done.md").write_text(f"Fix the build.\n\n---\n[{time_at(600)}] blocked: no access\n")
    return home


def contents(home):
    return {path.name: path.read_bytes() for path in home.iterdir()}
