"""A faulty store or ledger is reached as a user's is: by its factory, through the adapter of `check-store`."""

from pathlib import Path

from entitykit.profiles.run_store.target import Stores

from ..patches import Beside, Fault, Text, Variant
from . import deep_faults, host_faults


class OnStore:
    adapter = Stores("entitykit_ref.run_store:open_run_store").target()


class OnLedger:
    adapter = Stores(ledger="entitykit_ref.run_store:open_ledger").target()


class OnFiles:
    """Edits `file_store.py`, and not the reference."""

    adapter = Stores("file_store:FileRunStore").target()

    def sources(self):
        return {"file_store": Path(__file__).with_name("file_store.py").read_text()}

    def changes(self, *arguments, **keywords):
        """The module is served also when no edit touches it."""
        return {**self.sources(), **super().changes(*arguments, **keywords)}


class Store(OnStore, Fault): ...


class Ledger(OnLedger, Fault): ...


class FileStore(OnFiles, Fault): ...


class StoreVariant(OnStore, Variant): ...


class LedgerVariant(OnLedger, Variant): ...


class FileVariant(OnFiles, Variant): ...


_CACHE = ("SqliteRunStore.__init__", "...", "...; self._cache = {}")
_LOCK = ("SqliteRunStore.__init__", "...", "...; self._lock = threading.Lock()")
_IN_PLACE = ("FileRunStore.save", "...", "self._path(run.run_id).write_text(json.dumps(asdict(run)))")

