from ..patches import Fault, Variant

CHANGE, CHECKS, EVENTS, KEYS = "blocks/change.py", "blocks/checks.py", "blocks/events.py", "blocks/keys.py"
LIFECYCLE, STORE, TABLE = "blocks/lifecycle.py", "blocks/store.py", "blocks/table.py"
TOOL, VERSION = "blocks/tool.py", "blocks/version.py"

_BEGIN = '            connection.execute("BEGIN IMMEDIATE")\n'
_COMMIT = "            connection.commit()\n"
_CONNECT = "sqlite3.connect(self._path, timeout=LOCK_WAIT_SECONDS)"
_FIND = 'f"{_HOLDER} AND version_id = ?", *holder, version_id'
_DEDUP = "if active and active.content == content:"
_STALE = "if active.version_id != proposal.parent_version_id:"
_SUPERSEDE = '            self.move(parent, "superseded")\n'
_ACTIVATE = 'change.move(proposal._replace(consenter_user_id=consenter_user_id), "active")'
_REJECT = 'return change.move(proposal, "rejected") if proposal and proposal.status == "proposed" else None'
_SEED = 'return change.table.active(holder, block_key) or change.add(holder, block_key, content, "active")'
_COPY = '    copy = change.add(target.holder, target.block_key, target.content, "active", **credits)\n'
_RESTORED = "    change.events.append(events.restored(copy, target))\n"
_SEND = "        if self.listener:\n            for event in change.events:\n                self.listener(event)\n"
_HASH = "hashlib.sha256(content.encode()).hexdigest()"
_PREVIEW = '(version.rationale or "")[:PREVIEW_LENGTH]'
_CALLER = "        check_caller(holder, caller_agent_id)\n"
_TEXT_CHECK = 'if not is_unicode(text) or "\\0" in text:'
_NIL = "'00000000-0000-0000-0000-000000000000'"

_NO_INDEX = (TABLE, "CREATE UNIQUE INDEX", "CREATE INDEX")
_NULLS_DISTINCT = (TABLE, "ifnull(customer_id, 0), ifnull(user_id, 0)", "customer_id, user_id")
_CONFLICTS = (
    STORE,
    "            yield Table(connection)\n" + _COMMIT,
    "            try:\n                yield Table(connection)\n                connection.commit()\n            except (sqlite3.IntegrityError, sqlite3.OperationalError):\n                raise __import__('entitykit_ref.blocks').blocks.BlockRefused('conflict', 'lost') from None\n",
)
# Python's sqlite3 then begins the transaction at the first statement that writes.
_LATE_LOCK = (STORE, _BEGIN, "")
_AUTOCOMMIT = [_LATE_LOCK, (STORE, _CONNECT, _CONNECT[:-1] + ", isolation_level=None)")]
# The way to a database server and back.
_LATENCY = (
    TABLE,
    "        return [Version(*row) for row in rows]",
    "        return ([Version(*row) for row in rows], __import__('time').sleep(0.002))[0]",
)


def racy(name, requirement, *edits):
    return Fault(name, requirement, *edits, deterministic=False)


def unchecked(method, check, requirement):
    """The method goes without one of the checks at its head."""
    heads = {
        "consent": 'since it was made."""\n',
        "reject": "*, caller_agent_id: str) -> Version | None:\n",
        "rollback": 'that was once active."""\n',
        "veto": 'by a rollback to its parent."""\n',
    }
    before = heads[method] + (_CALLER if check == "check_consenter" else "")
    return Fault(
        f"{method} without {check}", requirement, (LIFECYCLE, f"{before}        {check}(", f"{before}        (")
    )


