from ..patches import Beside, Fault, Variant

FAULTS = [
    Fault(
        "equal values are not written",
        "IW-WRITE",
        (
            "_write",
            "if check is not None: check(record)",
            """
            if current and (current.avatar, current.voice) == (avatar, voice):
                return current
            OLD
            """,
        ),
    ),
    Fault("null optionals written", "IW-WRITE", ("VoiceChoice.to_dict", "value is not None", "")),
    Fault(
        "local time stamped as UTC",
        "IW-CLOCK",
        ("utc_now", "...", "return datetime.now().replace(tzinfo=timezone.utc)"),
        deterministic=False,
    ),
    Fault(
        "the clock is read once",
        "IW-CLOCK",
        (
            "utc_now",
            "def utc_now(): ...",
            """
            @functools.cache
            def utc_now(): ...
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "nanoseconds",
        "IW-TIME-FORM",
        ("_write", "in_utc(now).isoformat()", 'f"{in_utc(now):%Y-%m-%dT%H:%M:%S.%f}001Z"'),
    ),
    Fault("the clock is read twice", "IW-ROW", ("_write", "record.set_at", "in_utc(now).isoformat()")),
    Fault("the cause is not trimmed", "IW-ROW", ("_note", "return trim(text)", "return text")),
    Fault(
        "from is the last row's to",
        "IW-ROW",
        ("_write", "current and current.to_dict()", "next((r.to for r in identity_rows(home)), None)"),
        Beside(
            "IDENTITY_LOCK_FILENAME",
            "from entitykit_ref.identity.biography import BIOGRAPHY_FILENAME, IDENTITY_CHANGED_MARKER, highest_rev, identity_rows",
        ),
    ),
    Fault(
        "the biography is rewritten",
        "IW-APPEND",
        (
            "append",
            "line = ...",
            """
            OLD
            if path.is_file():
                path.with_suffix(".new").write_bytes(path.read_bytes())
                path.with_suffix(".new").replace(path)
            """,
        ),
        deterministic=False,
    ),
    Fault("a row is glued to a torn tail (upstream)", "IW-TORN", ("append", r'b"\n" + line if torn else line', "line")),
    Fault(
        "a torn tail is cut off",
        "IW-TORN",
        ("append", "file.write(...)", r'file.truncate(path.read_bytes().rfind(b"\n") + 1); file.write(line)'),
    ),
    Fault(
        "raw U+2028 in a row (upstream)",
        "IW-LINE-BREAKS",
        ("append", "json.dumps(...).translate(_LINE_BREAKS)", "json.dumps(...)"),
    ),
    Fault(
        "the colour is lower-cased",
        "IW-BOUNDS",
        (
            "_write",
            "current = read_identity(home)",
            "avatar = AvatarChoice(avatar.style, str(avatar.color).lower(), avatar.source); OLD",
        ),
    ),
    Fault("a blank cause is taken", "IW-BOUNDS", ("_note", "not trim(text)", "not text")),
    Fault(
        "a lone surrogate crashes (upstream)",
        "IW-SURROGATE",
        ("_note", "is_unicode(text)", "isinstance(text, str)"),
        crashes="UnicodeEncodeError",
    ),
    Fault(
        "an unreadable file is overwritten",
        "IW-UNREADABLE",
        (
            "_write",
            "current = read_identity(home)",
            """
            current = None
            with suppress(ValueError):
                OLD
            """,
        ),
    ),
    Fault(
        "the home is created",
        "IW-NO-HOME",
        (
            "_locked",
            "home = Path(home_dir)",
            """
            OLD
            with suppress(OSError):
                home.mkdir()
            """,
        ),
    ),
    Fault(
        "the hook runs after the row",
        "IW-CHECK",
        ("_write", "if check is not None: check(record)", ""),
        (
            "_write",
            "_replace(...)",
            """
            if check is not None:
                check(record)
            OLD
            """,
        ),
    ),
    Fault(
        "the hook's answer counts",
        "IW-CHECK",
        ("_write", "check(record)", 'if check(record) is False: raise IdentityInvalid("check", "refused")'),
    ),
    Fault("the file's rev plus one", "IW-REV", ("_write", "highest_rev(home)", "0")),
    Fault("the last row's rev plus one", "IW-REV", ("highest_rev", "highest = row.rev", "return row.rev")),
    Fault("the biography alone gives the rev", "IW-REV", ("_write", "current.rev if current else 0", "0")),
    Fault("no limit on revs (upstream)", "IW-REV-LIMIT", ("is_rev", "1 <= value <= MAX_INTEGER", "1 <= value")),
    Fault("a default skips the hook", "IW-DEFAULT", ("record_default_identity", "check, now", "None, now")),
    Fault(
        "a default is refreshed",
        "IW-DEFAULT-ONCE",
        (
            "record_default_identity",
            "(existing := read_identity(home))",
            'OLD and (existing.set_by != "default" or existing.voice == voice)',
        ),
    ),
    Fault("no lock", "IW-LOCK", ("_locked", "portalocker.lock(...)", "pass"), deterministic=False),
    Fault("a POSIX lock", "IW-LOCK", ("_locked", "portalocker.lock(...)", "fcntl.lockf(lock, 2)"), deterministic=False),
    Fault("a shared lock", "IW-LOCK", ("_locked", "portalocker.LOCK_EX", "portalocker.LOCK_SH"), deterministic=False),
    Fault(
        "gives up on the lock after 2 s",
        "IW-LOCK",
        (
            "_locked",
            "portalocker.lock(lock, ...)",
            """
            for _ in range(200):
                with suppress(Exception):
                    portalocker.lock(lock, ... | portalocker.LOCK_NB)
                    break
                time.sleep(0.01)
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "a default looks before it locks",
        "IW-LOCK",
        (
            "record_default_identity",
            """
            with _locked(home_dir) as home:
                if (existing := read_identity(home)): ...
                ...
            """,
            """
            existing = read_identity(home_dir)
            with _locked(home_dir) as home:
                if existing: ...
                ...
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "the lock is released before the file",
        "IW-LOCK",
        ("_locked", "portalocker.lock(...)", "OLD; global held; held = lock"),
        ("_write", "_replace(...)", '__import__("portalocker").unlock(held); OLD'),
        deterministic=False,
    ),
    Fault(
        "the lock file is removed",
        "IW-UNLOCK",
        ("_locked", "portalocker.unlock(lock)", "os.unlink(lock.name)"),
        deterministic=False,
    ),
    Fault(
        "a refusal keeps the lock",
        "IW-UNLOCK",
        (
            "_locked",
            """
            try:
                yield home
            finally: ...
            """,
            """
            try:
                yield home
            except Exception:
                os.dup(lock.fileno())
                raise
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "threads share one descriptor",
        "IW-RACE",
        (
            "_locked",
            '(home / IDENTITY_LOCK_FILENAME).open("a")',
            "contextlib.nullcontext(globals().setdefault(str(home), OLD))",
        ),
        deterministic=False,
    ),
    Fault(
        "the file before the row",
        "IW-ROW-FIRST",
        (
            "_write",
            "jsonl.append(home / BIOGRAPHY_FILENAME, row); _replace(...)",
            "_replace(...); jsonl.append(home / BIOGRAPHY_FILENAME, row)",
        ),
        deterministic=False,
    ),
    Fault(
        "a failed row is ignored",
        "IW-ROW-FIRST",
        ("_write", "jsonl.append(...)", "with suppress(OSError): OLD"),
        deterministic=False,
    ),
    Fault(
        "the row is taken back",
        "IW-ROW-FIRST",
        (
            "_write",
            "jsonl.append(...); _replace(...)",
            """
            size = (home / BIOGRAPHY_FILENAME).stat().st_size if current and (home / BIOGRAPHY_FILENAME).exists() else 0
            jsonl.append(...)
            try:
                _replace(...)
            except OSError:
                os.truncate(home / BIOGRAPHY_FILENAME, size)
                raise
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "moved from the system's temporary folder",
        "IW-ATOMIC",
        ("_replace", "dir=path.parent", ""),
        ("_replace", "Path(name).replace(path)", "shutil.move(name, path)"),
        deterministic=False,
    ),
    Fault(
        "written in place",
        "IW-ATOMIC",
        ("_replace", "Path(name).replace(path)", "path.write_bytes(content)"),
        deterministic=False,
    ),
    Fault(
        "deleted before it is written",
        "IW-ATOMIC",
        ("_replace", "...", "path.unlink(missing_ok=True); ..."),
        deterministic=False,
    ),
    Fault(
        "a fixed temporary name",
        "IW-KILL",
        (
            "_replace",
            "tempfile.mkstemp(...)",
            '(os.open(f"{path}.tmp", os.O_WRONLY | os.O_CREAT | os.O_EXCL), f"{path}.tmp")',
        ),
        deterministic=False,
    ),
    Fault(
        "a marker outlives its writer",
        "IW-KILL",
        (
            "_locked",
            """
            try:
                yield home
            finally: ...
            """,
            """
            (home / ".busy").touch(exist_ok=False)
            try:
                yield home
            finally:
                (home / ".busy").unlink()
                ...
            """,
        ),
        deterministic=False,
    ),
]

VARIANTS = [
    Variant(
        "compact sorted JSON, Z times in milliseconds, extra row keys",
        ("DigitalIdentity.to_json", "indent=2", 'sort_keys=True, separators=(",", ":")'),
        ("append", "ensure_ascii=False", 'sort_keys=True, separators=(",", ":")'),
        ("_write", "in_utc(now).isoformat()", 'in_utc(now).isoformat(timespec="milliseconds").replace("+00:00", "Z")'),
        ("_write", '"cause": cause', '"cause": cause, "pid": os.getpid()'),
    ),
    Variant(
        "whole seconds, a polled lock, slow writes",
        ("_write", "in_utc(now).isoformat()", 'in_utc(now).isoformat(timespec="seconds")'),
        (
            "_locked",
            "portalocker.lock(lock, ...)",
            """
            while True:
                with suppress(portalocker.LockException):
                    portalocker.lock(lock, ... | portalocker.LOCK_NB)
                    break
                time.sleep(0.005)
            """,
        ),
        ("_write", "_replace(...)", "time.sleep(0.003); OLD"),
    ),
]
