from ..patches import Fault, Variant

ANSWERS, INBOX, LINES = "track_record/answers.py", "track_record/inbox.py", "track_record/lines.py"
MET, MOMENTS, OCCURRENCES = "track_record/acquaintances.py", "track_record/moments.py", "track_record/occurrences.py"
ORDERS, RECORD, RUNS = "track_record/work_orders.py", "track_record/record.py", "track_record/runs.py"
SUBJECT, TOKENS, TRUST = "track_record/subject.py", "track_record/tokens.py", "track_record/reputation.py"
VALUES, WORK = "track_record/values.py", "track_record/work.py"

FAULTS = [
    Fault(
        "null keys left out",
        "TR-SHAPE",
        (RECORD, "return asdict(self) | {", "return {k: v for k, v in asdict(self).items() if v is not None} | {"),
    ),
    Fault(
        "local time for computed_at",
        "TR-CLOCK",
        (RECORD, "utc_now().isoformat()", 'datetime.now().isoformat() + "+00:00"'),
        deterministic=False,
    ),
    Fault(
        "the record is saved in the home",
        "TR-PURE",
        (
            ANSWERS,
            "    individual = fingerprint(manifest, book_head)\n",
            '    individual = fingerprint(manifest, book_head)\n    Path(home_dir, "track_record.json").write_text("{}")\n',
        ),
    ),
    Fault(
        "the manifest is cached",
        "TR-PURE",
        (SUBJECT, "def read_manifest(", '@__import__("functools").cache\ndef read_manifest('),
        deterministic=False,
    ),
    Fault(
        "the subject is the entity id",
        "TR-ENTITY",
        (
            SUBJECT,
            "f\"entity:{manifest_text(manifest, 'slug')}\"",
            'manifest_text(manifest, "slug") and manifest_text(manifest, "entity_id")',
        ),
    ),
    Fault("the book head is dropped", "TR-ENTITY", (SUBJECT, "book_head=book_head", "book_head=None")),
    Fault(
        "an entity's ref comes from its runs",
        "TR-ENTITY",
        (
            SUBJECT,
            "            return self.identity_ref",
            "            return self.identity_ref or next(filter(None, map(Run.identity_ref, runs)), None)",
        ),
    ),
    Fault(
        "the fingerprint's error leaks (upstream)",
        "TR-MANIFEST",
        (SUBJECT, "book_head=book_head)\n    except ValueError", "book_head=book_head)\n    except TypeError"),
    ),
    Fault(
        "acquaintances need the whole manifest",
        "TR-MANIFEST",
        (
            ANSWERS,
            "    subject = entity_subject(read_manifest(home_dir),",
            "    fingerprint(read_manifest(home_dir), None)\n    subject = entity_subject(read_manifest(home_dir),",
        ),
    ),
    Fault(
        "an unreadable identity is none",
        "TR-IDENTITY",
        (
            ANSWERS,
            "def _tokens_in(",
            'def read_identity(home, read=read_identity):\n    with __import__("contextlib").suppress(ValueError):\n        return read(home)\n\n\ndef _tokens_in(',
        ),
    ),
    Fault("cancelled is a failure", "TR-STATUS", (WORK, '"cancelled": CANCELLED', '"cancelled": FAILURE')),
    Fault("waiting is cancelled", "TR-STATUS", (WORK, '"waiting": IN_PROGRESS', '"waiting": CANCELLED')),
    Fault(
        "an unknown status is in progress",
        "TR-STATUS-UNKNOWN",
        (
            WORK,
            "    if run.status not in _STATUSES:\n",
            "    if run.status not in _STATUSES:\n        return IN_PROGRESS\n",
        ),
    ),
    Fault(
        "any origin but agent and system counts",
        "TR-ORIGIN",
        (WORK, "origin in COUNTED_ORIGIN_KINDS", 'origin not in ("agent", "system")'),
    ),
    Fault("an agent's runs count", "TR-ORIGIN", (RUNS, '("person", "trigger")', '("person", "trigger", "agent")')),
    Fault("triggers do not count", "TR-ORIGIN", (RUNS, '("person", "trigger")', '("person",)')),
    Fault("sub-runs count", "TR-ROOTS", (RUNS, ' and not trim(row.get("parent_run_id") or "")', "")),
    Fault("controllers count", "TR-ROOTS", (RUNS, 'role != "controller" and ', "")),
    Fault(
        "a blank parent is a parent",
        "TR-ROOTS",
        (RUNS, 'trim(row.get("parent_run_id") or "")', 'row.get("parent_run_id")'),
    ),
    Fault("a leading __ is reserved", "TR-RESERVED", (RUNS, ' and workflow_id.endswith("__")', "")),
    Fault(
        "only the known ids are reserved",
        "TR-RESERVED",
        (
            RUNS,
            'workflow_id.startswith("__") and workflow_id.endswith("__")',
            'workflow_id in ("__session_memory__", "__global_memory__")',
        ),
    ),
    Fault(
        "no session is a session", "TR-SESSIONS", (RECORD, " for run in runs if run.session_id}", " for run in runs}")
    ),
    Fault(
        "sessions of uncounted runs",
        "TR-SESSIONS",
        (RECORD, "for run in runs if run.session_id", "for run in sources.runs if run.session_id"),
    ),
    Fault("the index's default limit", "TR-EVERY-RUN", (RUNS, ", limit=MAX_INTEGER", "")),
    Fault("a limit of 10,000", "TR-EVERY-RUN", (RUNS, "limit=MAX_INTEGER", "limit=10_000")),
    Fault(
        "only the tail of a controller's ledger",
        "TR-EVERY-RUN",
        (OCCURRENCES, "records_of(automation_id),", "records_of(automation_id)[-256:],"),
    ),
    Fault(
        "no index is no runs",
        "TR-STORE",
        (RUNS, '"list_run_index", None)):\n', '"list_run_index", None)):\n        return []\n'),
    ),
    Fault(
        "an unloadable run is skipped",
        "TR-STORE",
        (RUNS, "    if run is None:\n", "    if run is None:\n        return None\n"),
    ),
    Fault(
        "a malformed ref is none",
        "TR-REF",
        (
            RUNS,
            "        except (TypeError, ValueError):\n",
            "        except (TypeError, ValueError):\n            return None\n",
        ),
    ),
    Fault(
        "a ref is read leniently",
        "TR-REF",
        (RUNS, "_checked_ref(**self.marks.ref)", 'IdentityRef(self.marks.ref["of"], int(self.marks.ref["rev"]))'),
    ),
    Fault(
        "every candidate's kind is worked out",
        "TR-LAZY",
        (WORK, "    for run in runs:\n", "    for run in runs:\n        run.marks and run.task_kind()\n"),
    ),
    Fault("every role is chat", "TR-KIND-ROLE", (RUNS, '(role or "chat")', '"chat"')),
    Fault(
        "the workflow id is trimmed as in JavaScript",
        "TR-KIND-ROLE",
        (RUNS, "workflow := trim(workflow_id)", 'workflow := workflow_id.strip(" \\t\\n\\ufeff")'),
    ),
    Fault(
        "an empty stamp is no stamp",
        "TR-KIND-PHASE",
        (RUNS, 'runtime.get("entity"), dict):', 'runtime.get("entity"), dict) and stamp:'),
    ),
    Fault("an alias is kept", "TR-KIND-PHASE", (RUNS, '"own_time": "personal"', '"own_time": "own_time"')),
    Fault(
        "the role beats the phase",
        "TR-KIND-PHASE",
        (RUNS, "if marks.phase is None else", "if role or marks.phase is None else"),
    ),
    Fault(
        "an unknown phase is a visit", "TR-KIND-DAMAGE", (RUNS, "marks.phase.lower())", 'marks.phase.lower(), "visit")')
    ),
    Fault(
        "first_at of the first listed", "TR-BY-KIND", (RECORD, "min(piece.start for piece in work)", "work[0].start")
    ),
    Fault(
        "last_outcome_at of any run",
        "TR-BY-KIND",
        (RECORD, "latest(at for at, _ in _outcomes(work))", "latest(piece.ended for piece in work)"),
    ),
    Fault(
        "each attempt is a run",
        "TR-OCCURRENCE-ONCE",
        (OCCURRENCES, "if run.occurrence_index is None else", "if True else"),
    ),
    Fault(
        "grouped by index alone",
        "TR-OCCURRENCE-ONCE",
        (OCCURRENCES, "(run.automation_id, run.occurrence_index)", "run.occurrence_index"),
    ),
    Fault(
        "index 0 is no index",
        "TR-OCCURRENCE-ONCE",
        (OCCURRENCES, "if run.occurrence_index is None else", "if not run.occurrence_index else"),
    ),
    Fault(
        "an undecided occurrence goes by its run",
        "TR-OCCURRENCE-DECISION",
        (OCCURRENCES, "None, IN_PROGRESS, None", "None, ENDINGS.get(attempts[-1].status, IN_PROGRESS), None"),
    ),
    Fault(
        "the first decision wins",
        "TR-OCCURRENCE-RECORD",
        (OCCURRENCES, 'found[decision["index"]] = decision', 'found.setdefault(decision["index"], decision)'),
    ),
    Fault(
        "true and 1.0 are index 1",
        "TR-OCCURRENCE-RECORD",
        (OCCURRENCES, 'is_integer(decision.get("index"))', 'isinstance(decision.get("index"), int | float)'),
    ),
    Fault(
        "any event decides",
        "TR-OCCURRENCE-RECORD",
        (OCCURRENCES, ' and payload.get("name") == "automation.completed"', ""),
    ),
    Fault(
        "the last attempt is always shown",
        "TR-OCCURRENCE-SHOWN",
        (OCCURRENCES, "            return run\n", "            return attempts[-1]\n"),
    ),
    Fault(
        "the outcome's time is the attempt's",
        "TR-OCCURRENCE-TIMES",
        (OCCURRENCES, "last, finished, shown", "last, finished and shown.updated, shown"),
    ),
    Fault(
        "it starts with the shown attempt",
        "TR-OCCURRENCE-TIMES",
        (OCCURRENCES, "attempts[0].span()[0], max", "shown.span()[0], max"),
    ),
    Fault("wakes count (upstream)", "TR-OCCURRENCE-ORIGIN", (OCCURRENCES, '("agent", "system")', "()")),
    Fault(
        "occurrences need an origin",
        "TR-OCCURRENCE-ORIGIN",
        (OCCURRENCES, "origin in _FROM_INSIDE", 'origin not in ("person", "trigger")'),
    ),
    Fault(
        "a foreign run is let through",
        "TR-OCCURRENCE-DAMAGE",
        (OCCURRENCES, 'raise attempts[-1].fault(cause, "decision_foreign_run")', "return attempts[-1]"),
    ),
    Fault(
        "a plain ValueError for a bad decision (upstream)",
        "TR-OCCURRENCE-DAMAGE",
        (OCCURRENCES, "on_fault(TrackRecordError(", "on_fault(ValueError("),
    ),
    Fault(
        "started records have tokens",
        "TR-TOKEN-RECORDS",
        (
            ANSWERS,
            "map(record_tokens, ledger_store.list(run_id))",
            '(record_tokens({**each, "status": "completed"}) for each in ledger_store.list(run_id))',
        ),
    ),
    Fault(
        "a run that metrics_many leaves out crashes",
        "TR-TOKEN-RECORDS",
        (
            ANSWERS,
            "    return lambda run_id:",
            '    if hasattr(ledger_store, "metrics_many"):\n        keys = ("tokens_input", "tokens_output", "tokens_total")\n        return lambda run_id: [[ledger_store.metrics_many([run_id])[run_id][key] for key in keys]]\n    return lambda run_id:',
        ),
    ),
    Fault(
        "the total is derived", "TR-TOKEN-KEYS", (TOKENS, "total + more\n", "total + (more or more_in + more_out)\n")
    ),
    Fault(
        "zero falls back",
        "TR-TOKEN-KEYS",
        (
            ANSWERS,
            "map(record_tokens, ledger_store.list(run_id))",
            "map(record_tokens, map(_converted, ledger_store.list(run_id)))",
        ),
        (
            ANSWERS,
            "def _tokens_in(",
            'def _converted(record):\n    usage = (record["result"] or {}).get("usage")\n    return {**record, "result": {"usage": {k: v or None for k, v in usage.items()}}} if isinstance(usage, dict) else record\n\n\ndef _tokens_in(',
        ),
    ),
    Fault(
        "text is converted (upstream on SQLite)",
        "TR-TOKEN-VALUES",
        (
            ANSWERS,
            "map(record_tokens, ledger_store.list(run_id))",
            "map(record_tokens, map(_converted, ledger_store.list(run_id)))",
        ),
        (
            ANSWERS,
            "def _tokens_in(",
            'def _converted(record):\n    usage = (record["result"] or {}).get("usage")\n    return {**record, "result": {"usage": {k: int(v) if str(v).isdigit() else v for k, v in usage.items()}}} if isinstance(usage, dict) else record\n\n\ndef _tokens_in(',
        ),
    ),
    Fault(
        "true is one token",
        "TR-TOKEN-VALUES",
        (
            ANSWERS,
            "map(record_tokens, ledger_store.list(run_id))",
            "map(record_tokens, map(_converted, ledger_store.list(run_id)))",
        ),
        (
            ANSWERS,
            "def _tokens_in(",
            'def _converted(record):\n    usage = (record["result"] or {}).get("usage")\n    return {**record, "result": {"usage": {k: 1 if v is True else v for k, v in usage.items()}}} if isinstance(usage, dict) else record\n\n\ndef _tokens_in(',
        ),
    ),
    Fault(
        "a whole float is no count",
        "TR-TOKEN-VALUES",
        (
            ANSWERS,
            "map(record_tokens, ledger_store.list(run_id))",
            "map(record_tokens, map(_converted, ledger_store.list(run_id)))",
        ),
        (
            ANSWERS,
            "def _tokens_in(",
            'def _converted(record):\n    usage = (record["result"] or {}).get("usage")\n    return {**record, "result": {"usage": {k: None if isinstance(v, float) else v for k, v in usage.items()}}} if isinstance(usage, dict) else record\n\n\ndef _tokens_in(',
        ),
    ),
    Fault(
        "sub-runs have no tokens",
        "TR-TOKEN-TREE",
        (TOKENS, "            pending += self._children.get(run_id, ())\n", ""),
    ),
    Fault(
        "only children have tokens",
        "TR-TOKEN-TREE",
        (TOKENS, "if run.run_id not in roots:", "if run.run_id not in roots and run.parent_run_id in roots:"),
    ),
    Fault("only the shown attempt has tokens", "TR-TOKEN-TREE", (OCCURRENCES, "shown, attempts)", "shown, [shown])")),
    Fault(
        "an occurrence's tokens count twice (upstream)",
        "TR-TOKEN-ONCE",
        (TOKENS, "if run.run_id not in roots:", "if run.run_id not in roots or run.parent_run_id in roots:"),
    ),
    Fault(
        "a task is a run",
        "TR-TASK",
        (RECORD, "runs=len(runs),", 'runs=len(runs) + sum(piece.signal == "task_done" for piece in work),'),
    ),
    Fault("Done is done", "TR-TASK", (WORK, 'last.status == "done"', 'str(last.status).lower() == "done"')),
    Fault(
        "once done, always done",
        "TR-TASK-ORDER",
        (WORK, "and event.task_id in added:", 'and event.task_id in added and event.status == "done":'),
    ),
    Fault(
        "events in order of time",
        "TR-TASK-ORDER",
        (
            WORK,
            "    for event in events:",
            "    for event in sorted(filter(lambda each: each.at, events), key=Event.time):",
        ),
    ),
    Fault(
        "a second added starts over",
        "TR-TASK-ORDER",
        (WORK, "added.setdefault(event.task_id, event)", "added[event.task_id] = event"),
    ),
    Fault("its own tasks count (upstream)", "TR-TASK-SELF", (WORK, " and trimmed(first.by) not in own_ids", "")),
    Fault("whoever finished the task is tested", "TR-TASK-SELF", (WORK, "trimmed(first.by)", "trimmed(last.by)")),
    Fault("its id with its home is another's", "TR-SELF-HOME", (SUBJECT, "own_ids.add(", "str(")),
    Fault(
        "split at every Unicode line break",
        "TR-INBOX-LINES",
        (LINES, "enumerate(file, 1)", "enumerate(file.read().splitlines(), 1)"),
    ),
    Fault(
        "a torn last line is refused", "TR-INBOX-TORN", (INBOX, "        on_torn_tail(torn)", "        on_fault(torn)")
    ),
    Fault("the whole file is decoded at once (upstream)", "TR-INBOX-TORN", (LINES, ', errors="surrogateescape"', "")),
    Fault("any bad line is skipped", "TR-INBOX-DAMAGE", (INBOX, "            on_fault(torn)\n", "")),
    Fault(
        "a line with no task id is skipped",
        "TR-INBOX-DAMAGE",
        (
            INBOX,
            'on_fault(TrackRecordError(cause, "inbox_line_not_event"',
            'str(TrackRecordError(cause, "inbox_line_not_event"',
        ),
    ),
    Fault("NaN parses (upstream)", "TR-INBOX-NAN", (VALUES, "parse_constant=_refuse", "")),
    Fault("blocked is cancelled", "TR-WORK-ORDER", (WORK, '"done" else FAILURE', '"done" else CANCELLED')),
    Fault("no empty line is needed", "TR-VERDICT-PLACE", (ORDERS, 'above == ["", "---"]', 'above[-1:] == ["---"]')),
    Fault(
        "only LF ends a line of the archive",
        "TR-VERDICT-PLACE",
        (LINES, '"surrogateescape"', '"surrogateescape", newline="\\n"'),
    ),
    Fault("the word must be lower case", "TR-VERDICT-FORM", (ORDERS, "re.IGNORECASE | ", "")),
    Fault("the word may stand anywhere", "TR-VERDICT-FORM", (ORDERS, "_WORD.match", "_WORD.search")),
    Fault(
        "a date is a time (upstream)",
        "TR-VERDICT-OFFSET",
        (ORDERS, "moment(stamped[1])", 'moment(stamped[1]) or moment(stamped[1] + "T00:00:00Z")'),
    ),
    Fault(
        "verdicts are sorted",
        "TR-VERDICTS",
        (
            ORDERS,
            "in archived_verdicts(home_dir)]",
            "in sorted(archived_verdicts(home_dir), key=lambda each: each.at)]",
        ),
    ),
    Fault("the line is put in lower case", "TR-VERDICTS", (ORDERS, '"line": each.line', '"line": each.line.lower()')),
    Fault("bad bytes are replaced", "TR-ENCODING", (LINES, '"surrogateescape"', '"replace"')),
    Fault("what is no file is missing", "TR-FILE", (LINES, "os.path.lexists(path)", "path.is_file()")),
    Fault("a byte order mark is kept (upstream)", "TR-BOM", (LINES, "utf-8-sig", "utf-8")),
    Fault(
        "times are compared as text (upstream)",
        "TR-INSTANTS",
        (MOMENTS, "Moment(instant, str(text))", "Moment(text, text)"),
        (RECORD, "    return instant\n", "    return since\n"),
    ),
    Fault(
        "times are cut to milliseconds",
        "TR-INSTANTS",
        (MOMENTS, "Moment(instant,", "Moment(instant.replace(microsecond=instant.microsecond // 1000 * 1000),"),
    ),
    Fault("times are answered in one form", "TR-INSTANTS", (MOMENTS, "str(text))", "instant.isoformat())")),
    Fault("since is exclusive", "TR-SINCE", (WORK, "start.instant >= self.since", "start.instant > self.since")),
    Fault("since goes by the last time", "TR-SINCE", (WORK, "scope.includes(start):", "scope.includes(last):")),
    Fault(
        "a task is kept by its done (upstream)",
        "TR-SINCE-START",
        (WORK, "scope.includes(start := first.at or done)", "(start := first.at or done) and scope.includes(done)"),
    ),
    Fault(
        "attempts are filtered one by one (upstream)",
        "TR-SINCE-START",
        (OCCURRENCES, 'run.role == "occurrence":', 'run.role == "occurrence" and scope.includes(run.span()[0]):'),
    ),
    Fault("a bad since is ignored", "TR-SINCE-INVALID", (RECORD, "since is not None and instant is None", "False")),
    Fault(
        "a run with no time is skipped",
        "TR-STORED-TIME",
        (WORK, "if run.marks and run.role", "if run.created and run.marks and run.role"),
    ),
    Fault("as_of of counted runs only", "TR-AS-OF", (RECORD, "for r in sources.runs", "for r in runs")),
    Fault("as_of ignores the inbox (upstream)", "TR-AS-OF-ALL", (RECORD, "for e in sources.events", "for e in ()")),
    Fault("evidence newest first", "TR-EVIDENCE", (RECORD, "in newest)", "in reversed(newest))")),
    Fault(
        "cancelled work is evidence", "TR-EVIDENCE", (RECORD, "(SUCCESS, FAILURE)]", "(SUCCESS, FAILURE, CANCELLED)]")
    ),
    Fault("the first 20 outcomes", "TR-EVIDENCE-WINDOW", (RECORD, "[-EVIDENCE_WINDOW:]", "[:EVIDENCE_WINDOW]")),
    Fault("a window of 21", "TR-EVIDENCE-WINDOW", (RECORD, "EVIDENCE_WINDOW = 20", "EVIDENCE_WINDOW = 21")),
    Fault(
        "ties in order of reading",
        "TR-EVIDENCE-TIES",
        (RECORD, "ranked = sorted(", "ranked = list("),
        (RECORD, "ranked[-", "sorted(ranked, key=lambda each: each[0])[-"),
    ),
    Fault(
        "ties by UTF-16 unit",
        "TR-EVIDENCE-TIES",
        (RECORD, "ranked[-", 'sorted(ranked, key=lambda each: (*each[:2], (each[2] or "").encode("utf-16-be")))[-'),
    ),
    Fault("assessed counts outcomes", "TR-BASIS", (RECORD, "assessed=0", "assessed=len(_outcomes(work))")),
    Fault("no feedback signals", "TR-SIGNALS", (RECORD, "    *FEEDBACK_SIGNALS,\n", "")),
    Fault(
        "a session reads the whole store",
        "TR-SESSION",
        (ANSWERS, "Sources(listed_runs(run_store, subject.session_id)", "Sources(listed_runs(run_store, None)"),
    ),
    Fault("the session id is not trimmed", "TR-SESSION", (SUBJECT, ", trim(session_id))", ", session_id)")),
    Fault("a blank session id is taken", "TR-SESSION-ID", (SUBJECT, " or not trim(session_id)", "")),
    Fault(
        "the highest rev is the session's",
        "TR-SESSION-REF",
        (SUBJECT, "key=Run.order", "key=lambda run: run.identity_ref().rev"),
    ),
    Fault("the newest run decides, ref or not", "TR-SESSION-REF", (SUBJECT, " if run.identity_ref())", ")")),
    Fault("a foreign ref is answered", "TR-SESSION-FOREIGN", (SUBJECT, "ref.of != self.name", "False")),
    Fault(
        "trust is the plain rate",
        "TR-TRUST",
        (
            TRUST,
            "float(_exact_trust(successes, failures))",
            "successes / (successes + failures) if successes + failures else 0.5",
        ),
    ),
    Fault(
        "trust is rounded",
        "TR-TRUST",
        (TRUST, "float(_exact_trust(successes, failures))", "round(float(_exact_trust(successes, failures)), 6)"),
    ),
    Fault(
        "cancelled work is support",
        "TR-TRUST",
        (TRUST, "), successes + failures, successes", "), successes + failures + kind.cancelled, successes"),
    ),
    Fault(
        "ties round up, as in toFixed",
        "TR-TRUST-TEXT",
        (TRUST, "{self.trust:.2f}", "{self.trust + self.trust * 2**-52 * (self.trust * 8).is_integer():.2f}"),
    ),
    Fault("scaled and rounded", "TR-TRUST-TEXT", (TRUST, "{self.trust:.2f}", "{round(self.trust * 100) / 100:.2f}")),
    Fault("1 outcomes", "TR-TRUST-TEXT", (TRUST, "self.support == 1", "False")),
    Fault(
        "overall from the totals",
        "TR-OVERALL",
        (
            TRUST,
            "float(weighted / support)",
            "trust_of(sum(c.successes for c in cells), sum(c.failures for c in cells))",
        ),
    ),
    Fault(
        "overall is not weighted",
        "TR-OVERALL",
        (TRUST, "float(weighted / support)", "sum(cell.trust for cell in cells) / len(cells)"),
    ),
    Fault(
        "a sum of doubles (upstream before Python 3.12)",
        "TR-OVERALL-EXACT",
        (
            TRUST,
            "sum(_exact_trust(cell.successes, cell.failures) * cell.support for cell in cells)",
            '__import__("functools").reduce(lambda total, cell: total + cell.trust * cell.support, cells, 0)',
        ),
    ),
    Fault("a reputation has no ref", "TR-REPUTATION", (TRUST, "identity_ref=record.identity_ref", "identity_ref=None")),
    Fault("any other namespace is a human", "TR-MET-NAMES", (MET, "else NOT_COUNTED_OTHER_NAMESPACE", "else _HUMAN")),
    Fault("cut at the last colon", "TR-MET-NAMES", (MET, "name.partition(", "name.rpartition(")),
    Fault(
        "any origin names its actor",
        "TR-MET-ACTOR",
        (MET, 'marks.origin == "person"', 'marks.origin == "person" or marks.actor'),
    ),
    Fault(
        "the actor is classified like a participant",
        "TR-MET-ACTOR",
        (MET, "_HUMAN if actor else", "_group(actor) if actor else"),
    ),
    Fault(
        "only counted origins meet anyone",
        "TR-MET-RUNS",
        (
            MET,
            "if not (marks := run.marks):",
            'if not (marks := run.marks) or marks.origin not in ("person", "trigger"):',
        ),
    ),
    Fault(
        "only the exact entity id is its own (upstream)", "TR-MET-SELF", (SUBJECT, "own_ids = {name, ", "own_ids = {")
    ),
    Fault(
        "every namesake is itself",
        "TR-MET-SELF",
        (MET, "and name not in self._own_ids", 'and name.partition("@")[0] not in self._own_ids'),
    ),
    Fault("status events name their author", "TR-MET-TASKS", (MET, ' if event.event == "added"]', " if event.at]")),
    Fault(
        "each mention is an interaction",
        "TR-MET-COUNTS",
        (MET, "known = set()", "known = []"),
        (MET, "known.add(", "known.append("),
    ),
    Fault("last_seen is a start", "TR-MET-COUNTS", (MET, "max(lasts)", "max(starts)")),
    Fault(
        "repeats are removed before not_counted",
        "TR-MET-NOT-COUNTED",
        (MET, "else self._mentions(source):", "else set(self._mentions(source)):"),
    ),
    Fault("acquaintances by id", "TR-MET-ORDER", (MET, "ranked.append((first.instant, name,", "ranked.append((name,")),
    Fault(
        "acquaintances' as_of of candidates only",
        "TR-MET-AS-OF",
        (MET, "run.updated for run in runs", "run.updated for run in runs if run.marks"),
    ),
    Fault("text is looped over", "TR-MET-DAMAGE", (MET, "not isinstance(marks.participants, list)", "False")),
    Fault(
        "line numbers skip blank lines (upstream)",
        "TR-REASON",
        (
            INBOX,
            "in numbered_lines(home_dir, TASK_INBOX_FILENAME, on_fault):",
            "in enumerate(filter(None, (text for _, text in numbered_lines(home_dir, TASK_INBOX_FILENAME, on_fault))), 1):",
        ),
    ),
    Fault(
        "a verdict's line is cut", "TR-VERDICTS", (ORDERS, "word[1].lower(), rest)", "word[1].lower(), rest[:1000])")
    ),
    Fault(
        "a line over 64 KiB ends the archive",
        "TR-VERDICT-PLACE",
        (
            ORDERS,
            "if not is_unicode(line):",
            "if len(line) > 65536:\n            break\n        if not is_unicode(line):",
        ),
    ),
    Fault(
        "task ids match in any case",
        "TR-TASK-ORDER",
        (INBOX, 'line, each["task_id"],', 'line, each["task_id"].lower(),'),
    ),
    Fault("the acquaintances are a page", "TR-MET-NAMES", (MET, "in sorted(ranked))", "in sorted(ranked)[:100])")),
]

VARIANTS = [
    Variant(
        "other key order, and other choices where the spec is silent",
        (RECORD, "for kind in sorted(by_kind)", "for kind in sorted(by_kind, reverse=True)"),
        (MET, "dict(sorted(meetings.not_counted.items()))", "dict(meetings.not_counted)"),
        (OCCURRENCES, "if any(run.marks", "if all(run.marks"),
        (
            RECORD,
            "(e.at for e in sources.events)",
            '(e.at for e in sources.events if e.event in ("added", "status")), *(v.at for v in sources.verdicts)',
        ),
        (RECORD, "utc_now().isoformat()", 'utc_now().strftime("%Y-%m-%dT%H:%M:%SZ")'),
    ),
    Variant(
        "upstream's way with stores",
        (RUNS, "limit=MAX_INTEGER", "limit=1_000_000"),
        (
            ANSWERS,
            "    return lambda run_id:",
            '    if hasattr(ledger_store, "metrics_many"):\n        keys = ("tokens_input", "tokens_output", "tokens_total")\n        return lambda run_id: [[each[key] for key in keys] for each in ledger_store.metrics_many([run_id]).values()]\n    return lambda run_id:',
        ),
        (RUNS, "for row in rows]", "for row in reversed(rows)]"),
    ),
]
