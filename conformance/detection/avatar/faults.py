from ..patches import Fault, Variant

BOOT, DOCUMENTS, ENVELOPE = "avatar/boot.py", "avatar/documents.py", "avatar/envelope.py"
INHERITANCE, LEDGER, MANUAL = "avatar/inheritance.py", "avatar/ledger.py", "avatar/manual.py"
PAYLOAD, SETTINGS, SPAWN = "avatar/payload.py", "avatar/settings.py", "avatar/spawn.py"
TOOL, VALIDATION = "avatar/tool.py", "avatar/validation.py"
JSONL = "jsonl.py"

_ALPHABET = 'all(char in ("_", "-") or unicodedata.category(char).startswith(("L", "N")) for char in name)'
_FIRST_WORD = 'mission.partition(" ")[0].lower()'
_MKDIR = "        child.mkdir()\n"
_CHECK_THEN_MKDIR = "if os.path.lexists(child):\n{0}    raise FileExistsError\n{0}__import__('time').sleep(0.002)\n{0}child.mkdir(exist_ok=True)\n"
_CONTAINED = "Path(os.path.realpath(child)).parent != child.parent.resolve()"
_COPY = "shutil.copy(source, child / entry)"
_RELEASE = "    boot.release(process)\n"
_WAIT = "process.wait(BOOT_POLL_SECONDS)"
_HEARTBEAT = "(child / HEARTBEAT_FILE).is_file()"
_GATE = "    _gate(request)\n"
_DECODE = 'text = file.read(STDERR_TAIL_BYTES).decode(errors="replace")'


def fault(name, requirement, file, old, new):
    return Fault(name, requirement, (file, old, new))


def racy(name, requirement, file, old, new):
    return Fault(name, requirement, (file, old, new), deterministic=False)


def regex(pattern):
    return f'bool(__import__("re").match(r"{pattern}", name))'


