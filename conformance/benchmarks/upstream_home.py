"""Needs AbstractRuntime. `fill HOME RUNS [PAYLOAD]` writes a large home, and `read HOME` times the baseline."""

import json
import sys
import time
from pathlib import Path

from abstractruntime.core.models import RunState, RunStatus, StepRecord, StepStatus
from abstractruntime.storage.sqlite import SqliteDatabase, SqliteLedgerStore, SqliteRunStore

from entitykit.profiles.track_record.records import MANIFEST, time_at


def stores(home):
    database = SqliteDatabase(home / f"runtime_{home.name}.sqlite3")
    return database, SqliteRunStore(database), SqliteLedgerStore(database)


def messages(size):
    return [{"role": "user", "content": "How is the garden?\n" * 20} for _ in range(size // 430)]


def fill(home, count, payload="3600"):
    """Runs of about 4 KB, a fifth of them sub-runs, each with two model calls of about 1.7 KB."""
    home.mkdir(parents=True)
    (home / "manifest.json").write_text(json.dumps(MANIFEST))
    database, run_store, ledger = stores(home)
    database.connection().execute("PRAGMA synchronous = OFF")
    for number in range(int(count)):
        run_id, at = f"run-{number:08}", time_at(number).replace("+", f".{number % 999_999 + 1:06}+")
        stamp = {"entity_id": "entity:vega", "phase": "visit", "participants": [f"person:p{number % 50}"]}
        run_vars = {
            "_meta": {"origin": {"kind": "person", "actor": f"acme:p{number % 50}", "client": "console", "ref": {}}},
            "_runtime": {"entity": stamp, "identity_ref": {"of": "entity:vega", "rev": 1}},
            "messages": messages(int(payload)),
        }
        status = RunStatus.FAILED if number % 7 == 0 else RunStatus.COMPLETED
        run = RunState(run_id, f"flow-{number % 12}", status, "end", run_vars, created_at=at, updated_at=at)
        run.session_id, run.parent_run_id = f"s{number // 10}", f"run-{number - 1:08}" if number % 5 == 4 else None
        run_store.save(run)
        for step in range(2):
            usage = {"input_tokens": number, "output_tokens": step, "total_tokens": number + step}
            effect = {"type": "llm_call", "payload": {"messages": messages(int(payload) // 4)}, "result_key": "reply"}
            result = {"content": "It is well. " * 30, "usage": usage}
            ledger.append(StepRecord(run_id, f"{run_id}-{step}", "ask", StepStatus.COMPLETED, effect, result))
    database.close()


def read(home):
    """Upstream's reading alone: the index and each root, for each of its two answers, and the tokens once."""
    database, run_store, ledger = stores(home)
    started = time.perf_counter()
    for _ in range(2):
        rows = run_store.list_run_index(limit=1_000_000)
        for row in rows:
            if not row["parent_run_id"]:
                run_store.load(row["run_id"])
    ledger.metrics_many([row["run_id"] for row in rows])
    print(time.perf_counter() - started)
    database.close()


if __name__ == "__main__":
    command, home, *arguments = sys.argv[1:]
    {"fill": fill, "read": read}[command](Path(home), *arguments)
