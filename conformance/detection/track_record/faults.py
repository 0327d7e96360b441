from ..patches import Beside, Fault, Variant

FAULTS = [
    Fault(
        "null keys left out",
        "TR-SHAPE",
        ("TrackRecord.to_dict", "asdict(self)", "{k: v for k, v in asdict(self).items() if v is not None}"),
    ),
    Fault(
        "local time for computed_at",
        "TR-CLOCK",
        ("track_record", "utc_now().isoformat()", 'utc_now().astimezone().replace(tzinfo=None).isoformat() + "+00:00"'),
        deterministic=False,
    ),
    Fault(
        "the record is saved in the home",
        "TR-PURE",
        ("entity_track_record", "subject = ...", 'Path(home_dir, "track_record.json").write_text("{}"); OLD'),
    ),
    Fault(
        "the manifest is cached",
        "TR-PURE",
        (
            "read_manifest",
            "def read_manifest(): ...",
            """
            @functools.cache
            def read_manifest(): ...
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "the subject is the entity id",
        "TR-ENTITY",
        (
            "entity_subject",
            "f\"entity:{manifest_text(manifest, 'slug')}\"",
            'manifest_text(manifest, "slug") and manifest_text(manifest, "entity_id")',
        ),
    ),
    Fault(
        "an entity's ref comes from its runs",
        "TR-ENTITY",
        ("Subject.ref", "self.identity_ref", "OLD or next(filter(None, map(Run.identity_ref, runs)), None)"),
    ),
    Fault(
        "the fingerprint's error leaks (upstream)",
        "TR-MANIFEST",
        ("fingerprinted", "ValueError", "TypeError"),
        crashes="ValueError",
    ),
    Fault(
        "acquaintances need the whole manifest",
        "TR-MANIFEST",
        ("entity_acquaintances", "entity_subject(...)", "fingerprinted(OLD, read_manifest(home_dir), None)"),
    ),
    Fault(
        "an unreadable identity is none",
        "TR-IDENTITY",
        Beside(
            "_tokens_in",
            """
            def read_identity(home, read=read_identity):
                with contextlib.suppress(ValueError):
                    return read(home)
            """,
        ),
    ),
    Fault("cancelled is a failure", "TR-STATUS", ("ENDINGS", '"cancelled": CANCELLED', '"cancelled": FAILURE')),
    Fault("waiting is cancelled", "TR-STATUS", ("_STATES", '"waiting": IN_PROGRESS', '"waiting": CANCELLED')),
    Fault(
        "an unknown status is in progress",
        "TR-STATUS-UNKNOWN",
        ("plain_run", "run.status not in _STATES", "False"),
        ("plain_run", "_STATES[run.status]", "_STATES.get(run.status, IN_PROGRESS)"),
    ),
    Fault(
        "any origin but agent and system counts",
        "TR-ORIGIN",
        ("plain_run", "run.marks.origin not in COUNTED_ORIGIN_KINDS", 'run.marks.origin in ("agent", "system")'),
    ),
    Fault("an agent's runs count", "TR-ORIGIN", ("COUNTED_ORIGIN_KINDS", "...", '("person", "trigger", "agent")')),
    Fault("triggers do not count", "TR-ORIGIN", ("COUNTED_ORIGIN_KINDS", "...", '("person",)')),
    Fault(
        "controllers count",
        "TR-ROOTS",
        ("is_counted_candidate", "is_turn_root(...)", 'OLD or row.get("role") == "controller"'),
    ),
    Fault("a blank parent is a parent", "TR-ROOTS", ("is_counted_candidate", 'trim(... or "")', "...")),
    Fault(
        "a leading __ is reserved", "TR-RESERVED", ("is_counted_candidate", 'row["workflow_id"].endswith("__")', "True")
    ),
    Fault(
        "only the known ids are reserved",
        "TR-RESERVED",
        (
            "is_counted_candidate",
            'row["workflow_id"].endswith("__")',
            'row["workflow_id"] in ("__session_memory__", "__global_memory__")',
        ),
    ),
    Fault("no session is a session", "TR-SESSIONS", ("track_record", "run.session_id", "")),
    Fault(
        "sessions of uncounted runs",
        "TR-SESSIONS",
        ("track_record", "for run in shown if run.session_id", "for run in runs if run.session_id"),
    ),
    Fault("a limit of 10,000", "TR-EVERY-RUN", ("listed_runs", "MAX_INTEGER", "10000")),
    Fault(
        "only the tail of a controller's ledger",
        "TR-EVERY-RUN",
        ("_record", "ledger.list(automation_id)", "OLD[-256:]"),
    ),
    Fault("no index is no runs", "TR-STORE", ("listed_runs", "raise ...", "return []; OLD")),
    Fault("an unloadable run is skipped", "TR-STORE", ("_loaded_marks", "raise ...", "return None; OLD")),
    Fault("a malformed ref is none", "TR-REF", ("Run.identity_ref", "raise ... from None", "return None; OLD")),
    Fault(
        "a ref is read leniently",
        "TR-REF",
        (
            "Run.identity_ref",
            "_checked_ref(**self.marks.ref)",
            'IdentityRef(self.marks.ref["of"], int(self.marks.ref["rev"]))',
        ),
    ),
    Fault(
        "every candidate's kind is worked out", "TR-LAZY", ("plain_run", "not run.marks", "OLD or not run.task_kind()")
    ),
    Fault("every role is chat", "TR-KIND-ROLE", ("_task_kind", 'role or "chat"', '"chat"')),
    Fault(
        "the workflow id is trimmed as in JavaScript",
        "TR-KIND-ROLE",
        ("_task_kind", "trim(workflow_id)", r'workflow_id.strip(" \t\n\ufeff")'),
    ),
    Fault("an empty stamp is no stamp", "TR-KIND-PHASE", ("marks_of", "isinstance(...)", "OLD and stamp")),
    Fault("an alias is kept", "TR-KIND-PHASE", ("_PHASES", '"own_time": "personal"', '"own_time": "own_time"')),
    Fault("the role beats the phase", "TR-KIND-PHASE", ("_task_kind", "marks.phase is None", "role or OLD")),
    Fault(
        "an unknown phase is a visit", "TR-KIND-DAMAGE", ("_task_kind", "_PHASES.get(...)", '_PHASES.get(..., "visit")')
    ),
    Fault("first_at of the first listed", "TR-BY-KIND", ("_kind_record", "min(...).text", "work[0].start.text")),
    Fault(
        "last_outcome_at of any run",
        "TR-BY-KIND",
        ("_kind_record", "(at for at, _ in _outcomes(work))", "(piece.ended for piece in work)"),
    ),
    Fault(
        "each attempt is a run",
        "TR-OCCURRENCE-ONCE",
        ("attempts_by_occurrence", "run.occurrence_index is None", "True"),
    ),
    Fault(
        "grouped by index alone", "TR-OCCURRENCE-ONCE", ("attempts_by_occurrence", "(run.automation_id, ...)", "...")
    ),
    Fault(
        "index 0 is no index",
        "TR-OCCURRENCE-ONCE",
        ("attempts_by_occurrence", "run.occurrence_index is None", "not run.occurrence_index"),
    ),
    Fault(
        "an undecided occurrence goes by its run",
        "TR-OCCURRENCE-DECISION",
        ("occurrence", "IN_PROGRESS", "ENDINGS.get(attempts[-1].status, OLD)"),
    ),
    Fault(
        "the first decision wins",
        "TR-OCCURRENCE-RECORD",
        ("decisions_in", 'found[decision["index"]] = decision', 'found.setdefault(decision["index"], decision)'),
    ),
    Fault(
        "true and 1.0 are index 1",
        "TR-OCCURRENCE-RECORD",
        ("decisions_in", "is_integer(...)", "isinstance(..., int | float)"),
    ),
    Fault("any event decides", "TR-OCCURRENCE-RECORD", ("is_decision", "bool(...)", "bool(payload)")),
    Fault(
        "the last attempt is always shown",
        "TR-OCCURRENCE-SHOWN",
        ("_named_attempt", "return run", "return attempts[-1]"),
    ),
    Fault(
        "the outcome's time is the attempt's",
        "TR-OCCURRENCE-TIMES",
        ("occurrence", "last, finished", "last, finished and shown.updated"),
    ),
    Fault(
        "it starts with the shown attempt",
        "TR-OCCURRENCE-TIMES",
        ("occurrence", "start, last, finished", "shown.created, last, finished"),
    ),
    Fault("wakes count (upstream)", "TR-OCCURRENCE-ORIGIN", ("_FROM_INSIDE", "...", "()")),
    Fault(
        "occurrences need an origin",
        "TR-OCCURRENCE-ORIGIN",
        ("occurrence", "run.marks.origin in _FROM_INSIDE", 'run.marks.origin not in ("person", "trigger")'),
    ),
    Fault(
        "a foreign run is let through", "TR-OCCURRENCE-DAMAGE", ("_named_attempt", "raise ...", "return attempts[-1]")
    ),
    Fault(
        "a plain ValueError for a bad decision (upstream)",
        "TR-OCCURRENCE-DAMAGE",
        ("decisions_in", "TrackRecordError", "ValueError"),
        crashes="ValueError",
    ),
    Fault(
        "started records have tokens",
        "TR-TOKEN-RECORDS",
        ("_tokens_in", "map(record_tokens, ...)", '(record_tokens({**each, "status": "completed"}) for each in ...)'),
    ),
    Fault(
        "a run that metrics_many leaves out crashes",
        "TR-TOKEN-RECORDS",
        (
            "_tokens_in",
            "...",
            """
            if hasattr(ledger_store, "metrics_many"):
                keys = ("tokens_input", "tokens_output", "tokens_total")
                return lambda run_id: [[ledger_store.metrics_many([run_id])[run_id][key] for key in keys]]
            ...
            """,
        ),
        crashes="KeyError",
    ),
    Fault(
        "the total is derived", "TR-TOKEN-KEYS", ("added_up", "total + more", "total + (more or more_in + more_out)")
    ),
    Fault(
        "zero falls back",
        "TR-TOKEN-KEYS",
        ("_tokens_in", "ledger_store.list(run_id)", "map(_converted, OLD)"),
        Beside(
            "_tokens_in",
            """
            def _converted(record):
                usage = (record["result"] or {}).get("usage")
                return {**record, "result": {"usage": {k: v or None for k, v in usage.items()}}} if isinstance(usage, dict) else record
            """,
        ),
    ),
    Fault(
        "text is converted (upstream on SQLite)",
        "TR-TOKEN-VALUES",
        ("_tokens_in", "ledger_store.list(run_id)", "map(_converted, OLD)"),
        Beside(
            "_tokens_in",
            """
            def _converted(record):
                usage = (record["result"] or {}).get("usage")
                return {**record, "result": {"usage": {k: int(v) if str(v).isdigit() else v for k, v in usage.items()}}} if isinstance(usage, dict) else record
            """,
        ),
    ),
    Fault(
        "true is one token",
        "TR-TOKEN-VALUES",
        ("_tokens_in", "ledger_store.list(run_id)", "map(_converted, OLD)"),
        Beside(
            "_tokens_in",
            """
            def _converted(record):
                usage = (record["result"] or {}).get("usage")
                return {**record, "result": {"usage": {k: 1 if v is True else v for k, v in usage.items()}}} if isinstance(usage, dict) else record
            """,
        ),
    ),
    Fault(
        "a whole float is no count",
        "TR-TOKEN-VALUES",
        ("_tokens_in", "ledger_store.list(run_id)", "map(_converted, OLD)"),
        Beside(
            "_tokens_in",
            """
            def _converted(record):
                usage = (record["result"] or {}).get("usage")
                return {**record, "result": {"usage": {k: None if isinstance(v, float) else v for k, v in usage.items()}}} if isinstance(usage, dict) else record
            """,
        ),
    ),
    Fault("sub-runs have no tokens", "TR-TOKEN-TREE", ("tree_tokens", "children.get(run_id, ())", "()")),
    Fault(
        "only children have tokens",
        "TR-TOKEN-TREE",
        ("children_by_parent", "run.run_id not in counted", "OLD and run.parent_run_id in counted"),
    ),
    Fault("only the shown attempt has tokens", "TR-TOKEN-TREE", ("occurrence", "shown, attempts", "shown, [shown]")),
    Fault(
        "an occurrence's tokens count twice (upstream)",
        "TR-TOKEN-ONCE",
        ("children_by_parent", "run.run_id not in counted", "OLD or run.parent_run_id in counted"),
    ),
    Fault(
        "a task is a run",
        "TR-TASK",
        ("track_record", "len(shown)", 'OLD + sum(piece.signal == "task_done" for piece in work)'),
    ),
    Fault("Done is done", "TR-TASK", ("done_task", "last.status", "str(OLD).lower()")),
    Fault(
        "once done, always done",
        "TR-TASK-ORDER",
        ("tasks_in", 'event.event == "status" and event.task_id in added', 'OLD and event.status == "done"'),
    ),
    Fault(
        "events in order of time",
        "TR-TASK-ORDER",
        (
            "tasks_in",
            "for event in events: ...",
            "for event in sorted(filter(lambda each: each.at, events), key=Event.time): ...",
        ),
    ),
    Fault(
        "a second added starts over",
        "TR-TASK-ORDER",
        ("tasks_in", "added.setdefault(event.task_id, event)", "added[event.task_id] = event"),
    ),
    Fault("its own tasks count (upstream)", "TR-TASK-SELF", ("done_task", "trimmed(added.by) in own_ids", "False")),
    Fault("whoever finished the task is tested", "TR-TASK-SELF", ("done_task", "added.by", "last.by")),
    Fault("its id with its home is another's", "TR-SELF-HOME", ("entity_subject", "own_ids.add", "str")),
    Fault(
        "split at every Unicode line break",
        "TR-INBOX-LINES",
        ("numbered_lines", "for line in file", "for line in file.read().splitlines()"),
    ),
    Fault("a torn last line is refused", "TR-INBOX-TORN", ("inbox_lines", "following is None", "False")),
    Fault("any bad line is skipped", "TR-INBOX-DAMAGE", ("inbox_lines", "following is None", "True")),
    Fault(
        "a line with no task id is skipped",
        "TR-INBOX-DAMAGE",
        ("event_on", 'cause = "it is not an object with text in `task_id`"', "return None"),
    ),
    Fault("NaN parses (upstream)", "TR-INBOX-NAN", ("_DECODER", "...", "json.JSONDecoder()")),
    Fault(
        "blocked is cancelled",
        "TR-WORK-ORDER",
        ("work_order", "SUCCESS if ... else FAILURE", "SUCCESS if ... else CANCELLED"),
    ),
    Fault(
        "no empty line is needed",
        "TR-VERDICT-PLACE",
        ("archive_lines", 'above == ["", "---"]', 'above[-1:] == ["---"]'),
    ),
    Fault(
        "only LF ends a line of the archive",
        "TR-VERDICT-PLACE",
        ("numbered_lines", 'errors="surrogateescape"', r'OLD, newline="\n"'),
    ),
    Fault("the word must be lower case", "TR-VERDICT-FORM", ("_WORD", "re.IGNORECASE | re.ASCII", "re.ASCII")),
    Fault("the word may stand anywhere", "TR-VERDICT-FORM", ("verdict_on", "_WORD.match", "_WORD.search")),
    Fault(
        "a date is a time (upstream)",
        "TR-VERDICT-OFFSET",
        ("verdict_on", "moment(stamped[1])", 'OLD or moment(stamped[1] + "T00:00:00Z")'),
    ),
    Fault(
        "verdicts are sorted",
        "TR-VERDICTS",
        ("read_work_order_verdicts", "archived_verdicts(home_dir)", "sorted(OLD, key=lambda each: each.at)"),
    ),
    Fault(
        "the line is put in lower case", "TR-VERDICTS", ("read_work_order_verdicts", "each.line", "each.line.lower()")
    ),
    Fault("bad bytes are replaced", "TR-ENCODING", ("numbered_lines", '"surrogateescape"', '"replace"')),
    Fault(
        "what is no file is missing",
        "TR-FILE",
        ("numbered_lines", 'OSError("it is not a regular file")', "FileNotFoundError"),
    ),
    Fault("a byte order mark is kept (upstream)", "TR-BOM", ("numbered_lines", '"utf-8-sig"', '"utf-8"')),
    Fault("times are compared as text (upstream)", "TR-INSTANTS", ("moment", "instant, str(text)", "text, text")),
    Fault(
        "times are cut to milliseconds",
        "TR-INSTANTS",
        ("moment", "instant, str(text)", "instant.replace(microsecond=instant.microsecond // 1000 * 1000), str(text)"),
    ),
    Fault("times are answered in one form", "TR-INSTANTS", ("moment", "str(text)", "instant.isoformat()")),
    Fault("since goes by the last time", "TR-SINCE", ("plain_run", "start.precedes", "last.precedes")),
    Fault("a task is kept by its done (upstream)", "TR-SINCE-START", ("done_task", "start.precedes", "done.precedes")),
    Fault(
        "attempts are filtered one by one (upstream)",
        "TR-SINCE-START",
        (
            "_record",
            "attempts_by_occurrence(runs)",
            "attempts_by_occurrence(run for run in runs if not (run.created and run.created.precedes(start)))",
        ),
    ),
    Fault("a bad since is ignored", "TR-SINCE-INVALID", ("_record", "since is not None and not start", "False")),
    Fault("a run with no time is skipped", "TR-STORED-TIME", ("plain_run", "not run.marks", "OLD or not run.created")),
    Fault("as_of of counted runs only", "TR-AS-OF", ("track_record", "for r in runs", "for r in shown")),
    Fault("as_of ignores the inbox (upstream)", "TR-AS-OF-ALL", ("track_record", "for e in events", "for e in ()")),
    Fault(
        "evidence newest first",
        "TR-EVIDENCE",
        (
            "_recent_outcomes",
            "for _, signal, run_id, at, kind, state in newest",
            "for _, signal, run_id, at, kind, state in reversed(newest)",
        ),
    ),
    Fault(
        "cancelled work is evidence", "TR-EVIDENCE", ("_outcomes", "SUCCESS, FAILURE", "SUCCESS, FAILURE, CANCELLED")
    ),
    Fault(
        "the first 20 outcomes",
        "TR-EVIDENCE-WINDOW",
        ("_recent_outcomes", "ranked[-EVIDENCE_WINDOW:]", "ranked[:EVIDENCE_WINDOW]"),
    ),
    Fault(
        "ties in order of reading",
        "TR-EVIDENCE-TIES",
        ("_recent_outcomes", "ranked = sorted(...)", "ranked = list(...)"),
        (
            "_recent_outcomes",
            "ranked[-EVIDENCE_WINDOW:]",
            "sorted(ranked, key=lambda each: each[0])[-EVIDENCE_WINDOW:]",
        ),
    ),
    Fault(
        "ties by UTF-16 unit",
        "TR-EVIDENCE-TIES",
        (
            "_recent_outcomes",
            "ranked[-EVIDENCE_WINDOW:]",
            'sorted(ranked, key=lambda each: (*each[:2], (each[2] or "").encode("utf-16-be")))[-EVIDENCE_WINDOW:]',
        ),
    ),
    Fault("assessed counts outcomes", "TR-BASIS", ("track_record", "assessed=0", "assessed=len(_outcomes(work))")),
    Fault("no feedback signals", "TR-SIGNALS", ("SIGNALS", "*FEEDBACK_SIGNALS", "")),
    Fault(
        "the session id is not trimmed",
        "TR-SESSION",
        ("session_subject", "Subject(..., trim(session_id))", "Subject(..., session_id)"),
    ),
    Fault("a blank session id is taken", "TR-SESSION-ID", ("session_subject", "... or not trim(session_id)", "...")),
    Fault(
        "the highest rev is the session's",
        "TR-SESSION-REF",
        ("Subject.ref", "Run.order", "lambda run: run.identity_ref().rev"),
    ),
    Fault("the newest run decides, ref or not", "TR-SESSION-REF", ("Subject.ref", "run.identity_ref()", "")),
    Fault("a foreign ref is answered", "TR-SESSION-FOREIGN", ("Subject.ref", "ref.of != self.name", "False")),
    Fault(
        "trust is the plain rate",
        "TR-TRUST",
        ("trust_of", "...", "return successes / (successes + failures) if successes + failures else 0.5"),
    ),
    Fault("trust is rounded", "TR-TRUST", ("trust_of", "float(_exact_trust(successes, failures))", "round(OLD, 6)")),
    Fault("cancelled work is support", "TR-TRUST", ("compute_reputation", "good + bad", "OLD + counts.cancelled")),
    Fault(
        "ties round up, as in toFixed",
        "TR-TRUST-TEXT",
        ("TrustCell.describe", "self.trust", "self.trust + self.trust * 2 ** (-52) * (self.trust * 8).is_integer()"),
    ),
    Fault("scaled and rounded", "TR-TRUST-TEXT", ("TrustCell.describe", "self.trust", "round(self.trust * 100) / 100")),
    Fault("1 outcomes", "TR-TRUST-TEXT", ("TrustCell.describe", "self.support == 1", "False")),
    Fault(
        "overall from the totals",
        "TR-OVERALL",
        (
            "_overall",
            "float(weighted / support)",
            "trust_of(sum((c.successes for c in cells)), sum((c.failures for c in cells)))",
        ),
    ),
    Fault(
        "overall is not weighted",
        "TR-OVERALL",
        ("_overall", "float(weighted / support)", "sum((cell.trust for cell in cells)) / len(cells)"),
    ),
    Fault(
        "a sum of doubles (upstream before Python 3.12)",
        "TR-OVERALL-EXACT",
        (
            "_overall",
            "weighted = ...",
            "weighted = functools.reduce(lambda total, cell: total + cell.trust * cell.support, cells, 0)",
        ),
    ),
    Fault("a reputation has no ref", "TR-REPUTATION", ("compute_reputation", "record.identity_ref", "None")),
    Fault("any other namespace is a human", "TR-MET-NAMES", ("_group", "NOT_COUNTED_OTHER_NAMESPACE", "_HUMAN")),
    Fault(
        "any origin names its actor",
        "TR-MET-ACTOR",
        ("meeting_in", 'marks.origin == "person"', "OLD or marks.actor"),
    ),
    Fault(
        "the actor is classified like a participant",
        "TR-MET-ACTOR",
        ("meeting_in", "_HUMAN if actor else ...", "_group(actor) if actor else ..."),
    ),
    Fault(
        "only counted origins meet anyone",
        "TR-MET-RUNS",
        ("meeting_in", "not (marks := run.marks)", 'OLD or marks.origin not in ("person", "trigger")'),
    ),
    Fault(
        "only the exact entity id is its own (upstream)",
        "TR-MET-SELF",
        ("entity_subject", "own_ids = {name, ...}", "own_ids = {...}"),
    ),
    Fault(
        "every namesake is itself",
        "TR-MET-SELF",
        ("_mentions", "name not in own_ids", 'name.partition("@")[0] not in own_ids'),
    ),
    Fault("status events name their author", "TR-MET-TASKS", ("meeting_over", 'event.event == "added"', "event.at")),
    Fault("each mention is an interaction", "TR-MET-COUNTS", ("acquaintances", "set(mentions)", "mentions")),
    Fault("last_seen is a start", "TR-MET-COUNTS", ("_first_met_first", "max(lasts)", "max(starts)")),
    Fault(
        "repeats are removed before not_counted",
        "TR-MET-NOT-COUNTED",
        ("acquaintances", "for group, _ in mentions: ...", "for group, _ in set(mentions): ..."),
    ),
    Fault("acquaintances by id", "TR-MET-ORDER", ("_first_met_first", "first.instant, name", "name")),
    Fault(
        "acquaintances' as_of of candidates only",
        "TR-MET-AS-OF",
        ("acquaintances", "for run in runs", "for run in runs if run.marks"),
    ),
    Fault("text is looped over", "TR-MET-DAMAGE", ("meeting_in", "not isinstance(...)", "False")),
    Fault(
        "line numbers skip blank lines (upstream)",
        "TR-REASON",
        ("inbox_lines", "numbered_lines(...)", "enumerate(filter(None, (text for _, text in OLD)), 1)"),
    ),
    Fault(
        "a verdict's line is cut",
        "TR-VERDICTS",
        ("verdict_on", "word[1].lower(), rest", "word[1].lower(), rest[:1000]"),
    ),
    Fault(
        "a line over 64 KiB ends the archive",
        "TR-VERDICT-PLACE",
        ("archive_lines", "numbered_lines(...)", "itertools.takewhile(lambda each: len(each[1]) <= 65536, OLD)"),
    ),
    Fault(
        "task ids match in any case",
        "TR-TASK-ORDER",
        ("event_on", 'number, each["task_id"]', 'number, each["task_id"].lower()'),
    ),
    Fault("the acquaintances are a page", "TR-MET-NAMES", ("_first_met_first", "sorted(ranked)", "OLD[:100]")),
    Fault(
        "a run that fails to load is skipped",
        "TR-STORE-ERROR",
        ("_loaded_marks", "raise ... from error", "return marks_of({}); OLD"),
    ),
    Fault(
        "a silent visit counts (upstream before 0.19.4)",
        "TR-SILENT-VISIT",
        ("plain_run", "run.is_silent_visit()", "False"),
    ),
    Fault("a silent visit is an interaction", "TR-SILENT-VISIT", ("meeting_in", "run.is_silent_visit()", "False")),
    Fault(
        "a count of true is one turn",
        "TR-SILENT-VISIT",
        ("Run.is_silent_visit", "is_integer(turns)", "isinstance(turns, int)"),
    ),
    Fault(
        "every kind of visit needs a word",
        "TR-ORIGIN",
        (
            "Run.is_silent_visit",
            "self.workflow_id != _VISIT_WORKFLOW",
            'not self.workflow_id.startswith("entity-visit")',
        ),
    ),
    Fault(
        "times are nanoseconds in 64 bits",
        "TR-TIME-ORDER",
        ("moment", "instant, str(text)", "(round(instant.timestamp() * 1e6) * 1000 + 2**63) % 2**64, str(text)"),
    ),
    Fault(
        "times are seconds in a double",
        "TR-TIME-ORDER",
        ("moment", "instant, str(text)", "instant.timestamp(), str(text)"),
    ),
    Fault(
        "nanoseconds are compared",
        "TR-INSTANTS",
        (
            "moment",
            "instant, str(text)",
            '(instant, "".join(re.findall(r"\\.\\d{6}(\\d+)", text)).rstrip("0")), str(text)',
        ),
    ),
    Fault(
        "an hour may have one digit",
        "TR-VERDICT-FORM",
        ("verdict_on", "moment(stamped[1])", 'moment(re.sub(r"T(?=\\d:)", "T0", stamped[1]))'),
    ),
    Fault(
        "the inbox's keys match in any case",
        "TR-KEYS",
        ("event_on", 'each.get("status")', '{key.lower(): value for key, value in each.items()}.get("status")'),
    ),
    Fault(
        "names are trimmed of ASCII only",
        "TR-WHITESPACE",
        ("trimmed", "trim(value)", 'value.strip(" \\t\\n\\v\\f\\r")'),
    ),
    Fault(
        "names are trimmed as in Go",
        "TR-SEPARATORS",
        ("trimmed", "trim(value)", 'value.strip(re.sub("[\\x1c-\\x1f]", "", WHITESPACE))'),
    ),
    Fault(
        "the slug is hashed with Go's escapes",
        "TR-ENTITY",
        ("identity_fingerprint", "canonical.encode()", 'canonical.replace("&", "\\\\u0026").encode()'),
    ),
    Fault(
        "a file is decoded chunk by chunk",
        "TR-INBOX-LINES",
        (
            "numbered_lines",
            "for line in file",
            'for line in io.StringIO("".join(chunk.decode(errors="surrogateescape") for chunk in iter(lambda: file.buffer.read(65536), b"")), None)',
        ),
    ),
    # A failing machine
    Fault(
        "an identity that cannot be looked at is not there",
        "TR-FAULT",
        ("open_if_there", "path.lstat()", "os.path.lexists(path) or os.stat('')"),
    ),
    Fault(
        "marks cached by run id and time",
        "TR-PURE",
        Beside("listed_runs", "_SEEN = weakref.WeakKeyDictionary()"),
        (
            "listed_runs",
            "_loaded_marks(...)",
            "_SEEN.setdefault(run_store, {}).setdefault((row['run_id'], row['updated_at']), OLD)",
        ),
    ),
    Fault(
        "events cached by size and time",
        "TR-PURE",
        Beside("inbox_events", "_SEEN = {}"),
        (
            "inbox_events",
            "return ...",
            "return _SEEN.setdefault((home_dir, *(os.stat(p)[6:9:2] for p in Path(home_dir).glob('task_*'))), ...)",
        ),
    ),
    Fault(
        "lines decoded a chunk at a time",
        "TR-EVERY-LINE",
        (
            "numbered_lines",
            "for line in file",
            """for line in io.StringIO("".join(chunk.decode(errors="surrogateescape") for chunk in iter(lambda: file.buffer.read(65536), b"")).removeprefix("\\ufeff"), None)""",
        ),
    ),
    Fault("only the last 10,000 events", "TR-EVERY-LINE", ("inbox_events", "return ...", "return (...)[-10_000:]")),
    Fault(
        "task ids in normal form",
        "TR-EXACT",
        (
            "event_on",
            'Event(number, each["task_id"], ...)',
            'Event(number, unicodedata.normalize("NFC", each["task_id"]), ...)',
        ),
    ),
    Fault(
        "only 500 acquaintances by rank",
        "TR-EVERY-RUN",
        ("_first_met_first", "sorted(ranked)", "OLD[: 500 if len(set(r[0] for r in ranked)) > 1 else None]"),
    ),
    Fault(
        "a run skipped when its load fails",
        "TR-STORE-FAILS",
        ("_loaded_marks", "run = run_store.load(run_id)", "try: OLD\nexcept OSError: return marks_of({})"),
    ),
    Fault(
        "the actor added to the stamp",
        "TR-OWN-OBJECTS",
        ("meeting_in", "actor = trimmed(marks.actor)", "OLD; (marks.participants or []).append(actor)"),
    ),
]

VARIANTS = [
    Variant(
        "lines cached by their text, and tokens read in pages",
        ("values.parse_json", "def parse_json(): ...", "@functools.lru_cache\ndef parse_json(): ..."),
        (
            "tree_tokens",
            "for run_id in tree for counts in tokens_of(run_id)",
            "for start in range(0, len(tree), 7) for run_id in tree[start : start + 7] for counts in tokens_of(run_id)",
        ),
    ),
    Variant(
        "other key order, and other choices where the spec is silent",
        ("track_record", "sorted(by_kind)", "sorted(by_kind, reverse=True)"),
        ("acquaintances", "sorted(not_counted.items())", "not_counted"),
        ("occurrence", "any(...)", "all(...)"),
        (
            "track_record",
            "*(e.at for e in events)",
            '*(e.at for e in events if e.event in ("added", "status"))',
        ),
        ("track_record", "utc_now().isoformat()", 'utc_now().strftime("%Y-%m-%dT%H:%M:%SZ")'),
    ),
    Variant(
        "upstream's way with stores",
        ("listed_runs", "MAX_INTEGER", "1000000"),
        (
            "_tokens_in",
            "...",
            """
            if hasattr(ledger_store, "metrics_many"):
                keys = ("tokens_input", "tokens_output", "tokens_total")
                return lambda run_id: [[each[key] for key in keys] for each in ledger_store.metrics_many([run_id]).values()]
            ...
            """,
        ),
        ("listed_runs", "for row in rows", "for row in reversed(rows)"),
    ),
    Variant("a decision that names no run is refused, as by upstream", ("_named_attempt", "not run_id", "False")),
]
