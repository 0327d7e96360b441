"""Factories for the stores that AbstractRuntime ships."""

from abstractruntime.storage.artifacts import FileArtifactStore
from abstractruntime.storage.in_memory import InMemoryLedgerStore, InMemoryRunStore
from abstractruntime.storage.json_files import JsonFileRunStore, JsonlLedgerStore
from abstractruntime.storage.observable import ObservableLedgerStore
from abstractruntime.storage.offloading import OffloadingRunStore
from abstractruntime.storage.sqlite import SqliteDatabase, SqliteLedgerStore, SqliteRunStore


def sqlite(directory):
    return SqliteRunStore(SqliteDatabase(directory / "runs.sqlite3"))


def json_files(directory):
    return JsonFileRunStore(directory / "runs")


def memory(directory):
    return InMemoryRunStore()


def offloading_sqlite(directory):
    return OffloadingRunStore(sqlite(directory), artifact_store=FileArtifactStore(directory / "artifacts"))


def offloading_json_files(directory):
    return OffloadingRunStore(json_files(directory), artifact_store=FileArtifactStore(directory / "artifacts"))


def sqlite_ledger(directory):
    return SqliteLedgerStore(SqliteDatabase(directory / "ledger.sqlite3"))


def jsonl_ledger(directory):
    return JsonlLedgerStore(directory / "ledger")


def observable_memory_ledger(directory):
    return ObservableLedgerStore(InMemoryLedgerStore())