FAULTS = [
    *deep_faults.FAULTS,
    *host_faults.FAULTS,
    # Saving
    Store(
        "a wait's details are dropped", "RS-ROUND-TRIP", ("to_json", "members_of(waiting)", '{**OLD, "details": None}')
    ),
    Store(
        "the store stamps updated_at",
        "RS-ROUND-TRIP",
        ("SqliteRunStore.save", "...", 'run.updated_at = datetime.now().isoformat() + "+00:00"; ...'),
    ),
    Store(
        "the status loads as text",
        "RS-ROUND-TRIP",
        ("SqliteRunStore._runs", "run_from_dict(json.loads(text))", "RunState(**json.loads(text))"),
        crashes="WrongType",
    ),
    Store("NUL is stripped", "RS-ROUND-TRIP", ("_table_row", "to_json(run)", r'to_json(run).replace("\\u0000", "")')),
    Store(
        "big integers pass through a double",
        "RS-ROUND-TRIP",
        ("SqliteRunStore._runs", "json.loads(text)", "json.loads(text, parse_int=lambda n: int(float(n)))"),
    ),
    Store(
        "the document is cut at 64 kB",
        "RS-ROUND-TRIP",
        ("_table_row", "to_json(run)", "OLD[:65535]"),
        deterministic=False,
        crashes="JSONDecodeError",
    ),
    Store("a second save is ignored", "RS-REPLACE", Text("SqliteRunStore.save", "OR REPLACE", "OR IGNORE")),
    Store(
        "vars are merged",
        "RS-REPLACE",
        ("SqliteRunStore.save", "...", 'run.vars = {**getattr(self.load(run.run_id), "vars", {}), **run.vars}; ...'),
    ),
    Store(
        "only a newer save is written",
        "RS-REPLACE",
        (
            "SqliteRunStore.save",
            "...",
            """
            if (old := self.load(run.run_id)) and old.updated_at >= run.updated_at:
                return
            ...
            """,
        ),
    ),
    Store("run ids ignore case", "RS-RUN-ID", Text("runs._SCHEMA", "PRIMARY KEY", "COLLATE NOCASE PRIMARY KEY")),
    Store("run ids have numeric affinity", "RS-RUN-ID", Text("runs._SCHEMA", "TEXT PRIMARY", "STRING PRIMARY")),
    Store(
        "never commits",
        "RS-DURABLE",
        ("SqliteDatabase.connection", "isolation_level=None", 'isolation_level="DEFERRED"'),
    ),
    Store(
        "opening empties the table",
        "RS-DURABLE",
        Text("runs._SCHEMA", "CREATE TABLE", "DROP TABLE IF EXISTS runs;\nCREATE TABLE"),
    ),
    Store(
        "a cache hides a lossy document",
        "RS-DURABLE",
        _CACHE,
        ("SqliteRunStore.save", "...", "self._cache[run.run_id] = copy.deepcopy(run); run.actor_id = None; ..."),
        (
            "SqliteRunStore.load",
            "...",
            """
            if run_id in self._cache:
                return self._cache[run_id]
            ...
            """,
        ),
    ),
    Store(
        "a save is skipped when it equals the cached object",
        "RS-REPLACE",
        _CACHE,
        (
            "SqliteRunStore.save",
            "...",
            """
            if self._cache.get(run.run_id) == run:
                return
            ...
            """,
        ),
        ("SqliteRunStore.load", "return ...", "self._cache[run_id] = ...; return self._cache[run_id]"),
    ),
    Store(
        "kept only in the process's memory",
        "RS-DURABLE",
        ("SqliteDatabase.connection", "self.path", 'f"{self.path}-{os.getpid()}"'),
        deterministic=False,
    ),
    # The index
    Store(
        "finished runs are not listed",
        "RS-INDEX",
        ("SqliteRunStore.list_run_index", '" "', "\" AND status != 'completed' \""),
    ),
    Store(
        "rows lack session_kind",
        "RS-SESSION-KIND",
        ("_table_row", "json.dumps(row)", 'json.dumps({k: v for k, v in row.items() if k != "session_kind"})'),
    ),
    Store("session_kind always says chat", "RS-SESSION-KIND", ("_attribution", "session_kind", '"chat"')),
    Store(
        "a wake is indexed as an occurrence",
        "RS-SESSION-KIND",
        ("automation_index_fields", '("automation", "chat")', '("automation",)'),
    ),
    Store(
        "an empty discussion does not count",
        "RS-SESSION-KIND",
        (
            "automation_index_fields",
            '(discussion := mapping_at(meta, "discussion")) is not None',
            '(discussion := mapping_at(meta, "discussion"))',
        ),
    ),
    Store(
        "a discussion outranks an occurrence",
        "RS-SESSION-KIND",
        (
            "automation_index_fields",
            '(occurrence := mapping_at(meta, "occurrence")) is not None',
            'OLD and (not meta.get("discussion"))',
        ),
    ),
    Store("a chat's kind is null", "RS-KIND-PRESENT", ("automation_index_fields", '"chat", {}', "None, {}")),
    Store(
        "rows lack role",
        "RS-ROLE",
        ("_table_row", "json.dumps(row)", 'json.dumps({k: v for k, v in row.items() if k != "role"})'),
    ),
    Store(
        "an occurrence may claim any role",
        "RS-ROLE",
        ("automation_index_fields", "role = ...", 'role = occurrence.get("role", "occurrence")'),
    ),
    Store("occurrence 0 is null", "RS-OCCURRENCE", ("_attribution", "is_integer(index)", "index and OLD")),
    Store(
        "a controller has no automation_id",
        "RS-OCCURRENCE",
        ("automation_index_fields", '{"automation_id": run_id}', "{}"),
    ),
    Store(
        "the status is an enum's name",
        "RS-COLUMNS",
        ("_table_row", "json.dumps(row)", 'json.dumps({**row, "status": f"RunStatus.{run.status.name}"})'),
    ),
    Store(
        "no session is empty text",
        "RS-COLUMNS",
        ("_table_row", "json.dumps(row)", 'json.dumps({**row, "session_id": run.session_id or ""})'),
    ),
    Store(
        "the workspace is normalised",
        "RS-WORKSPACE",
        (
            "_table_row",
            "json.dumps(row)",
            'json.dumps({**row, "workspace_root": row["workspace_root"] and os.path.normpath(row["workspace_root"])})',
        ),
    ),
    Store(
        "the lifecycle is JSON text",
        "RS-LIFECYCLE",
        (
            "_table_row",
            "json.dumps(row)",
            'json.dumps({**row, "run_lifecycle": row["run_lifecycle"] and json.dumps(row["run_lifecycle"])})',
        ),
    ),
    Store(
        "the index is stale after a second save",
        "RS-CURRENT",
        (
            "SqliteRunStore.save",
            'f"INSERT OR REPLACE INTO runs {_VALUES}"',
            'f"INSERT INTO runs {_VALUES} ON CONFLICT DO UPDATE SET document = excluded.document"',
        ),
    ),
    Store(
        "a second save keeps the old kind",
        "RS-SESSION-KIND",
        (
            "SqliteRunStore.save",
            'f"INSERT OR REPLACE INTO runs {_VALUES}"',
            'f"INSERT INTO runs {_VALUES} ON CONFLICT DO UPDATE SET workflow_id = excluded.workflow_id, status = excluded.status, session_id = excluded.session_id, parent_run_id = excluded.parent_run_id, updated_at = excluded.updated_at, automation_id = excluded.automation_id, role = excluded.role, occurrence_index = excluded.occurrence_index, wait_reason = excluded.wait_reason, turn_root = excluded.turn_root, deadline = excluded.deadline, event_key = excluded.event_key, mailboxes = excluded.mailboxes, paused = excluded.paused, index_row = excluded.index_row, document = excluded.document"',
        ),
    ),
    Store(
        "filters use LIKE",
        "RS-FILTER",
        ("_matching", "return ...", 'terms = [re.sub(r"IN \\(\\?\\)", "LIKE ?", term) for term in terms]; return ...'),
    ),
    Store(
        "sessions ignore case", "RS-FILTER", Text("runs._SCHEMA", ", parent_run_id", " COLLATE NOCASE, parent_run_id")
    ),
    Store(
        "sessions match by prefix",
        "RS-FILTER",
        (
            "_matching",
            "return ...",
            'terms = [term.replace("session_id IN (?)", "instr(session_id, ?) = 1") for term in terms]; return ...',
        ),
    ),
    Store("filters are joined with OR", "RS-FILTER", ("_matching", '" AND ".join', '" OR ".join')),
    Store("an empty filter selects everything", "RS-FILTER-SET", ("filter_values", "want is None", "not want")),
    Store(
        "a role selects only roots",
        "RS-MEMBERS",
        ("SqliteRunStore.list_run_index", "root_only or None", 'root_only or role == "discussion" or None'),
    ),
    Store("commas do not separate", "RS-FILTER-SET", ("filter_values", 'want.split(",")', "[want]")),
    Store(
        "list items are split",
        "RS-FILTER-SET",
        ("filter_values", 'want.split(",") if ... else want', 'want.split(",") if ... else ",".join(want).split(",")'),
    ),
    Store("roots are runs with no parent", "RS-TURN-ROOTS", ("is_turn_root", "...", "return not parent_run_id")),
    Store(
        "a null role is no root",
        "RS-PLAIN-ROOTS",
        ("is_turn_root", 'role != "controller"', 'role not in (None, "controller")'),
    ),
    Store(
        "oldest_first is not accepted",
        "RS-KEYWORDS",
        (
            "SqliteRunStore.list_run_index",
            "...",
            'if not oldest_first and "oldest_first" in sys._getframe(1).f_locals.get("filters", ()): raise NotImplementedError\n...',
        ),
        deterministic=False,
        crashes="NotImplementedError",
    ),
    Store("sorted by created_at", "RS-ORDER", Text("_NEWEST", "updated_at", "created_at")),
    Store(
        "sorted to the second", "RS-ORDER", Text("_NEWEST", "updated_at DESC", "substr(updated_at, 1, 19) DESC, run_id")
    ),
    Store(
        "the limit comes before the filter",
        "RS-LIMIT",
        (
            "SqliteRunStore.list_run_index",
            "self._rows(...)",
            'self._rows(f"{condition} AND run_id IN (SELECT run_id FROM runs {(_OLDEST if oldest_first else _NEWEST)}) {(_OLDEST if oldest_first else _NEWEST)}", *arguments, limit, limit)',
        ),
    ),
    Store(
        "oldest_first reverses the newest page",
        "RS-LIMIT",
        (
            "SqliteRunStore.list_run_index",
            "self._rows(...)",
            'self._rows(f"{condition} {_NEWEST}", *arguments, limit)[::-1 if oldest_first else 1]',
        ),
    ),
    Store(
        "the limit is capped at 2,000",
        "RS-NO-CAP",
        ("SqliteRunStore.list_run_index", "*arguments, limit", "*arguments, min(limit, 2000)"),
        deterministic=False,
    ),
    Store(
        "filters see only the newest 1,000 runs",
        "RS-NO-CAP",
        (
            "SqliteRunStore.list_run_index",
            '" "',
            '" AND run_id IN (SELECT run_id FROM runs ORDER BY updated_at DESC LIMIT 1000) "',
        ),
        deterministic=False,
    ),
    Store(
        "a page is chosen by insertion",
        "RS-BACKDATED",
        (
            "SqliteRunStore.list_run_index",
            "self._rows(...)",
            "sorted(self._rows(f\"{condition} ORDER BY rowid {('ASC' if oldest_first else 'DESC')} LIMIT ?\", *arguments, limit), key=lambda row: row[\"updated_at\"], reverse=not oldest_first)",
        ),
        deterministic=False,
    ),
    Store(
        "kinds leave out children",
        "RS-KINDS",
        ("SqliteRunStore.session_kinds", '"session_id = ?"', '"session_id = ? AND parent_run_id IS NULL"'),
    ),
    Store(
        "kinds come from the first 100 rows",
        "RS-NO-CAP",
        (
            "SqliteRunStore.session_kinds",
            "frozenset(...)",
            '{row["session_kind"] for row in self.list_run_index(session_id=session_id)}',
        ),
        deterministic=False,
    ),
    Store(
        "kinds go by a prefix",
        "RS-NO-FALSE-DISCUSSION",
        ("SqliteRunStore.session_kinds", '"session_id = ?"', '"instr(session_id, ?) = 1"'),
    ),
    Store(
        "kinds are cached",
        "RS-KINDS",
        _CACHE,
        ("SqliteRunStore.session_kinds", "frozenset(...)", "self._cache.setdefault(session_id, OLD)"),
    ),
    Store(
        "no session_kinds",
        "RS-KINDS-OFFERED",
        ("SqliteRunStore.session_kinds", "def session_kinds(): ...", "def _session_kinds(): ..."),
        deterministic=False,
    ),
    Store(
        "occurrence_index is ordered as text",
        "RS-LATEST",
        Text("runs._SCHEMA", "INTEGER, session_kind", "TEXT, session_kind"),
    ),
    Store(
        "a descendant can be the latest",
        "RS-LATEST",
        Text("SqliteRunStore.latest_occurrence_row", "AND role = 'occurrence' ", ""),
    ),
    Store(
        "a null index sorts first",
        "RS-LATEST",
        Text("SqliteRunStore.latest_occurrence_row", "NULLS LAST", "NULLS FIRST"),
        deterministic=False,
    ),
    Store(
        "the workspace column holds 255 characters",
        "RS-WORKSPACE",
        (
            "_table_row",
            "json.dumps(row)",
            'json.dumps({**row, "workspace_root": row["workspace_root"] and row["workspace_root"][:255]})',
        ),
    ),
    # Creating and deleting
    Store(
        "support is not declared",
        "RS-CREATE-DECLARED",
        ("SqliteRunStore.supports_create_if_absent", "def supports_create_if_absent(): ...", "def _supports(): ..."),
        deterministic=False,
    ),
    Store(
        "a created run is not attributed",
        "RS-CREATE",
        (
            "SqliteRunStore.create_if_absent",
            "self.save(run)",
            'self._db.connection().execute(f"INSERT INTO runs {_VALUES}", {**_table_row(run), "session_id": None})',
        ),
    ),
    Store(
        "a replay answers the request",
        "RS-REPLAY",
        ("SqliteRunStore.create_if_absent", "existing, False", "run, False"),
    ),
    Store(
        "a replay overwrites",
        "RS-REPLAY",
        ("SqliteRunStore.create_if_absent", "return (existing, False)", "self.save(run); OLD"),
    ),
    Store(
        "identity is not verified",
        "RS-CONFLICT",
        ("SqliteRunStore.create_if_absent", "verify_run_identity(existing, run)", ""),
    ),
    Store(
        "a value on one side only is no conflict",
        "RS-CONFLICT",
        ("verify_run_identity", "if ...: ...", "if stored[part] and wanted[part] and ...: ..."),
    ),
    Store(
        "create_if_absent loads, then saves",
        "RS-CREATE-ATOMIC",
        ("SqliteRunStore.create_if_absent", "with self._db.transaction(): ...", "if True: ..."),
        deterministic=False,
    ),
    Store(
        "create_if_absent locks only its own object",
        "RS-CREATE-OBJECTS",
        _LOCK,
        ("SqliteRunStore.create_if_absent", "self._db.transaction()", "self._lock"),
        deterministic=False,
    ),
    Store("delete by prefix", "RS-DELETE", Text("SqliteRunStore.delete", "run_id = ?", "instr(run_id, ?) = 1")),
    Store(
        "delete takes the children",
        "RS-DELETE",
        Text("SqliteRunStore.delete", "run_id = ?", "? IN (run_id, parent_run_id)"),
    ),
    Store("delete always answers true", "RS-DELETE-ANSWER", ("SqliteRunStore.delete", "... > 0", "... >= 0")),
    # The scheduler
    Store(
        "a deadline is due only afterwards",
        "RS-DUE",
        Text("SqliteRunStore.list_due_wait_until", "= ? ORDER", " ? ORDER"),
    ),
    Store(
        "event deadlines are never due",
        "RS-DUE",
        ("_table_row", "(WaitReason.UNTIL, WaitReason.EVENT)", "(WaitReason.UNTIL,)"),
    ),
    Store("a cancelled run is due", "RS-DUE", ("_table_row", "wait = ...", "wait = run.waiting")),
    Store("children ignore the status", "RS-CHILDREN", ("SqliteRunStore.list_children", "status=status", "")),
    Store(
        "children are cut at 1,000",
        "RS-ALL-RUNS",
        ("SqliteRunStore.list_children", "self._runs(condition, *arguments)", "OLD[:1000]"),
        deterministic=False,
    ),
    Store(
        "a key's prefix has wildcards",
        "RS-WAITERS",
        Text("SqliteRunStore.list_event_waiters_by_prefix", "< ? || CAST(x'ff' AS TEXT)", "LIKE ? || '%'"),
        Text("SqliteRunStore.list_event_waiters_by_prefix", "event_key >= ?", "? NOT NULL"),
    ),
    Store(
        "only 999 wait keys are bound",
        "RS-WAITERS",
        ("SqliteRunStore.list_event_waiters", "frozenset(wait_keys)", "frozenset(wait_keys[:999])"),
    ),
    Store(
        "batches of wait keys are joined unsorted",
        "RS-WAITERS",
        (
            "SqliteRunStore.list_event_waiters",
            "return self._runs(..., ...)",
            """
            batches = [json.dumps(wait_keys[at:at + 500]) for at in range(0, len(wait_keys), 500)]
            return [r for b in batches for r in self._runs(..., b, limit)][:limit]
            """,
        ),
    ),
    Store(
        "only 999 mailbox names are bound",
        "RS-MAILBOX",
        ("SqliteRunStore.list_mailbox_runs", "frozenset(names)", "frozenset(names[:999])"),
    ),
    Store("a mailbox must be a list", "RS-MAILBOX", ("_names", "[mailbox]", "[]")),
    Store(
        "the next deadline is the last",
        "RS-NEXT-DEADLINE",
        Text("SqliteRunStore.next_wait_deadline", "deadline LIMIT", "deadline DESC LIMIT"),
    ),
    Store("a pause is not seen", "RS-PROBE", ("SqliteRunStore.probe_control", "bool(paused)", "False")),
    # Threads, processes and kills
    Store(
        "a busy store drops the write",
        "RS-THREADS",
        _LOCK,
        ("SqliteRunStore.save", "...", "if self._lock.acquire(blocking=False): ...; self._lock.release()"),
        deterministic=False,
    ),
    Store(
        "a save deletes, then inserts",
        "RS-WHOLE",
        ("SqliteRunStore.save", "...", "self.delete(run.run_id); ..."),
        deterministic=False,
    ),
    Store(
        "loads are cached in each object",
        "RS-SHARED",
        _CACHE,
        ("SqliteRunStore.save", "...", "self._cache.clear(); ..."),
        ("SqliteRunStore.load", "next(...)", "self._cache.setdefault(run_id, OLD)"),
        deterministic=False,
    ),
    Store(
        "kinds are cached until the object's own next save",
        "RS-SHARED",
        _CACHE,
        ("SqliteRunStore.save", "...", "self._cache.clear(); ..."),
        ("SqliteRunStore.session_kinds", "frozenset(...)", "self._cache.setdefault(session_id, OLD)"),
        deterministic=False,
    ),
    Store(
        "the run and its row are two transactions",
        "RS-KILL",
        (
            "SqliteRunStore.save",
            "...",
            """
            self._db.connection().execute(f"INSERT INTO runs {_VALUES} ON CONFLICT DO UPDATE SET document = :document", {**_table_row(run), "session_id": None})
            ...
            """,
        ),
        deterministic=False,
    ),
    FileStore("files are written in place", "RS-KILL", _IN_PLACE, deterministic=False, crashes="JSONDecodeError"),
    FileStore(
        "a reader meets a half-written file", "RS-WHOLE", _IN_PLACE, deterministic=False, crashes="JSONDecodeError"
    ),
    FileStore(
        "threads share one temporary file",
        "RS-THREADS",
        ("FileRunStore._draft", 'f"{os.getpid()}-{threading.get_ident()}-{run.run_id}.tmp"', 'f"draft.tmp"'),
        deterministic=False,
        crashes="FileNotFoundError",
    ),
    FileStore(
        "a list of ids is read, changed and written with no lock",
        "RS-THREADS",
        ("FileRunStore.__init__", "...", "...; self._names = sorted(os.listdir(directory))"),
        ("FileRunStore.save", "...", 'names = {*self._names, f"{run.run_id}.json"}; ...; self._names = names'),
        ("FileRunStore._rows", "os.listdir(self._directory)", "self._names"),
        deterministic=False,
    ),
    # Ledgers
    Ledger(
        "records are listed by time",
        "RS-LEDGER",
        (
            "SqliteLedgerStore.list",
            '"run_id = ? ORDER BY seq"',
            "\"run_id = ? ORDER BY json_extract(document, '$.started_at')\"",
        ),
    ),
    Ledger(
        "a step's record replaces its earlier one",
        "RS-LEDGER",
        (
            "SqliteLedgerStore.append",
            "...",
            """
            self._db.connection().execute("DELETE FROM steps WHERE run_id = ? AND json_extract(document, '$.step_id') = ?", (record.run_id, record.step_id))
            ...
            """,
        ),
    ),
    Ledger(
        "a list is cut at 1,000",
        "RS-LEDGER",
        ("SqliteLedgerStore.list", '"run_id = ? ORDER BY seq"', '"run_id = ? ORDER BY seq LIMIT 1000"'),
        deterministic=False,
    ),
    Ledger(
        "the ledger is in a temporary table",
        "RS-LEDGER-DURABLE",
        Text("ledger._SCHEMA", "TABLE IF NOT", "TEMP TABLE IF NOT"),
        deterministic=False,
    ),
    Ledger(
        "the number is read before the write",
        "RS-LEDGER-THREADS",
        Text(
            "SqliteLedgerStore.append",
            "INTO steps SELECT :run_id, coalesce(max(seq), 0) + 1",
            "OR REPLACE INTO steps SELECT :run_id, :seq + 0 * count(*)",
        ),
        (
            "SqliteLedgerStore.append",
            "**members_of(record)",
            '**members_of(record), "seq": self.count(record.run_id) + 1',
        ),
        deterministic=False,
    ),
    Ledger(
        "the newest result is found",
        "RS-IDEMPOTENT",
        Text("SqliteLedgerStore.find_completed_result", "seq LIMIT", "seq DESC LIMIT"),
    ),
    Ledger(
        "the oldest result is found by its number as text",
        "RS-IDEMPOTENT",
        Text("SqliteLedgerStore.find_completed_result", "seq LIMIT", "CAST(seq AS TEXT) LIMIT"),
    ),
    Ledger(
        "a key column that takes digits for a number",
        "RS-IDEMPOTENT",
        Text("ledger._SCHEMA", "TEXT, document", "STRING, document"),
    ),
    Ledger(
        "a record's error is cut",
        "RS-LEDGER",
        (
            "SqliteLedgerStore.append",
            "to_json(record)",
            "to_json(dataclasses.replace(record, error=record.error and record.error[:4000]))",
        ),
    ),
    Ledger(
        "only completed records are counted",
        "RS-COUNT",
        Text("SqliteLedgerStore.count", "run_id = ?", "status = 'completed' AND run_id = ?"),
    ),
    Ledger("the last record is the first", "RS-LAST", Text("SqliteLedgerStore.last_record", "DESC LIMIT", "LIMIT")),
    Ledger("the cursor is inclusive", "RS-CURSOR", Text("SqliteLedgerStore.list_after", "> ? ORDER", ">= ? ORDER")),
    Ledger("numbers run across runs", "RS-CURSOR", Text("SqliteLedgerStore.append", " WHERE run_id = :run_id", "")),
    Ledger(
        "the chain's head is read outside the lock",
        "RS-CHAIN",
        ("SqliteLedgerStore.append_chained", "with self._db.transaction(): ...", "if True: ..."),
        deterministic=False,
    ),
    Fault(
        "a subscriber hears every run",
        "RS-SUBSCRIBE",
        ("ObservableLedgerStore._announce", "run_id in (None, record.run_id)", "True"),
    ),
    Fault(
        "there is one subscriber for each run",
        "RS-SUBSCRIBERS",
        ("ObservableLedgerStore.subscribe", "key = object()", "key = run_id"),
    ),
    Fault(
        "unsubscribing removes everyone",
        "RS-SUBSCRIBERS",
        ("ObservableLedgerStore.subscribe", "self._subscribers.pop(key, None)", "self._subscribers.clear()"),
    ),
    Ledger(
        "a ledger deletes with LIKE",
        "RS-LEDGER-DELETE",
        Text("SqliteLedgerStore.delete", "run_id = ?", "run_id LIKE ?"),
    ),
    Ledger(
        "started records are steps",
        "RS-METRICS",
        Text("SqliteLedgerStore.metrics_many", "? AND status = 'completed'", "?"),
    ),
    Ledger("zero falls back", "RS-TOKENS", ("_first_count", "type(value) is int", "value and OLD")),
    Ledger("the total is derived", "RS-TOKENS", ("_metrics", "tokens.total", "OLD or tokens.input + tokens.output")),
    Ledger("no input tokens", "RS-TOKEN-SPLIT", ("_metrics", "tokens_input=tokens.input", "")),
    Ledger("true is one token", "RS-ODD-USAGE", ("_first_count", "type(value) is int", "isinstance(value, int)")),
    # Attribution
    Fault(
        "an occurrence outranks an automation",
        "RS-ATTRIBUTE",
        ("_PRECEDENCE", "...", '("discussion", "occurrence", "automation")'),
    ),
    Fault(
        "no index means no kinds",
        "RS-NO-INDEX",
        ("store_session_kinds", "reason = ...", "reason = None; return frozenset()"),
    ),
    Fault(
        "one row with a kind is enough",
        "RS-NO-KIND",
        ("store_session_kinds", "not all(kinds)", "kinds and not any(kinds)"),
    ),
    Fault("a root may have a parent", "RS-ROOT", ("resolve_discussion_root", "root.parent_run_id", "")),
    Fault(
        "an empty seed is no seed",
        "RS-DISCUSSION",
        (
            "resolve_discussion_root",
            '"seed_messages" not in _discussion(root)',
            'not _discussion(root).get("seed_messages")',
        ),
    ),
    Fault("the seed is copied", "RS-DISCUSSION", ("session_attribution", 'key != "seed_messages"', "")),
    Fault(
        "the caller's workspace wins",
        "RS-ANCHOR",
        ("anchored_vars", '**vars, **policy["top"]', '**policy["top"], **vars'),
    ),
    Fault("the caller's mounts replace the root's", "RS-MOUNTS", ("anchored_vars", "*(runtime[_MOUNTS] or ())", "")),
    Fault(
        "children are anchored", "RS-UNANCHORED", ("anchored_vars", "session_id and (not parent_run_id)", "session_id")
    ),
    Fault(
        "row_matches needs only one filter",
        "RS-HELPERS",
        ("row_matches", "return all(...)", "return any(...)"),
        deterministic=False,
    ),
    # The Python runtime's habits
    Store(
        "a run that cannot be copied is not saved",
        "RS-FIELDS",
        ("SqliteRunStore.save", "...", "with suppress(TypeError): run = copy.deepcopy(run); ..."),
    ),
    Store(
        "lists load as tuples",
        "RS-RUN-TYPES",
        (
            "run_from_dict",
            "models.WaitState(...)",
            'dataclasses.replace(OLD, choices=wait["choices"] and tuple(wait["choices"]))',
        ),
    ),
    Store(
        "the wait is of the store's own class",
        "RS-WAIT-CLASS",
        ("run_from_dict", "models.WaitState", 'dataclasses.make_dataclass("WaitState", list(wait))'),
    ),
    Store(
        "rows are mappings", "RS-ROW-TYPES", ("SqliteRunStore._rows", "json.loads(text)", "types.MappingProxyType(OLD)")
    ),
    Store(
        "a row's status is the enum",
        "RS-ROW-TYPES",
        ("SqliteRunStore._rows", "json.loads(text)", '{**OLD, "status": RunStatus(OLD["status"])}'),
    ),
    Store(
        "due runs come as an iterator",
        "RS-LISTING-TYPES",
        ("SqliteRunStore.list_due_wait_until", "self._runs(...)", "iter(OLD)"),
    ),
    Store(
        "only a list is a collection",
        "RS-FILTER-TUPLE",
        (
            "filter_values",
            'want.split(",") if isinstance(want, str) else want',
            'want if isinstance(want, list) else str(want).split(",")',
        ),
    ),
    Store(
        "a set is no collection",
        "RS-FILTER-ANY",
        (
            "filter_values",
            'want.split(",") if isinstance(want, str) else want',
            'want if isinstance(want, list | tuple) else str(want).split(",")',
        ),
    ),
    Store(
        "the conflict is of the store's own class",
        "RS-CONFLICT-CLASS",
        ("verify_run_identity", "RunIdentityConflict", 'type("RunIdentityConflict", (ValueError,), {})'),
    ),
    Store(
        "a wrapper forwards by __getattr__, as on Python 3.12",
        "RS-DECLARED",
        Beside(
            "open_run_store",
            "importlib.import_module('entitykit.profiles.run_store.binding.habits')._PROTOCOLS_SKIP_GETATTR = True",
        ),
        ("open_run_store", "SqliteRunStore(...)", "ObservableLedgerStore(OLD)"),
    ),
    Ledger(
        "records are mappings",
        "RS-RECORD-TYPES",
        ("SqliteLedgerStore._select", "json.loads(document)", "types.MappingProxyType(OLD)"),
    ),
    Ledger(
        "listed records have seq",
        "RS-HASHED",
        (
            "SqliteLedgerStore.list",
            "self._select(...)",
            '[{**record, "seq": seq} for seq, record in enumerate(OLD, 1)]',
        ),
    ),
    Ledger(
        "whole floats are listed as integers",
        "RS-HASHED",
        (
            "SqliteLedgerStore._select",
            "json.loads(document)",
            "json.loads(document, parse_float=lambda n: int(float(n)) if float(n).is_integer() else float(n))",
        ),
    ),
    Ledger(
        "the hash function gets no nulls",
        "RS-HASHED",
        (
            "SqliteLedgerStore.append_chained",
            "members_of(record)",
            "{key: value for key, value in OLD.items() if value is not None}",
        ),
    ),
    Fault(
        "chained appends are not heard",
        "RS-SUBSCRIBE",
        ("ObservableLedgerStore.append_chained", "self._announce(record)", "None"),
    ),
    # What is only advised, and kinds that are missing
    Store(
        "a run stays in its first session",
        "RS-MOVED",
        ("SqliteRunStore.save", "...", "run.session_id = (self.load(run.run_id) or run).session_id; ..."),
    ),
    Fault(
        "session_kinds may answer null",
        "RS-NO-KIND",
        (
            "store_session_kinds",
            "kinds = frozenset(run_store.session_kinds(session_id))",
            "return frozenset(run_store.session_kinds(session_id))",
        ),
    ),
    Fault(
        "a discussion with no index is a chat",
        "RS-NO-MEMBERS",
        ("session_attribution", 'kind != "discussion"', 'OLD or not hasattr(run_store, "list_run_index")'),
    ),
    Fault("a refusal lists nothing", "RS-LACKS", ("_refusal", "error.lacks = lacks", "pass")),
    # A failing machine
    Store(
        "a save that fails is ignored",
        "RS-FAULT",
        ("SqliteRunStore.save", "...", "with contextlib.suppress(sqlite3.OperationalError): ..."),
    ),
    Ledger(
        "an append that fails is ignored",
        "RS-LEDGER-FAULT",
        ("SqliteLedgerStore.append", "...", "with contextlib.suppress(sqlite3.OperationalError): ..."),
    ),
    Store("commits are not synced (upstream)", "RS-POWER", Text("SqliteDatabase.connection", "FULL", "NORMAL")),
]

VARIANTS = [
    *deep_faults.VARIANTS,
    FileVariant("one file a run, and few methods"),
    StoreVariant(
        "other ties and child order, more columns, no probe answers",
        Text("_NEWEST", "DESC LIMIT", "DESC, run_id DESC LIMIT"),
        ("SqliteRunStore.list_children", "self._runs(condition, *arguments)", "OLD[::-1]"),
        ("SqliteRunStore._rows", "json.loads(text)", '{**OLD, "shard": b"1"}'),
        ("SqliteRunStore.probe_control", "(status, bool(paused))", "None"),
        ("index_row", "run.waiting.until", "str(OLD)"),
    ),
    LedgerVariant(
        "a ledger with zero counts",
        ("SqliteLedgerStore.count_many", "...", "return {run_id: self.count(run_id) for run_id in run_ids}"),
    ),
]