_ENVELOPE = [
    fault(
        "spawn is the default action",
        "AV-ACTION",
        TOOL,
        "        check_envelope(call)\n",
        '        call = {"action": "spawn", **call}\n        check_envelope(call)\n',
    ),
    fault("an array as the action is looked up", "AV-ACTION", ENVELOPE, "not isinstance(action, str) or ", ""),
    fault(
        "unknown keys of the call are ignored",
        "AV-ENVELOPE",
        ENVELOPE,
        "_check_members(call, _ROOT)",
        "_check_members({k: call[k] for k in call if k in _ROOT}, _ROOT)",
    ),
    fault(
        "a null summarize passes",
        "AV-ENVELOPE",
        ENVELOPE,
        "isinstance(value, bool),",
        "isinstance(value, bool | None),",
    ),
    fault(
        "a missing input is empty",
        "AV-ENVELOPE",
        TOOL,
        "        check_envelope(call)\n",
        '        call = {"input": {}, **call}\n        check_envelope(call)\n',
    ),
    fault(
        "nulls are dropped before the keys are checked",
        "AV-INPUT",
        ENVELOPE,
        '_check_members(call["input"],',
        '_check_members({k: v for k, v in call["input"].items() if v is not None},',
    ),
    fault("one set of keys for all actions", "AV-INPUT", ENVELOPE, "_INPUTS[action])", '_INPUTS["spawn"])'),
    fault(
        "missing reasoning is an empty mission (upstream)",
        "AV-REASONING",
        TOOL,
        "        check_envelope(call)\n",
        '        call = {"reasoning": "", **call}\n        check_envelope(call)\n',
    ),
    fault(
        "confirm goes by truthiness (upstream)",
        "AV-TYPES",
        ENVELOPE,
        '"confirm": lambda value: isinstance(value, bool | None)',
        '"confirm": _judged_later',
    ),
    fault(
        "0 and 1 pass for booleans",
        "AV-TYPES",
        ENVELOPE,
        '"dry_run": lambda value: isinstance(value, bool | None)',
        '"dry_run": lambda value: value in (None, True, False)',
    ),
    fault(
        "any comment passes (upstream)",
        "AV-TYPES",
        ENVELOPE,
        "value is None or is_unicode(value)",
        "not isinstance(value, str) or is_unicode(value)",
    ),
    fault(
        "a lone surrogate passes",
        "AV-SURROGATE",
        ENVELOPE,
        '"reasoning": is_unicode',
        '"reasoning": lambda value: isinstance(value, str)',
    ),
    fault(
        "the rules action is still there (upstream)",
        "AV-NO-RULES",
        ENVELOPE,
        '    "manual": {},\n',
        '    "manual": {},\n    "rules": {},\n',
    ),
    fault(
        "the manual's line ends are translated",
        "AV-MANUAL",
        MANUAL,
        "path.read_bytes().decode()",
        'path.read_text("utf-8")',
    ),
    fault("an unreadable manual is ok", "AV-MANUAL-DEGRADED", MANUAL, '"degraded"', '"ok"'),
    fault(
        "settings have a status",
        "AV-SETTINGS",
        SETTINGS,
        "dict(json.loads(encoded))",
        'dict(json.loads(encoded), status="ok")',
    ),
    fault("settings are sorted", "AV-SETTINGS", SETTINGS, "in _POLICY\n", "in sorted(_POLICY)\n"),
    fault("the cap is exclusive", "AV-SETTINGS-CAP", SETTINGS, "> MAX_RESPONSE_BYTES", ">= MAX_RESPONSE_BYTES"),
    fault("the cap counts characters", "AV-SETTINGS-CAP", SETTINGS, "len(encoded)", "len(encoded.decode())"),
    fault("the cap counts escapes", "AV-SETTINGS-CAP", SETTINGS, "ensure_ascii=False, ", ""),
    Fault(
        "the source's error is passed on",
        "AV-SETTINGS-UNAVAILABLE",
        (SETTINGS, "except Exception:", "except Exception as problem:"),
        (SETTINGS, '"the settings cannot be read"', "repr(problem)"),
    ),
    fault("rows are not checked", "AV-SETTINGS-UNAVAILABLE", SETTINGS, "_checked(row) for", "row for"),
]

