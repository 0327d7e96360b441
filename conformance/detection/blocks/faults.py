from ..patches import Beside, Fault, Text, Variant

# Python's sqlite3 then begins the transaction at the first statement that writes.
_LATE_LOCK = ("VersionStore.transaction", 'connection.execute("BEGIN IMMEDIATE")', "")
_NULLS_DISTINCT = Text("SCHEMA", "ifnull(customer_id, 0), ifnull(user_id, 0)", "customer_id, user_id")
_CONFLICTS = (
    "VersionStore.transaction",
    "yield Table(connection); connection.commit()",
    """
    try:
        OLD
    except (sqlite3.IntegrityError, sqlite3.OperationalError):
        raise BlockRefused("conflict", "lost") from None
    """,
)
# The way to a database server and back.
_LATENCY = ("Table._select", "[Version(*row) for row in rows]", "(OLD, time.sleep(0.002))[0]")
_NO_INDEX = Text("SCHEMA", "UNIQUE INDEX", "INDEX")

FAULTS = [
    # Versions
    Fault("ids without hyphens", "BL-VERSION", ("Change.add", "str(uuid4())", "uuid4().hex")),
    Fault(
        "the proposer is not stored",
        "BL-VERSION",
        ("Change.add", "self.table.insert(version)", "self.table.insert(version._replace(proposer_agent_id=None))"),
    ),
    Fault("the hash of trimmed text", "BL-HASH", ("content_hash", "content.encode", "content.strip().encode")),
    Fault(
        "the hash of normalised text",
        "BL-HASH",
        ("content_hash", "content.encode", 'unicodedata.normalize("NFC", content).encode'),
    ),
    Fault("the hash of UTF-16", "BL-HASH", ("content_hash", "content.encode()", 'content.encode("utf-16-le")')),
    Fault(
        "the hash loses leading zeros",
        "BL-HASH",
        ("content_hash", "...", 'return hashlib.sha256(content.encode()).hexdigest().lstrip("0")'),
    ),
    Fault(
        "a hash chain",
        "BL-HASH",
        ("Change.add", "content_hash(content)", 'content_hash((parent.content_hash if parent else "") + content)'),
    ),
    Fault("content is trimmed", "BL-CONTENT", ("Change.add", "content=content", "content=content.strip()")),
    Fault("content is cut at 64 KiB", "BL-CONTENT", ("Change.add", "content=content", "content=content[:65535]")),
    Fault("a column that takes digits for a number", "BL-CONTENT", Text("SCHEMA", "content TEXT", "content STRING")),
    Fault(
        "an empty rationale becomes null",
        "BL-CONTENT",
        ("Lifecycle.propose", '"rationale": rationale', '"rationale": rationale or None'),
    ),
    Fault(
        "empty content is refused",
        "BL-CONTENT",
        ("check_text", r'not is_unicode(text) or "\x00" in text', "not text or OLD"),
    ),
    Fault(
        "a rationale column that takes digits for a number",
        "BL-CONTENT",
        Text("SCHEMA", "rationale TEXT", "rationale STRING"),
    ),
    Fault(
        "the rationale is cut at 64 KiB",
        "BL-CONTENT",
        ("Lifecycle.propose", '"rationale": rationale', '"rationale": rationale and rationale[:65535]'),
    ),
    Fault("U+0000 is stored", "BL-TEXT", ("check_text", r'... or "\x00" in text', "...")),
    Fault(
        "the rationale is not checked",
        "BL-TEXT",
        ("Lifecycle.propose", 'check_text("" if rationale is None else rationale)', ""),
    ),
    Fault(
        "keys are folded",
        "BL-KEYS",
        ("check_key", "block_key not in TIERS", "block_key.lower().strip() not in TIERS"),
        ("Lifecycle.propose", "TIERS[block_key]", "TIERS[block_key.lower().strip()]"),
    ),
    Fault("a seed takes any key", "BL-KEYS", ("Lifecycle.seed_active", "check_key(block_key)", "")),
    Fault("null is compared with =", "BL-SCOPE", Text("_HOLDER", "IS ? AND ", "= ? AND ")),
    Fault("null is a wildcard", "BL-SCOPE", Text("_HOLDER", "user_id IS ?", "user_id IS coalesce(?, user_id)")),
    Fault(
        "the nil UUID stands for null",
        "BL-SCOPE",
        Text(
            "_HOLDER",
            "customer_id IS ?",
            "ifnull(customer_id, '00000000-0000-0000-0000-000000000000') = ifnull(?, '00000000-0000-0000-0000-000000000000')",
        ),
    ),
    Fault(
        "a user falls back on the customer's block",
        "BL-SCOPE",
        (
            "VersionStore.resolve_active",
            "Table(connection).active(holder, block_key)",
            "OLD or Table(connection).active(holder._replace(user_id=None), block_key)",
        ),
    ),
    Fault("the scope has no customer", "BL-SCOPE", Text("_HOLDER", "customer_id IS ?", "ifnull(?, 1) IS NOT NULL")),
    Fault(
        "local time stamped as UTC",
        "BL-CLOCK",
        ("utc_now", "...", "return datetime.now().replace(tzinfo=timezone.utc)"),
        deterministic=False,
    ),
    Fault(
        "times without an offset",
        "BL-CLOCK",
        (
            "Lifecycle._change",
            "self.clock().astimezone(timezone.utc)",
            "self.clock().astimezone(timezone.utc).replace(tzinfo=None)",
        ),
        deterministic=False,
    ),
    Fault("now is overwritten", "BL-NOW", ("Lifecycle._change", "self.clock", "utc_now")),
    # Reads
    Fault(
        "the newest version is taken for the active one",
        "BL-ACTIVE",
        (
            "VersionStore.resolve_active",
            "Table(connection).active(holder, block_key)",
            "next(iter(Table(connection).history(holder, block_key)), None)",
        ),
    ),
    Fault("the history is oldest first", "BL-HISTORY", Text("Table.history", "serial DESC", "serial")),
    Fault(
        "the history is by last update",
        "BL-HISTORY",
        Text("Table.history", "BY serial", "BY date_updated DESC, serial"),
    ),
    Fault(
        "the history hides rejected versions",
        "BL-HISTORY",
        Text("Table.history", "= ? ORDER", "= ? AND status != 'rejected' ORDER"),
    ),
    Fault("the queue is newest first", "BL-PENDING", Text("Table.pending", "BY serial", "BY serial DESC")),
    Fault("the queue is a page", "BL-PENDING", Text("Table.pending", "BY serial", "BY serial LIMIT 100")),
    Fault("the queue misses a null user", "BL-PENDING", Text("Table.pending", "user_id IS", "user_id =")),
    Fault(
        "the queue has every agent's proposals", "BL-PENDING", Text("Table.pending", "agent_id = ?", "? IS NOT NULL")
    ),
    Fault("the history is by time alone", "BL-TIES", Text("Table.history", "BY serial", "BY date_created")),
    # Writes
    Fault(
        "a tier-1 seed waits for consent",
        "BL-SEED",
        (
            "Lifecycle.seed_active",
            'content, "active"',
            'content, "proposed" if TIERS[block_key] == CONSENT_TIER else "active"',
        ),
    ),
    Fault(
        "any version stops a seed",
        "BL-SEED",
        (
            "Lifecycle.seed_active",
            "change.table.active(holder, block_key)",
            "next(iter(change.table.history(holder, block_key)), None)",
        ),
    ),
    Fault(
        "a seed replaces the active version",
        "BL-SEED-ONCE",
        ("Lifecycle.seed_active", "change.table.active(holder, block_key) or ...", "..."),
    ),
    Fault(
        "a first version needs no consent",
        "BL-PROPOSE",
        ("Lifecycle.propose", "TIERS[block_key] == CONSENT_TIER", "active and OLD"),
    ),
    Fault(
        "the parent is the newest version",
        "BL-PROPOSE",
        (
            "Change.add",
            "parent.version_id if parent else None",
            "next((v.version_id for v in self.table.history(holder, block_key)), None)",
        ),
    ),
    Fault(
        "the caller is recorded as proposer",
        "BL-PROPOSE",
        ("Lifecycle.propose", "proposer_agent_id", "caller_agent_id"),
    ),
    Fault("self_improvement is tier 1", "BL-APPLY", ("TIERS", '"self_improvement": 2', '"self_improvement": 1')),
    Fault(
        "the user is recorded as consenting to tier 2",
        "BL-APPLY",
        ("Lifecycle.propose", '"active", **credits', "OLD, consenter_user_id=holder.user_id"),
    ),
    Fault(
        "no dedup in tier 1",
        "BL-DEDUP",
        ("Lifecycle.propose", "active and active.content == content", "OLD and (TIERS[block_key] != CONSENT_TIER)"),
    ),
    Fault(
        "dedup compares the rationale too",
        "BL-DEDUP",
        ("Lifecycle.propose", "active and active.content == content", "OLD and active.rationale == rationale"),
    ),
    Fault(
        "dedup against the whole history",
        "BL-DEDUP-ONLY",
        (
            "Lifecycle.propose",
            "active.content == content",
            "any((v.content == content for v in change.table.history(holder, block_key)))",
        ),
    ),
    Fault(
        "dedup against pending proposals",
        "BL-DEDUP-ONLY",
        (
            "Lifecycle.propose",
            "active = ...",
            """
            OLD
            for twin in change.table.history(holder, block_key):
                if (twin.status, twin.content) == ("proposed", content):
                    return Proposal(twin, False)
            """,
        ),
    ),
    Fault(
        "dedup ignores case and padding",
        "BL-DEDUP-ONLY",
        (
            "Lifecycle.propose",
            "active.content == content",
            "active.content.lower().rstrip() == content.lower().rstrip()",
        ),
    ),
    Fault(
        "the scope's user is recorded as consenter",
        "BL-CONSENT",
        (
            "Lifecycle.consent",
            "consenter_user_id=consenter_user_id",
            "consenter_user_id=holder.user_id or consenter_user_id",
        ),
    ),
    Fault(
        "consent rejects the siblings",
        "BL-CONSENT",
        (
            "Lifecycle.consent",
            "version = ...",
            """
            OLD
            [change.move(v, "rejected") for v in change.table.history(holder, version.block_key) if v.status == "proposed"]
            """,
        ),
    ),
    Fault(
        "a reject deletes the row",
        "BL-REJECT",
        (
            "Change.move",
            "return moved",
            """
            self.table._connection.execute("DELETE FROM identity_versions WHERE status = 'rejected'")
            OLD
            """,
        ),
    ),
    Fault(
        "a reject takes any status",
        "BL-DECIDED",
        ("Lifecycle.reject", 'proposal and proposal.status == "proposed"', "proposal"),
    ),
    Fault(
        "consent revives a rejected proposal",
        "BL-DECIDED",
        ("Lifecycle.consent", 'proposal.status != "proposed"', 'proposal.status not in ("proposed", "rejected")'),
    ),
    Fault(
        "a stale proposal is applied",
        "BL-STALE",
        ("Lifecycle.consent", "active.version_id != proposal.parent_version_id", "False"),
    ),
    Fault(
        "a root is never stale",
        "BL-STALE",
        ("Lifecycle.consent", "active.version_id != ...", "... not in (None, active.version_id)"),
    ),
    Fault(
        "staleness compares text",
        "BL-STALE",
        (
            "Lifecycle.consent",
            "active.version_id != ...",
            'active.content != getattr(change.table.find(holder, ...), "content", None)',
        ),
    ),
    Fault(
        "a rollback reactivates its target",
        "BL-ROLLBACK",
        (
            "_restore",
            'copy = change.add(..., target.content, "active", **credits)',
            'change.move(change.table.active(...), "superseded"); copy = change.move(target, "active")',
        ),
    ),
    Fault(
        "a rollback's parent is its target",
        "BL-ROLLBACK",
        (
            "Change.add",
            "parent.version_id if parent else None",
            'credits["rationale"][-36:] if "consenter_user_id" in credits else parent and parent.version_id',
        ),
    ),
    Fault(
        "a rollback to the active version is skipped",
        "BL-ROLLBACK",
        (
            "_restore",
            "credits = ...",
            """
            OLD
            if target.status == "active":
                return target
            """,
        ),
    ),
    Fault(
        "a rollback copies the proposer",
        "BL-ROLLBACK",
        ("_restore", "**credits", "proposer_agent_id=target.proposer_agent_id, **credits"),
    ),
    Fault(
        "a rollback takes any target",
        "BL-ROLLBACK-TARGET",
        ("_restore", 'not target or target.status not in ("active", "superseded")', "not target"),
    ),
    Fault(
        "a veto does nothing", "BL-VETO", ("Lifecycle.veto", 'vetoed.status != "active"', 'vetoed.status != "proposed"')
    ),
    Fault(
        "a late veto undoes a newer change",
        "BL-VETO-ONLY",
        ("Lifecycle.veto", 'vetoed.status != "active"', 'vetoed.status not in ("active", "superseded")'),
    ),
    Fault(
        "a veto undoes what had consent", "BL-VETO-ONLY", ("Lifecycle.veto", "vetoed.consenter_user_id is not None", "")
    ),
    Fault(
        "a veto rejects a proposal (upstream)",
        "BL-VETO-PENDING",
        (
            "Lifecycle.veto",
            "vetoed = ...",
            """
            OLD
            if vetoed and vetoed.status == "proposed":
                return change.move(vetoed, "rejected")
            """,
        ),
    ),
    # Who may write
    Fault(
        "the proposer is authorised, not the caller",
        "BL-OWNER",
        ("Lifecycle.propose", "caller_agent_id", "proposer_agent_id"),
    ),
    Fault(
        "the key is checked before the caller",
        "BL-OWNER",
        ("Lifecycle.propose", "check_caller(...); check_key(block_key)", "check_key(block_key); check_caller(...)"),
    ),
    Fault(
        "no caller, no check",
        "BL-OWNER",
        ("check_caller", "caller_agent_id != holder.agent_id", "caller_agent_id and OLD"),
    ),
    Fault("consent without check_caller", "BL-OWNER", ("Lifecycle.consent", "check_caller(...)", "(...,)")),
    Fault("reject without check_caller", "BL-OWNER", ("Lifecycle.reject", "check_caller(...)", "(...,)")),
    Fault("rollback without check_caller", "BL-OWNER", ("Lifecycle.rollback", "check_caller(...)", "(...,)")),
    Fault("veto without check_caller", "BL-OWNER", ("Lifecycle.veto", "check_caller(...)", "(...,)")),
    Fault(
        "a version's customer is not compared",
        "BL-FOREIGN",
        (
            "Table.find",
            'f"{_HOLDER} AND version_id = ?", *holder',
            '"agent_id = ? AND user_id IS ? AND version_id = ?", holder.agent_id, holder.user_id',
        ),
    ),
    Fault(
        "a version's user is not compared",
        "BL-FOREIGN",
        (
            "Table.find",
            'f"{_HOLDER} AND version_id = ?", *holder',
            '"agent_id = ? AND customer_id IS ? AND version_id = ?", *holder[:2]',
        ),
    ),
    Fault(
        "a version's agent is not compared",
        "BL-FOREIGN",
        (
            "Table.find",
            'f"{_HOLDER} AND version_id = ?", *holder',
            '"customer_id IS ? AND user_id IS ? AND version_id = ?", *holder[1:]',
        ),
    ),
    Fault(
        "the agent may consent",
        "BL-CONSENTER",
        ("check_consenter", "consenter_user_id in (None, holder.agent_id)", "consenter_user_id is None"),
    ),
    Fault("rollback without check_consenter", "BL-CONSENTER", ("Lifecycle.rollback", "check_consenter(...)", "(...,)")),
    # Events
    Fault(
        "applied comes before consented",
        "BL-EVENTS",
        ("Lifecycle.consent", "return version", "change.events.reverse(); OLD"),
    ),
    Fault(
        "a rollback is announced as applied too",
        "BL-EVENTS",
        ("_restore", "return copy", "change.announce('identity_applied', copy, auto_applied=True); OLD"),
    ),
    Fault(
        "restored names the target twice",
        "BL-EVENTS",
        ("_restore", '"identity_restored", copy', '"identity_restored", target'),
    ),
    Fault("a null user is sent as text", "BL-EVENTS", ("Change.announce", "getattr(version, field)", "str(OLD)")),
    Fault(
        "the preview counts UTF-16 units",
        "BL-PREVIEW",
        ("Lifecycle.propose", "...[:PREVIEW_LENGTH]", '(...).encode("utf-16-le")[:240].decode("utf-16-le", "ignore")'),
    ),
    Fault(
        "the preview of null is null",
        "BL-PREVIEW",
        (
            "Lifecycle.propose",
            '(rationale or "")[:PREVIEW_LENGTH]',
            "rationale and rationale[:PREVIEW_LENGTH]",
        ),
    ),
    Fault(
        "consented names the scope's user", "BL-EVENT-CONSENTER", ("Lifecycle.consent", "user_id=consenter_user_id", "")
    ),
    Fault(
        "a dedup is announced",
        "BL-SILENT",
        (
            "Lifecycle.propose",
            "return Proposal(active, is_new=False)",
            "change.announce('identity_applied', active, auto_applied=True); OLD",
        ),
    ),
    Fault(
        "a seed is announced",
        "BL-SILENT",
        (
            "Lifecycle.seed_active",
            "return ...",
            "seed = ...; change.announce('identity_applied', seed, auto_applied=True); return seed",
        ),
    ),
    Fault(
        "events are sent inside the transaction",
        "BL-AFTER-COMMIT",
        (
            "Lifecycle._change",
            "...",
            """
            with self.store.transaction() as table:
                change = Change(table, self.clock().astimezone(timezone.utc).isoformat())
                yield change
                if self.listener:
                    for event in change.events:
                        self.listener(event)
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "a rollback alone sends its event early",
        "BL-AFTER-COMMIT",
        (
            "Lifecycle._change",
            "yield change",
            """
            OLD
            if change.events and change.events[0].name == "identity_restored":
                self.listener(change.events.pop())
            """,
        ),
        deterministic=False,
    ),
    # The tool
    Fault(
        "the rationale is declared optional", "BL-TOOL-DECLARED", ("TOOL", "list(_ARGUMENTS)", "list(_ARGUMENTS[:2])")
    ),
    Fault("the tool always says Proposed", "BL-TOOL", ("identity_propose", 'version.status == "proposed"', "version")),
    Fault(
        "the tool cites the parent",
        "BL-TOOL",
        ("identity_propose", "version.version_id", "version.parent_version_id if is_new else OLD"),
    ),
    Fault(
        "arguments override the bound ids",
        "BL-TOOL-BOUND",
        (
            "identity_propose",
            "holder, block_key",
            'holder._replace(user_id=arguments.get("user_id", holder.user_id)), block_key',
        ),
    ),
    Fault("the tool raises on an unknown key", "BL-TOOL-KEY", ("identity_propose", "block_key not in TIERS", "False")),
    Fault(
        "the tool converts its arguments",
        "BL-TOOL-ARGUMENTS",
        ("identity_propose", "isinstance(...)", "name in arguments"),
        ("identity_propose", "arguments[name]", "str(OLD)"),
    ),
    Fault("the tool reports a dedup as a change", "BL-TOOL-DEDUP", ("identity_propose", "not is_new", "False")),
    # Races and crashes
    Fault(
        "nulls escape the unique index",
        "BL-ONE-ACTIVE",
        _LATE_LOCK,
        _NULLS_DISTINCT,
        _CONFLICTS,
        _LATENCY,
        deterministic=False,
    ),
    Fault(
        "consent supersedes, and then loses to a reject",
        "BL-ONE-ACTIVE",
        _LATE_LOCK,
        ("_connect", "timeout=LOCK_WAIT_SECONDS", "OLD, isolation_level=None"),
        _CONFLICTS,
        _LATENCY,
        ("Table.update", "self._execute(...)", "saved = self._execute(...)"),
        Text("Table.update", "version_id = ?", "version_id = ? AND status != 'rejected'"),
        (
            "Table.update",
            "...",
            """
            ...
            if not saved.rowcount:
                raise sqlite3.IntegrityError
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "the parent is read before the lock",
        "BL-LINEAR",
        _LATE_LOCK,
        _LATENCY,
        (
            "Change.add",
            "if parent and ...: ...",
            """
            if ...:
                self.table._connection.execute("BEGIN IMMEDIATE")
                if (current := self.table.active(holder, block_key)):
                    self.move(current, "superseded")
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "superseding clears the consenter",
        "BL-KEPT",
        ("Lifecycle.consent", 'active, "superseded"', 'active._replace(consenter_user_id=None), "superseded"'),
    ),
    Fault(
        "old versions are pruned",
        "BL-KEPT",
        (
            "Change.add",
            "return version",
            """
            self.table._connection.execute("DELETE FROM identity_versions WHERE status = 'superseded' AND serial <= last_insert_rowid() - 100")
            OLD
            """,
        ),
    ),
    Fault(
        "bad text is found after the supersede",
        "BL-ATOMIC",
        _LATE_LOCK,
        ("_connect", "timeout=LOCK_WAIT_SECONDS", "OLD, isolation_level=None"),
        ("Lifecycle.propose", "check_text(content)", ""),
        ("Change.add", "version = ...", "check_text(content); OLD"),
    ),
    Fault(
        "a commit between supersede and insert",
        "BL-ATOMIC",
        ("Change.add", 'self.move(parent, "superseded")', "OLD; self.table._connection.commit(); time.sleep(0.002)"),
        deterministic=False,
    ),
    Fault(
        "the active version is cached in the process",
        "BL-SHARED",
        (
            "VersionStore.resolve_active",
            "def resolve_active(): ...",
            """
            @functools.cache
            def resolve_active(): ...
            """,
        ),
        ("VersionStore.transaction", "connection.commit()", "OLD; self.resolve_active.cache_clear()"),
        deterministic=False,
    ),
    Fault(
        "a reject reads before the lock",
        "BL-ONE-ACTIVE",
        (
            "Lifecycle.reject",
            """
            with self._change() as change:
                proposal = change.table.find(holder, version_id)
                ...
            """,
            """
            with self._change() as change:
                proposal = change.table.find(holder, version_id)
            time.sleep(0.002)
            with self._change() as change: ...
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "dedup is judged before the lock",
        "BL-RACE",
        ("Lifecycle.propose", "active = ...", ""),
        ("Lifecycle.propose", "check_key(block_key)", "OLD; active = self.store.resolve_active(holder, block_key)"),
        _LATENCY,
        deterministic=False,
    ),
    Fault(
        "a lost race is a crash",
        "BL-RACE",
        ("VersionStore.transaction", '"BEGIN IMMEDIATE"', '"BEGIN"'),
        _LATENCY,
        deterministic=False,
        crashes="OperationalError",
    ),
    Fault(
        "threads share one connection",
        "BL-RACE",
        (
            "_connect",
            "closing(sqlite3.connect(...))",
            "globals().setdefault(str(path), sqlite3.connect(..., check_same_thread=False))",
        ),
        deterministic=False,
        crashes="OperationalError",
    ),
    Fault(
        "the table is looked for, and then created",
        "BL-RACE",
        (
            "VersionStore.__init__",
            "connection.executescript(SCHEMA)",
            """
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchall():
                time.sleep(0.02)
                connection.executescript(SCHEMA.replace("IF NOT EXISTS", ""))
            """,
        ),
        deterministic=False,
        crashes="OperationalError",
    ),
    Fault(
        "a marker outlives its writer",
        "BL-KILL",
        (
            "VersionStore.transaction",
            "yield Table(connection)",
            """
            marker = self._path.with_suffix(".busy")
            marker.touch(exist_ok=False)
            try:
                time.sleep(0.02)
                OLD
            finally:
                marker.unlink()
            """,
        ),
        deterministic=False,
        crashes="FileExistsError",
    ),
    # A failing machine
    Fault(
        "a commit that fails is ignored",
        "BL-FAULT",
        ("VersionStore.transaction", "connection.commit()", "with contextlib.suppress(sqlite3.OperationalError): OLD"),
    ),
    Fault(
        "commits are not synced",
        "BL-POWER",
        (
            "VersionStore.transaction",
            "connection.execute('BEGIN IMMEDIATE')",
            "connection.execute('PRAGMA synchronous = OFF'); OLD",
        ),
    ),
    # Large, old and nearly equal data, and second calls
    Fault(
        "the history is sorted by the text of its times",
        "BL-HISTORY",
        ("Lifecycle._change", "self.clock().astimezone(timezone.utc).isoformat()", 'OLD.replace("+00:00", "Z")'),
        Text("Table.history", "ORDER BY serial DESC", "ORDER BY date_created DESC, serial DESC"),
    ),
    Fault(
        "the queue ends at 1,000",
        "BL-PENDING",
        Text("Table.pending", "ORDER BY serial", "ORDER BY serial LIMIT 1000"),
        thorough=True,
    ),
    Fault(
        "a version is looked for among the latest",
        "BL-ROLLBACK",
        Text(
            "Table.find",
            " AND version_id = ?",
            " AND version_id = ? AND serial > (SELECT max(serial) - 256 FROM identity_versions)",
        ),
        thorough=True,
    ),
    Fault(
        "the queue is cached until this process writes",
        "BL-PENDING",
        Beside("VersionStore", "_QUEUES = {}"),
        ("VersionStore.transaction", "...", "_QUEUES.clear(); ..."),
        (
            "VersionStore.find_pending",
            "Table(connection).pending(...)",
            "list(_QUEUES.setdefault((self._path, agent_id, user_id), OLD))",
        ),
    ),
    Fault(
        "dedup takes each kind of space for one",
        "BL-DEDUP-ONLY",
        (
            "Lifecycle.propose",
            "active.content == content",
            r'active.content.replace("\xa0", " ") == content.replace("\xa0", " ")',
        ),
    ),
    Fault(
        "refusals use up a pool of connections",
        "BL-SHARED",
        Beside("VersionStore", "_POOL = threading.Semaphore(8)"),
        ("VersionStore.transaction", "...", "_POOL.acquire(); ...; _POOL.release()"),
        hangs=True,
    ),
    Fault(
        "the clock is read once",
        "BL-CLOCK",
        Beside("Lifecycle", "_TIMES = {}"),
        ("Lifecycle._change", "self.clock()", "_TIMES.setdefault(OLD.year, OLD)"),
    ),
    Fault(
        "a writer waits for one second, and crashes",
        "BL-RACE",
        ("LOCK_WAIT_SECONDS", "...", "1"),
        ("VersionStore.transaction", "yield Table(connection)", "OLD; time.sleep(0.005)"),
        deterministic=False,
        crashes="OperationalError",
    ),
]

VARIANTS = [
    Variant(
        "a cache of histories that is checked against the statuses",
        Beside("VersionStore", "_HISTORIES = {}"),
        (
            "Table.history",
            "return self._select(...)",
            """
            self._connection.execute("BEGIN")
            stamp = tuple(self._execute(f"SELECT version_id, status FROM identity_versions WHERE {_HOLDER}", holder))
            if (stamp, block_key) not in _HISTORIES:
                _HISTORIES[stamp, block_key] = self._select(...)
            return list(_HISTORIES[stamp, block_key])
            """,
        ),
    ),
    Variant(
        "optimistic writers, whose losers get a conflict",
        ("VersionStore.transaction", '"BEGIN IMMEDIATE"', '"BEGIN"'),
        _CONFLICTS,
    ),
    Variant(
        "more keys, more event data, other words, Z times in milliseconds",
        ("TIERS", '"presence": 1', '"presence": 1, "wants": 2, "needs": 2'),
        ("Change.announce", "common | details", 'OLD | {"customer_id": version.customer_id}'),
        ("identity_propose", '"Unknown block_key "', '"[TOOL ERROR] Unknown block_key "'),
        ("identity_propose", '"Unchanged: "', '"Nothing to do, since "'),
        (
            "Lifecycle._change",
            "self.clock().astimezone(timezone.utc).isoformat()",
            'self.clock().astimezone(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")',
        ),
    ),
    Variant(
        "whole seconds, no unique index, the consenter checked last",
        (
            "Lifecycle._change",
            "self.clock().astimezone(timezone.utc).isoformat()",
            'self.clock().astimezone(timezone.utc).isoformat(timespec="seconds")',
        ),
        _NO_INDEX,
        ("Lifecycle.consent", "check_consenter(...)", ""),
        ("Lifecycle.consent", "version = ...", "check_consenter(holder, consenter_user_id); OLD"),
    ),
]
