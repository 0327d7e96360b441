"""What a host gives `3tears-agent-identity`: a migrated PostgreSQL schema, a collection and an authoriser."""

import asyncio
import hashlib
from typing import Any

import asyncpg
from threetears.agent.acl import AclCache
from threetears.agent.identity import IdentityAuthorizerDependencies, IdentityVersionsCollection, migrations
from threetears.core.collections.registry import CollectionRegistry
from threetears.core.config import DefaultCoreConfig
from threetears.core.data.migrations import MigrationRunner


class Storage:
    """Each home is a schema. Only the latest home's connections stay open, and no rows are cached."""

    def __init__(self, dsn: str) -> None:
        self._dsn = dsn
        self._opening = asyncio.Lock()
        self._home: str | None = None
        self._pool: Any = None

    async def collection(self, home: str) -> IdentityVersionsCollection:
        async with self._opening:
            if home != self._home:
                await self._open(home)
        registry = CollectionRegistry()
        registry.configure(l3_pool=self._pool)
        config = DefaultCoreConfig(collection_flush="ALWAYS", collection_flush_tables="")
        return IdentityVersionsCollection(registry=registry, config=config, nats_client=None)

    async def _open(self, home: str) -> None:
        if self._pool:
            await self._pool.close()
        schema = f"entitykit_{hashlib.sha256(home.encode()).hexdigest()[:16]}"
        self._pool = await asyncpg.create_pool(self._dsn, min_size=1, server_settings={"search_path": schema})
        async with self._pool.acquire() as connection:
            # Processes that meet a new home together take turns. The pool releases the lock with the connection.
            await connection.execute("SELECT pg_advisory_lock(hashtext($1))", schema)
            await connection.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
            runner = MigrationRunner()
            migrations.register(runner)
            await runner.apply_for_agent_schema(_MigrationStore(connection))
        self._home = home


class _MigrationStore:
    def __init__(self, connection: asyncpg.Connection) -> None:
        self.execute = connection.execute
        self._fetch = connection.fetch

    async def query(self, sql: str, *params: Any) -> list[dict[str, Any]]:
        return [dict(row) for row in await self._fetch(sql, *params)]


class _NoGrants:
    async def load_for_user(self, *_: Any, **__: Any) -> tuple[()]:
        return ()

    async def load_roles(self, *_: Any, **__: Any) -> dict[Any, Any]:
        return {}

    load_for_agent = load_for_group = load_assignments_for_groups = load_for_user
    load_groups = load_roles


def owner_only() -> IdentityAuthorizerDependencies:
    return IdentityAuthorizerDependencies(acl_cache=AclCache(membership_loader=_NoGrants(), grant_loader=_NoGrants()))
