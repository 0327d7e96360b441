"""Databases that a test can throw away."""

from contextlib import contextmanager
from uuid import uuid4

import psycopg
from psycopg.conninfo import make_conninfo

from support import postgres_dsn


@contextmanager
def scratch_database():
    """The DSN of a new database, which is dropped afterwards with the schemas that the cases leave."""
    name, server = f"scratch_{uuid4().hex}", postgres_dsn()
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield make_conninfo(server, dbname=name)
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
