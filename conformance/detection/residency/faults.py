from ..patches import Beside, Fault, Variant

# One fault of each kind that shipped model servers have had. The cases on the real clock must catch these too.
SHIPPED = [
    Fault(
        "the idle time runs from a call's start",
        "RES-USE",
        (
            "IdleEngine._count_call",
            "copy.idle_since = copy.last_used_at = self._clock()",
            """
            copy.last_used_at = self._clock()
            copy.idle_since = copy.last_used_at if copy.calls else copy.idle_since
            """,
        ),
    ),
    Fault(
        "the watchdog unloads in the middle of an answer",
        "RES-BUSY",
        ("IdleEngine._deadline", "copy.calls", ""),
        ("IdleEngine.status", "self._deadline(pair)", "None if copy.calls else OLD"),
    ),
    Fault(
        "a listing counts as use",
        "RES-NOT-USE",
        (
            "IdleEngine.status",
            "copy, owners = ...",
            """
            OLD
            if pair in self._copies:
                self._copies[pair].idle_since = self._clock()
            """,
        ),
    ),
    Fault(
        "a new model evicts the oldest, locked or not",
        "RES-LOCKED-STAYS",
        (
            "IdleEngine._load",
            "if pair in self._copies: return False",
            """
            OLD
            if len(self._copies) >= 3:
                self._unload(next(iter(self._copies)))
            """,
        ),
    ),
    Fault(
        "a model is forgotten, not freed",
        "RES-FREED",
        ("IdleEngine._unload", "self._copies[pair].model.unload()", "pass"),
    ),
    Fault(
        "a model is forgotten before it is freed",
        "RES-ONE-COPY",
        ("IdleEngine.sweep", "self._turn(pair)", "self._sweeping"),
        ("IdleEngine.__init__", "self._clock = clock", "OLD; self._sweeping = threading.Lock()"),
        ("IdleEngine._unload", "self._copies[pair].model", "self._copies.pop(pair).model"),
        ("IdleEngine._unload", "del self._copies[pair]", "pass"),
        deterministic=False,
    ),
    Fault(
        "after a reload, the other waiters are never woken",
        "RES-NO-HANG",
        ("IdleEngine._turn", "self._changed.notify_all()", "if pair not in self._copies: self._changed.notify()"),
        ("IdleEngine._count_call", "self._changed.notify_all()", ""),
        deterministic=False,
    ),
]

