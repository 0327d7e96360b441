from ..patches import Fault, Variant

ENGINE, HOST, PAIRS = "residency/engine.py", "residency/host.py", "residency/pairs.py"
RELAY, SWEEPER, TTL = "residency/relay.py", "residency/sweeper.py", "residency/ttl.py"

_STAMP = "            copy.idle_since = copy.last_used_at = self._clock()\n"
_NO_DEADLINE = " or copy.calls or self._owners(pair):"
_DUE = "return deadline is not None and self._clock() >= deadline"
_STATE = "            copy, owners = self._copies.get(pair), self._owners(pair)\n"
_FREE = "            self._copies[pair].model.unload()\n"
_RESIDENT = "        if pair in self._copies:\n            return False\n"
_RECORD_COPY = "            self._copies[pair] = _Copy(model, idle_since=self._clock())\n"
_VALID = "is_number(seconds) and 0 <= seconds <= sys.float_info.max"
_STORE = "float(seconds) if seconds else None"
_SETTER = "        if seconds is not None and not ("
_PACE = "            self._sweeper.pace(self.idle_unload_s)\n"
_ADD_LOCK = "            self._locks.setdefault(owner, set()).add(pair)\n"
_UNLOCK = "            self._locks.get(owner, set()).discard(pair)\n"
_LEAVE_TURN = "                self._turns.remove(pair)\n                self._changed.notify_all()\n"
_SWEEPER = "Sweeper(self.sweep, DEFAULT_IDLE_UNLOAD_S)"
_FORCE = "        if force:\n            self._engine.unlock(pair, self._owner)\n"
_PARSE = "        wanted = parse_locks(locks)\n"
_LET_GO = "            results = [self._let_go(pair) for pair in sorted(held - wanted)]\n"
_KEEP = "            results += [self._keep(pair, was_locked=pair in held) for pair in sorted(wanted)]\n"
_KEEP_DEF = "    def _keep(self, pair: Pair, was_locked: bool) -> Answer:\n"
_ACCEPTED = 'if "error" not in answer:'
_RESTAMP = "if pair in self._copies:\n                self._copies[pair].idle_since = self._clock()\n"
_NO_CALLS_LEFT = "                self._changed.wait_for(lambda: not self._copies[pair].calls)\n"


def racy(name, requirement, *edits):
    return Fault(name, requirement, *edits, deterministic=False)


# One fault of each kind that shipped model servers have had. The cases on the real clock must catch these too.
SHIPPED = [
    Fault(
        "the idle time runs from a call's start",
        "RES-USE",
        (
            ENGINE,
            _STAMP,
            "            copy.last_used_at = self._clock()\n            copy.idle_since = copy.last_used_at if change > 0 else copy.idle_since\n",
        ),
    ),
    Fault(
        "the watchdog unloads in the middle of an answer",
        "RES-BUSY",
        (ENGINE, _NO_DEADLINE, " or self._owners(pair):"),
        (ENGINE, ": self._deadline(pair),", ": None if copy.calls else self._deadline(pair),"),
    ),
    Fault(
        "a listing counts as use",
        "RES-NOT-USE",
        (ENGINE, _STATE, _STATE + "            " + _RESTAMP),
    ),
    Fault(
        "a new model evicts the oldest, locked or not",
        "RES-LOCKED-STAYS",
        (
            ENGINE,
            _RESIDENT,
            _RESIDENT + "        if len(self._copies) >= 3:\n            self._unload(next(iter(self._copies)))\n",
        ),
    ),
    Fault("a model is forgotten, not freed", "RES-FREED", (ENGINE, _FREE, "            pass\n")),
    racy(
        "a model is forgotten before it is freed",
        "RES-ONE-COPY",
        (
            ENGINE,
            "        for pair in filter(self._is_due, self.pairs()):\n            with self._turn(pair):\n",
            "        for pair in filter(self._is_due, self.pairs()):\n            with self._sweeping:\n",
        ),
        (
            ENGINE,
            "        self._clock = clock\n",
            "        self._clock = clock\n        self._sweeping = threading.Lock()\n",
        ),
        (ENGINE, _FREE, "            self._copies.pop(pair).model.unload()\n"),
        (ENGINE, "del self._copies[pair]", "pass"),
    ),
    racy(
        "after a reload, the other waiters are never woken",
        "RES-NO-HANG",
        (
            ENGINE,
            _LEAVE_TURN,
            "                self._turns.remove(pair)\n                if pair not in self._copies:\n                    self._changed.notify()\n",
        ),
        (ENGINE, _STAMP + "            self._changed.notify_all()\n", _STAMP),
    ),
]

