"""Databases that a test can throw away."""

from contextlib import contextmanager
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg

from harness.support import postgres_dsn


@contextmanager
def scratch_database():
    """The URL of a new database, which is dropped afterwards with the schemas that the cases leave."""
    name, server = f"scratch_{uuid4().hex}", postgres_dsn()
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=name).geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