_VALIDATION = [
    fault(
        "a call's input changes the defaults",
        "AV-DEFAULTS",
        SPAWN,
        '    if "name" not in values',
        '    DEFAULTS["comment"] = values["comment"]\n    if "name" not in values',
    ),
    fault(
        "a null type is refused",
        "AV-DEFAULTS",
        SPAWN,
        "if value is not None}",
        'if value is not None or key == "type"}',
    ),
    fault(
        "an empty type is the default",
        "AV-ARGUMENTS",
        SPAWN,
        "if value is not None}",
        'if value is not None and (value or key != "type")}',
    ),
    Fault(
        "the gate comes after the live check",
        "AV-ORDER",
        (SPAWN, _GATE, ""),
        (SPAWN, "    documents = {\n", _GATE + "    documents = {\n"),
    ),
    fault(
        "a dry run skips the parent",
        "AV-ORDER",
        SPAWN,
        "    documents = {\n",
        "    documents = {} if request.dry_run else {\n",
    ),
    fault("a trailing line feed passes (upstream)", "AV-NAME", VALIDATION, _ALPHABET, regex(r"^[\w-]+$")),
    fault("only the start of the name is checked", "AV-NAME", VALIDATION, _ALPHABET, regex(r"[\w-]+")),
    fault("marks are word characters", "AV-NAME", VALIDATION, '("L", "N")', '("L", "N", "M")'),
    fault("dots pass", "AV-NAME", VALIDATION, '("_", "-")', '("_", "-", ".")'),
    fault("names are ASCII", "AV-NAME-KEPT", VALIDATION, _ALPHABET, regex(r"(?a)[\w-]+\Z")),
    fault("only decimal digits", "AV-NAME-KEPT", VALIDATION, '("L", "N")', '("L", "Nd")'),
    fault(
        "the name is measured in UTF-16",
        "AV-NAME-KEPT",
        VALIDATION,
        "<= len(name) <=",
        '<= len(name.encode("utf-16-le", "surrogatepass")) // 2 <=',
    ),
    fault(
        "the directory's name is normalised",
        "AV-NAME-KEPT",
        SPAWN,
        "parent.parent / request.name",
        'parent.parent / __import__("unicodedata").normalize("NFC", request.name)',
    ),
    fault(
        "no limit in bytes (upstream)",
        "AV-NAME-BYTES",
        VALIDATION,
        "        and len(name.encode()) <= NAME_MAX_BYTES\n",
        "",
    ),
    fault("exactly 20 is gated", "AV-GATE", VALIDATION, "< MISSION_MIN_LENGTH", "<= MISSION_MIN_LENGTH"),
    fault("the mission is measured in bytes", "AV-GATE", VALIDATION, "if len(mission)", "if len(mission.encode())"),
    fault("mission_chars counts UTF-16", "AV-GATE", SPAWN, "len(mission)}", 'len(mission.encode("utf-16-le")) // 2}'),
    fault("the gate does not trim", "AV-TRIM", VALIDATION, "    mission = trim(mission)\n", ""),
    fault(
        "JavaScript's trim",
        "AV-TRIM",
        "text.py",
        "text.strip(WHITESPACE)",
        'text.strip(WHITESPACE.replace("\\x1c\\x1d\\x1e\\x1f", "").replace("\\x85", "\\ufeff"))',
    ),
    fault(
        "a plain prefix is a placeholder",
        "AV-PLACEHOLDER",
        VALIDATION,
        "first_word in PLACEHOLDERS",
        "first_word.startswith(PLACEHOLDERS)",
    ),
    fault(
        "any whitespace ends the placeholder", "AV-PLACEHOLDER", VALIDATION, _FIRST_WORD, "mission.split()[0].lower()"
    ),
    fault(
        "only ASCII is lower-cased",
        "AV-PLACEHOLDER",
        VALIDATION,
        _FIRST_WORD,
        'mission.partition(" ")[0].encode().lower().decode()',
    ),
    fault(
        "confirm does not waive an empty mission",
        "AV-CONFIRM",
        SPAWN,
        "or request.confirm)",
        "or (request.confirm and request.mission))",
    ),
    fault(
        "confirm overrides a dry run",
        "AV-DRY-RUN",
        SPAWN,
        "    if request.dry_run:",
        "    if request.dry_run and not request.confirm:",
    ),
    fault(
        "a dry run reserves the name",
        "AV-DRY-RUN",
        SPAWN,
        "        return _dry_run(",
        "        _claim(child)\n        return _dry_run(",
    ),
    Fault("the preview's mission is cut", "AV-DRY-RUN", (SPAWN, '"mission": mission,', '"mission": mission[:4000],')),
]

