"""A faulty store or ledger is reached as a user's is: by its factory, through the adapter of `check-store`."""

import tempfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from entitykit.wire import target

from ..patches import Fault, Variant

ATTRIBUTION, CREATION, DATABASE, INDEX, LEDGER, MODELS, RUNS, TOKENS = (
    f"run_store/{name}.py"
    for name in ("attribution", "creation", "database", "index", "ledger", "models", "runs", "tokens")
)


class ByFactory:
    """Edits the reference, and checks the copy's own factory."""

    @contextmanager
    def target(self):
        is_ledger = any(file in (LEDGER, TOKENS) for file, _, _ in self.edits)
        factory = "entitykit_ref.run_store:open_ledger" if is_ledger else "entitykit_ref.run_store:open_run_store"
        store = target.store(None, ledger=factory) if is_ledger else target.store(factory)
        with super().target() as copy:
            yield replace(store, environment={"PYTHONPATH": copy.command[-1]})


class OnFiles:
    """Edits `file_store.py`. Its edits name no file."""

    @contextmanager
    def target(self):
        source = Path(__file__).with_name("file_store.py").read_text()
        for old, new in self.edits:
            assert source.count(old) == 1, old
            source = source.replace(old, new)
        with tempfile.TemporaryDirectory() as directory:
            Path(directory, "file_store.py").write_text(source)
            yield replace(target.store("file_store:FileRunStore"), environment={"PYTHONPATH": directory})


class Store(ByFactory, Fault): ...


class FileStore(OnFiles, Fault): ...


class StoreVariant(ByFactory, Variant): ...


class FileVariant(OnFiles, Variant): ...


def racy(name, requirement, *edits):
    """Only a procedure can show it: a race, a kill, or more runs than the fuzzer makes."""
    return Store(name, requirement, *edits, deterministic=False)


_INIT = "        db.connection().executescript(_SCHEMA)\n"
_SAVE = '        self._db.connection().execute(f"INSERT OR REPLACE INTO runs {_VALUES}", _table_row(run))\n'
_LOAD = '        return next(iter(self._runs("run_id = ?", run_id)), None)\n'
_DELETE = '"DELETE FROM runs WHERE run_id = ?"'
_PAGE = '        return self._rows(f"{condition} {_OLDEST if oldest_first else _NEWEST}", *arguments, limit)\n'
_KINDS = 'frozenset(self._select("DISTINCT session_kind", "session_id = ?", session_id))'
_ATOMIC = "        with self._db.transaction():\n"
_ROW = '"index_row": json.dumps(row)'
_DOCUMENT = '"document": to_json(run)'
_EQUALS = 'f"{column} = ?"'
_ROOT = 'role == "occurrence" or (not parent_run_id and role != "controller")'
_CACHE = (RUNS, _INIT, _INIT + "        self._cache = {}\n")
_LOCK = (RUNS, _INIT, _INIT + "        self._lock = __import__('threading').Lock()\n")
_LIST = '"run_id = ? ORDER BY seq", run_id'


def row_with(change):
    return RUNS, _ROW, f'"index_row": json.dumps({{**row, {change}}})'


def row_without(column):
    return RUNS, _ROW, f'"index_row": json.dumps({{k: v for k, v in row.items() if k != "{column}"}})'


def upsert(columns):
    updates = ", ".join(f"{name} = excluded.{name}" for name in columns.split())
    return (
        RUNS,
        "INSERT OR REPLACE INTO runs {_VALUES}",
        f"INSERT INTO runs {{_VALUES}} ON CONFLICT DO UPDATE SET {updates}",
    )


def before_save(code):
    return RUNS, _SAVE, f"        {code}\n{_SAVE}"


