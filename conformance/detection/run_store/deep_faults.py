"""Faults that only large, old or nearly equal data shows, or a second call; and a variant that gets them right."""

from ..patches import Beside, Fault, Variant

_PAGES = """
order, beyond = ("ASC", ">") if oldest_first else ("DESC", "<")
arguments, rows, after = list(arguments), [], []
while len(rows) < limit:
    going_on = f"AND {KEY} {beyond} {PLACES}" if rows else ""
    query = f"{condition} {going_on} ORDER BY updated_at {order}, run_id {order} LIMIT ?"
    rows += (page := self._rows(query, *arguments, *after, min(limit - len(rows), 1000)))
    if len(page) < 1000:
        break
    after = [page[-1]["updated_at"], page[-1]["run_id"]][: PLACES.count("?")]
return rows
"""


def _paged(key, places):
    constants = Beside("SqliteRunStore", f"KEY, PLACES = {key!r}, {places!r}")
    return constants, ("SqliteRunStore.list_run_index", "return self._rows(...)", _PAGES)


def _remembering(owner):
    return f"{owner}.__init__", "self._db = db", "OLD; self._seen = {}"


def _cut_first(method, candidates, order="updated_at DESC"):
    """As a lookup that is never cleared: ten more candidates than asked for are read, and only then tested."""
    page = f"SELECT run_id FROM runs WHERE {candidates} ORDER BY {order} LIMIT ?"
    body = f"""
page = {{run_id for (run_id,) in self._db.read({page!r}, [limit + 10])}}
return [run for run in ... if run.run_id in page]
"""
    return f"SqliteRunStore.{method}", "return ...", body