_TARGET = [
    fault(
        "a peer is looked up in the working directory (upstream)",
        "AV-ACTIVE",
        LEDGER,
        "_is_live(parent.parent / launch.working_dir)",
        "_is_live(Path(launch.working_dir))",
    ),
    fault(
        "an empty admin marks a human",
        "AV-ACTIVE",
        LEDGER,
        'read_document(directory / AGENT_FILE).get("admin") is None',
        'not read_document(directory / AGENT_FILE).get("admin")',
    ),
    fault(
        "the heartbeat's file time counts",
        "AV-ACTIVE",
        LEDGER,
        "float((directory / HEARTBEAT_FILE).read_bytes())",
        "(directory / HEARTBEAT_FILE).stat().st_mtime",
    ),
    fault(
        "only the newest row counts",
        "AV-ACTIVE",
        LEDGER,
        "            return launch.working_dir\n",
        "            return launch.working_dir\n        if launch.name == name:\n            break\n",
    ),
    racy("a heartbeat is live for 5 s", "AV-ACTIVE", LEDGER, "LIVE_SECONDS = 2.0", "LIVE_SECONDS = 5.0"),
    fault(
        "a parent with no manifest is not noticed (upstream)",
        "AV-PARENT",
        INHERITANCE,
        'not isinstance(inherited.get("manifest"), dict)',
        "False",
    ),
    fault(
        "broken psyche settings are passed over",
        "AV-PARENT",
        INHERITANCE,
        "    except (OSError, ValueError) as problem:\n",
        "    except (OSError, ValueError) as problem:\n        if path.name != INIT_FILE:\n            return None\n",
    ),
    fault("a byte order mark is an error", "AV-BOM", DOCUMENTS, ".removeprefix(codecs.BOM_UTF8)", ""),
    fault("indeterminate is a grant", "AV-ADMISSION", SPAWN, '!= "granted"', '== "denied"'),
    fault(
        "only refusals are recorded",
        "AV-ADMISSION",
        SPAWN,
        '    ledger.record(parent, "avatar_admission',
        '    admission.state == "granted" or ledger.record(parent, "avatar_admission',
    ),
    fault("every child is marked as derived", "AV-DERIVED", SPAWN, ".child_endpoint:", ":"),
    fault(
        "containment by a common prefix",
        "AV-CONTAINED",
        SPAWN,
        _CONTAINED,
        "not os.path.realpath(child).startswith(str(child.parent.resolve()))",
    ),
    fault("the root's own links are not resolved", "AV-CONTAINED", SPAWN, "child.parent.resolve()", "child.parent"),
    fault(
        "an empty directory is reused",
        "AV-EXISTS",
        SPAWN,
        _MKDIR,
        "        child.mkdir(exist_ok=child.is_dir() and not any(child.iterdir()))\n",
    ),
    racy("check, then create (upstream)", "AV-RACE", SPAWN, _MKDIR, "        " + _CHECK_THEN_MKDIR.format(" " * 8)),
    racy(
        "check, then create, under a lock of the process",
        "AV-RACE",
        SPAWN,
        _MKDIR,
        "        with globals().setdefault('lock', __import__('threading').Lock()):\n            "
        + _CHECK_THEN_MKDIR.format(" " * 12),
    ),
    Fault(
        "a row's name matches in any case",
        "AV-ACTIVE",
        (LEDGER, "launch.name == name", "launch.name.lower() == name.lower()"),
    ),
    Fault(
        "a line over 64 KiB ends the reading",
        "AV-LEDGER-READ",
        (
            JSONL,
            "in reversed(lines):\n",
            "in reversed(lines):\n            if len(line) > 65536:\n                return\n",
        ),
    ),
]