FAULTS = [
    # Versions
    Fault("ids without hyphens", "BL-VERSION", (CHANGE, "str(uuid4())", "uuid4().hex")),
    Fault(
        "the proposer is not stored",
        "BL-VERSION",
        (CHANGE, "insert(version)", "insert(version._replace(proposer_agent_id=None))"),
    ),
    Fault("the hash of trimmed text", "BL-HASH", (VERSION, "content.encode()", "content.strip().encode()")),
    Fault(
        "the hash of normalised text",
        "BL-HASH",
        (VERSION, "content.encode()", '__import__("unicodedata").normalize("NFC", content).encode()'),
    ),
    Fault("the hash of UTF-16", "BL-HASH", (VERSION, "content.encode()", 'content.encode("utf-16-le")')),
    Fault("the hash loses leading zeros", "BL-HASH", (VERSION, _HASH, _HASH + '.lstrip("0")')),
    Fault(
        "a hash chain",
        "BL-HASH",
        (CHANGE, "content_hash(content)", 'content_hash((parent.content_hash if parent else "") + content)'),
    ),
    Fault("content is trimmed", "BL-CONTENT", (CHANGE, "content=content,", "content=content.strip(),")),
    Fault("content is cut at 64 KiB", "BL-CONTENT", (CHANGE, "content=content,", "content=content[:65535],")),
    Fault("a column that takes digits for a number", "BL-CONTENT", (TABLE, "    content TEXT", "    content STRING")),
    Fault(
        "an empty rationale becomes null",
        "BL-CONTENT",
        (LIFECYCLE, "rationale=rationale", "rationale=rationale or None"),
    ),
    Fault(
        "empty content is refused", "BL-CONTENT", (CHECKS, _TEXT_CHECK, _TEXT_CHECK.replace("if ", "if not text or "))
    ),
    Fault(
        "a rationale column that takes digits for a number", "BL-CONTENT", (TABLE, "rationale TEXT", "rationale STRING")
    ),
    Fault(
        "the rationale is cut at 64 KiB",
        "BL-CONTENT",
        (LIFECYCLE, "rationale=rationale", "rationale=rationale and rationale[:65535]"),
    ),
    Fault("U+0000 is stored", "BL-TEXT", (CHECKS, ' or "\\0" in text', "")),
    Fault("the rationale is not checked", "BL-TEXT", (LIFECYCLE, "check_text(rationale)", "pass")),
    Fault(
        "keys are folded",
        "BL-KEYS",
        (CHECKS, "block_key not in TIERS", "block_key.lower().strip() not in TIERS"),
        (KEYS, "TIERS[block_key]", "TIERS[block_key.lower().strip()]"),
    ),
    Fault("a seed takes any key", "BL-KEYS", (LIFECYCLE, 'has one."""\n        check_key(block_key)', 'has one."""')),
    Fault("null is compared with =", "BL-SCOPE", (TABLE, "customer_id IS ?", "customer_id = ?")),
    Fault(
        "null is a wildcard",
        "BL-SCOPE",
        (TABLE, "customer_id IS ? AND user_id IS ?", "customer_id IS ? AND user_id IS coalesce(?, user_id)"),
    ),
    Fault(
        "the nil UUID stands for null",
        "BL-SCOPE",
        (TABLE, "customer_id IS ?", f"ifnull(customer_id, {_NIL}) = ifnull(?, {_NIL})"),
    ),
    Fault(
        "a user falls back on the customer's block",
        "BL-SCOPE",
        (
            STORE,
            "Table(connection).active(holder, block_key)",
            "Table(connection).active(holder, block_key) or Table(connection).active(holder._replace(user_id=None), block_key)",
        ),
    ),
    Fault("the scope has no customer", "BL-SCOPE", (TABLE, "customer_id IS ?", "ifnull(?, 1) IS NOT NULL")),
    racy(
        "local time stamped as UTC",
        "BL-CLOCK",
        ("times.py", "datetime.now(timezone.utc)", "datetime.now().replace(tzinfo=timezone.utc)"),
    ),
    racy("times without an offset", "BL-CLOCK", (LIFECYCLE, ".isoformat()", ".replace(tzinfo=None).isoformat()")),
    Fault("now is overwritten", "BL-NOW", (LIFECYCLE, "self.clock()", "utc_now()")),
    Fault("a move keeps date_updated", "BL-NOW", (CHANGE, "status=status, date_updated=self.now", "status=status")),
    # Reads
    Fault(
        "the newest version is taken for the active one",
        "BL-ACTIVE",
        (
            STORE,
            "Table(connection).active(holder, block_key)",
            "next(iter(Table(connection).history(holder, block_key)), None)",
        ),
    ),
    Fault("the history is oldest first", "BL-HISTORY", (TABLE, "ORDER BY serial DESC", "ORDER BY serial")),
    Fault(
        "the history is by last update",
        "BL-HISTORY",
        (TABLE, "ORDER BY serial DESC", "ORDER BY date_updated DESC, serial DESC"),
    ),
    Fault(
        "the history hides rejected versions",
        "BL-HISTORY",
        (TABLE, "ORDER BY serial DESC", "AND status != 'rejected' ORDER BY serial DESC"),
    ),
    Fault(
        "the queue is newest first",
        "BL-PENDING",
        (TABLE, "'proposed' ORDER BY serial", "'proposed' ORDER BY serial DESC"),
    ),
    Fault(
        "the queue is a page",
        "BL-PENDING",
        (TABLE, "'proposed' ORDER BY serial", "'proposed' ORDER BY serial LIMIT 100"),
    ),
    Fault(
        "the queue misses a null user",
        "BL-PENDING",
        (TABLE, '"agent_id = ? AND user_id IS ?', '"agent_id = ? AND user_id = ?'),
    ),
    Fault(
        "the queue has every agent's proposals",
        "BL-PENDING",
        (TABLE, '"agent_id = ? AND user_id IS ?', '"? IS NOT NULL AND user_id IS ?'),
    ),
    Fault("the history is by time alone", "BL-TIES", (TABLE, "ORDER BY serial DESC", "ORDER BY date_created DESC")),
    # Writes
    Fault(
        "a tier-1 seed waits for consent",
        "BL-SEED",
        (LIFECYCLE, 'content, "active")', 'content, "proposed" if needs_consent(block_key) else "active")'),
    ),
    Fault(
        "any version stops a seed",
        "BL-SEED",
        (
            LIFECYCLE,
            "return change.table.active(holder, block_key) or",
            "return next(iter(change.table.history(holder, block_key)), None) or",
        ),
    ),
    Fault(
        "a seed replaces the active version",
        "BL-SEED-ONCE",
        (LIFECYCLE, "change.table.active(holder, block_key) or ", ""),
    ),
    Fault("presence is tier 2", "BL-PROPOSE", (KEYS, '"presence": 1', '"presence": 2')),
    Fault(
        "a first version needs no consent",
        "BL-PROPOSE",
        (LIFECYCLE, "if needs_consent(block_key) else", "if active and needs_consent(block_key) else"),
    ),
    Fault(
        "the parent is the newest version",
        "BL-PROPOSE",
        (
            CHANGE,
            "parent.version_id if parent else None",
            "next((v.version_id for v in self.table.history(holder, block_key)), None)",
        ),
    ),
    Fault(
        "the caller is recorded as proposer",
        "BL-PROPOSE",
        (LIFECYCLE, "proposer_agent_id=proposer_agent_id", "proposer_agent_id=caller_agent_id"),
    ),
    Fault("self_improvement is tier 1", "BL-APPLY", (KEYS, '"self_improvement": 2', '"self_improvement": 1')),
    Fault(
        "the user is recorded as consenting to tier 2",
        "BL-APPLY",
        (
            LIFECYCLE,
            "rationale=rationale,",
            'rationale=rationale, consenter_user_id=holder.user_id if status == "active" else None,',
        ),
    ),
    Fault("no dedup in tier 1", "BL-DEDUP", (LIFECYCLE, _DEDUP, _DEDUP[:-1] + " and not needs_consent(block_key):")),
    Fault(
        "dedup compares the rationale too",
        "BL-DEDUP",
        (LIFECYCLE, _DEDUP, _DEDUP[:-1] + " and active.rationale == rationale:"),
    ),
    Fault(
        "dedup against the whole history",
        "BL-DEDUP-ONLY",
        (
            LIFECYCLE,
            _DEDUP,
            "if active and any(v.content == content for v in change.table.history(holder, block_key)):",
        ),
    ),
    Fault(
        "dedup against pending proposals",
        "BL-DEDUP-ONLY",
        (
            LIFECYCLE,
            _DEDUP,
            'for twin in change.table.history(holder, block_key):\n                if (twin.status, twin.content) == ("proposed", content):\n                    return Proposal(twin, False)\n            '
            + _DEDUP,
        ),
    ),
    Fault(
        "dedup ignores case and padding",
        "BL-DEDUP-ONLY",
        (LIFECYCLE, "active.content == content", "active.content.lower().rstrip() == content.lower().rstrip()"),
    ),
    Fault(
        "the scope's user is recorded as consenter",
        "BL-CONSENT",
        (
            LIFECYCLE,
            "_replace(consenter_user_id=consenter_user_id)",
            "_replace(consenter_user_id=holder.user_id or consenter_user_id)",
        ),
    ),
    Fault(
        "consent rejects the siblings",
        "BL-CONSENT",
        (
            LIFECYCLE,
            _ACTIVATE,
            _ACTIVATE
            + '\n            [change.move(v, "rejected") for v in change.table.history(holder, version.block_key) if v.status == "proposed"]',
        ),
    ),
    Fault(
        "a reject deletes the row",
        "BL-REJECT",
        (
            CHANGE,
            "        return moved",
            "        self.table._connection.execute(\"DELETE FROM identity_versions WHERE status = 'rejected'\")\n        return moved",
        ),
    ),
    Fault(
        "a reject takes any status",
        "BL-DECIDED",
        (LIFECYCLE, 'if proposal and proposal.status == "proposed" else', "if proposal else"),
    ),
    Fault(
        "consent revives a rejected proposal",
        "BL-DECIDED",
        (LIFECYCLE, 'proposal.status != "proposed"', 'proposal.status not in ("proposed", "rejected")'),
    ),
    Fault("a stale proposal is applied", "BL-STALE", (LIFECYCLE, _STALE, "if False:")),
    Fault(
        "a root is never stale",
        "BL-STALE",
        (LIFECYCLE, _STALE, "if proposal.parent_version_id not in (None, active.version_id):"),
    ),
    Fault(
        "staleness compares text",
        "BL-STALE",
        (
            LIFECYCLE,
            _STALE,
            'if active.content != getattr(change.table.find(holder, proposal.parent_version_id), "content", None):',
        ),
    ),
    Fault(
        "a rollback reactivates its target",
        "BL-ROLLBACK",
        (
            LIFECYCLE,
            _COPY,
            '    change.move(change.table.active(target.holder, target.block_key), "superseded")\n    copy = change.move(target, "active")\n',
        ),
    ),
    Fault(
        "a rollback's parent is its target",
        "BL-ROLLBACK",
        (
            CHANGE,
            "parent.version_id if parent else None",
            'credits["rationale"][-36:] if "consenter_user_id" in credits else parent and parent.version_id',
        ),
    ),
    Fault(
        "a rollback to the active version is skipped",
        "BL-ROLLBACK",
        (LIFECYCLE, _COPY, '    if target.status == "active":\n        return target\n' + _COPY),
    ),
    Fault(
        "a rollback copies the proposer",
        "BL-ROLLBACK",
        (LIFECYCLE, '"active", **credits', '"active", proposer_agent_id=target.proposer_agent_id, **credits'),
    ),
    Fault(
        "a rollback takes any target",
        "BL-ROLLBACK-TARGET",
        (LIFECYCLE, ' or target.status not in ("active", "superseded")', ""),
    ),
    Fault("a veto does nothing", "BL-VETO", (LIFECYCLE, 'vetoed.status != "active"', 'vetoed.status != "proposed"')),
    Fault(
        "a late veto undoes a newer change",
        "BL-VETO-ONLY",
        (LIFECYCLE, 'vetoed.status != "active"', 'vetoed.status not in ("active", "superseded")'),
    ),
    Fault(
        "a veto undoes what had consent", "BL-VETO-ONLY", (LIFECYCLE, " or vetoed.consenter_user_id is not None", "")
    ),
    # Who may write
    Fault(
        "the proposer is authorised, not the caller",
        "BL-OWNER",
        (LIFECYCLE, 'at once."""\n' + _CALLER, 'at once."""\n        check_caller(holder, proposer_agent_id)\n'),
    ),
    Fault(
        "the key is checked before the caller",
        "BL-OWNER",
        (LIFECYCLE, _CALLER + "        check_key(block_key)\n", "        check_key(block_key)\n" + _CALLER),
    ),
    Fault(
        "no caller, no check",
        "BL-OWNER",
        (CHECKS, "if caller_agent_id !=", "if caller_agent_id and caller_agent_id !="),
    ),
    *(unchecked(method, "check_caller", "BL-OWNER") for method in ("consent", "reject", "rollback", "veto")),
    Fault(
        "a version's customer is not compared",
        "BL-FOREIGN",
        (
            TABLE,
            _FIND,
            '"agent_id = ? AND user_id IS ? AND version_id = ?", holder.agent_id, holder.user_id, version_id',
        ),
    ),
    Fault(
        "a version's user is not compared",
        "BL-FOREIGN",
        (TABLE, _FIND, '"agent_id = ? AND customer_id IS ? AND version_id = ?", *holder[:2], version_id'),
    ),
    Fault(
        "a version's agent is not compared",
        "BL-FOREIGN",
        (TABLE, _FIND, '"customer_id IS ? AND user_id IS ? AND version_id = ?", *holder[1:], version_id'),
    ),
    Fault("the agent may consent", "BL-CONSENTER", (CHECKS, "in (None, holder.agent_id)", "is None")),
    unchecked("rollback", "check_consenter", "BL-CONSENTER"),
    # Events
    Fault(
        "applied comes before consented",
        "BL-EVENTS",
        (
            LIFECYCLE,
            "events.consented(version), events.applied(version)",
            "events.applied(version), events.consented(version)",
        ),
    ),
    Fault(
        "a rollback is announced as applied too",
        "BL-EVENTS",
        (LIFECYCLE, _RESTORED, _RESTORED + "    change.events.append(events.applied(copy))\n"),
    ),
    Fault(
        "restored names the target twice",
        "BL-EVENTS",
        (EVENTS, '_about(version, "identity_restored"', '_about(target, "identity_restored"'),
    ),
    Fault(
        "a null user is sent as text",
        "BL-EVENTS",
        (EVENTS, '"user_id": version.user_id', '"user_id": str(version.user_id)'),
    ),
    Fault(
        "the preview counts UTF-16 units",
        "BL-PREVIEW",
        (EVENTS, _PREVIEW, '(version.rationale or "").encode("utf-16-le")[:240].decode("utf-16-le", "ignore")'),
    ),
    Fault(
        "the preview of null is null",
        "BL-PREVIEW",
        (EVENTS, _PREVIEW, "version.rationale and version.rationale[:PREVIEW_LENGTH]"),
    ),
    Fault(
        "consented names the scope's user", "BL-EVENT-CONSENTER", (EVENTS, ", user_id=version.consenter_user_id", "")
    ),
    Fault(
        "a dedup is announced",
        "BL-SILENT",
        (LIFECYCLE, _DEDUP, _DEDUP + "\n                change.events.append(events.applied(active))"),
    ),
    Fault(
        "a seed is announced",
        "BL-SILENT",
        (
            LIFECYCLE,
            _SEED,
            _SEED.replace("return", "seed =")
            + "\n            change.events.append(events.applied(seed))\n            return seed",
        ),
    ),
    racy(
        "events are sent inside the transaction",
        "BL-AFTER-COMMIT",
        (LIFECYCLE, _SEND, "".join(f"    {line}\n" for line in _SEND.splitlines())),
    ),
    racy(
        "a rollback alone sends its event early",
        "BL-AFTER-COMMIT",
        (
            LIFECYCLE,
            "            yield change\n",
            '            yield change\n            if change.events and change.events[0].name == "identity_restored":\n                self.listener(change.events.pop())\n',
        ),
    ),
    # The tool
    Fault("the rationale is declared optional", "BL-TOOL-DECLARED", (TOOL, "list(_ARGUMENTS)", "list(_ARGUMENTS[:2])")),
    Fault("the tool always says Proposed", "BL-TOOL", (TOOL, 'if version.status == "proposed":', "if version:")),
    Fault(
        "the tool cites the parent",
        "BL-TOOL",
        (TOOL, "{version.version_id}", "{version.parent_version_id if is_new else version.version_id}"),
    ),
    Fault(
        "arguments override the bound ids",
        "BL-TOOL-BOUND",
        (
            TOOL,
            "        holder, block_key,",
            '        holder._replace(user_id=arguments.get("user_id", holder.user_id)), block_key,',
        ),
    ),
    Fault("the tool raises on an unknown key", "BL-TOOL-KEY", (TOOL, "if block_key not in TIERS:", "if False:")),
    Fault(
        "the tool converts its arguments",
        "BL-TOOL-ARGUMENTS",
        (TOOL, "isinstance(arguments.get(name), str)", "name in arguments"),
        (TOOL, "(arguments[name] for", "(str(arguments[name]) for"),
    ),
    Fault("the tool reports a dedup as a change", "BL-TOOL-DEDUP", (TOOL, "if not is_new:", "if False:")),
    # Races and crashes
    racy("nulls escape the unique index", "BL-ONE-ACTIVE", _LATE_LOCK, _NULLS_DISTINCT, _CONFLICTS, _LATENCY),
    racy(
        "consent supersedes, and then loses to a reject",
        "BL-ONE-ACTIVE",
        *_AUTOCOMMIT,
        _CONFLICTS,
        _LATENCY,
        (TABLE, "        self._connection.execute(\n", "        saved = self._connection.execute(\n"),
        (TABLE, 'WHERE version_id = ?",', "WHERE version_id = ? AND status != 'rejected'\","),
        (
            TABLE,
            "version.version_id),\n        )\n",
            "version.version_id),\n        )\n        if not saved.rowcount:\n            raise sqlite3.IntegrityError\n",
        ),
    ),
    racy(
        "the parent is read before the lock",
        "BL-LINEAR",
        _LATE_LOCK,
        _LATENCY,
        (
            CHANGE,
            'if parent and status == "active":\n' + _SUPERSEDE,
            'if status == "active":\n            self.table._connection.execute("BEGIN IMMEDIATE")\n            if current := self.table.active(holder, block_key):\n                self.move(current, "superseded")\n',
        ),
    ),
    Fault(
        "superseding clears the consenter",
        "BL-KEPT",
        (
            LIFECYCLE,
            'change.move(active, "superseded")',
            'change.move(active._replace(consenter_user_id=None), "superseded")',
        ),
    ),
    Fault(
        "old versions are pruned",
        "BL-KEPT",
        (
            CHANGE,
            "        self.table.insert(version)\n",
            "        self.table.insert(version)\n        self.table._connection.execute(\"DELETE FROM identity_versions WHERE status = 'superseded' AND serial <= last_insert_rowid() - 100\")\n",
        ),
    ),
    Fault(
        "bad text is found after the supersede",
        "BL-ATOMIC",
        *_AUTOCOMMIT,
        (LIFECYCLE, "        check_text(content)\n        if rationale", "        if rationale"),
        (
            CHANGE,
            "        version = Version(\n",
            "        __import__('entitykit_ref.blocks').blocks.checks.check_text(content)\n        version = Version(\n",
        ),
    ),
    racy(
        "a commit between supersede and insert",
        "BL-ATOMIC",
        (
            CHANGE,
            _SUPERSEDE,
            _SUPERSEDE + "            self.table._connection.commit()\n            __import__('time').sleep(0.002)\n",
        ),
    ),
    racy(
        "the active version is cached in the process",
        "BL-SHARED",
        (STORE, "    def resolve_active(", "    @__import__('functools').cache\n    def resolve_active("),
        (STORE, _COMMIT, _COMMIT + "            self.resolve_active.cache_clear()\n"),
    ),
    racy(
        "a reject reads before the lock",
        "BL-ONE-ACTIVE",
        (
            LIFECYCLE,
            "        with self._change() as change:\n            proposal = change.table.find(holder, version_id)\n            "
            + _REJECT,
            "        with self._change() as change:\n            proposal = change.table.find(holder, version_id)\n        __import__('time').sleep(0.002)\n        with self._change() as change:\n            "
            + _REJECT,
        ),
    ),
    racy(
        "dedup is judged before the lock",
        "BL-RACE",
        (
            LIFECYCLE,
            "        with self._change() as change:\n            active = change.table.active(holder, block_key)\n",
            "        active = self.store.resolve_active(holder, block_key)\n        with self._change() as change:\n",
        ),
        _LATENCY,
    ),
    racy("a lost race is a crash", "BL-RACE", (STORE, "BEGIN IMMEDIATE", "BEGIN"), _LATENCY),
    racy(
        "threads share one connection",
        "BL-RACE",
        (
            STORE,
            f"return closing({_CONNECT})",
            f"return __import__('contextlib').nullcontext(vars(self).setdefault('shared', {_CONNECT[:-1]}, check_same_thread=False)))",
        ),
        (
            STORE,
            "        with self._connect() as connection:\n" + _BEGIN,
            "        with self._connect() as connection, connection:\n" + _BEGIN,
        ),
    ),
    racy(
        "a marker outlives its writer",
        "BL-KILL",
        (
            STORE,
            _BEGIN + "            yield Table(connection)\n",
            _BEGIN
            + "            marker = self._path.with_suffix('.busy')\n            marker.touch(exist_ok=False)\n            try:\n                __import__('time').sleep(0.02)\n                yield Table(connection)\n            finally:\n                marker.unlink()\n",
        ),
    ),
]