_SAVING = [
    Store(
        "a wait's details are dropped",
        "RS-ROUND-TRIP",
        (MODELS, "= vars(waiting)", '= {**vars(waiting), "details": None}'),
    ),
    Store(
        "the store stamps updated_at",
        "RS-ROUND-TRIP",
        before_save("run.updated_at = __import__('datetime').datetime.now().isoformat() + '+00:00'"),
    ),
    Store(
        "the status loads as text",
        "RS-ROUND-TRIP",
        (RUNS, "run_from_dict(json.loads(text))", "RunState(**json.loads(text))"),
    ),
    Store("NUL is stripped", "RS-ROUND-TRIP", (RUNS, _DOCUMENT, _DOCUMENT + r'.replace("\\u0000", "")')),
    Store(
        "big integers pass through a double",
        "RS-ROUND-TRIP",
        (RUNS, "run_from_dict(json.loads(text))", "run_from_dict(json.loads(text, parse_int=lambda n: int(float(n))))"),
    ),
    racy("the document is cut at 64 kB", "RS-ROUND-TRIP", (RUNS, _DOCUMENT, _DOCUMENT + "[:65535]")),
    Store("a second save is ignored", "RS-REPLACE", (RUNS, "INSERT OR REPLACE", "INSERT OR IGNORE")),
    Store(
        "vars are merged",
        "RS-REPLACE",
        before_save("run.vars = {**getattr(self.load(run.run_id), 'vars', {}), **run.vars}"),
    ),
    Store(
        "only a newer save is written",
        "RS-REPLACE",
        before_save("if (old := self.load(run.run_id)) and old.updated_at >= run.updated_at: return"),
    ),
    Store(
        "run ids ignore case", "RS-RUN-ID", (RUNS, "run_id TEXT PRIMARY KEY", "run_id TEXT COLLATE NOCASE PRIMARY KEY")
    ),
    Store("run ids have numeric affinity", "RS-RUN-ID", (RUNS, "run_id TEXT PRIMARY KEY", "run_id STRING PRIMARY KEY")),
    Store(
        "never commits",
        "RS-DURABLE",
        (DATABASE, "isolation_level=None", 'isolation_level="DEFERRED"'),
        (RUNS, _ATOMIC, "        if True:\n"),
        (
            RUNS,
            _INIT,
            "        if not db.connection().execute('SELECT 1 FROM sqlite_master').fetchone():\n    " + _INIT,
        ),
        (DATABASE, "BUSY_SECONDS = 60", "BUSY_SECONDS = 0.1"),
    ),
    Store(
        "opening empties the table",
        "RS-DURABLE",
        (RUNS, "CREATE TABLE IF NOT EXISTS runs (", "DROP TABLE IF EXISTS runs;\nCREATE TABLE IF NOT EXISTS runs ("),
    ),
    Store(
        "a cache hides a lossy document",
        "RS-DURABLE",
        _CACHE,
        before_save("self._cache[run.run_id] = __import__('copy').deepcopy(run); run.actor_id = None"),
        (RUNS, _LOAD, "        if run_id in self._cache: return self._cache[run_id]\n" + _LOAD),
    ),
    Store(
        "a save is skipped when it equals the cached object",
        "RS-REPLACE",
        _CACHE,
        before_save("if self._cache.get(run.run_id) == run: return"),
        (
            RUNS,
            _LOAD,
            "        self._cache[run_id] = "
            + _LOAD.removeprefix("        return ")
            + "        return self._cache[run_id]\n",
        ),
    ),
    racy(
        "kept only in the process's memory",
        "RS-DURABLE",
        (DATABASE, "sqlite3.connect(self.path,", "sqlite3.connect(f'{self.path}-{os.getpid()}',"),
    ),
]