_CHILD = [
    fault(
        "the child is made inside the parent",
        "AV-SPAWN",
        SPAWN,
        "child = parent.parent / request.name",
        "child = (parent.parent if request.dry_run else parent) / request.name",
    ),
    fault("every child is deep", "AV-SHALLOW", SPAWN, "    if request.type == DEEP:\n", "    if True:\n"),
    fault("exports are forgotten", "AV-DEEP", PAYLOAD, '"exports", ', ""),
    fault("hidden files are skipped", "AV-DEEP", PAYLOAD, "source.iterdir()", 'source.glob("[!.]*")'),
    fault(
        "links are skipped",
        "AV-DEEP",
        PAYLOAD,
        "        if source.is_file():",
        "        if (home / entry).is_symlink():\n            return\n        if source.is_file():",
    ),
    fault("hard links", "AV-DEEP", PAYLOAD, _COPY, "os.link(source, child / entry)"),
    fault(
        "everything but a list is copied",
        "AV-DEEP-ONLY",
        PAYLOAD,
        "in PAYLOAD:",
        'in set(os.listdir(home)) - {"history", "mailbox", "delegates", "logs", "settings", ".agent.json", ".agent.heartbeat"}:',
    ),
    fault("the brief is copied (upstream)", "AV-BRIEF", PAYLOAD, "entry == Path(BRIEF_FILE) or ", ""),
    fault("every brief.md is skipped", "AV-BRIEF", PAYLOAD, "entry == Path(BRIEF_FILE)", 'entry.name == "brief.md"'),
    fault(
        "links are followed out of the parent (upstream)",
        "AV-DEEP-LINKS",
        PAYLOAD,
        "not source.is_relative_to(home) or ",
        "",
    ),
    fault("circles are followed", "AV-DEEP-LINKS", PAYLOAD, " or source in ancestors", ""),
    fault("modes are lost", "AV-DEEP-MODES", PAYLOAD, "shutil.copy(", "shutil.copyfile("),
    fault(
        "the payload is moved",
        "AV-PARENT-KEPT",
        PAYLOAD,
        _COPY,
        "shutil.move(source, child / entry) if entry.name == 'combo.json' else " + _COPY,
    ),
    fault("admin is inherited", "AV-INIT-RESET", INHERITANCE, ', "admin": {}}', "}"),
    fault("admin is null", "AV-INIT-RESET", INHERITANCE, '"admin": {}', '"admin": None'),
    fault("addons are inherited", "AV-INIT-RESET", INHERITANCE, '"addons", ', ""),
    fault(
        "the _file twins are inherited",
        "AV-INIT-RESET",
        INHERITANCE,
        ', *(f"{text}_file" for text in _PARENTS_TEXTS)',
        "",
    ),
    fault(
        "nulls are dropped from init.json",
        "AV-INIT-KEPT",
        INHERITANCE,
        "not in _NOT_INHERITED}",
        "not in _NOT_INHERITED and value is not None}",
    ),
    fault("a deep child loses its pad", "AV-INIT-KEPT", INHERITANCE, "if not deep:", "if True:"),
    fault("a shallow child keeps the pad (upstream)", "AV-PAD", INHERITANCE, "if not deep:", "if False:"),
    fault("a missing env_file becomes absolute", "AV-PATHS", INHERITANCE, " and (parent / env_file).is_file()", ""),
    fault("a path in the home folder is taken as relative", "AV-PATHS", INHERITANCE, '("/", "~")', '"/"'),
    fault("allowed presets stay relative", "AV-PATHS", INHERITANCE, ', "allowed"}', "}"),
    fault(
        "the active preset is inherited",
        "AV-PRESET",
        INHERITANCE,
        'preset["active"] = preset["default"]',
        'preset.setdefault("active", preset["default"])',
    ),
    fault(
        "an empty default drops the model",
        "AV-PRESET",
        INHERITANCE,
        'if preset.get("default"):',
        'if "default" in preset:',
    ),
    fault(
        "no comment means the parent's",
        "AV-COMMENT",
        INHERITANCE,
        '"comment": comment}',
        '"comment": comment or inherited.get("comment")}',
    ),
    fault(
        "the whole psyche is inherited",
        "AV-PSYCHE",
        INHERITANCE,
        'psyche = {"schema_version"',
        'psyche = {**inherited, "schema_version"',
    ),
    fault(
        "the covenant's path stays relative",
        "AV-PSYCHE",
        INHERITANCE,
        '_anchored(inherited.get(f"{text}_file"), parent)',
        'inherited.get(f"{text}_file")',
    ),
    fault(
        "the prompt's mission is not trimmed",
        "AV-PROMPT",
        SPAWN,
        'trim(f"{notice}\\n\\n{request.mission}")',
        'f"{notice}\\n\\n{request.reasoning}"',
    ),
    fault("the notice names the child", "AV-PROMPT", SPAWN, "{parent.name}.", "{child.name}."),
    Fault("the prompt's mission is cut", "AV-PROMPT", (SPAWN, "{request.mission}", "{request.mission[:4000]}")),
    Fault("the comment is cut", "AV-COMMENT", (SPAWN, "(parent, request.comment)", "(parent, request.comment[:4000])")),
    Fault(
        "one buffer of each file is copied",
        "AV-DEEP",
        (
            PAYLOAD,
            "shutil.copy(source, child / entry)",
            "shutil.copy(source, child / entry); os.truncate(child / entry, min(source.stat().st_size, 2**20))",
        ),
    ),
    Fault(
        "a depth limit stands in for finding circles",
        "AV-DEEP",
        (PAYLOAD, "source in ancestors", "source in ancestors or len(ancestors) > 32"),
    ),
]

