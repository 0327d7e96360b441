"""A run store on PostgreSQL."""

import hashlib
import json
import os
from dataclasses import asdict

import psycopg
from psycopg import sql
from psycopg.rows import dict_row
from psycopg_pool import ConnectionPool

from entitykit_ref import run_store as runtime

# "C" sorts text by code point. The document is text, because jsonb cannot hold U+0000.
TABLES = """
CREATE TABLE IF NOT EXISTS runs (
    run_id text COLLATE "C" PRIMARY KEY, workflow_id text, status text, wait_reason text, wait_until text COLLATE "C",
    parent_run_id text, actor_id text, session_id text, created_at text COLLATE "C", updated_at text COLLATE "C",
    run_lifecycle json, workspace_root text,
    automation_id text, role text, occurrence_index bigint, session_kind text,
    document text NOT NULL
);
CREATE INDEX IF NOT EXISTS runs_by_session ON runs (session_id, updated_at);
CREATE TABLE IF NOT EXISTS upgrades (name text PRIMARY KEY);
"""
NEW_COLUMNS = """
ALTER TABLE runs ADD IF NOT EXISTS automation_id text, ADD IF NOT EXISTS role text,
    ADD IF NOT EXISTS occurrence_index bigint, ADD IF NOT EXISTS session_kind text;
"""
COLUMNS = [
    *("run_id", "workflow_id", "status", "wait_reason", "wait_until", "parent_run_id", "actor_id", "session_id"),
    *("created_at", "updated_at", "run_lifecycle", "workspace_root"),
    *("automation_id", "role", "occurrence_index", "session_kind"),
]
FIELDS = [*COLUMNS, "document"]
INSERT = f"INSERT INTO runs ({', '.join(FIELDS)}) VALUES ({', '.join(f'%({name})s' for name in FIELDS)})"
REPLACE = ", ".join(f"{name} = excluded.{name}" for name in FIELDS)
ROOTS = "(role = 'occurrence' OR (parent_run_id IS NULL AND role IS DISTINCT FROM 'controller'))"