_INDEX = [
    Store(
        "finished runs are not listed",
        "RS-INDEX",
        (RUNS, _PAGE, _PAGE.replace("{condition}", "{condition} AND status != 'completed'")),
    ),
    Store("rows lack session_kind", "RS-SESSION-KIND", row_without("session_kind")),
    Store(
        "session_kind always says chat",
        "RS-SESSION-KIND",
        (INDEX, '"session_kind": session_kind,\n    }', '"session_kind": "chat",\n    }'),
    ),
    Store(
        "a wake is indexed as an occurrence", "RS-SESSION-KIND", (INDEX, '("automation", "chat")', '("automation",)')
    ),
    Store(
        "an empty discussion does not count",
        "RS-SESSION-KIND",
        (
            INDEX,
            '(discussion := mapping_at(meta, "discussion")) is not None',
            'discussion := mapping_at(meta, "discussion")',
        ),
    ),
    Store(
        "a discussion outranks an occurrence",
        "RS-SESSION-KIND",
        (INDEX, '"occurrence")) is not None', '"occurrence")) is not None and not meta.get("discussion")'),
    ),
    Store(
        "a chat's kind is null",
        "RS-KIND-PRESENT",
        (INDEX, '_attribution(None, "chat", {})', "_attribution(None, None, {})"),
    ),
    Store("rows lack role", "RS-ROLE", row_without("role")),
    Store(
        "an occurrence may claim any role",
        "RS-ROLE",
        (
            INDEX,
            '"descendant" if occurrence.get("role") == "descendant" else "occurrence"',
            'occurrence.get("role", "occurrence")',
        ),
    ),
    Store(
        "occurrence 0 is null",
        "RS-OCCURRENCE",
        (INDEX, "index if is_integer(index) else", "index if index and is_integer(index) else"),
    ),
    Store("a controller has no automation_id", "RS-OCCURRENCE", (INDEX, '{"automation_id": run_id}', "{}")),
    Store("the status is an enum's name", "RS-COLUMNS", row_with('"status": f"RunStatus.{run.status.name}"')),
    Store("no session is empty text", "RS-COLUMNS", row_with('"session_id": run.session_id or ""')),
    Store(
        "the workspace is normalised",
        "RS-WORKSPACE",
        row_with('"workspace_root": row["workspace_root"] and os.path.normpath(row["workspace_root"])'),
    ),
    Store(
        "the lifecycle is JSON text",
        "RS-LIFECYCLE",
        row_with('"run_lifecycle": row["run_lifecycle"] and json.dumps(row["run_lifecycle"])'),
    ),
    Store("the index is stale after a second save", "RS-CURRENT", upsert("document")),
    Store(
        "a second save keeps the old kind",
        "RS-SESSION-KIND",
        upsert(
            "workflow_id status session_id parent_run_id updated_at automation_id role occurrence_index wait_reason turn_root deadline event_key mailboxes paused index_row document"
        ),
    ),
    Store("filters use LIKE", "RS-FILTER", (RUNS, _EQUALS, 'f"{column} LIKE ?"')),
    Store("sessions ignore case", "RS-FILTER", (RUNS, "session_id TEXT,", "session_id TEXT COLLATE NOCASE,")),
    Store(
        "sessions match by prefix",
        "RS-FILTER",
        (RUNS, _EQUALS, '"instr(session_id, ?) = 1" if column == "session_id" else ' + _EQUALS),
    ),
    Store("filters are joined with OR", "RS-FILTER", (RUNS, '" AND ".join(terms)', '" OR ".join(terms)')),
    Store("the role filter is ignored", "RS-FILTER-SET", (RUNS, "            role=filter_values(role),\n", "")),
    Store("an empty filter selects everything", "RS-FILTER-SET", (INDEX, "if want is None:", "if not want:")),
    Store("commas do not separate", "RS-FILTER-SET", (INDEX, 'want.split(",") if', "[want] if")),
    Store(
        "list items are split", "RS-FILTER-SET", (INDEX, "str) else want\n", 'str) else ",".join(want).split(",")\n')
    ),
    Store("roots are runs with no parent", "RS-TURN-ROOTS", (INDEX, _ROOT, "not parent_run_id")),
    Store(
        "a null role is no root", "RS-PLAIN-ROOTS", (INDEX, 'role != "controller"', 'role not in (None, "controller")')
    ),
    racy(
        "oldest_first is not accepted",
        "RS-KEYWORDS",
        (RUNS, "        oldest_first: bool = False,\n", ""),
        (RUNS, "_OLDEST if oldest_first else _NEWEST", "_NEWEST"),
    ),
    Store("sorted by created_at", "RS-ORDER", (RUNS, "ORDER BY updated_at DESC", "ORDER BY created_at DESC")),
    Store(
        "sorted to the second",
        "RS-ORDER",
        (RUNS, "ORDER BY updated_at DESC", "ORDER BY substr(updated_at, 1, 19) DESC, run_id"),
    ),
    Store(
        "the limit comes before the filter",
        "RS-LIMIT",
        (
            RUNS,
            _PAGE,
            '        return self._rows(f"{condition} AND run_id IN (SELECT run_id FROM runs {_OLDEST if oldest_first else _NEWEST}) {_OLDEST if oldest_first else _NEWEST}", *arguments, limit, limit)\n',
        ),
    ),
    Store(
        "oldest_first reverses the newest page",
        "RS-LIMIT",
        (
            RUNS,
            _PAGE,
            '        return self._rows(f"{condition} {_NEWEST}", *arguments, limit)[:: -1 if oldest_first else 1]\n',
        ),
    ),
    racy("the limit is capped at 2,000", "RS-NO-CAP", (RUNS, _PAGE, _PAGE.replace("limit)", "min(limit, 2000))"))),
    racy(
        "filters see only the newest 1,000 runs",
        "RS-NO-CAP",
        (
            RUNS,
            _PAGE,
            _PAGE.replace(
                "{condition}", "{condition} AND run_id IN (SELECT run_id FROM runs ORDER BY updated_at DESC LIMIT 1000)"
            ),
        ),
    ),
    racy(
        "a page is chosen by insertion",
        "RS-BACKDATED",
        (
            RUNS,
            _PAGE,
            "        return sorted(self._rows(f\"{condition} ORDER BY rowid {'ASC' if oldest_first else 'DESC'} LIMIT ?\", *arguments, limit), key=lambda row: row[\"updated_at\"], reverse=not oldest_first)\n",
        ),
    ),
    Store(
        "kinds leave out children", "RS-KINDS", (RUNS, _KINDS, _KINDS.replace("= ?", "= ? AND parent_run_id IS NULL"))
    ),
    racy(
        "kinds come from the first 100 rows",
        "RS-NO-CAP",
        (RUNS, _KINDS, '{row["session_kind"] for row in self.list_run_index(session_id=session_id)}'),
    ),
    Store("kinds are cached", "RS-KINDS", _CACHE, (RUNS, _KINDS, f"self._cache.setdefault(session_id, {_KINDS})")),
    racy("no session_kinds", "RS-KINDS-OFFERED", (RUNS, "def session_kinds(", "def _session_kinds(")),
    Store(
        "occurrence_index is ordered as text", "RS-LATEST", (RUNS, "occurrence_index INTEGER", "occurrence_index TEXT")
    ),
    Store("a descendant can be the latest", "RS-LATEST", (RUNS, " AND role = 'occurrence'", "")),
    racy("a null index sorts first", "RS-LATEST", (RUNS, "NULLS LAST", "NULLS FIRST")),
    Store(
        "the workspace column holds 255 characters",
        "RS-WORKSPACE",
        row_with('"workspace_root": row["workspace_root"] and row["workspace_root"][:255]'),
    ),
]