_LAUNCH = [
    fault(
        "the row's mission is trimmed", "AV-LEDGER", SPAWN, '"mission": request.reasoning', '"mission": request.mission'
    ),
    fault(
        "the row's working_dir is a path", "AV-LEDGER", SPAWN, '"working_dir": child.name', '"working_dir": str(child)'
    ),
    fault("ts is in milliseconds", "AV-LEDGER", LEDGER, '"ts": time.time()', '"ts": time.time() * 1000'),
    fault(
        "a failed boot has no row",
        "AV-LEDGER",
        SPAWN,
        '    ledger.record(parent, "avatar", ',
        '    outcome.error or ledger.record(parent, "avatar", ',
    ),
    fault(
        "a row is glued to a torn tail (upstream)", "AV-LEDGER-APPEND", JSONL, 'b"\\n" + line if torn else line', "line"
    ),
    racy(
        "the ledger is read and written back",
        "AV-LEDGER-APPEND",
        LEDGER,
        "    jsonl.append(path, ",
        "    old = path.read_bytes() if path.exists() else b''\n    time.sleep(0.002)\n    path.write_bytes(old)\n    jsonl.append(path, ",
    ),
    fault(
        "a line that is no object throws (upstream)",
        "AV-LEDGER-READ",
        LEDGER,
        "msgspec.json.Decoder(_Launch)",
        "type('Decoder', (), {'decode': lambda _, line: _Launch(*map(msgspec.json.decode(line).get, ('name', 'working_dir')))})()",
    ),
    fault(
        "rows are split at U+2028 (upstream)",
        "AV-LEDGER-READ",
        LEDGER,
        "msgspec.json.Decoder(_Launch)",
        "type('Decoder', (), {'decode': lambda _, line: msgspec.json.decode(line.split('\\u2028'.encode())[0], type=_Launch)})()",
    ),
    fault("line breaks are written raw (upstream)", "AV-LEDGER-BREAKS", JSONL, ".translate(_LINE_BREAKS)", ""),
    fault(
        "the command goes through a shell",
        "AV-LAUNCH",
        BOOT,
        "[*command, child],",
        '["/bin/sh", "-c", "exec " + " ".join(f\'"{word}"\' for word in [*command, child])],',
    ),
    racy(
        "the child stays in the parent's session",
        "AV-DETACHED",
        BOOT,
        "start_new_session=True",
        "start_new_session=False",
    ),
    racy("stdout is inherited", "AV-DETACHED", BOOT, "            stdout=subprocess.DEVNULL,\n", ""),
    racy("stdin is a pipe", "AV-DETACHED", BOOT, "stdin=subprocess.DEVNULL", "stdin=subprocess.PIPE"),
    racy(
        "children are ended at exit",
        "AV-DETACHED",
        SPAWN,
        _RELEASE,
        _RELEASE + '    __import__("atexit").register(process.kill)\n',
    ),
    racy(
        "the child is ended after its boot", "AV-DETACHED", SPAWN, _RELEASE, "    process.kill()\n    process.wait()\n"
    ),
    fault(
        "a clean environment",
        "AV-ENVIRONMENT",
        BOOT,
        "start_new_session=True,",
        'start_new_session=True, env={"PATH": os.environ["PATH"]},',
    ),
    fault(
        "an empty heartbeat does not count",
        "AV-BOOT-OK",
        BOOT,
        _HEARTBEAT,
        _HEARTBEAT + " and (child / HEARTBEAT_FILE).stat().st_size",
    ),
    racy("the tool looks once a second", "AV-BOOT-OK", BOOT, _WAIT, "process.wait(1)"),
    racy(
        "the exit is looked at before the heartbeat",
        "AV-BOOT-LAST-LOOK",
        BOOT,
        "        if " + _HEARTBEAT,
        "        time.sleep(0.3)\n        if process.poll() is None and " + _HEARTBEAT,
    ),
    fault("exit code 0 is a good boot", "AV-BOOT-FAILED", BOOT, _HEARTBEAT, _HEARTBEAT + " or process.returncode == 0"),
    fault("the head of stderr is kept", "AV-STDERR", BOOT, _DECODE, "file.seek(0)\n        " + _DECODE),
    fault(
        "the tail is 2,000 characters",
        "AV-STDERR",
        BOOT,
        _DECODE,
        'file.seek(0)\n        text = file.read().decode(errors="replace")\n        skipped, text = len(text) > 2000, text[-2000:]',
    ),
    fault(
        "a full tail is marked as truncated",
        "AV-STDERR",
        BOOT,
        "if skipped else",
        "if file.tell() >= STDERR_TAIL_BYTES else",
    ),
    fault("a split character is dropped", "AV-STDERR", BOOT, '"replace"', '"ignore"'),
    racy(
        "a slow child is killed",
        "AV-BOOT-SLOW",
        BOOT,
        '    return Boot("slow")',
        '    process.kill()\n    return Boot("slow")',
    ),
    racy("the wait is 3 s", "AV-BOOT-SLOW", BOOT, "+ BOOT_WAIT_SECONDS", "+ 3"),
    fault(
        "a failed boot's files are removed",
        "AV-EVIDENCE",
        SPAWN,
        '        row["boot_error"] =',
        '        (child / INIT_FILE).unlink()\n        row["boot_error"] =',
    ),
    fault("errors of the disk are thrown (upstream)", "AV-RESULT", TOOL, "except Exception as", "except ValueError as"),
    Fault(
        "the ledger's mission is cut",
        "AV-LEDGER",
        (SPAWN, '"mission": request.reasoning', '"mission": request.reasoning[:4000]'),
    ),
]