FAULTS = [
    *SHIPPED,
    Fault("loaded_new is always true", "RES-LOAD", (RELAY, '"loaded_new": loaded_new', '"loaded_new": True')),
    Fault(
        "pin locks",
        "RES-LOAD",
        (
            RELAY,
            "self._engine.load(pair, options)",
            'self._engine.load(pair, options, self._owner if options.get("pin") else None)',
        ),
    ),
    Fault(
        "a failed load is remembered",
        "RES-LOAD-FAILED",
        (
            ENGINE,
            '            raise LoadFailed(f"Provider model load failed: {error}")',
            '            self._backends = {**self._backends, pair.provider: None}\n            raise LoadFailed(f"Provider model load failed: {error}")',
        ),
    ),
    Fault("the cause of a failed load is lost", "RES-LOAD-FAILED", (ENGINE, "load failed: {error}", "load failed")),
    Fault("the provider keeps its case", "RES-KEY", (PAIRS, "trim(provider).lower()", "trim(provider)")),
    Fault("the model loses its case", "RES-KEY", (PAIRS, "trim(model))", "trim(model).lower())")),
    Fault("only ASCII spaces are trimmed", "RES-KEY", (PAIRS, "trim(model))", 'model.strip(" \\t\\r\\n"))')),
    Fault(
        "an id is split at its last colon",
        "RES-SELECT",
        (PAIRS, '.partition(":")', '.rpartition(":")'),
    ),
    Fault("an id's prefix is not checked", "RES-SELECT", (PAIRS, " and runtime_id.startswith(_ID_PREFIX)", "")),
    Fault(
        "the client keeps a handle to the model",
        "RES-CALL",
        (
            RELAY,
            "return loaded.generate(prompt)",
            'return vars(self).setdefault("handles", {}).setdefault(pair, loaded).generate(prompt)',
        ),
    ),
    Fault(
        "unloading what is not there fails",
        "RES-UNLOAD",
        (RELAY, '{"ok": True, "operation": "unload"', '{"ok": unloaded, "operation": "unload"'),
    ),
    Fault(
        "a failed unload is reported as done",
        "RES-FREED",
        (ENGINE, 'raise UnloadFailed(f"{pair} could not be unloaded: {error}") from error', "pass"),
    ),
    racy(
        "the memory is freed in the background",
        "RES-FREED",
        (ENGINE, _FREE, "            threading.Thread(target=self._copies[pair].model.unload, daemon=True).start()\n"),
    ),
    Fault(
        "rows sorted as UTF-16",
        "RES-LIST",
        (RELAY, 'key=attrgetter("runtime_id")', 'key=lambda pair: pair.runtime_id.encode("utf-16-be")'),
    ),
    Fault(
        "the model filter matches a prefix",
        "RES-LIST",
        (
            RELAY,
            "if pair == pair_of(provider or pair.provider, model or pair.model)",
            'if provider in (None, pair.provider) and pair.model.startswith(model or "")',
        ),
    ),
    Fault(
        "null idle fields on other rows",
        "RES-IDLE-FIELDS",
        (ENGINE, "owners, {})", 'owners, dict.fromkeys(["idle_unload_s", "last_used_at", "idle_unload_at"]))'),
    ),
    Fault(
        "idle_unload_s is null on a locked row",
        "RES-IDLE-FIELDS",
        (ENGINE, '"idle_unload_s": self.idle_unload_s', '"idle_unload_s": None if owners else self.idle_unload_s'),
    ),
    Fault(
        "last_used_at in milliseconds",
        "RES-LAST-USED",
        (ENGINE, ": copy.last_used_at,", ": copy.last_used_at and copy.last_used_at * 1000,"),
    ),
    Fault(
        "last_used_at is null while off",
        "RES-LAST-USED",
        (ENGINE, ": copy.last_used_at,", ": self.idle_unload_s and copy.last_used_at,"),
    ),
    Fault(
        "a failed call is never counted down",
        "RES-IN-USE",
        (
            ENGINE,
            "        finally:\n            self._count_call(copy, -1)",
            "        except KeyError:\n            raise\n        else:\n            self._count_call(copy, -1)",
        ),
    ),
    Fault(
        "a locked row has a deadline",
        "RES-DEADLINE",
        (
            ENGINE,
            ": self._deadline(pair),",
            ": None if copy.calls else self.idle_unload_s and copy.idle_since + self.idle_unload_s,",
        ),
    ),
    Fault(
        "equal labels are not merged",
        "RES-LOCKED-BY",
        (ENGINE, "sorted({owner.label for owner in owners})", "sorted(owner.label for owner in owners)"),
    ),
    Fault("locked tells of anyone's lock", "RES-LOCKED-BY", (RELAY, "self._owner in owners", "bool(owners)")),
    Fault(
        "others' locks hide the idle fields",
        "RES-SHARED",
        (RELAY, "**idle_fields,", "**(idle_fields if locked or not owners else {}),"),
    ),
    Fault("five minutes by default", "RES-DEFAULT", (ENGINE, "= 3600.0", "= 300.0")),
    Fault("whole seconds", "RES-SETTING", (ENGINE, _STORE, "int(seconds) or 1 if seconds else None")),
    Fault("capped at a week", "RES-SETTING", (ENGINE, _STORE, "min(seconds, 604800) if seconds else None")),
    Fault(
        "0 unloads at once",
        "RES-OFF",
        (ENGINE, _STORE, "None if seconds is None else float(seconds) or 1e-9"),
    ),
    Fault(
        "null restores the default",
        "RES-OFF",
        (ENGINE, _STORE, "DEFAULT_IDLE_UNLOAD_S if seconds is None else float(seconds) or None"),
    ),
    Fault(
        "-1 means never",
        "RES-REFUSED",
        (ENGINE, _SETTER, "        seconds = None if seconds == -1 else seconds\n" + _SETTER),
    ),
    Fault("anything false turns it off", "RES-REFUSED", (ENGINE, _SETTER, "        if seconds and not (")),
    Fault(
        "a refusal echoes the bad value",
        "RES-REFUSED",
        (RELAY, '| {"idle_unload_s": self._engine.idle_unload_s}', '| {"idle_unload_s": seconds}'),
    ),
    Fault(
        "true is one second", "RES-NOT-A-NUMBER", (ENGINE, "is_number(seconds)", "isinstance(seconds, (int, float))")
    ),
    Fault(
        "digits are converted",
        "RES-NOT-A-NUMBER",
        (
            ENGINE,
            _SETTER,
            "        seconds = int(seconds) if isinstance(seconds, str) and seconds.isdigit() else seconds\n" + _SETTER,
        ),
    ),
    Fault("a huge integer overflows", "RES-FINITE", (ENGINE, _VALID, "is_number(seconds) and 0 <= seconds")),
    Fault(
        "each client copies the setting",
        "RES-ONE-SETTING",
        (
            RELAY,
            "        self._owner = Owner(label)\n",
            "        self._owner = Owner(label)\n        self._setting = engine.idle_unload_s\n",
        ),
        (
            RELAY,
            "            self._engine.set_idle_unload(seconds)\n",
            "            self._engine.set_idle_unload(seconds)\n            self._setting = self._engine.idle_unload_s\n",
        ),
        (RELAY, "**idle_fields,", '**(idle_fields and {**idle_fields, "idle_unload_s": self._setting}),'),
    ),
    Fault("due only after the boundary", "RES-IDLE", (ENGINE, "self._clock() >= deadline", "self._clock() > deadline")),
    Fault(
        "a model that was never called never goes",
        "RES-IDLE",
        (ENGINE, _DUE, _DUE + " and self._copies[pair].last_used_at is not None"),
    ),
    Fault(
        "one idle time for all models",
        "RES-IDLE",
        (ENGINE, "return copy.idle_since +", "return max(each.idle_since for each in self._copies.values()) +"),
    ),
    racy(
        "the idle time runs from a load's start",
        "RES-IDLE",
        (ENGINE, _RESIDENT, _RESIDENT + "        started = self._clock()\n"),
        (ENGINE, "idle_since=self._clock()", "idle_since=started"),
    ),
    Fault(
        "a failed call is no use",
        "RES-USE",
        (ENGINE, _STAMP, "            if not sys.exc_info()[0]:\n    " + _STAMP),
    ),
    racy("busy is a flag, not a count", "RES-BUSY", (ENGINE, "copy.calls += change", "copy.calls = max(change, 0)")),
    racy(
        "the sweep trusts its first look",
        "RES-BUSY",
        (ENGINE, "in filter(self._is_due, self.pairs()):", "in list(filter(self._is_due, self.pairs())):"),
        (ENGINE, "if self._is_due(pair):", "if pair in self._copies:"),
    ),
    Fault(
        "a listing loads the model that it asks about",
        "RES-NOT-USE",
        (
            RELAY,
            "        pairs = self._engine.pairs()\n",
            "        if provider and model:\n            self.load_model_residency(provider=provider, model=model)\n        pairs = self._engine.pairs()\n",
        ),
    ),
    Fault(
        "a redundant load counts as use",
        "RES-NOT-USE",
        (
            ENGINE,
            "            loaded_new = self._load(pair, options)\n",
            "            loaded_new = self._load(pair, options)\n            " + _RESTAMP,
        ),
    ),
    Fault("an unlock restarts the idle time", "RES-NOT-USE", (ENGINE, _UNLOCK, _UNLOCK + "            " + _RESTAMP)),
    Fault(
        "a new setting restarts every idle time",
        "RES-CHANGE",
        (
            ENGINE,
            _PACE,
            "            for copy in self._copies.values():\n                copy.idle_since = self._clock()\n" + _PACE,
        ),
    ),
    Fault(
        "a model keeps the setting that it was loaded under",
        "RES-CHANGE",
        (
            ENGINE,
            _RECORD_COPY,
            _RECORD_COPY + "            self._copies[pair].window = self.idle_unload_s or DEFAULT_IDLE_UNLOAD_S\n",
        ),
        (ENGINE, "copy.idle_since + self.idle_unload_s", "copy.idle_since + copy.window"),
    ),
    Fault(
        "a reloaded model keeps its old idle time",
        "RES-RELOAD",
        (
            ENGINE,
            "idle_since=self._clock()",
            'idle_since=vars(self).setdefault("seen", {}).setdefault(pair, self._clock())',
        ),
    ),
    racy(
        "sweeps only when asked, and in the setter",
        "RES-SWEEPER",
        (ENGINE, _SWEEPER, "Sweeper(lambda: None, DEFAULT_IDLE_UNLOAD_S)"),
        (ENGINE, _PACE, _PACE + "        self.sweep()\n"),
    ),
    racy(
        "the background sweeper has a rule of its own, which forgets locks",
        "RES-LOCKED-STAYS",
        (ENGINE, _SWEEPER, "Sweeper(self._reap, DEFAULT_IDLE_UNLOAD_S)"),
        (
            ENGINE,
            "    def close(self)",
            "    def _reap(self):\n        for pair, copy in list(self._copies.items()):\n            if self.idle_unload_s and not copy.calls and self._clock() >= copy.idle_since + self.idle_unload_s:\n                self.unload(pair, force=True)\n\n    def close(self)",
        ),
    ),
    racy(
        "the sweeper sleeps on through a new setting",
        "RES-SWEEPER",
        (SWEEPER, "self._woken.wait(self._period)", "threading.Event().wait(self._period)"),
    ),
    Fault(
        "one error ends the sweep",
        "RES-SWEEP-ERROR",
        (ENGINE, '_log.exception("an idle model stays loaded")', "return"),
    ),
    Fault(
        "a model whose unload failed is forgotten",
        "RES-RETRY",
        (
            ENGINE,
            "            raise UnloadFailed(",
            "            del self._copies[pair]\n            raise UnloadFailed(",
        ),
    ),
    Fault(
        "external models idle out",
        "RES-EXTERNAL",
        (ENGINE, "copy and self.in_process(pair) and self.idle_unload_s", "copy and self.idle_unload_s"),
    ),
    Fault("pinned is never set", "RES-LOCK", (RELAY, '"pinned": locked', '"pinned": False')),
    Fault(
        "a lock loads",
        "RES-LOCK-ABSENT",
        (
            ENGINE,
            "            if resident := pair in self._copies:\n",
            "            self._load(pair, {})\n            if resident := pair in self._copies:\n",
        ),
    ),
    Fault(
        "locks are counted",
        "RES-UNLOCK",
        (ENGINE, _ADD_LOCK, _ADD_LOCK + '            vars(owner).setdefault("taken", []).append(pair)\n'),
        (
            ENGINE,
            _UNLOCK,
            '            if pair in (taken := vars(owner).get("taken", [])):\n                taken.remove(pair)\n            if pair not in taken:\n    '
            + _UNLOCK,
        ),
    ),
    Fault(
        "an unlock unloads",
        "RES-UNLOCK",
        (
            RELAY,
            '        return {"ok": True, "operation": "unlock"',
            '        self.unload_model_residency(**pair._asdict())\n        return {"ok": True, "operation": "unlock"',
        ),
    ),
    Fault(
        "the sweep ignores locks",
        "RES-LOCKED-STAYS",
        (ENGINE, _NO_DEADLINE, " or copy.calls:"),
        (ENGINE, ": self._deadline(pair),", ": None if owners else self._deadline(pair),"),
    ),
    Fault(
        "a second load drops the lock",
        "RES-LOCKED-STAYS",
        (
            RELAY,
            '        answer = {"ok": True, "operation": "load"',
            '        self._engine.unlock(pair, self._owner)\n        answer = {"ok": True, "operation": "load"',
        ),
    ),
    Fault(
        "an unlock ends everyone's lock",
        "RES-OWNERS",
        (ENGINE, _UNLOCK, "            for pairs in self._locks.values():\n                pairs.discard(pair)\n"),
    ),
    Fault("locks are keyed by label", "RES-OWNERS", (ENGINE, "@dataclass(eq=False)", "@dataclass(frozen=True)")),
    Fault(
        "a closed client's locks stay",
        "RES-CLOSE",
        (RELAY, "self.set_model_residency_locks([])", 'vars(self._engine).setdefault("closed", []).append(self)'),
    ),
    Fault(
        "an unload heeds only the caller's lock",
        "RES-LOCKED-UNLOAD",
        (
            RELAY,
            "self._engine.unload(pair, force)",
            "self._engine.unload(pair, force or pair not in self._engine.locks(self._owner))",
        ),
    ),
    Fault(
        "the caller's lock is looked at first",
        "RES-LOCKED-UNLOAD",
        (RELAY, "if not others:", "if self._owner in owners:"),
    ),
    Fault("force leaves the caller's lock", "RES-FORCE", (RELAY, _FORCE, "")),
    Fault(
        "force ends everyone's lock",
        "RES-FORCE",
        (
            RELAY,
            _FORCE,
            "        for owner in self._engine.state(pair).owners:\n            self._engine.unlock(pair, owner)\n",
        ),
    ),
    Fault(
        "force unlocks before it unloads",
        "RES-FORCE",
        (RELAY, '            return _no_model("unload")\n', '            return _no_model("unload")\n' + _FORCE),
    ),
    racy(
        "a lock does not wait for an unload",
        "RES-LOCK-RACE",
        (
            ENGINE,
            "        with self._turn(pair):\n            if resident :=",
            "        with self._changed:\n            if resident :=",
        ),
    ),
    Fault("a list only adds locks", "RES-SET-EXACT", (RELAY, _LET_GO, "            results = []\n")),
    Fault(
        "an empty list changes nothing", "RES-SET-EXACT", (RELAY, "held - wanted", "held - wanted if wanted else ()")
    ),
    Fault(
        "the unlocked come last",
        "RES-SET-ANSWER",
        (RELAY, _LET_GO + _KEEP, _KEEP.replace("+=", "=") + _LET_GO.replace("results =", "results +=")),
    ),
    Fault("kept is called locked", "RES-SET-ANSWER", (RELAY, '"kept" if was_locked else "locked"', '"locked"')),
    Fault(
        "ok despite a failed pair",
        "RES-SET-FAILED",
        (RELAY, 'all(result["ok"] for result in results)', "True"),
    ),
    Fault(
        "the answer repeats the list, not the real locks",
        "RES-SET-FAILED",
        (RELAY, "sorted(self._engine.locks(self._owner))", "sorted(wanted)"),
    ),
    Fault(
        "a failed load ends the list",
        "RES-SET-FAILED",
        (RELAY, 'return _outcome(pair, "load_failed", str(error))', "raise"),
    ),
    Fault(
        "bad entries are skipped",
        "RES-SET-INVALID",
        (PAIRS, 'raise InvalidLocks(f"a model lock needs a provider and a model, got {entry!r}")', "return None"),
        (PAIRS, "for entry in locks}", "for entry in locks} - {None}"),
    ),
    Fault(
        "kept without looking",
        "RES-SET-RELOAD",
        (RELAY, _KEEP_DEF, _KEEP_DEF + '        if was_locked:\n            return _outcome(pair, "kept")\n'),
    ),
    Fault("a TTL of 0 is not given", "RES-TTL-LISTED", (TTL, "options.get(name) is not None", "options.get(name)")),
    Fault("options are not looked into", "RES-TTL-LISTED", (RELAY, "**(options or {}), ", "")),
    Fault(
        "reported only on a real load",
        "RES-TTL-LISTED",
        (TTL, "if not names:", "if not names or (engine.in_process(pair) and not loaded_new):"),
    ),
    Fault("minutes with every digit", "RES-TTL-WARNING", (TTL, "/ 60:g}", "/ 60:.15g}")),
    Fault("whole minutes", "RES-TTL-WARNING", (TTL, "/ 60:g}", "/ 60:.0f}")),
    Fault(
        "ttl_s is applied after all",
        "RES-TTL-IGNORED",
        (ENGINE, _RECORD_COPY, _RECORD_COPY + '            self._copies[pair].ttl = options.get("ttl_s")\n'),
        (ENGINE, "copy.idle_since + self.idle_unload_s", "copy.idle_since + (copy.ttl or self.idle_unload_s)"),
    ),
    Fault("every provider is warned about", "RES-TTL-EXTERNAL", (TTL, "if engine.in_process(pair):", "if True:")),
    Fault(
        "a call on an overdue model loads a fresh copy",
        "RES-ONE-COPY",
        (ENGINE, _RESIDENT, "        if pair in self._copies and not self._is_due(pair):\n            return False\n"),
        deterministic=False,
    ),
    racy(
        "loads do not wait for each other",
        "RES-ONE-COPY",
        (
            ENGINE,
            "        with self._turn(pair):\n            loaded_new =",
            "        if True:\n            loaded_new =",
        ),
    ),
    racy(
        "a call during an unload is refused",
        "RES-WAIT",
        (
            ENGINE,
            "        with self._turn(pair):\n            self._load(pair, {})\n",
            '        if pair in self._turns and self._is_due(pair):\n            raise LoadFailed("stopping")\n        with self._turn(pair):\n            self._load(pair, {})\n',
        ),
    ),
    racy(
        "a call does not wait for an unload",
        "RES-WAIT",
        (
            ENGINE,
            "        with self._turn(pair):\n            self._load(pair, {})\n",
            "        with self._changed if pair in self._copies else self._turn(pair):\n            self._load(pair, {})\n",
        ),
    ),
    racy(
        "an explicit unload does not shut calls out",
        "RES-UNLOAD-RACE",
        (
            ENGINE,
            "        with self._turn(pair):\n            if not force",
            "        if True:\n            if not force",
        ),
    ),
    racy(
        "a failed load keeps its turn",
        "RES-NO-HANG",
        (
            ENGINE,
            "            yield\n        finally:\n",
            "            yield\n        except LoadFailed:\n            raise\n        else:\n",
        ),
    ),
    Fault(
        "the first call wins",
        "RES-REPLAY",
        (HOST, "self._record[method] = [params]", "self._record.setdefault(method, [params])"),
    ),
    Fault(
        "one record for both setters",
        "RES-REPLAY",
        (
            HOST,
            "self._record[method] = [params]",
            "self._record = {**({} if self._client else self._record), method: [params]}",
        ),
    ),
    Fault(
        "null and empty are not recorded",
        "RES-REPLAY",
        (HOST, _ACCEPTED, 'if "error" not in answer and any(params.values()):'),
    ),
    Fault(
        "the record is used up",
        "RES-REPLAY",
        (HOST, "                self._client = client\n", "                self._client, self._record = client, {}\n"),
    ),
    Fault(
        "the client's locks are replayed, not the list",
        "RES-REPLAY-ONLY",
        (
            HOST,
            "                client.close()\n",
            '                self._record["set_model_residency_locks"] = [{"locks": list(client._engine.locks(client._owner))}]\n                client.close()\n',
        ),
    ),
    Fault("a refused value is recorded", "RES-REPLAY-REFUSED", (HOST, _ACCEPTED, "if True:")),
    Fault("a list that partly failed is not recorded", "RES-REPLAY-PARTIAL", (HOST, _ACCEPTED, 'if answer["ok"]:')),
    Fault(
        "settings are dropped while the host is stopped",
        "RES-REPLAY-STOPPED",
        (HOST, "            self._record.setdefault(method, []).append(params)\n", ""),
    ),
    Fault(
        "an unchecked call displaces a good one",
        "RES-REPLAY-FALLBACK",
        (HOST, "self._record.setdefault(method, []).append(params)", "self._record[method] = [params]"),
    ),
    racy(
        "the client serves before the replay",
        "RES-REPLAY-FIRST",
        (HOST, "client = self._build()", "client = self._client = self._build()"),
    ),
    Fault("a list of locks is capped", "RES-SET-EXACT", (PAIRS, "for entry in locks}", "for entry in locks[:64]}")),
    Fault("a listing is a page", "RES-LIST", (RELAY, '"models": rows}', '"models": rows[:100]}')),
    Fault(
        "a sweep unloads one batch",
        "RES-IDLE",
        (ENGINE, "in filter(self._is_due, self.pairs())", "in list(filter(self._is_due, self.pairs()))[:10]"),
    ),
]