_CREATING = [
    racy("support is not declared", "RS-CREATE-DECLARED", (RUNS, "def supports_create_if_absent(", "def _supports(")),
    Store(
        "a created run is not attributed",
        "RS-CREATE",
        (
            RUNS,
            "            self.save(run)\n",
            '            self._db.connection().execute(f"INSERT INTO runs {_VALUES}", {**_table_row(run), "session_id": None})\n',
        ),
    ),
    Store("a replay answers the request", "RS-REPLAY", (RUNS, "return existing, False", "return run, False")),
    Store(
        "a replay overwrites",
        "RS-REPLAY",
        (RUNS, "return existing, False", "self.save(run)\n                return existing, False"),
    ),
    Store(
        "identity is not verified", "RS-CONFLICT", (RUNS, "                verify_run_identity(existing, run)\n", "")
    ),
    Store(
        "a value on one side only is no conflict",
        "RS-CONFLICT",
        (CREATION, "        if json.dumps(stored", "        if stored[field] and wanted[field] and json.dumps(stored"),
    ),
    racy("create_if_absent loads, then saves", "RS-CREATE-ATOMIC", (RUNS, _ATOMIC, "        if True:\n")),
    racy(
        "create_if_absent locks only its own object",
        "RS-CREATE-OBJECTS",
        _LOCK,
        (RUNS, _ATOMIC, "        with self._lock:\n"),
    ),
    Store("delete by prefix", "RS-DELETE", (RUNS, _DELETE, '"DELETE FROM runs WHERE instr(run_id, ?) = 1"')),
    Store(
        "delete takes the children",
        "RS-DELETE",
        (RUNS, _DELETE, '"DELETE FROM runs WHERE ? IN (run_id, parent_run_id)"'),
    ),
    Store("delete always answers true", "RS-DELETE", (RUNS, "rowcount > 0", "rowcount >= 0")),
]