class PostgresRunStore:
    """Each statement borrows a connection, and commits. The pool replaces a connection that was cut."""

    def __init__(self, dsn, schema):
        use_schema = sql.SQL("SET search_path TO {}").format(sql.Identifier(schema))
        with psycopg.connect(dsn) as connection:
            connection.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [schema])  # First openers would collide.
            connection.execute(sql.SQL("CREATE SCHEMA IF NOT EXISTS {}").format(sql.Identifier(schema)))
            connection.execute(use_schema)
            connection.execute(TABLES)
            if connection.execute("INSERT INTO upgrades VALUES ('attribution') ON CONFLICT DO NOTHING").rowcount:
                connection.execute(NEW_COLUMNS)
                backfill(connection)
        self._pool = ConnectionPool(
            dsn,
            kwargs={"autocommit": True, "row_factory": dict_row},
            configure=lambda connection: connection.execute(use_schema),
            check=ConnectionPool.check_connection,
            min_size=1,
            max_size=4,
            open=True,
        )

    def close(self):
        self._pool.close()

    def save(self, run):
        self._execute(f"{INSERT} ON CONFLICT (run_id) DO UPDATE SET {REPLACE}", to_row(run))

    def supports_create_if_absent(self):
        return True

    def create_if_absent(self, run):
        while not self._execute(f"{INSERT} ON CONFLICT (run_id) DO NOTHING", to_row(run)).rowcount:
            if existing := self.load(run.run_id):  # Otherwise it was deleted just now, and the id is free again.
                runtime.verify_run_identity(existing, run)
                return existing, False
        return run, True

    def load(self, run_id):
        return next(iter(self._runs("run_id = %s", run_id)), None)

    def list_run_index(
        self,
        *,
        status=None,
        workflow_id=None,
        session_id=None,
        root_only=False,
        limit=100,
        oldest_first=False,
        automation_id=None,
        role=None,
        session_kind=None,
    ):
        terms = equal(status=status and status.value, workflow_id=workflow_id, session_id=session_id)
        for column, want in {"automation_id": automation_id, "role": role, "session_kind": session_kind}.items():
            if want is not None:
                terms[f"{column} = ANY(%s)"] = list(runtime.filter_values(want))
        condition = " AND ".join([*terms, ROOTS if root_only else "TRUE"])
        order = "ASC" if oldest_first else "DESC"
        return self._rows(f"{condition} ORDER BY updated_at {order} LIMIT %s", *terms.values(), limit)

    def session_kinds(self, session_id):
        rows = self._execute("SELECT DISTINCT session_kind FROM runs WHERE session_id = %s", [session_id])
        return frozenset(row["session_kind"] for row in rows)

    def latest_occurrence_row(self, automation_id):
        order = "ORDER BY occurrence_index DESC NULLS LAST, created_at DESC, run_id DESC LIMIT 1"
        return next(iter(self._rows(f"automation_id = %s AND role = 'occurrence' {order}", automation_id)), None)

    def list_runs(self, *, status=None, wait_reason=None, workflow_id=None, limit=100):
        status, wait_reason = status and status.value, wait_reason and wait_reason.value
        terms = equal(status=status, wait_reason=wait_reason, workflow_id=workflow_id)
        return self._runs(f"{' AND '.join(terms) or 'TRUE'} ORDER BY updated_at DESC LIMIT %s", *terms.values(), limit)

    def list_due_wait_until(self, *, now_iso, limit=100):
        due = "status = 'waiting' AND wait_reason IN ('until', 'event') AND wait_until <= %s"
        return self._runs(f"{due} ORDER BY wait_until LIMIT %s", now_iso, limit)

    def list_children(self, *, parent_run_id, status=None):
        terms = equal(parent_run_id=parent_run_id, status=status and status.value)
        return self._runs(" AND ".join(terms), *terms.values())

    def delete(self, run_id):
        return self._execute("DELETE FROM runs WHERE run_id = %s", [run_id]).rowcount > 0

    def _rows(self, condition, *arguments):
        return self._execute(f"SELECT {', '.join(COLUMNS)} FROM runs WHERE {condition}", arguments).fetchall()

    def _runs(self, condition, *arguments):
        rows = self._execute(f"SELECT document FROM runs WHERE {condition}", arguments)
        return [runtime.run_from_dict(json.loads(row["document"])) for row in rows]

    def _execute(self, statement, arguments):
        """The cursor holds its whole result, so it outlives the loan."""
        with self._pool.connection() as connection:
            return connection.execute(statement, arguments)


def equal(**filters):
    """A term, with its argument, for each filter in use."""
    return {f"{column} = %s": value for column, value in filters.items() if value is not None}


def to_row(run):
    lifecycle = run.vars.get("_run_lifecycle")
    return {
        **vars(run),
        "status": run.status.value,
        "wait_reason": run.waiting and run.waiting.reason.value,
        "wait_until": run.waiting and run.waiting.until,
        "run_lifecycle": json.dumps(lifecycle) if lifecycle else None,
        **runtime.workspace_index_fields(run.vars),
        **runtime.automation_index_fields(run.vars, run_id=run.run_id),
        "document": json.dumps(asdict(run)),
    }


def backfill(connection):
    """Write each run's row again, a thousand at a time."""
    with connection.cursor("old_runs") as old_runs, connection.cursor() as writer:
        old_runs.execute("SELECT document FROM runs")
        while batch := old_runs.fetchmany(1000):
            rows = [to_row(runtime.run_from_dict(json.loads(document))) for (document,) in batch]
            writer.executemany(f"{INSERT} ON CONFLICT (run_id) DO UPDATE SET {REPLACE}", rows)


def schema_of(directory):
    return "check_" + hashlib.sha256(os.fsencode(directory)).hexdigest()[:24]


def open_store(directory):
    """The factory for entitykit: each directory stands for a schema of its own."""
    return PostgresRunStore(os.environ["STORE_DSN"], schema_of(directory))


def drop_store(directory):
    """For `--cleanup`."""
    with psycopg.connect(os.environ["STORE_DSN"]) as connection:
        connection.execute(sql.SQL("DROP SCHEMA IF EXISTS {} CASCADE").format(sql.Identifier(schema_of(directory))))