FAULTS = [
    Fault(
        "cancelled runs use up a page of due runs",
        "RS-DUE",
        _cut_first(
            "list_due_wait_until", "wait_reason IN ('until', 'event')", "json_extract(index_row, '$.wait_until')"
        ),
    ),
    Fault("runs that went on use up a page of runs", "RS-LIST-RUNS", _cut_first("list_runs", "TRUE")),
    Fault("runs that went on use up a page of waiters", "RS-WAITERS", _cut_first("list_event_waiters", "TRUE")),
    Fault("ended runs use up a page of mailboxes", "RS-MAILBOX", _cut_first("list_mailbox_runs", "mailboxes NOT NULL")),
    Fault("a page goes on from the last time", "RS-INDEX", *_paged("updated_at", "?")),
    Fault(
        "old finished runs are swept once there are many",
        "RS-INDEX",
        (
            "SqliteRunStore.save",
            "...",
            """
            ...
            self._db.write("DELETE FROM runs WHERE status = 'completed' AND updated_at < '2020' AND rowid <"
                           " (SELECT max(rowid) - 1000 FROM runs)")
            """,
        ),
    ),
    Fault(
        "a run over 16 MiB loses its vars",
        "RS-ROUND-TRIP",
        ("_table_row", "to_json(run)", "OLD if len(OLD) < 2**24 else to_json(dataclasses.replace(run, vars={}))"),
        thorough=True,
    ),
    Fault(
        "a long conversation is compacted",
        "RS-ROUND-TRIP",
        ("SqliteRunStore.save", "...", 'del (mapping_at(run.vars, "context") or {}).get("messages", [])[:-1000]; ...'),
    ),
    Fault(
        "wait keys are normalised",
        "RS-WAITERS",
        (
            "SqliteRunStore.list_event_waiters",
            "frozenset(wait_keys)",
            'frozenset(unicodedata.normalize("NFC", key) for key in wait_keys)',
        ),
        thorough=True,
    ),
    Fault(
        "deadlines are cut to milliseconds",
        "RS-DUE",
        ("_in_utc", '"microseconds"', '"milliseconds"'),
    ),
    Fault(
        "a save that equals the last is skipped, though another object wrote since",
        "RS-SHARED",
        _remembering("SqliteRunStore"),
        ("SqliteRunStore.delete", "...", "self._seen.clear(); ..."),
        (
            "SqliteRunStore.save",
            "...",
            """
            if self._seen.get(run.run_id) != (text := to_json(run)):
                ...
                self._seen[run.run_id] = text
            """,
        ),
    ),
    Fault(
        "a loaded run is kept while its time and size stay",
        "RS-SHARED",
        _remembering("SqliteRunStore"),
        ("SqliteRunStore.save", "...", "self._seen.clear(); ..."),
        (
            "SqliteRunStore.load",
            "return next(...)",
            """
            stamp = run_id, *self._select("updated_at || length(document)", "run_id = ?", run_id)
            return self._seen.setdefault(stamp, next(...))
            """,
        ),
    ),
    Fault(
        "a save is skipped by a shallow copy of the last",
        "RS-REPLACE",
        _remembering("SqliteRunStore"),
        (
            "SqliteRunStore.save",
            "...",
            """
            last = self._seen.get(run.run_id)
            if not (last and last[0] is run and last[1] == dataclasses.replace(run, vars=dict(run.vars))):
                ...
            self._seen[run.run_id] = run, dataclasses.replace(run, vars=dict(run.vars))
            """,
        ),
    ),
    Fault(
        "a conflict leaves its transaction open",
        "RS-DURABLE",
        (
            "SqliteRunStore.create_if_absent",
            "...",
            """
            try:
                ...
            except ValueError:
                self._db.write("BEGIN")
                raise
            """,
        ),
        ("SqliteDatabase.transaction", 'connection.execute("BEGIN IMMEDIATE")', "connection.commit(); OLD"),
    ),
    Fault(
        "a save that raises leaves its transaction open",
        "RS-DURABLE",
        (
            "SqliteRunStore.save",
            "...",
            """
            with self._db._lock:
                self._db.write("SAVEPOINT s")
                ...
                self._db.write("RELEASE s")
            """,
        ),
        ("SqliteDatabase.transaction", "self.connection()", "contextlib.nullcontext(OLD)"),
        ("SqliteDatabase.transaction", 'connection.execute("BEGIN IMMEDIATE")', ""),
    ),
    Fault(
        "a count is cached in the object",
        "RS-COUNT",
        _remembering("SqliteLedgerStore"),
        ("SqliteLedgerStore.append", "...", "self._seen.clear(); ..."),
        ("SqliteLedgerStore.delete", "...", "self._seen.clear(); ..."),
        ("SqliteLedgerStore.count", "int(...)", "self._seen.setdefault(run_id, OLD)"),
    ),
    Fault(
        "a page of records has a ceiling",
        "RS-CURSOR",
        ("SqliteLedgerStore.list_after", "(run_id, after, limit)", "(run_id, after, min(limit, 1000))"),
        thorough=True,
    ),
    Fault(
        "a subscriber that raises silences the later ones",
        "RS-SUBSCRIBERS",
        ("ObservableLedgerStore._announce", "logging.getLogger(__name__).exception(...)", "return"),
    ),
    Fault(
        "a caller's mounts are added to the root's own list",
        "RS-MOUNTS",
        (
            "anchored_vars",
            "runtime[_MOUNTS] = ...",
            """
            mounts = policy["runtime"].get(_MOUNTS) or []
            mounts.extend(path for path in added if path not in mounts)
            runtime[_MOUNTS] = mounts
            """,
        ),
    ),
    Fault(
        "a session's kinds are remembered for each store",
        "RS-ANCHOR",
        Beside("session_attribution", "_KINDS = weakref.WeakKeyDictionary()"),
        (
            "session_attribution",
            "store_session_kinds(...)",
            "_KINDS.setdefault(run_store, {}).setdefault(session_id, OLD)",
        ),
    ),
    Fault(
        "a store that fails has no sessions",
        "RS-ANCHOR",
        (
            "session_attribution",
            "kinds = store_session_kinds(...)",
            """
            try:
                OLD
            except OSError:
                return None
            """,
        ),
    ),
    Fault(
        "only a thousand members are looked at",
        "RS-ROOT",
        ("resolve_discussion_root", "limit=EVERYTHING", "limit=1000"),
    ),
]

VARIANTS = [
    Variant(
        "pages by time and id, and a cache that is checked against the stored text",
        *_paged("(updated_at, run_id)", "(?, ?)"),
        Beside("SqliteRunStore", "_parsed = functools.lru_cache(64)(json.loads)"),
        ("SqliteRunStore._runs", "json.loads(text)", "copy.deepcopy(_parsed(text))"),
    ),
]