FAULTS = [
    *SHIPPED,
    Fault(
        "loaded_new is always true",
        "RES-LOAD",
        ("Relay.load_model_residency", '"loaded_new": loaded_new', '"loaded_new": True'),
    ),
    Fault(
        "pin locks",
        "RES-LOAD",
        (
            "Relay.load_model_residency",
            "self._engine.load(pair, options)",
            'self._engine.load(pair, options, self._owner if options.get("pin") else None)',
        ),
    ),
    Fault(
        "a failed load is remembered",
        "RES-LOAD-FAILED",
        ("IdleEngine._load", "raise ... from error", "self._backends = {**self._backends, pair.provider: None}; OLD"),
    ),
    Fault(
        "the cause of a failed load is lost",
        "RES-LOAD-FAILED",
        ("IdleEngine._load", 'f"Provider model load failed: {error}"', 'f"Provider model load failed"'),
    ),
    Fault("the provider keeps its case", "RES-KEY", ("pair_of", "trim(provider).lower()", "trim(provider)")),
    Fault("the model loses its case", "RES-KEY", ("pair_of", "trim(model)", "trim(model).lower()")),
    Fault("only ASCII spaces are trimmed", "RES-KEY", ("pair_of", "trim(model)", r'model.strip(" \t\r\n")')),
    Fault(
        "an id's prefix is not checked", "RES-SELECT", ("select", "... and runtime_id.startswith(_ID_PREFIX)", "...")
    ),
    Fault(
        "the client keeps a handle to the model",
        "RES-CALL",
        ("Relay.generate", "loaded.generate", 'vars(self).setdefault("handles", {}).setdefault(pair, loaded).generate'),
    ),
    Fault(
        "unloading what is not there fails",
        "RES-UNLOAD",
        ("Relay.unload_model_residency", '"ok": True', '"ok": unloaded'),
    ),
    Fault("a failed unload is reported as done", "RES-FREED", ("IdleEngine._unload", "raise ... from error", "pass")),
    Fault(
        "the memory is freed in the background",
        "RES-FREED",
        ("IdleEngine._unload", "self._copies[pair].model.unload", "threading.Thread(target=OLD, daemon=True).start"),
        deterministic=False,
    ),
    Fault(
        "rows sorted as UTF-16",
        "RES-LIST",
        ("Relay.list_model_residency", 'attrgetter("runtime_id")', 'lambda pair: pair.runtime_id.encode("utf-16-be")'),
    ),
    Fault(
        "the model filter matches a prefix",
        "RES-LIST",
        (
            "Relay.list_model_residency",
            "pair == pair_of(...)",
            'provider in (None, pair.provider) and pair.model.startswith(model or "")',
        ),
    ),
    Fault(
        "null idle fields on other rows",
        "RES-IDLE-FIELDS",
        (
            "IdleEngine.status",
            "return status",
            'return dict.fromkeys(["idle_unload_s", "last_used_at", "idle_unload_at"]) | status',
        ),
    ),
    Fault(
        "idle_unload_s is null on a locked row",
        "RES-IDLE-FIELDS",
        ("IdleEngine.status", "self.idle_unload_s", "None if owners else OLD"),
    ),
    Fault(
        "last_used_at in milliseconds",
        "RES-LAST-USED",
        ("IdleEngine.status", "copy.last_used_at", "OLD and OLD * 1000"),
    ),
    Fault(
        "last_used_at is null while off",
        "RES-LAST-USED",
        ("IdleEngine.status", "copy.last_used_at", "self.idle_unload_s and OLD"),
    ),
    Fault(
        "a failed call is never counted down",
        "RES-IN-USE",
        (
            "IdleEngine.use",
            """
            try:
                yield copy.model
            finally: ...
            """,
            """
            try:
                yield copy.model
            except KeyError:
                raise
            else: ...
            """,
        ),
    ),
    Fault(
        "a locked row has a deadline",
        "RES-DEADLINE",
        (
            "IdleEngine.status",
            "self._deadline(pair)",
            "None if copy.calls else self.idle_unload_s and copy.idle_since + self.idle_unload_s",
        ),
    ),
    Fault(
        "equal labels are not merged",
        "RES-LOCKED-BY",
        ("IdleEngine.status", "{owner.label for owner in owners}", "(owner.label for owner in owners)"),
    ),
    Fault(
        "locked tells of anyone's lock",
        "RES-LOCKED-BY",
        ("IdleEngine.status", '"locked": owner in owners', '"locked": bool(owners)'),
    ),
    Fault(
        "others' locks hide the idle fields",
        "RES-SHARED",
        ("IdleEngine.status", "self.in_process(pair)", "OLD and (owner in owners or not owners)"),
    ),
    Fault("five minutes by default", "RES-DEFAULT", ("DEFAULT_IDLE_UNLOAD_S", "...", "300.0")),
    Fault("whole seconds", "RES-SETTING", ("IdleEngine.set_idle_unload", "float(seconds)", "int(seconds) or 1")),
    Fault("capped at a week", "RES-SETTING", ("IdleEngine.set_idle_unload", "float(seconds)", "min(seconds, 604800)")),
    Fault(
        "0 unloads at once",
        "RES-OFF",
        (
            "IdleEngine.set_idle_unload",
            "float(seconds) if seconds else None",
            "None if seconds is None else float(seconds) or 1e-09",
        ),
    ),
    Fault(
        "null restores the default",
        "RES-OFF",
        (
            "IdleEngine.set_idle_unload",
            "float(seconds) if seconds else None",
            "DEFAULT_IDLE_UNLOAD_S if seconds is None else float(seconds) or None",
        ),
    ),
    Fault(
        "-1 means never",
        "RES-REFUSED",
        ("IdleEngine.set_idle_unload", "...", "seconds = None if seconds == -1 else seconds; ..."),
    ),
    Fault(
        "anything false turns it off", "RES-REFUSED", ("IdleEngine.set_idle_unload", "seconds is not None", "seconds")
    ),
    Fault(
        "a refusal echoes the bad value",
        "RES-REFUSED",
        ("Relay.set_model_idle_unload", '{"idle_unload_s": self._engine.idle_unload_s}', '{"idle_unload_s": seconds}'),
    ),
    Fault(
        "true is one second",
        "RES-NOT-A-NUMBER",
        ("IdleEngine.set_idle_unload", "is_number(seconds)", "isinstance(seconds, (int, float))"),
    ),
    Fault(
        "digits are converted",
        "RES-NOT-A-NUMBER",
        (
            "IdleEngine.set_idle_unload",
            "...",
            """
            seconds = int(seconds) if isinstance(seconds, str) and seconds.isdigit() else seconds
            ...
            """,
        ),
    ),
    Fault(
        "a huge integer overflows",
        "RES-FINITE",
        ("IdleEngine.set_idle_unload", "0 <= seconds <= sys.float_info.max", "0 <= seconds"),
        crashes="OverflowError",
    ),
    Fault(
        "each client copies the setting",
        "RES-ONE-SETTING",
        ("Relay.__init__", "self._owner = Owner(label)", "OLD; self._owner.setting = engine.idle_unload_s"),
        (
            "Relay.set_model_idle_unload",
            "self._engine.set_idle_unload(seconds)",
            "OLD; self._owner.setting = self._engine.idle_unload_s",
        ),
        ("IdleEngine.status", "self.idle_unload_s", "owner.setting"),
    ),
    Fault(
        "a model that was never called never goes",
        "RES-IDLE",
        (
            "IdleEngine._is_due",
            "deadline is not None and self._clock() >= deadline",
            "OLD and self._copies[pair].last_used_at is not None",
        ),
    ),
    Fault(
        "one idle time for all models",
        "RES-IDLE",
        ("IdleEngine._deadline", "copy.idle_since", "max((each.idle_since for each in self._copies.values()))"),
    ),
    Fault(
        "the idle time runs from a load's start",
        "RES-IDLE",
        ("IdleEngine._load", "if pair in self._copies: return False", "OLD; started = self._clock()"),
        ("IdleEngine._load", "idle_since=self._clock()", "idle_since=started"),
        deterministic=False,
    ),
    Fault(
        "a failed call is no use",
        "RES-USE",
        (
            "IdleEngine._count_call",
            "copy.idle_since = copy.last_used_at = self._clock()",
            "if not sys.exc_info()[0]: OLD",
        ),
    ),
    Fault(
        "busy is a flag, not a count",
        "RES-BUSY",
        ("IdleEngine.use", "copy.calls.remove", "lambda caller: copy.calls.clear()"),
        deterministic=False,
    ),
    Fault(
        "the sweep trusts its first look",
        "RES-BUSY",
        ("IdleEngine.sweep", "filter(self._is_due, self.pairs())", "list(OLD)"),
        ("IdleEngine.sweep", "self._is_due(pair)", "pair in self._copies"),
        deterministic=False,
    ),
    Fault(
        "a listing loads the model that it asks about",
        "RES-NOT-USE",
        (
            "Relay.list_model_residency",
            "...",
            """
            if provider and model:
                self.load_model_residency(provider=provider, model=model)
            ...
            """,
        ),
    ),
    Fault(
        "a redundant load counts as use",
        "RES-NOT-USE",
        (
            "IdleEngine.load",
            "loaded_new = ...",
            """
            OLD
            if pair in self._copies:
                self._copies[pair].idle_since = self._clock()
            """,
        ),
    ),
    Fault(
        "an unlock restarts the idle time",
        "RES-NOT-USE",
        (
            "IdleEngine.unlock",
            "self._locks.get(owner, set()).discard(pair)",
            """
            OLD
            if pair in self._copies:
                self._copies[pair].idle_since = self._clock()
            """,
        ),
    ),
    Fault(
        "a new setting restarts every idle time",
        "RES-CHANGE",
        (
            "IdleEngine.set_idle_unload",
            "self.idle_unload_s = ...",
            """
            OLD
            for copy in self._copies.values():
                copy.idle_since = self._clock()
            """,
        ),
    ),
    Fault(
        "a model keeps the setting that it was loaded under",
        "RES-CHANGE",
        (
            "IdleEngine._load",
            "self._copies[pair] = ...",
            "OLD; self._copies[pair].window = self.idle_unload_s or DEFAULT_IDLE_UNLOAD_S",
        ),
        ("IdleEngine._deadline", "copy.idle_since + self.idle_unload_s", "copy.idle_since + copy.window"),
    ),
    Fault(
        "a reloaded model keeps its old idle time",
        "RES-RELOAD",
        ("IdleEngine._load", "self._clock()", 'vars(self).setdefault("seen", {}).setdefault(pair, OLD)'),
    ),
    Fault(
        "sweeps only when asked, and in the setter",
        "RES-SWEEPER",
        ("IdleEngine.__init__", "self.sweep", "lambda: None"),
        ("IdleEngine.set_idle_unload", "...", "...; self.sweep()"),
        deterministic=False,
    ),
    Fault(
        "the background sweeper has a rule of its own, which forgets locks",
        "RES-LOCKED-STAYS",
        ("IdleEngine.__init__", "self.sweep", "self._reap"),
        (
            "IdleEngine",
            "...",
            """
            ...
            def _reap(self):
                for pair, copy in list(self._copies.items()):
                    if self.idle_unload_s and (not copy.calls) and (self._clock() >= copy.idle_since + self.idle_unload_s):
                        self.unload(pair, Owner(""), force=True)
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "the sweeper sleeps on through a new setting",
        "RES-SWEEPER",
        ("Sweeper._run", "self._woken.wait", "threading.Event().wait"),
        deterministic=False,
    ),
    Fault("one error ends the sweep", "RES-SWEEP-ERROR", ("IdleEngine.sweep", "_log.exception(...)", "return")),
    Fault(
        "a model whose unload failed is forgotten",
        "RES-RETRY",
        ("IdleEngine._unload", "raise ... from error", "del self._copies[pair]; OLD"),
    ),
    Fault("external models idle out", "RES-EXTERNAL", ("IdleEngine._deadline", "self.in_process(pair)", "")),
    Fault("pinned is never set", "RES-LOCK", ("IdleEngine.status", '"pinned": owner in owners', '"pinned": False')),
    Fault(
        "a lock loads",
        "RES-LOCK-ABSENT",
        (
            "IdleEngine.lock",
            "with self._turn(pair): ...",
            """
            with self._turn(pair):
                self._load(pair, {})
                ...
            """,
        ),
    ),
    Fault(
        "locks are counted",
        "RES-UNLOCK",
        (
            "IdleEngine._add_lock",
            "self._locks.setdefault(owner, set()).add(pair)",
            'OLD; vars(owner).setdefault("taken", []).append(pair)',
        ),
        (
            "IdleEngine.unlock",
            "self._locks.get(owner, set()).discard(pair)",
            """
            if pair in (taken := vars(owner).get("taken", [])):
                taken.remove(pair)
            if pair not in taken:
                OLD
            """,
        ),
    ),
    Fault(
        "an unlock unloads",
        "RES-UNLOCK",
        (
            "Relay.unlock_model_residency",
            "self._engine.unlock(pair, self._owner)",
            "OLD; self.unload_model_residency(**pair._asdict())",
        ),
    ),
    Fault(
        "the sweep ignores locks",
        "RES-LOCKED-STAYS",
        ("IdleEngine._deadline", "self._owners(pair)", ""),
        ("IdleEngine.status", "self._deadline(pair)", "None if owners else OLD"),
    ),
    Fault(
        "a second load drops the lock",
        "RES-LOCKED-STAYS",
        ("Relay.load_model_residency", "answer = ...", "self._engine.unlock(pair, self._owner); OLD"),
    ),
    Fault(
        "an unlock ends everyone's lock",
        "RES-OWNERS",
        (
            "IdleEngine.unlock",
            "self._locks.get(owner, set()).discard(pair)",
            "for pairs in self._locks.values(): pairs.discard(pair)",
        ),
    ),
    Fault("locks are keyed by label", "RES-OWNERS", ("Owner", "dataclass(eq=False)", "dataclass(frozen=True)")),
    Fault(
        "a closed client's locks stay",
        "RES-CLOSE",
        ("Relay.close", "...", 'vars(self._engine).setdefault("closed", []).append(self)'),
    ),
    Fault(
        "an unload heeds only the caller's lock",
        "RES-LOCKED-UNLOAD",
        ("IdleEngine.unload", "self._owners(pair)", "OLD & {owner}"),
    ),
    Fault(
        "the caller's lock is looked at first",
        "RES-LOCKED-UNLOAD",
        ("Relay._kept_by", "not others", "self._owner in owners"),
    ),
    Fault("force leaves the caller's lock", "RES-FORCE", ("IdleEngine.unload", "self.unlock(pair, owner)", "")),
    Fault(
        "force ends everyone's lock",
        "RES-FORCE",
        ("IdleEngine.unload", "self.unlock(pair, owner)", "for owner in self._owners(pair): OLD"),
    ),
    Fault(
        "force unlocks before it unloads",
        "RES-FORCE",
        (
            "Relay.unload_model_residency",
            "if not (pair := select(...)): ...",
            """
            OLD
            if force:
                self._engine.unlock(pair, self._owner)
            """,
        ),
    ),
    Fault(
        "a lock does not wait for an unload",
        "RES-LOCK-RACE",
        ("IdleEngine.lock", "self._turn(pair)", "self._changed"),
        deterministic=False,
    ),
    Fault(
        "a list only adds locks", "RES-SET-EXACT", ("Relay.set_model_residency_locks", "results = ...", "results = []")
    ),
    Fault(
        "an empty list changes nothing",
        "RES-SET-EXACT",
        ("Relay.set_model_residency_locks", "held - wanted", "OLD if wanted else ()"),
    ),
    Fault(
        "the unlocked come last",
        "RES-SET-ANSWER",
        (
            "Relay.set_model_residency_locks",
            "results = [self._let_go(pair) for pair in sorted(held - wanted)]; results += ...",
            "results = ...; results += [self._let_go(pair) for pair in sorted(held - wanted)]",
        ),
    ),
    Fault("kept is called locked", "RES-SET-ANSWER", ("Relay._keep", '"kept" if was_locked else "locked"', '"locked"')),
    Fault(
        "ok despite a failed pair",
        "RES-SET-FAILED",
        ("Relay.set_model_residency_locks", '"ok": all(...)', '"ok": True'),
    ),
    Fault(
        "the answer repeats the list, not the real locks",
        "RES-SET-FAILED",
        ("Relay.set_model_residency_locks", "sorted(self._engine.locks(self._owner))", "sorted(wanted)"),
    ),
    Fault(
        "a failed load ends the list",
        "RES-SET-FAILED",
        ("Relay._keep", 'return _outcome(pair, "load_failed", str(error))', "raise"),
    ),
    Fault(
        "bad entries are skipped",
        "RES-SET-INVALID",
        ("_parse_lock", "raise ...", "return None"),
        ("parse_locks", "{_parse_lock(entry) for entry in locks or ()}", "OLD - {None}"),
    ),
    Fault(
        "kept without looking",
        "RES-SET-RELOAD",
        (
            "Relay._keep",
            "...",
            """
            if was_locked:
                return _outcome(pair, "kept")
            ...
            """,
        ),
    ),
    Fault(
        "a TTL of 0 is not given", "RES-TTL-LISTED", ("Relay._unapplied_ttl", "name in options", "options.get(name)")
    ),
    Fault("options are not looked into", "RES-TTL-LISTED", ("Relay.load_model_residency", "options or {}", "{}")),
    Fault(
        "reported only on a real load",
        "RES-TTL-LISTED",
        ("Relay._unapplied_ttl", "not names", "not names or (in_process and not loaded_new)"),
    ),
    Fault("minutes with every digit", "RES-TTL-MINUTES", ("Relay._unapplied_ttl", 'f"g"', 'f".15g"')),
    Fault("whole minutes", "RES-TTL-MINUTES", ("Relay._unapplied_ttl", 'f"g"', 'f".0f"')),
    Fault(
        "ttl_s is applied after all",
        "RES-TTL-IGNORED",
        ("IdleEngine._load", "self._copies[pair] = ...", 'OLD; self._copies[pair].ttl = options.get("ttl_s")'),
        ("IdleEngine._deadline", "copy.idle_since + ...", "copy.idle_since + (copy.ttl or ...)"),
    ),
    Fault(
        "every provider is warned about",
        "RES-TTL-EXTERNAL",
        ("Relay._unapplied_ttl", "self._engine.in_process(pair)", "True"),
    ),
    Fault(
        "a call on an overdue model loads a fresh copy",
        "RES-ONE-COPY",
        ("IdleEngine._load", "pair in self._copies", "OLD and (not self._is_due(pair))"),
        deterministic=False,
    ),
    Fault(
        "loads do not wait for each other",
        "RES-ONE-COPY",
        ("IdleEngine.load", "with self._turn(pair): ...", "if True: ..."),
        deterministic=False,
    ),
    Fault(
        "a call during an unload is refused",
        "RES-WAIT",
        (
            "IdleEngine.use",
            "...",
            """
            if pair in self._turns and self._is_due(pair):
                raise LoadFailed("stopping")
            ...
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "a call does not wait for an unload",
        "RES-WAIT",
        ("IdleEngine.use", "self._turn(pair)", "self._changed if pair in self._copies else OLD"),
        deterministic=False,
    ),
    Fault(
        "an explicit unload does not shut calls out",
        "RES-UNLOAD-RACE",
        ("IdleEngine.unload", "with self._turn(pair): ...", "if True: ..."),
        deterministic=False,
    ),
    Fault(
        "a failed load keeps its turn",
        "RES-NO-HANG",
        (
            "IdleEngine._turn",
            """
            try:
                yield
            finally: ...
            """,
            """
            try:
                yield
            except LoadFailed:
                raise
            else: ...
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "the first call wins",
        "RES-REPLAY",
        ("Host._set", "self._record[method] = [params]", "self._record.setdefault(method, [params])"),
    ),
    Fault(
        "one record for both setters",
        "RES-REPLAY",
        (
            "Host._set",
            "self._record[method] = [params]",
            "self._record = {**({} if self._client else self._record), method: [params]}",
        ),
    ),
    Fault(
        "null and empty are not recorded",
        "RES-REPLAY",
        ("Host._set", '"error" not in answer', "OLD and any(params.values())"),
    ),
    Fault(
        "the record is used up",
        "RES-REPLAY",
        ("Host.start", "self._client = client", "self._client, self._record = (client, {})"),
    ),
    Fault(
        "the client's locks are replayed, not the list",
        "RES-REPLAY-ONLY",
        (
            "Host.stop",
            "client.close()",
            """
            self._record["set_model_residency_locks"] = [{"locks": list(client._engine.locks(client._owner))}]
            OLD
            """,
        ),
    ),
    Fault("a refused value is recorded", "RES-REPLAY-REFUSED", ("Host._set", '"error" not in answer', "True")),
    Fault(
        "a list that partly failed is not recorded",
        "RES-REPLAY-PARTIAL",
        ("Host._set", '"error" not in answer', 'answer["ok"]'),
    ),
    Fault(
        "settings are dropped while the host is stopped",
        "RES-REPLAY-STOPPED",
        ("Host.call", "self._record.setdefault(method, []).append(params)", ""),
    ),
    Fault(
        "an unchecked call displaces a good one",
        "RES-REPLAY-FALLBACK",
        ("Host.call", "self._record.setdefault(method, []).append(params)", "self._record[method] = [params]"),
    ),
    Fault(
        "the client serves before the replay",
        "RES-REPLAY-FIRST",
        ("Host.start", "client = self._build()", "client = self._client = self._build()"),
        deterministic=False,
    ),
    Fault("a list of locks is capped", "RES-SET-EXACT", ("parse_locks", "locks or ()", "(OLD)[:64]")),
    Fault("a listing is a page", "RES-LIST", ("Relay.list_model_residency", '"models": rows', '"models": rows[:100]')),
    Fault(
        "a sweep unloads one batch",
        "RES-IDLE",
        ("IdleEngine.sweep", "filter(self._is_due, self.pairs())", "list(OLD)[:10]"),
    ),
    Fault("the warning gives seconds", "RES-TTL-WARNING", ("Relay._unapplied_ttl", "seconds / 60", "seconds")),
    Fault(
        "the option beside the pair wins",
        "RES-TTL-BOTH",
        ("Relay.load_model_residency", "(options or {}).items()", "{**(options or {}), **keywords}.items()"),
    ),
    Fault("separators are not trimmed", "RES-SEPARATORS", ("trim", "WHITESPACE", 'WHITESPACE.replace("\\x1c", "")')),
    # Queued operations.
    Fault(
        "an unload reads the locks before its turn",
        "RES-SERIAL",
        ("IdleEngine.unload", "(owners := self._owners(pair))", "owners"),
        ("IdleEngine.unload", "...", "owners = self._owners(pair); ..."),
        deterministic=False,
    ),
    Fault(
        "a lock reads the residency before its turn",
        "RES-SERIAL",
        ("IdleEngine.lock", "resident := pair in self._copies", "resident"),
        ("IdleEngine.lock", "...", "resident = pair in self._copies; ..."),
        deterministic=False,
    ),
    Fault(
        "a load reads the residency before its turn",
        "RES-SERIAL",
        ("IdleEngine.load", "self._load(pair, options)", "absent and OLD"),
        ("IdleEngine.load", "...", "absent = pair not in self._copies; ..."),
        deterministic=False,
    ),
    Fault(
        "lists of locks overlap",
        "RES-SERIAL",
        ("Relay.set_model_residency_locks", "self._setting_locks.lock", "contextlib.nullcontext()"),
        deterministic=False,
    ),
    Fault(
        "a setter is recorded late, outside the host's mutex",
        "RES-SERIAL",
        (
            "Host.call",
            "params = deepcopy(params)",
            "OLD\nif self._client: return self._set(self._client, method, params)",
        ),
        (
            "Host._set",
            "self._record[method] = [params]",
            'time.sleep(0.02 * ("loaded_and_locked" in str(answer))); OLD',
        ),
        deterministic=False,
    ),
    Fault(
        "at most eight wait for a turn",
        "RES-CALL",
        ("IdleEngine.use", "...", 'if len(self._turns) >= 8: raise LoadFailed("busy")\n...'),
        deterministic=False,
    ),
    # Timers.
    Fault(
        "the engine's own clock counts milliseconds",
        "RES-LAST-USED",
        (
            "IdleEngine.__init__",
            "self._clock = clock",
            "self._clock = (lambda: time.time() * 1000) if clock is time.time else clock",
        ),
        deterministic=False,
    ),
    Fault(
        "the engine's own clock has no fraction",
        "RES-LAST-USED",
        (
            "IdleEngine.__init__",
            "self._clock = clock",
            "self._clock = (lambda: int(time.time())) if clock is time.time else clock",
        ),
        deterministic=False,
    ),
    Fault(
        "a timer of an earlier setting is never cleared",
        "RES-CHANGE",
        (
            "IdleEngine._load",
            "return True",
            """
            timer = threading.Timer(min(self.idle_unload_s or 1e6, 1e6), self.unload, [pair, Owner(""), False])
            timer.daemon = True
            if timer.interval < 1:
                timer.start()
            OLD
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "a wait overflows, and ends the sweeper",
        "RES-SWEEPER",
        (
            "Sweeper.pace",
            "min(max(idle_unload_s / 4, SHORTEST_PERIOD_S), LONGEST_PERIOD_S)",
            "max(idle_unload_s / 4, SHORTEST_PERIOD_S)",
        ),
        deterministic=False,
    ),
    Fault(
        "the sweeper rests while nothing can idle out, and a client's end does not wake it",
        "RES-SWEEPER",
        (
            "IdleEngine.sweep",
            "...",
            """
            ...
            with self._changed:
                if self._copies and hasattr(self, "_sweeper") and not any(map(self._deadline, self._copies)):
                    self._sweeper._period = None
            """,
        ),
        ("IdleEngine._count_call", "self._changed.notify_all()", "OLD; self._sweeper.pace(self.idle_unload_s)"),
        ("IdleEngine._load", "return True", "self._sweeper.pace(self.idle_unload_s); OLD"),
        (
            "Relay.unlock_model_residency",
            "self._engine.unlock(pair, self._owner)",
            "OLD; self._engine._sweeper.pace(self._engine.idle_unload_s)",
        ),
        deterministic=False,
    ),
    Fault(
        "the period is the whole setting",
        "RES-SWEEPER",
        ("Sweeper.pace", "idle_unload_s / 4", "idle_unload_s"),
        deterministic=False,
        thorough=True,
    ),
    # State left by an error.
    Fault(
        "a failed load keeps its slot",
        "RES-NO-HANG",
        ("IdleEngine.__init__", "self._clock = clock", "OLD; self._slots = threading.Semaphore(8)"),
        ("IdleEngine._load", "model = ...", "self._slots.acquire(); OLD; self._slots.release()"),
    ),
    Fault(
        "five failed loads open a circuit breaker",
        "RES-CALL",
        ("IdleEngine.__init__", "self._clock = clock", "OLD; self._tries = collections.Counter()"),
        (
            "IdleEngine._load",
            "model = ...",
            """
            self._tries[pair] += 1
            if self._tries[pair] > 5:
                raise OSError("too many failures")
            OLD
            del self._tries[pair]
            """,
        ),
    ),
    Fault(
        "a failed load is tried twice",
        "RES-ONE-ATTEMPT",
        ("IdleEngine._load", "model = ...", "try: OLD\nexcept Exception: OLD"),
    ),
    Fault(
        "a failed call is made again",
        "RES-IN-USE",
        ("Relay.generate", "return loaded.generate(prompt)", "try: OLD\nexcept Exception: OLD"),
    ),
    Fault(
        "a backend's timeout is not a failed load",
        "RES-NO-HANG",
        (
            "IdleEngine._load",
            'raise LoadFailed(f"Provider model load failed: {error}") from error',
            "if isinstance(error, TimeoutError): raise InterruptedError from None\nOLD",
        ),
        crashes="InterruptedError",
    ),
    # Scale, lookalikes and aliasing.
    Fault(
        "a replay loads the first 500",
        "RES-REPLAY",
        (
            "Host._replay",
            "self._set(client, method, params)",
            "self._set(client, method, {key: value[:500] if isinstance(value, list) else value for key, value in params.items()})",
        ),
    ),
    Fault(
        "a listing stops at 1,000",
        "RES-LIST",
        ("Relay.list_model_residency", '"models": rows', '"models": rows[:1000]'),
    ),
    Fault(
        "a model is recycled after 256 calls",
        "RES-LOCKED-STAYS",
        ("_Copy", "...", "...; served: int = 0"),
        (
            "IdleEngine.use",
            "self._load(pair, {})",
            """
            if pair in self._copies and self._copies[pair].served == 256:
                self._unload(pair)
            OLD
            self._copies[pair].served += 1
            """,
        ),
    ),
    Fault("names are normalised", "RES-SET-EXACT", ("pair_of", "trim(model)", 'unicodedata.normalize("NFC", OLD)')),
    Fault(
        "labels merge whatever their case",
        "RES-LOCKED-BY",
        (
            "IdleEngine.status",
            "{owner.label for owner in owners}",
            "{owner.label.lower(): owner.label for owner in owners}.values()",
        ),
    ),
    Fault("U+2007 is not trimmed", "RES-KEY", ("trim", "WHITESPACE", 'WHITESPACE.replace("\\u2007", "")')),
    Fault("the record is the caller's list", "RES-REPLAY", ("Host.call", "deepcopy(params)", "dict(params)")),
]

VARIANTS = [
    Variant(
        "upstream's timing: a period of 1 s, and idle time from the first sweep",
        ("SHORTEST_PERIOD_S", "...", "1.0"),
        ("IdleEngine._load", "idle_since=self._clock()", "idle_since=None, last_used_at=self._clock()"),
        ("IdleEngine._count_call", "copy.idle_since", ""),
        ("IdleEngine._deadline", "copy.idle_since", "max(OLD or self._clock(), copy.last_used_at)"),
        (
            "IdleEngine.sweep",
            "...",
            """
            with self._changed:
                for copy in self._copies.values():
                    copy.idle_since = copy.idle_since or (self.idle_unload_s and self._clock())
            ...
            """,
        ),
    ),
    Variant(
        "upstream's answers: rows that stay, more keys, failures raised or answered",
        (
            "IdleEngine.pairs",
            "return [*self._copies, *locked]",
            """
            seen = vars(self).setdefault("seen", set())
            seen.update(self._copies, locked)
            return list(seen)
            """,
        ),
        ("Relay._row", '"task": TASK', '"task": TASK, "isolation": "in_process"'),
        ("Relay.load_model_residency", 'return _refusal("load", str(error)) | {"loaded_new": False}', "raise"),
        (
            "Relay.set_model_residency_locks",
            "wanted = parse_locks(locks)",
            """
            try:
                OLD
            except ValueError as error:
                return _refusal("set_model_residency_locks", str(error))
            """,
        ),
        ("Relay.unload_model_residency", '"unloaded": unloaded', '"unloaded": unloaded, "success": True'),
    ),
    Variant(
        "an eager sweeper, one turn for all models, queued calls, and no unload of a busy model",
        ("Sweeper._run", "self._period", "0.003"),
        ("IdleEngine._turn", "pair not in self._turns", "not self._turns"),
        ("_Copy", "...", "...; queue: Any = dataclasses.field(default_factory=threading.Lock)"),
        ("IdleEngine.use", "yield copy.model", "with copy.queue: OLD"),
        ("IdleEngine.unload", "self._changed.wait_for(lambda: not ...)", 'if ...: raise UnloadFailed("in use")'),
    ),
    Variant(
        "right timers and a right cache: a timer for each use, which only prompts a sweep, and pairs that are remembered",
        (
            "IdleEngine._count_call",
            "self._changed.notify_all()",
            """
            OLD
            if self.idle_unload_s and self.idle_unload_s < 5:
                timer = threading.Timer(self.idle_unload_s, self.sweep)
                timer.daemon = True
                timer.start()
            """,
        ),
        Beside(
            "pair_of",
            "_key = functools.lru_cache(8)(lambda provider, model: Pair(trim(provider).lower(), trim(model)))",
        ),
        ("pair_of", "Pair(trim(provider).lower(), trim(model))", "_key(provider, model)"),
    ),
    Variant(
        "four loads at a time, whose slots come back",
        ("IdleEngine.__init__", "self._clock = clock", "OLD; self._slots = threading.Semaphore(4)"),
        ("IdleEngine._load", "model = ...", "with self._slots: OLD"),
    ),
]