_SCHEDULER = [
    Store("list_runs ignores the wait's reason", "RS-LIST-RUNS", (RUNS, "wait_reason=wait_reason, ", "")),
    Store("a deadline is due only afterwards", "RS-DUE", (RUNS, "deadline <= ?", "deadline < ?")),
    Store(
        "event deadlines are never due", "RS-DUE", (RUNS, "(WaitReason.UNTIL, WaitReason.EVENT)", "(WaitReason.UNTIL,)")
    ),
    Store(
        "a cancelled run is due",
        "RS-DUE",
        (RUNS, "run.waiting if run.status == RunStatus.WAITING else None", "run.waiting"),
    ),
    Store(
        "children ignore the status",
        "RS-CHILDREN",
        (RUNS, "parent_run_id=parent_run_id, status=status", "parent_run_id=parent_run_id"),
    ),
    racy(
        "children are cut at 1,000",
        "RS-ALL-RUNS",
        (RUNS, "self._runs(condition, *arguments)", "self._runs(condition, *arguments)[:1000]"),
    ),
    Store(
        "a key's prefix has wildcards",
        "RS-WAITERS",
        (RUNS, "event_key < ? || CAST(x'ff' AS TEXT)", "event_key LIKE ? || '%'"),
        (RUNS, "event_key >= ?", "? NOT NULL"),
    ),
    Store("only 999 wait keys are bound", "RS-WAITERS", (RUNS, "json.dumps(wait_keys)", "json.dumps(wait_keys[:999])")),
    Store(
        "batches of wait keys are joined unsorted",
        "RS-WAITERS",
        (
            RUNS,
            'return self._runs(f"event_key {_IN_LIST} {_NEWEST}", json.dumps(wait_keys), limit)',
            "batches = [json.dumps(wait_keys[at : at + 500]) for at in range(0, len(wait_keys), 500)]; "
            'return [r for b in batches for r in self._runs(f"event_key {_IN_LIST} {_NEWEST}", b, limit)][:limit]',
        ),
    ),
    Store("only 999 mailbox names are bound", "RS-MAILBOX", (RUNS, "json.dumps(names)", "json.dumps(names[:999])")),
    Store("a mailbox must be a list", "RS-MAILBOX", (RUNS, "str | list", "list")),
    Store(
        "the next deadline is the last",
        "RS-NEXT-DEADLINE",
        (RUNS, "ORDER BY deadline LIMIT 1", "ORDER BY deadline DESC LIMIT 1"),
    ),
    Store("a pause is not seen", "RS-PROBE", (RUNS, "bool(found[1])", "False")),
]

_PUBLISH = "self._draft(run).replace(self._path(run.run_id))"
_IN_PLACE = (_PUBLISH, "self._path(run.run_id).write_text(json.dumps(asdict(run)))")

_CONCURRENCY = [
    racy(
        "one connection, bound to one thread", "RS-THREADS", (DATABASE, "threading.local()", "type('Shared', (), {})()")
    ),
    racy(
        "a busy database drops the write",
        "RS-THREADS",
        (DATABASE, "BUSY_SECONDS = 60", "BUSY_SECONDS = 0"),
        (RUNS, _SAVE, "        with __import__('contextlib').suppress(Exception):\n    " + _SAVE),
    ),
    racy("a save deletes, then inserts", "RS-WHOLE", before_save("self.delete(run.run_id)")),
    Store(
        "loads are cached in each object",
        "RS-SHARED",
        _CACHE,
        before_save("self._cache.clear()"),
        (RUNS, _LOAD, "        return self._cache.setdefault(run_id, " + _LOAD.strip().removeprefix("return ") + ")\n"),
        deterministic=False,
    ),
    racy(
        "kinds are cached until the object's own next save",
        "RS-SHARED",
        _CACHE,
        before_save("self._cache.clear()"),
        (RUNS, _KINDS, f"self._cache.setdefault(session_id, {_KINDS})"),
    ),
    racy(
        "the run and its row are two transactions",
        "RS-KILL",
        before_save(
            'self._db.connection().execute(f"INSERT INTO runs {_VALUES} ON CONFLICT DO UPDATE SET document = :document", {**_table_row(run), "session_id": None})'
        ),
    ),
    FileStore("files are written in place", "RS-KILL", _IN_PLACE, deterministic=False),
    FileStore("a reader meets a half-written file", "RS-WHOLE", _IN_PLACE, deterministic=False),
    FileStore(
        "threads share one temporary file",
        "RS-THREADS",
        ("{os.getpid()}-{threading.get_ident()}-{run.run_id}.tmp", "draft.tmp"),
        deterministic=False,
    ),
    FileStore(
        "a list of ids is read, changed and written with no lock",
        "RS-THREADS",
        (
            "        self._parsed = {}\n",
            "        self._parsed = {}\n        self._names = sorted(os.listdir(directory))\n",
        ),
        (
            _PUBLISH,
            f"names = {{*self._names, f'{{run.run_id}}.json'}}\n        {_PUBLISH}\n        self._names = names",
        ),
        ("name in os.listdir(self._directory)", "name in self._names"),
        deterministic=False,
    ),
]

