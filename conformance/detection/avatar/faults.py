from ..patches import Fault, Variant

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
    Fault("a null summarize passes", "AV-ENVELOPE", ("_ROOT", "value, bool", "value, bool | None")),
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
        "confirm goes by truthiness (upstream)",
        "AV-TYPES",
        ("_INPUTS", '"confirm": lambda value: isinstance(value, bool | None)', '"confirm": _judged_later'),
    ),
    Fault(
        "0 and 1 pass for booleans",
        "AV-TYPES",
        (
            "_INPUTS",
            '"dry_run": lambda value: isinstance(value, bool | None)',
            '"dry_run": lambda value: value in (None, True, False)',
        ),
    ),
    Fault("any comment passes (upstream)", "AV-TYPES", ("_INPUTS", "value is None", "not isinstance(value, str)")),
    Fault("a lone surrogate passes", "AV-SURROGATE", ("_ROOT", "is_unicode", "lambda value: isinstance(value, str)")),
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
    Fault("rows are not checked", "AV-SETTINGS-UNAVAILABLE", ("show_settings", "_checked(row)", "row")),
    # Validation
    Fault(
        "a call's input changes the defaults",
        "AV-DEFAULTS",
        ("_request", 'if "name" not in values: ...', 'DEFAULTS["comment"] = values["comment"]; OLD'),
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
    Fault(
        "a plain prefix is a placeholder",
        "AV-PLACEHOLDER",
        ("mission_problem", "first_word in PLACEHOLDERS", "first_word.startswith(PLACEHOLDERS)"),
    ),
    Fault(
        "any whitespace ends the placeholder",
        "AV-PLACEHOLDER",
        ("mission_problem", 'mission.partition(" ")', "mission.split()"),
    ),
    Fault(
        "only ASCII is lower-cased",
        "AV-PLACEHOLDER",
        ("mission_problem", "...[0].lower", "...[0].encode().lower().decode"),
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
        "AV-PARENT",
        ("child_init", "not isinstance(...)", "False"),
    ),
    Fault(
        "broken psyche settings are passed over",
        "AV-PARENT",
        (
            "_read",
            "raise ... from None",
            """
            if path.name != INIT_FILE:
                return None
            OLD
            """,
        ),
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
        ("_admitted", "ledger.record(...)", 'admission.state == "granted" or OLD'),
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
        ("_claim", "child.mkdir()", "child.mkdir(exist_ok=child.is_dir() and (not any(child.iterdir())))"),
    ),
    Fault(
        "check, then create (upstream)",
        "AV-RACE",
        (
            "_claim",
            "child.mkdir()",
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
            "child.mkdir()",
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
    Fault("every child is deep", "AV-SHALLOW", ("_furnish", "request.type == DEEP", "True")),
    Fault("exports are forgotten", "AV-DEEP", ("PAYLOAD", '"knowledge", "exports"', '"knowledge"')),
    Fault("hidden files are skipped", "AV-DEEP", ("copy_payload", "source.iterdir()", 'source.glob("[!.]*")')),
    Fault(
        "links are skipped",
        "AV-DEEP",
        (
            "copy_payload",
            """
            if source.is_file(): ...
            else: ...
            """,
            """
            if (home / entry).is_symlink():
                return
            OLD
            """,
        ),
    ),
    Fault("hard links", "AV-DEEP", ("copy_payload", "shutil.copy", "os.link")),
    Fault(
        "everything but a list is copied",
        "AV-DEEP-ONLY",
        (
            "copy_payload",
            "for name in PAYLOAD: ...",
            'for name in set(os.listdir(home)) - {"history", "mailbox", "delegates", "logs", "settings", ".agent.json", ".agent.heartbeat"}: ...',
        ),
    ),
    Fault("the brief is copied (upstream)", "AV-BRIEF", ("copy_payload", "entry == Path(BRIEF_FILE)", "")),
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
    Fault("modes are lost", "AV-DEEP-MODES", ("copy_payload", "shutil.copy", "shutil.copyfile")),
    Fault(
        "the payload is moved",
        "AV-PARENT-KEPT",
        (
            "copy_payload",
            "shutil.copy(...)",
            'shutil.move(...) if entry.name == "combo.json" else shutil.copy(source, child / entry)',
        ),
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
        ("_use_default_preset", 'preset.get("default")', '"default" in preset'),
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
        ("_furnish", "trim(...).encode", r'f"{notice}\n\n{request.reasoning}".encode'),
    ),
    Fault("the notice names the child", "AV-PROMPT", ("_furnish", "parent.name", "child.name")),
    Fault("the prompt's mission is cut", "AV-PROMPT", ("_furnish", "request.mission", "OLD[:4000]")),
    Fault("the comment is cut", "AV-COMMENT", ("spawn", "request.comment", "OLD[:4000]")),
    Fault(
        "one buffer of each file is copied",
        "AV-DEEP",
        (
            "copy_payload",
            "shutil.copy(source, child / entry)",
            "OLD; os.truncate(child / entry, min(source.stat().st_size, 2 ** 20))",
        ),
    ),
    Fault(
        "a depth limit stands in for finding circles",
        "AV-DEEP",
        ("copy_payload", "if ...: return", "if ... or len(ancestors) > 32: return"),
    ),
    # The launch
    Fault("the row's mission is trimmed", "AV-LEDGER", ("_start", "request.reasoning", "request.mission")),
    Fault(
        "the row's working_dir is a path",
        "AV-LEDGER",
        ("_start", '"working_dir": child.name', '"working_dir": str(child)'),
    ),
    Fault("ts is in milliseconds", "AV-LEDGER", ("record", "time.time()", "OLD * 1000")),
    Fault("a failed boot has no row", "AV-LEDGER", ("_start", "ledger.record(...)", "outcome.error or OLD")),
    Fault(
        "a row is glued to a torn tail (upstream)",
        "AV-LEDGER-APPEND",
        ("append", r'b"\n" + line if torn else line', "line"),
    ),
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
        "AV-LEDGER-READ",
        (
            "_LAUNCHES",
            "...",
            'type("Decoder", (), {"decode": lambda _, line: _Launch(*map(msgspec.json.decode(line).get, ("name", "working_dir")))})()',
        ),
    ),
    Fault(
        "rows are split at U+2028 (upstream)",
        "AV-LEDGER-READ",
        (
            "_LAUNCHES",
            "...",
            r'type("Decoder", (), {"decode": lambda _, line: msgspec.json.decode(line.split("\u2028".encode())[0], type=_Launch)})()',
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
        ("launch", "stdin=subprocess.DEVNULL", "stdin=subprocess.PIPE"),
        deterministic=False,
    ),
    Fault(
        "children are ended at exit",
        "AV-DETACHED",
        ("_start", "boot.release(process)", "OLD; atexit.register(process.kill)"),
        deterministic=False,
    ),
    Fault(
        "the child is ended after its boot",
        "AV-DETACHED",
        ("_start", "boot.release(process)", "process.kill(); process.wait()"),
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
        ("_start", 'row["boot_error"] = outcome.error', "(child / INIT_FILE).unlink(); OLD"),
    ),
    Fault(
        "errors of the disk are thrown (upstream)",
        "AV-RESULT",
        ("handle", "Exception", "ValueError"),
        crashes="FileNotFoundError",
    ),
    Fault("the ledger's mission is cut", "AV-LEDGER", ("_start", "request.reasoning", "OLD[:4000]")),
]

VARIANTS = [
    Variant(
        "a typed envelope, other prose, compact files, no empty members",
        ("_INPUTS", '"name": _judged_later', '"name": lambda value: isinstance(value, str | None)'),
        ("_INPUTS", "_judged_later", "lambda value: isinstance(value, str | None)"),
        ("write_document", "msgspec.json.format(...)", r'json.dumps(document, sort_keys=True).encode() + b"\n"'),
        ("child_psyche", '"comment": comment', '"comment": comment or None'),
        ("child_init", 'init["pad"] = ""', 'init.pop("pad", None)'),
        ("child_init", 'init["lingtai"] = ""', 'init |= {"lingtai": "", "venv_path": "/opt/runtime"}'),
        ("_furnish", "notice = ...", r'notice = f"[{parent.name}]\n\n{parent_name} 的他我"'),
        (
            "observe",
            'f"it exited with code {process.returncode}. {_tail(...)}"',
            r'f"status={process.returncode}\n{_tail(...)}"',
        ),
        ("record", "time.time()", "int(OLD)"),
    ),
    Variant(
        "a launcher that sleeps between looks, and starts the child through a shell in its own directory",
        ("observe", "process.wait(BOOT_POLL_SECONDS)", "time.sleep(BOOT_POLL_SECONDS); process.poll()"),
        ("launch", "[*command, child]", '["/bin/sh", "-c", \'exec "$@"\', "sh", *command, child], cwd=child'),
    ),
]