VARIANTS = [
    Variant(
        "upstream's timing: a period of 1 s, and idle time from the first sweep",
        (SWEEPER, "= 0.05", "= 1.0"),
        (ENGINE, "idle_since=self._clock())", "idle_since=None, last_used_at=self._clock())"),
        (ENGINE, "copy.idle_since = copy.last_used_at =", "copy.last_used_at ="),
        (ENGINE, "return copy.idle_since +", "return max(copy.idle_since or self._clock(), copy.last_used_at) +"),
        (
            ENGINE,
            "        for pair in filter(",
            "        with self._changed:\n            for copy in self._copies.values():\n                copy.idle_since = copy.idle_since or (self.idle_unload_s and self._clock())\n        for pair in filter(",
        ),
    ),
    Variant(
        "upstream's answers: rows that stay, more keys, failures raised or answered",
        (
            ENGINE,
            "return [*self._copies, *locked]",
            'seen = vars(self).setdefault("seen", set())\n            seen.update(self._copies, locked)\n            return list(seen)',
        ),
        (RELAY, '"task": TASK,', '"task": TASK,\n            "isolation": "in_process",'),
        (RELAY, 'return _refusal("load", str(error)) | {"loaded_new": False}', "raise"),
        (
            RELAY,
            _PARSE,
            '        try:\n            wanted = parse_locks(locks)\n        except ValueError as error:\n            return _refusal("set_model_residency_locks", str(error))\n',
        ),
        (RELAY, '"unloaded": unloaded}', '"unloaded": unloaded, "success": True}'),
    ),
    Variant(
        "an eager sweeper, one turn for all models, queued calls, and no unload of a busy model",
        (SWEEPER, "self._woken.wait(self._period)", "self._woken.wait(0.003)"),
        (ENGINE, "lambda: pair not in self._turns", "lambda: not self._turns"),
        (
            ENGINE,
            "    calls: int = 0\n",
            '    calls: int = 0\n    queue: Any = __import__("dataclasses").field(default_factory=threading.Lock)\n',
        ),
        (ENGINE, "            yield copy.model\n", "            with copy.queue:\n                yield copy.model\n"),
        (
            ENGINE,
            _NO_CALLS_LEFT,
            '                if self._copies[pair].calls:\n                    raise UnloadFailed("in use")\n',
        ),
    ),
]