FAULTS = [*_ENVELOPE, *_VALIDATION, *_TARGET, *_CHILD, *_LAUNCH]

VARIANTS = [
    Variant(
        "a typed envelope, other prose, compact files, no empty members",
        (ENVELOPE, '"name": _judged_later', '"name": lambda value: isinstance(value, str | None)'),
        (ENVELOPE, '"type": _judged_later', '"type": lambda value: isinstance(value, str | None)'),
        (
            DOCUMENTS,
            "msgspec.json.format(msgspec.json.encode(document))",
            '__import__("json").dumps(document, sort_keys=True).encode() + b"\\n"',
        ),
        (INHERITANCE, '"comment": comment}', '"comment": comment or None}'),
        (INHERITANCE, 'init["pad"] = ""', 'init.pop("pad", None)'),
        (INHERITANCE, '    init["lingtai"] = ""\n', '    init |= {"lingtai": "", "venv_path": "/opt/runtime"}\n'),
        (
            SPAWN,
            "You are an avatar of {parent_name}, whose address is {parent.name}.",
            "[{parent.name}]\\n\\n{parent_name} 的他我",
        ),
        (BOOT, "it exited with code {process.returncode}. ", "status={process.returncode}\\n"),
        (LEDGER, '"ts": time.time()', '"ts": int(time.time())'),
    ),
    Variant(
        "a launcher that sleeps between looks, and starts the child through a shell in its own directory",
        (BOOT, _WAIT, "time.sleep(BOOT_POLL_SECONDS)\n            process.poll()"),
        (BOOT, "[*command, child],", '["/bin/sh", "-c", \'exec "$@"\', "sh", *command, child], cwd=child,'),
    ),
]