_LEDGERS = [
    Store(
        "records are listed by time",
        "RS-LEDGER",
        (LEDGER, _LIST, "\"run_id = ? ORDER BY json_extract(document, '$.started_at')\", run_id"),
    ),
    Store(
        "a step's record replaces its earlier one",
        "RS-LEDGER",
        (
            LEDGER,
            "        # One statement",
            "        self._db.connection().execute(\"DELETE FROM steps WHERE run_id = ? AND json_extract(document, '$.step_id') = ?\", (record.run_id, record.step_id))\n        # One statement",
        ),
    ),
    racy("a list is cut at 1,000", "RS-LEDGER", (LEDGER, _LIST, '"run_id = ? ORDER BY seq LIMIT 1000", run_id')),
    racy("the ledger is in a temporary table", "RS-LEDGER-DURABLE", (LEDGER, "CREATE TABLE", "CREATE TEMP TABLE")),
    racy(
        "the number is read before the write",
        "RS-LEDGER-THREADS",
        (
            LEDGER,
            "INSERT INTO steps SELECT :run_id, coalesce(max(seq), 0) + 1,",
            "INSERT OR REPLACE INTO steps SELECT :run_id, :seq + 0 * count(*),",
        ),
        (LEDGER, "{**vars(record), ", '{**vars(record), "seq": self.count(record.run_id) + 1, '),
    ),
    Store(
        "the newest result is found",
        "RS-IDEMPOTENT",
        (LEDGER, "'completed' ORDER BY seq LIMIT 1", "'completed' ORDER BY seq DESC LIMIT 1"),
    ),
    Store(
        "the oldest result is found by its number as text",
        "RS-IDEMPOTENT",
        (LEDGER, "'completed' ORDER BY seq", "'completed' ORDER BY CAST(seq AS TEXT)"),
    ),
    Store(
        "a key column that takes digits for a number",
        "RS-IDEMPOTENT",
        (LEDGER, "idempotency_key TEXT", "idempotency_key STRING"),
    ),
    Store(
        "a record's error is cut",
        "RS-LEDGER",
        (
            LEDGER,
            '"document": to_json(record)',
            '"document": to_json(replace(record, error=record.error and record.error[:4000]))',
        ),
    ),
    Store(
        "only completed records are counted",
        "RS-COUNT",
        (LEDGER, "count(*) FROM steps WHERE", "count(*) FROM steps WHERE status = 'completed' AND"),
    ),
    Store("the last record is the first", "RS-LAST", (LEDGER, "seq DESC LIMIT 1", "seq LIMIT 1")),
    Store("the cursor is inclusive", "RS-CURSOR", (LEDGER, "seq > ?", "seq >= ?")),
    Store("numbers run across runs", "RS-CURSOR", (LEDGER, "FROM steps WHERE run_id = :run_id", "FROM steps")),
    racy("the chain's head is read outside the lock", "RS-CHAIN", (LEDGER, _ATOMIC, "        if True:\n")),
    Fault("a subscriber hears every run", "RS-SUBSCRIBE", (LEDGER, "if run_id in (None, record.run_id):", "if True:")),
    Fault("there is one subscriber at a time", "RS-SUBSCRIBERS", (LEDGER, "key = object()", "key = None")),
    Fault("there is one subscriber for each run", "RS-SUBSCRIBERS", (LEDGER, "key = object()", "key = run_id")),
    Fault("unsubscribing removes everyone", "RS-SUBSCRIBERS", (LEDGER, ".pop(key, None)", ".clear()")),
    Store(
        "a ledger deletes with LIKE",
        "RS-LEDGER-DELETE",
        (LEDGER, "DELETE FROM steps WHERE run_id = ?", "DELETE FROM steps WHERE run_id LIKE ?"),
    ),
    Store(
        "started records are steps",
        "RS-METRICS",
        (LEDGER, "\"run_id = ? AND status = 'completed'\", run_id", '"run_id = ?", run_id'),
    ),
    Store("zero falls back", "RS-TOKENS", (TOKENS, "if type(value) is int or", "if (value and type(value) is int) or")),
    Store(
        "the total is derived", "RS-TOKENS", (LEDGER, "=tokens.total", "=tokens.total or tokens.input + tokens.output")
    ),
    Store("no input tokens", "RS-TOKEN-SPLIT", (LEDGER, "            tokens_input=tokens.input,\n", "")),
    Store("true is one token", "RS-ODD-USAGE", (TOKENS, "if type(value) is int or", "if isinstance(value, int) or")),
]

