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
    document text NOT NULL
);
CREATE INDEX IF NOT EXISTS runs_by_session ON runs (session_id, updated_at);
"""
COLUMNS = [
    *("run_id", "workflow_id", "status", "wait_reason", "wait_until", "parent_run_id", "actor_id", "session_id"),
    *("created_at", "updated_at", "run_lifecycle", "workspace_root"),
]
FIELDS = [*COLUMNS, "document"]
INSERT = f"INSERT INTO runs ({', '.join(FIELDS)}) VALUES ({', '.join(f'%({name})s' for name in FIELDS)})"
REPLACE = ", ".join(f"{name} = excluded.{name}" for name in FIELDS)
ROOTS = "parent_run_id IS NULL"


class PostgresRunStore:
    """Each statement borrows a connection, and commits. The pool replaces a connection that was cut."""

    def __init__(self, dsn, schema):
        use_schema = sql.SQL("SET search_path TO {}").format(sql.Identifier(schema))
        with psycopg.connect(dsn) as connection:
            connection.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [schema])  # First openers would collide.
            connection.execute(sql.SQL("CREATE SCHEMA IF NOT EXISTS {}").format(sql.Identifier(schema)))
            connection.execute(use_schema)
            connection.execute(TABLES)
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
    ):
        terms = equal(status=status and status.value, workflow_id=workflow_id, session_id=session_id)
        condition = " AND ".join([*terms, ROOTS if root_only else "TRUE"])
        order = "ASC" if oldest_first else "DESC"
        return self._rows(f"{condition} ORDER BY updated_at {order} LIMIT %s", *terms.values(), limit)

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
        "document": json.dumps(asdict(run)),
    }


def schema_of(directory):
    return "check_" + hashlib.sha256(os.fsencode(directory)).hexdigest()[:24]


def open_store(directory):
    """The factory for entitykit: each directory stands for a schema of its own."""
    return PostgresRunStore(os.environ["STORE_DSN"], schema_of(directory))


def drop_store(directory):
    """For `--cleanup`."""
    with psycopg.connect(os.environ["STORE_DSN"]) as connection:
        connection.execute(sql.SQL("DROP SCHEMA IF EXISTS {} CASCADE").format(sql.Identifier(schema_of(directory))))
