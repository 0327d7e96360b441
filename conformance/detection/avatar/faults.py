from ..patches import Beside, Fault, Variant

FAULTS = [
    # The envelope
    Fault(
        "spawn is the default action",
        "AV-ACTION",
        ("handle", "check_envelope(call)", 'call = {"action": "spawn", **call}; OLD'),
    ),
    Fault(
        "an array as the action is looked up",
        "AV-ACTION",
        ("check_envelope", "not isinstance(action, str) or ...", "..."),
    ),
    Fault(
        "unknown keys of the call are ignored",
        "AV-ENVELOPE",
        ("check_envelope", "call, _ROOT", "{k: call[k] for k in call if k in _ROOT}, _ROOT"),
    ),
    Fault("a null summarize passes", "AV-ENVELOPE", ("_ROOT", "bool", "bool | None")),
    Fault(
        "a missing input is empty",
        "AV-ENVELOPE",
        ("handle", "check_envelope(call)", 'call = {"input": {}, **call}; OLD'),
    ),
    Fault(
        "nulls are dropped before the keys are checked",
        "AV-INPUT",
        ("check_envelope", 'call["input"]', '{k: v for k, v in call["input"].items() if v is not None}'),
    ),
    Fault("one set of keys for all actions", "AV-INPUT", ("check_envelope", "_INPUTS[action]", '_INPUTS["spawn"]')),
    Fault(
        "missing reasoning is an empty mission (upstream)",
        "AV-REASONING",
        ("handle", "check_envelope(call)", 'call = {"reasoning": "", **call}; OLD'),
    ),
    Fault(
        "confirm goes by truthiness (upstream)", "AV-TYPES", ("_SPAWN", '"confirm": bool | None', '"confirm": object')
    ),
    Fault("0 and 1 pass for booleans", "AV-TYPES", ("_SPAWN", '"dry_run": bool | None', '"dry_run": int | None')),
    Fault("any comment passes (upstream)", "AV-TYPES", ("_SPAWN", "str | None", "object")),
    Fault("a lone surrogate passes", "AV-SURROGATE", ("_TEXTS", "...", '("comment",)')),
    Fault(
        "the rules action is still there (upstream)",
        "AV-NO-RULES",
        ("_INPUTS", '"manual": {}', '"manual": {}, "rules": {}'),
    ),
    Fault(
        "the manual's line ends are translated",
        "AV-MANUAL",
        ("show_manual", "path.read_bytes().decode()", 'path.read_text("utf-8")'),
    ),
    Fault("an unreadable manual is ok", "AV-MANUAL-DEGRADED", ("show_manual", '"degraded"', '"ok"')),
    Fault("settings have a status", "AV-SETTINGS", ("show_settings", "json.loads(encoded)", 'OLD, status="ok"')),
    Fault(
        "settings are sorted",
        "AV-SETTINGS",
        ("policy_rows", "for key, value, anchor in _POLICY", "for key, value, anchor in sorted(_POLICY)"),
    ),
    Fault("the cap counts characters", "AV-SETTINGS-CAP", ("show_settings", "len(encoded)", "len(encoded.decode())")),
    Fault(
        "the source's error is passed on",
        "AV-SETTINGS-UNAVAILABLE",
        ("show_settings", "except Exception: ...", "except Exception as problem: ..."),
        ("show_settings", '"the settings cannot be read"', "repr(problem)"),
    ),
    Fault("rows are not checked", "AV-SETTINGS-UNAVAILABLE", ("show_settings", "msgspec.convert(...)", "")),
    # Validation
    Fault(
        "a call's input changes the defaults",
        "AV-DEFAULTS",
        ("_request", 'if "name" not in values: ...', 'policy.DEFAULTS["comment"] = values["comment"]; OLD'),
    ),
    Fault("a null type is refused", "AV-DEFAULTS", ("_request", "value is not None", 'OLD or key == "type"')),
    Fault(
        "an empty type is the default",
        "AV-ARGUMENTS",
        ("_request", "value is not None", 'OLD and (value or key != "type")'),
    ),
    Fault(
        "the gate comes after the live check",
        "AV-ORDER",
        ("spawn", "_gate(request)", ""),
        ("spawn", "documents = ...", "_gate(request); OLD"),
    ),
    Fault(
        "a dry run skips the parent",
        "AV-ORDER",
        ("spawn", "documents = ...", "documents = {} if request.dry_run else ..."),
    ),
    Fault(
        "a trailing line feed passes (upstream)",
        "AV-NAME",
        ("is_valid_name", "all(...)", r'bool(re.match("^[\\w-]+$", name))'),
    ),
    Fault(
        "only the start of the name is checked",
        "AV-NAME",
        ("is_valid_name", "all(...)", r'bool(re.match("[\\w-]+", name))'),
    ),
    Fault("marks are word characters", "AV-NAME", ("is_valid_name", '("L", "N")', '("L", "N", "M")')),
    Fault("dots pass", "AV-NAME", ("is_valid_name", '("_", "-")', '("_", "-", ".")')),
    Fault("names are ASCII", "AV-NAME-KEPT", ("is_valid_name", "all(...)", r'bool(re.match("(?a)[\\w-]+\\Z", name))')),
    Fault("only decimal digits", "AV-NAME-KEPT", ("is_valid_name", '("L", "N")', '("L", "Nd")')),
    Fault(
        "the name is measured in UTF-16",
        "AV-NAME-KEPT",
        ("is_valid_name", "len(name)", 'len(name.encode("utf-16-le", "surrogatepass")) // 2'),
    ),
    Fault(
        "the directory's name is normalised",
        "AV-NAME-KEPT",
        ("spawn", "parent.parent / request.name", 'parent.parent / unicodedata.normalize("NFC", request.name)'),
    ),
    Fault(
        "no limit in bytes (upstream)", "AV-NAME-BYTES", ("is_valid_name", "len(name.encode()) <= NAME_MAX_BYTES", "")
    ),
    Fault(
        "the mission is measured in bytes",
        "AV-GATE",
        ("mission_problem", "len(mission) < ...", "len(mission.encode()) < ..."),
    ),
    Fault(
        "mission_chars counts UTF-16", "AV-GATE", ("_preview", "len(mission)", 'len(mission.encode("utf-16-le")) // 2')
    ),
    Fault("the gate does not trim", "AV-TRIM", ("mission_problem", "mission = trim(mission)", "")),
    Fault(
        "JavaScript's trim",
        "AV-TRIM",
        ("trim", "WHITESPACE", r'WHITESPACE.replace("\x1c\x1d\x1e\x1f", "").replace("\x85", "\ufeff")'),
    ),
    Fault("Go's trim", "AV-TRIM-SEPARATORS", ("trim", "WHITESPACE", r'WHITESPACE.replace("\x1c\x1d\x1e\x1f", "")')),
    Fault(
        "a placeholder counts anywhere",
        "AV-PLACEHOLDER",
        ("mission_problem", "first_word in PLACEHOLDERS", "set(mission.lower().split()) & set(PLACEHOLDERS)"),
    ),
    Fault("a capital hides a placeholder", "AV-PLACEHOLDER", ("mission_problem", "...[0].lower()", "...[0]")),
    Fault(
        "only ASCII is lower-cased", "AV-KELVIN", ("mission_problem", "...[0].lower", "...[0].encode().lower().decode")
    ),
    Fault(
        "confirm does not waive an empty mission", "AV-CONFIRM", ("_gate", "request.confirm", "OLD and request.mission")
    ),
    Fault("confirm overrides a dry run", "AV-DRY-RUN", ("spawn", "request.dry_run", "OLD and (not request.confirm)")),
    Fault(
        "a dry run reserves the name", "AV-DRY-RUN", ("spawn", "return _dry_run(request, child)", "_claim(child); OLD")
    ),
    Fault(
        "the preview's mission is cut", "AV-DRY-RUN", ("_preview", '"mission": mission', '"mission": mission[:4000]')
    ),
    # The target
    Fault(
        "a peer is looked up in the working directory (upstream)",
        "AV-ACTIVE",
        ("live_address", "parent.parent / ...", "Path(...)"),
    ),
    Fault("an empty admin marks a human", "AV-ACTIVE", ("_is_live", "... is None", "not ...")),
    Fault(
        "the heartbeat's file time counts",
        "AV-ACTIVE",
        ("_is_live", "float(...)", "(directory / HEARTBEAT_FILE).stat().st_mtime"),
    ),
    Fault(
        "only the newest row counts",
        "AV-ACTIVE",
        (
            "live_address",
            "if launch.name == name and is_valid_name(launch.working_dir) and _is_live(...): ...",
            """
            OLD
            if launch.name == name:
                break
            """,
        ),
    ),
    Fault("a heartbeat is live for 5 s", "AV-ACTIVE", ("LIVE_SECONDS", "...", "5.0"), deterministic=False),
    Fault(
        "a parent with no manifest is not noticed (upstream)",
        "AV-PARENT-SHAPE",
        ("child_init", "raise ...", 'inherited["manifest"] = {}'),
    ),
    Fault(
        "broken psyche settings are passed over",
        "AV-PARENT",
        ("child_psyche", "FileNotFoundError", "OSError, ValueError"),
    ),
    Fault("a link to nowhere is taken for no file", "AV-READ-ERRORS", ("read_document", "path.is_symlink()", "False")),
    Fault(
        "an unreadable heartbeat is a dead one (upstream)",
        "AV-READ-ERRORS",
        ("_NO_SIGN_OF_LIFE", "...", "(OSError, ValueError)"),
    ),
    Fault(
        "an unreadable ledger is an empty one (upstream)",
        "AV-READ-ERRORS",
        ("live_address", "jsonl.newest_first(...)", "OLD if os.path.exists(parent / LEDGER_FILE) else ()"),
    ),
    Fault(
        "a byte order mark is an error",
        "AV-BOM",
        ("read_document", "path.read_bytes().removeprefix(codecs.BOM_UTF8)", "path.read_bytes()"),
    ),
    Fault(
        "indeterminate is a grant",
        "AV-ADMISSION",
        ("_admitted", 'admission.state != "granted"', 'admission.state == "denied"'),
    ),
    Fault(
        "only refusals are recorded",
        "AV-ADMISSION",
        ("_admitted", "record(...)", 'admission.state == "granted" or OLD'),
    ),
    Fault(
        "every child is marked as derived", "AV-DERIVED", ("spawn", "_admitted(...).child_endpoint", "_admitted(...)")
    ),
    Fault(
        "containment by a common prefix",
        "AV-CONTAINED",
        ("_claim", "Path(os.path.realpath(child)).parent != ...", "not os.path.realpath(child).startswith(str(...))"),
    ),
    Fault(
        "the root's own links are not resolved", "AV-CONTAINED", ("_claim", "child.parent.resolve()", "child.parent")
    ),
    Fault(
        "an empty directory is reused",
        "AV-EXISTS",
        ("_claim", "child.mkdir(0o700)", "child.mkdir(exist_ok=child.is_dir() and (not any(child.iterdir())))"),
    ),
    Fault(
        "check, then create (upstream)",
        "AV-RACE",
        (
            "_claim",
            "child.mkdir(0o700)",
            """
            if os.path.lexists(child):
                raise FileExistsError
            time.sleep(0.002)
            child.mkdir(exist_ok=True)
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "check, then create, under a lock of the process",
        "AV-RACE",
        (
            "_claim",
            "child.mkdir(0o700)",
            """
            with globals().setdefault("lock", threading.Lock()):
                if os.path.lexists(child):
                    raise FileExistsError
                time.sleep(0.002)
                child.mkdir(exist_ok=True)
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "a row's name matches in any case",
        "AV-ACTIVE",
        ("live_address", "launch.name == name", "launch.name.lower() == name.lower()"),
    ),
    Fault(
        "a line over 64 KiB ends the reading",
        "AV-LEDGER-READ",
        (
            "newest_first",
            "for line in reversed(lines): ...",
            """
            for line in reversed(lines):
                if len(line) > 65536:
                    return
                ...
            """,
        ),
    ),
    # The child
    Fault(
        "the child is made inside the parent",
        "AV-SPAWN",
        ("spawn", "parent.parent", "OLD if request.dry_run else parent"),
    ),
    Fault("every child is deep", "AV-SHALLOW", ("spawn", "request.type == policy.DEEP", "True")),
    Fault("exports are forgotten", "AV-DEEP", ("PAYLOAD", '"knowledge", "exports"', '"knowledge"')),
    Fault("hidden files are skipped", "AV-DEEP", ("copy_payload", "source.iterdir()", 'source.glob("[!.]*")')),
    Fault(
        "links are skipped",
        "AV-DEEP",
        ("copy_payload", "entry == Path(BRIEF_FILE)", "OLD or (home / entry).is_symlink()"),
    ),
    Fault("hard links", "AV-DEEP", ("copy_payload", "shutil.copyfile", "os.link")),
    Fault(
        "everything but a list is copied",
        "AV-DEEP-ONLY",
        (
            "copy_payload",
            "path.name in PAYLOAD",
            'path.name not in ("history", "mailbox", "delegates", "logs", "settings", "init.json") and not path.name.startswith(".agent")',
        ),
    ),
    Fault("the brief is copied (upstream)", "AV-BRIEF", ("copy_payload", "entry == Path(BRIEF_FILE)", "False")),
    Fault(
        "every brief.md is skipped",
        "AV-BRIEF",
        ("copy_payload", "entry == Path(BRIEF_FILE)", 'entry.name == "brief.md"'),
    ),
    Fault(
        "links are followed out of the parent (upstream)",
        "AV-DEEP-LINKS",
        ("copy_payload", "not source.is_relative_to(home)", ""),
    ),
    Fault("circles are followed", "AV-DEEP-LINKS", ("copy_payload", "source in ancestors", "")),
    Fault("modes are lost", "AV-DEEP-MODES", ("copy_payload", "share_like(...)", "")),
    Fault("what is left out is not told", "AV-DEEP-TOLD", ("copy_payload", "yield str(entry)", "")),
    Fault(
        "a part that leads nowhere counts as absent (upstream)",
        "AV-DEEP-TOLD",
        ("copy_payload", "path.name in PAYLOAD", "OLD and path.exists()"),
    ),
    Fault(
        "errors in the copy are passed over",
        "AV-DEEP-TOLD",
        (
            "copy_payload",
            "shutil.copyfile(source, child / entry)",
            """
            try:
                OLD
            except OSError:
                return
            """,
        ),
    ),
    Fault(
        "the directory is open to all (upstream)",
        "AV-PRIVATE",
        ("_write_files", "share_like(...)", "child.chmod(0o755)"),
    ),
    Fault(
        "init.json is open to all (upstream)",
        "AV-PRIVATE",
        ("_write_files", "share_like(...)", "OLD; (child / INIT_FILE).chmod(0o644)"),
    ),
    Fault(
        "the prompt is open to all (upstream)",
        "AV-PRIVATE",
        ("_write_files", "share_like(...)", "OLD; (child / PROMPT_FILE).chmod(0o644)"),
    ),
    Fault("the ledger is open to all (upstream)", "AV-PRIVATE", ("record", "keep_private(...)", "path.chmod(0o644)")),
    Fault(
        "the psyche takes the mode of init.json", "AV-PRIVATE", ("_write_files", "parent / model", "parent / INIT_FILE")
    ),
    Fault("a closed folder on the way is overlooked", "AV-PRIVATE", ("share_like", "any(...)", "False")),
    Fault(
        "folders are closed only once they are full",
        "AV-PRIVATE",
        ("_claim", "child.mkdir(0o700)", "OLD; child.chmod(0o755)"),
        deterministic=False,
    ),
    Fault(
        "numbers pass through a double",
        "AV-INIT-KEPT",
        (
            "child_init",
            "read_document(parent / INIT_FILE)",
            "json.loads((parent / INIT_FILE).read_bytes(), parse_int=lambda text: int(float(text)))",
        ),
    ),
    Fault(
        "the payload is moved",
        "AV-PARENT-KEPT",
        ("copy_payload", "share_like(...)", 'OLD; entry.name == "combo.json" and source.unlink()'),
    ),
    Fault("admin is inherited", "AV-INIT-RESET", ("child_init", '"admin": {}', "")),
    Fault("admin is null", "AV-INIT-RESET", ("child_init", '"admin": {}', '"admin": None')),
    Fault("addons are inherited", "AV-INIT-RESET", ("_NOT_INHERITED", '{"addons", ...}', "{...}")),
    Fault("the _file twins are inherited", "AV-INIT-RESET", ("_NOT_INHERITED", "...", '{"addons", *_PARENTS_TEXTS}')),
    Fault(
        "nulls are dropped from init.json",
        "AV-INIT-KEPT",
        ("child_init", "key not in _NOT_INHERITED", "OLD and value is not None"),
    ),
    Fault("a deep child loses its pad", "AV-INIT-KEPT", ("child_init", "not deep", "True")),
    Fault("a shallow child keeps the pad (upstream)", "AV-PAD", ("child_init", "not deep", "False")),
    Fault(
        "a missing env_file becomes absolute",
        "AV-PATHS",
        ("child_init", "... and (parent / env_file).is_file()", "..."),
    ),
    Fault("a path in the home folder is taken as relative", "AV-PATHS", ("_anchored", '("/", "~")', '"/"')),
    Fault("allowed presets stay relative", "AV-PATHS", ("_use_default_preset", '"active", "allowed"', '"active"')),
    Fault(
        "the active preset is inherited",
        "AV-PRESET",
        (
            "_use_default_preset",
            'preset["active"] = preset["default"]',
            'preset.setdefault("active", preset["default"])',
        ),
    ),
    Fault(
        "an empty default drops the model",
        "AV-PRESET",
        ("_use_default_preset", 'isinstance(preset.get("default"), str) and ...', '"default" in preset'),
    ),
    Fault(
        "no comment means the parent's",
        "AV-COMMENT",
        ("child_psyche", '"comment": comment', '"comment": comment or inherited.get("comment")'),
    ),
    Fault(
        "the whole psyche is inherited",
        "AV-PSYCHE",
        ("child_psyche", '"schema_version": 1', '**inherited, "schema_version": 1'),
    ),
    Fault("the covenant's path stays relative", "AV-PSYCHE", ("child_psyche", "_anchored(..., parent)", "...")),
    Fault(
        "the prompt's mission is not trimmed",
        "AV-PROMPT",
        ("spawn", "trim(...)", r'f"{notice}\n\n{request.reasoning}"'),
    ),
    Fault("the notice names the child", "AV-PROMPT", ("spawn", "parent.name", "child.name")),
    Fault("the prompt's mission is cut", "AV-PROMPT", ("spawn", "request.mission", "OLD[:4000]")),
    Fault("the comment is cut", "AV-COMMENT", ("_inherited", "request.comment", "OLD[:4000]")),
    Fault(
        "one buffer of each file is copied",
        "AV-DEEP",
        (
            "copy_payload",
            "shutil.copyfile(source, child / entry)",
            "OLD; os.truncate(child / entry, min(source.stat().st_size, 2 ** 20))",
        ),
    ),
    Fault(
        "a depth limit stands in for finding circles",
        "AV-DEEP",
        ("copy_payload", "entry == Path(BRIEF_FILE)", "OLD or len(ancestors) > 32"),
    ),
    # The launch
    Fault("the row's mission is trimmed", "AV-LEDGER", ("_watch_boot", "request.reasoning", "request.mission")),
    Fault(
        "the row's working_dir is a path",
        "AV-LEDGER",
        ("_watch_boot", '"working_dir": child.name', '"working_dir": str(child)'),
    ),
    Fault("ts is in milliseconds", "AV-LEDGER", ("record", "time.time()", "OLD * 1000")),
    Fault("a failed boot has no row", "AV-LEDGER", ("_watch_boot", "record(...)", "outcome.error or OLD")),
    Fault("a row is glued to a torn tail (upstream)", "AV-LEDGER-APPEND", ("append", r'b"\n" + line', "line")),
    Fault(
        "the ledger is read and written back",
        "AV-LEDGER-APPEND",
        (
            "record",
            "jsonl.append(...)",
            """
            old = path.read_bytes() if path.exists() else b""
            time.sleep(0.002)
            path.write_bytes(old)
            OLD
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "a line that is no object throws (upstream)",
        "AV-LEDGER-JUNK",
        ("live_address", "msgspec.json.Decoder(_Launch)", "msgspec.json.Decoder()"),
        (
            "live_address",
            "if ...: return launch.working_dir",
            """
            launch = _Launch(launch.get("name"), launch.get("working_dir"))
            OLD
            """,
        ),
        ("handle", 'f"the spawn failed: {problem}"', '"the spawn failed"'),
    ),
    Fault(
        "rows are split at U+2028 (upstream)",
        "AV-LEDGER-READ",
        (
            "live_address",
            "msgspec.json.Decoder(_Launch)",
            r'types.SimpleNamespace(decode=lambda line: OLD.decode(line.split("\u2028".encode())[0]))',
        ),
    ),
    Fault(
        "line breaks are written raw (upstream)",
        "AV-LEDGER-BREAKS",
        ("append", "json.dumps(...).translate(_LINE_BREAKS)", "json.dumps(...)"),
    ),
    Fault(
        "the command goes through a shell",
        "AV-LAUNCH",
        ("launch", "*command, child", '"/bin/sh", "-c", "exec " + " ".join((f\'"{word}"\' for word in [OLD]))'),
    ),
    Fault(
        "stdin is a pipe",
        "AV-DETACHED",
        ("launch", "stdin=null", "stdin=subprocess.PIPE"),
        deterministic=False,
    ),
    Fault(
        "children are ended at exit",
        "AV-DETACHED",
        ("spawn", "threading.Thread(...).start()", "OLD; atexit.register(process.kill)"),
        deterministic=False,
    ),
    Fault(
        "the child is ended after its boot",
        "AV-DETACHED",
        ("spawn", "threading.Thread(...).start()", "process.kill(); process.wait()"),
        deterministic=False,
    ),
    Fault(
        "a clean environment",
        "AV-ENVIRONMENT",
        ("launch", "start_new_session=True", 'OLD, env={"PATH": os.environ["PATH"]}'),
    ),
    Fault(
        "an empty heartbeat does not count",
        "AV-BOOT-OK",
        ("observe", "(child / HEARTBEAT_FILE).is_file()", "OLD and (child / HEARTBEAT_FILE).stat().st_size"),
    ),
    Fault("the tool looks once a second", "AV-BOOT-OK", ("observe", "BOOT_POLL_SECONDS", "1"), deterministic=False),
    Fault(
        "the exit is looked at before the heartbeat",
        "AV-BOOT-LAST-LOOK",
        (
            "observe",
            'if ...: return Boot("ok")',
            """
            time.sleep(0.3)
            if process.poll() is None and ...:
                return Boot("ok")
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "exit code 0 is a good boot",
        "AV-BOOT-FAILED",
        ("observe", "(child / HEARTBEAT_FILE).is_file()", "OLD or process.returncode == 0"),
    ),
    Fault("the head of stderr is kept", "AV-STDERR", ("_tail", "skipped = ...", "OLD; file.seek(0)")),
    Fault(
        "the tail is 2,000 characters",
        "AV-STDERR",
        (
            "_tail",
            "text = ...",
            """
            file.seek(0)
            text = file.read().decode(errors="replace")
            skipped, text = (len(text) > 2000, text[-2000:])
            """,
        ),
    ),
    Fault(
        "a full tail is marked as truncated",
        "AV-STDERR",
        (
            "_tail",
            "TRUNCATED + text if skipped else text",
            "TRUNCATED + text if file.tell() >= STDERR_TAIL_BYTES else text",
        ),
    ),
    Fault("a split character is dropped", "AV-STDERR", ("_tail", 'errors="replace"', 'errors="ignore"')),
    Fault(
        "a slow child is killed",
        "AV-BOOT-SLOW",
        ("observe", 'return Boot("slow")', "process.kill(); OLD"),
        deterministic=False,
    ),
    Fault("the wait is 3 s", "AV-BOOT-SLOW", ("observe", "BOOT_WAIT_SECONDS", "3"), deterministic=False),
    Fault(
        "a failed boot's files are removed",
        "AV-EVIDENCE",
        ("_watch_boot", 'row["boot_error"] = outcome.error', "(child / INIT_FILE).unlink(); OLD"),
    ),
    Fault(
        "a failed launch takes the name in silence",
        "AV-LEFT-BEHIND",
        ("spawn", "shutil.rmtree(...)", ""),
        ("spawn", "os.path.lexists(child)", "False"),
    ),
    Fault("a child with no row is not told of", "AV-LEFT-BEHIND", ("spawn", "OSError", "MemoryError")),
    Fault(
        "errors of the disk are thrown (upstream)",
        "AV-RESULT",
        ("handle", "Exception", "ValueError"),
        crashes="NotADirectoryError",
    ),
    Fault("the ledger's mission is cut", "AV-LEDGER", ("_watch_boot", "request.reasoning", "OLD[:4000]")),
    # A failing machine
    Fault(
        "a ledger row that cannot be written is dropped",
        "AV-FAULT",
        ("process.record", "jsonl.append(...)", "with suppress(OSError): OLD"),
    ),
    Fault(
        "the ledger is written anew for each row",
        "AV-KILL",
        ("process.record", "jsonl.append(...)", "path.write_bytes(path.read_bytes()); OLD"),
    ),
    Fault("the child's files are not synced", "AV-POWER", ("spawn.spawn", "sync_all(child)", "pass")),
    # Large, old and nearly equal data, and second calls
    Fault(
        "the environment is copied at import",
        "AV-ENVIRONMENT",
        Beside("launch", "_ENVIRONMENT = dict(os.environ)"),
        ("launch", "stderr=stderr", "stderr=stderr, env=_ENVIRONMENT"),
    ),
    Fault(
        "secrets are kept from the child",
        "AV-ENVIRONMENT",
        ("launch", "stderr=stderr", 'stderr=stderr, env={k: v for k, v in os.environ.items() if "KEY" not in k}'),
    ),
    Fault(
        "only the last 1,000 rows are read",
        "AV-LONG-LEDGER",
        ("live_address", "jsonl.newest_first(...)", "itertools.islice(OLD, 1000)"),
    ),
    Fault(
        "the ledger is rotated at 10 MiB",
        "AV-LONG-LEDGER",
        (
            "process.record",
            "path = parent / LEDGER_FILE",
            """
            OLD
            if path.is_file() and path.stat().st_size > 10 * 2**20:
                path.replace(path.with_suffix(".1"))
            """,
        ),
        thorough=True,
    ),
    Fault(
        "a file is cached by its size and modification time",
        "AV-FRESH",
        Beside("read_document", "_READ = {}"),
        (
            "read_document",
            "path.read_bytes()",
            "_READ.setdefault((path, path.stat().st_size, path.stat().st_mtime_ns), OLD)",
        ),
    ),
    Fault(
        "a name stays reserved after a refusal",
        "AV-FRESH",
        Beside("_claim", "_RESERVED = set()"),
        (
            "_claim",
            "...",
            """
            if child in _RESERVED:
                raise Refused(error("already_exists", "it is being spawned"))
            _RESERVED.add(child)
            ...
            _RESERVED.remove(child)
            """,
        ),
    ),
    Fault(
        "the child's path is added to the host's own command",
        "AV-FRESH",
        ("launch", "[*command, child]", "command.append(child) or command"),
    ),
    Fault(
        "a folder is listed in one page",
        "AV-DEEP",
        ("copy_payload", "sorted(source.iterdir())", "OLD[:1024]"),
        thorough=True,
    ),
    Fault(
        "names are compared in one normal form",
        "AV-ACTIVE",
        (
            "live_address",
            "launch.name == name",
            'unicodedata.normalize("NFC", launch.name) == unicodedata.normalize("NFC", name)',
        ),
    ),
    Fault(
        "the comment is normalised",
        "AV-COMMENT",
        ("child_psyche", '"comment": comment', '"comment": unicodedata.normalize("NFC", comment)'),
    ),
    Fault(
        "only the first MiB of stderr is looked at",
        "AV-STDERR",
        ("_tail", "file.seek(0, os.SEEK_END)", "min(OLD, 2**20)"),
    ),
]

VARIANTS = [
    Variant(
        "a cache of parsed files that is keyed by their bytes",
        Beside("read_document", "_parsed = functools.lru_cache(16)(_DOCUMENTS.decode)"),
        ("read_document", "_DOCUMENTS.decode(...)", "copy.deepcopy(_parsed(...))"),
    ),
    Variant(
        "a typed envelope, other prose, compact files, no empty members",
        ("_SPAWN", '"name": object, "type": object', '"name": str | None, "type": str | None'),
        ("_write_files", "msgspec.json.format(...)", r'msgspec.json.encode(document, order="sorted") + b"\n"'),
        ("child_psyche", '"comment": comment', '"comment": comment or None'),
        ("child_init", 'init["pad"] = ""', 'init.pop("pad", None)'),
        ("child_init", 'init["lingtai"] = ""', 'init |= {"lingtai": "", "venv_path": "/opt/runtime"}'),
        ("spawn", "notice = ...", r'notice = f"[{parent.name}]\n\n{host.parent_name} 的他我"'),
        (
            "observe",
            'f"it exited with code {process.returncode}. {_tail(...)}"',
            r'f"status={process.returncode}\n{_tail(...)}"',
        ),
        ("record", "time.time()", "int(OLD)"),
    ),
    Variant(
        "a literal reading of the manual; a child that is always closed, and is kept when its launch fails",
        ("mission_problem", "first_word in PLACEHOLDERS", "first_word.startswith(PLACEHOLDERS)"),
        (
            "check_envelope",
            '_check_members(call["input"], ...)',
            """
            OLD
            if len(call["input"]) < len(_INPUTS[action]):
                raise _invalid("all keys are required")
            """,
        ),
        ("_write_files", "share_like(...)", ""),
        ("spawn", "shutil.rmtree(...)", ""),
    ),
    Variant(
        "a launcher that sleeps between looks, and starts the child through a shell in its own directory",
        ("observe", "process.wait(BOOT_POLL_SECONDS)", "time.sleep(BOOT_POLL_SECONDS); process.poll()"),
        ("launch", "[*command, child]", '["/bin/sh", "-c", \'exec "$@"\', "sh", *command, child], cwd=child'),
    ),
]
