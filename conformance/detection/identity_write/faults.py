from ..patches import Fault, Variant

BIOGRAPHY, JSONL, RECORD, WRITING = "identity/biography.py", "jsonl.py", "identity/record.py", "identity/writing.py"

_LOCK = "portalocker.lock(lock, portalocker.LOCK_EX)"
_UNLOCK = "portalocker.unlock(lock)"
_APPEND = "    jsonl.append(home / BIOGRAPHY_FILENAME, row)\n"
_REPLACE = "    _replace(home / IDENTITY_FILENAME, record.to_json().encode())\n"
_RENAME = "Path(name).replace(path)"
_CHECK = "    if check is not None:\n        check(record)\n"
_FIND_RECORD = "        if existing := read_identity(home):\n"


def racy(name, requirement, *edits):
    return Fault(name, requirement, *edits, deterministic=False)


FAULTS = [
    Fault(
        "equal values are not written",
        "IW-WRITE",
        (
            WRITING,
            _CHECK,
            "    if current and (current.avatar, current.voice) == (avatar, voice):\n        return current\n" + _CHECK,
        ),
    ),
    Fault("non-ASCII escaped past the size limit", "IW-WRITE", (RECORD, ", ensure_ascii=False", "")),
    Fault("null optionals written", "IW-WRITE", (RECORD, " if value is not None}", "}")),
    racy(
        "local time stamped as UTC",
        "IW-CLOCK",
        ("times.py", "datetime.now(timezone.utc)", "datetime.now().replace(tzinfo=timezone.utc)"),
    ),
    racy(
        "the clock is read once",
        "IW-CLOCK",
        ("times.py", "def utc_now(", '@__import__("functools").cache\ndef utc_now('),
    ),
    Fault(
        "nanoseconds", "IW-TIME-FORM", (WRITING, "in_utc(now).isoformat()", 'f"{in_utc(now):%Y-%m-%dT%H:%M:%S.%f}001Z"')
    ),
    Fault("the clock is read twice", "IW-ROW", (WRITING, '"at": record.set_at', '"at": in_utc(now).isoformat()')),
    Fault("the cause is not trimmed", "IW-ROW", (WRITING, "    return trim(text)", "    return text")),
    Fault(
        "from is the last row's to",
        "IW-ROW",
        (WRITING, "current and current.to_dict()", "next((r.to for r in identity_rows(home)), None)"),
        (WRITING, "MARKER, highest_rev", "MARKER, highest_rev, identity_rows"),
    ),
    racy(
        "the biography is rewritten",
        "IW-APPEND",
        (
            JSONL,
            '    with path.open("a+b")',
            '    if path.is_file():\n        path.with_suffix(".new").write_bytes(path.read_bytes())\n        path.with_suffix(".new").replace(path)\n    with path.open("a+b")',
        ),
    ),
    Fault("a row is glued to a torn tail (upstream)", "IW-TORN", (JSONL, 'b"\\n" + line if torn else line', "line")),
    Fault(
        "a torn tail is cut off",
        "IW-TORN",
        (
            JSONL,
            'file.write(b"\\n" + line if torn else line)',
            'file.truncate(path.read_bytes().rfind(b"\\n") + 1); file.write(line)',
        ),
    ),
    Fault("raw U+2028 in a row (upstream)", "IW-LINE-BREAKS", (JSONL, ".translate(_LINE_BREAKS)", "")),
    Fault(
        "the colour is lower-cased",
        "IW-BOUNDS",
        (
            WRITING,
            "    current = read_identity(home)\n",
            "    avatar = AvatarChoice(avatar.style, str(avatar.color).lower(), avatar.source)\n    current = read_identity(home)\n",
        ),
    ),
    Fault("a blank cause is taken", "IW-BOUNDS", (WRITING, "or not trim(text):", "or not text:")),
    Fault(
        "a lone surrogate crashes (upstream)",
        "IW-SURROGATE",
        (WRITING, "not is_unicode(text)", "not isinstance(text, str)"),
    ),
    Fault(
        "an unreadable file is overwritten",
        "IW-UNREADABLE",
        (
            WRITING,
            "    current = read_identity(home)\n",
            "    current = None\n    with suppress(ValueError):\n        current = read_identity(home)\n",
        ),
    ),
    Fault(
        "the home is created",
        "IW-NO-HOME",
        (
            WRITING,
            "    if not home.is_dir():",
            "    with suppress(OSError):\n        home.mkdir()\n    if not home.is_dir():",
        ),
    ),
    Fault("the hook runs after the row", "IW-CHECK", (WRITING, _CHECK, ""), (WRITING, _APPEND, _APPEND + _CHECK)),
    Fault(
        "the hook's answer counts",
        "IW-CHECK",
        (
            WRITING,
            "        check(record)\n",
            '        if check(record) is False:\n            raise IdentityInvalid("check", "refused")\n',
        ),
    ),
    Fault("the file's rev plus one", "IW-REV", (WRITING, "highest_rev(home))", "0)")),
    Fault(
        "the last row's rev plus one",
        "IW-REV",
        (BIOGRAPHY, "            highest = row.rev\n", "            return row.rev\n"),
    ),
    Fault("the biography alone gives the rev", "IW-REV", (WRITING, "current.rev if current else 0", "0")),
    Fault("no limit on revs (upstream)", "IW-REV-LIMIT", (RECORD, "1 <= value <= MAX_INTEGER", "1 <= value")),
    Fault(
        "a default skips the hook",
        "IW-DEFAULT",
        (WRITING, "RECORDED_DEFAULT_CAUSE, provenance, check,", "RECORDED_DEFAULT_CAUSE, provenance, None,"),
    ),
    Fault(
        "a default is refreshed",
        "IW-DEFAULT-ONCE",
        (
            WRITING,
            _FIND_RECORD,
            '        if (existing := read_identity(home)) and (existing.set_by != "default" or existing.voice == voice):\n',
        ),
    ),
    racy("no lock", "IW-LOCK", (WRITING, _LOCK, "pass")),
    racy("a POSIX lock", "IW-LOCK", (WRITING, _LOCK, '__import__("fcntl").lockf(lock, 2)')),
    racy("a shared lock", "IW-LOCK", (WRITING, "portalocker.LOCK_EX", "portalocker.LOCK_SH")),
    racy(
        "gives up on the lock after 2 s",
        "IW-LOCK",
        (
            WRITING,
            _LOCK,
            "for _ in range(200):\n            with suppress(Exception):\n                portalocker.lock(lock, portalocker.LOCK_EX | portalocker.LOCK_NB)\n                break\n            __import__('time').sleep(0.01)",
        ),
    ),
    racy(
        "a default looks before it locks",
        "IW-LOCK",
        (
            WRITING,
            "    with _locked(home_dir) as home:\n" + _FIND_RECORD,
            "    existing = read_identity(home_dir)\n    with _locked(home_dir) as home:\n        if existing:\n",
        ),
    ),
    racy(
        "the lock is released before the file",
        "IW-LOCK",
        (
            WRITING,
            "        try:\n            yield home",
            "        global held\n        held = lock\n        try:\n            yield home",
        ),
        (WRITING, _REPLACE, '    __import__("portalocker").unlock(held)\n' + _REPLACE),
    ),
    racy("the lock file is removed", "IW-UNLOCK", (WRITING, _UNLOCK, "os.unlink(lock.name)")),
    racy(
        "a refusal keeps the lock",
        "IW-UNLOCK",
        (
            WRITING,
            "        finally:\n            " + _UNLOCK,
            "        except Exception:\n            os.dup(lock.fileno())\n            raise",
        ),
    ),
    racy(
        "threads share one descriptor",
        "IW-RACE",
        (
            WRITING,
            '(home / IDENTITY_LOCK_FILENAME).open("a") as lock',
            '__import__("contextlib").nullcontext(globals().setdefault(str(home), (home / IDENTITY_LOCK_FILENAME).open("a"))) as lock',
        ),
    ),
    racy("the file before the row", "IW-ROW-FIRST", (WRITING, _APPEND + _REPLACE, _REPLACE + _APPEND)),
    racy("a failed row is ignored", "IW-ROW-FIRST", (WRITING, _APPEND, "    with suppress(OSError):\n    " + _APPEND)),
    racy(
        "the row is taken back",
        "IW-ROW-FIRST",
        (
            WRITING,
            _APPEND + _REPLACE,
            "    size = (home / BIOGRAPHY_FILENAME).stat().st_size if current and (home / BIOGRAPHY_FILENAME).exists() else 0\n"
            + _APPEND
            + "    try:\n    "
            + _REPLACE
            + "    except OSError:\n        os.truncate(home / BIOGRAPHY_FILENAME, size)\n        raise\n",
        ),
    ),
    racy(
        "moved from the system's temporary folder",
        "IW-ATOMIC",
        (WRITING, "dir=path.parent, ", ""),
        (WRITING, _RENAME, '__import__("shutil").move(name, path)'),
    ),
    racy("written in place", "IW-ATOMIC", (WRITING, _RENAME, "path.write_bytes(content)")),
    racy(
        "deleted before it is written",
        "IW-ATOMIC",
        (WRITING, "    descriptor, name =", "    path.unlink(missing_ok=True)\n    descriptor, name ="),
    ),
    racy(
        "a fixed temporary name",
        "IW-KILL",
        (
            WRITING,
            'tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".tmp")',
            'os.open(f"{path}.tmp", os.O_WRONLY | os.O_CREAT | os.O_EXCL), f"{path}.tmp"',
        ),
    ),
    racy(
        "a marker outlives its writer",
        "IW-KILL",
        (
            WRITING,
            "        try:\n            yield home\n        finally:\n",
            '        (home / ".busy").touch(exist_ok=False)\n        try:\n            yield home\n        finally:\n            (home / ".busy").unlink()\n',
        ),
    ),
]

VARIANTS = [
    Variant(
        "compact sorted JSON, Z times in milliseconds, extra row keys",
        (RECORD, "indent=2,", 'sort_keys=True, separators=(",", ":"),'),
        (JSONL, "ensure_ascii=False", 'sort_keys=True, separators=(",", ":")'),
        (WRITING, "in_utc(now).isoformat()", 'in_utc(now).isoformat(timespec="milliseconds").replace("+00:00", "Z")'),
        (WRITING, '        "cause": cause,\n', '        "cause": cause,\n        "pid": os.getpid(),\n'),
    ),
    Variant(
        "whole seconds, a polled lock, slow writes",
        (WRITING, "in_utc(now).isoformat()", 'in_utc(now).isoformat(timespec="seconds")'),
        (
            WRITING,
            _LOCK,
            "while True:\n            with suppress(portalocker.LockException):\n                portalocker.lock(lock, portalocker.LOCK_EX | portalocker.LOCK_NB)\n                break\n            __import__('time').sleep(0.005)",
        ),
        (WRITING, _REPLACE, '    __import__("time").sleep(0.003)\n' + _REPLACE),
    ),
]