_RUNTIME = [
    Fault(
        "an occurrence outranks an automation",
        "RS-ATTRIBUTE",
        (ATTRIBUTION, '"automation", "occurrence")', '"occurrence", "automation")'),
    ),
    Fault(
        "only the first page of rows is read",
        "RS-ATTRIBUTE",
        (ATTRIBUTION, "session_id=session_id, limit=EVERYTHING", "session_id=session_id"),
        deterministic=False,
    ),
    Fault(
        "no index means no kinds",
        "RS-NO-INDEX",
        (
            ATTRIBUTION,
            'raise _refusal(session_id, f"{type(run_store).__name__} has neither session_kinds() nor list_run_index()")',
            "return frozenset()",
        ),
    ),
    Fault(
        "one row with a kind is enough",
        "RS-NO-KIND",
        (ATTRIBUTION, "if not all(row.get(", "if rows and not any(row.get("),
        (ATTRIBUTION, 'row["session_kind"] for', 'row.get("session_kind") for'),
    ),
    Fault("a root may have a parent", "RS-ROOT", (ATTRIBUTION, " or root.parent_run_id", "")),
    Fault(
        "an empty seed is no seed",
        "RS-DISCUSSION",
        (ATTRIBUTION, '"seed_messages" not in _discussion(root)', 'not _discussion(root).get("seed_messages")'),
    ),
    Fault("the seed is copied", "RS-DISCUSSION", (ATTRIBUTION, ' if key != "seed_messages"', "")),
    Fault(
        "the caller's workspace wins",
        "RS-ANCHOR",
        (ATTRIBUTION, '{**anchored, **policy["top"],', '{**policy["top"], **anchored,'),
    ),
    Fault("the caller's mounts replace the root's", "RS-MOUNTS", (ATTRIBUTION, "*(runtime[_MOUNTS] or ()), ", "")),
    Fault("children are anchored", "RS-UNANCHORED", (ATTRIBUTION, " and not parent_run_id", "")),
    Fault(
        "row_matches needs only one filter",
        "RS-HELPERS",
        (INDEX, "return all(values is None", "return any(values is None"),
        deterministic=False,
    ),
]

FAULTS = [*_SAVING, *_INDEX, *_CREATING, *_SCHEDULER, *_CONCURRENCY, *_LEDGERS, *_RUNTIME]

VARIANTS = [
    FileVariant("one file a run, and few methods"),
    StoreVariant(
        "other ties and child order, more columns, no probe answers",
        (RUNS, "ORDER BY updated_at DESC", "ORDER BY updated_at DESC, run_id DESC"),
        (RUNS, "self._runs(condition, *arguments)", "self._runs(condition, *arguments)[::-1]"),
        (RUNS, "[json.loads(text) for", '[{**json.loads(text), "shard": b"1"} for'),
        (RUNS, "(found[0], bool(found[1])) if found else None", "None"),
        (INDEX, "run.waiting.until if run.waiting else None", "str(run.waiting.until) if run.waiting else None"),
    ),
    StoreVariant(
        "a ledger with no seq in its lists, and zero counts",
        (
            LEDGER,
            f"return self._select({_LIST})",
            f'return [{{k: v for k, v in r.items() if k != "seq"}} for r in self._select({_LIST})]',
        ),
        (
            LEDGER,
            "count for run_id in run_ids if (count := self.count(run_id))",
            "self.count(run_id) for run_id in run_ids",
        ),
    ),
]