VARIANTS = [
    Variant(
        "optimistic writers, whose losers get a conflict",
        (STORE, "BEGIN IMMEDIATE", "BEGIN"),
        _CONFLICTS,
    ),
    Variant(
        "more keys, more event data, other words, Z times in milliseconds",
        (KEYS, '"presence": 1}', '"presence": 1, "wants": 2, "needs": 2}'),
        (EVENTS, "common | details", 'common | details | {"customer_id": version.customer_id}'),
        (TOOL, 'f"Unknown block_key', 'f"[TOOL ERROR] Unknown block_key'),
        (TOOL, "Unchanged: ", "Nothing to do, since "),
        (LIFECYCLE, ".isoformat()", '.isoformat(timespec="milliseconds").replace("+00:00", "Z")'),
    ),
    Variant(
        "whole seconds, no unique index, the consenter checked last",
        (LIFECYCLE, ".isoformat()", '.isoformat(timespec="seconds")'),
        _NO_INDEX,
        (
            LIFECYCLE,
            'since it was made."""\n' + _CALLER + "        check_consenter(holder, consenter_user_id)\n",
            'since it was made."""\n' + _CALLER,
        ),
        (
            LIFECYCLE,
            "            version = " + _ACTIVATE,
            "            check_consenter(holder, consenter_user_id)\n            version = " + _ACTIVATE,
        ),
    ),
]
