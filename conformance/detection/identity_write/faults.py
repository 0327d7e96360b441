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
    ),
    Fault(
        "the biography is rewritten",
        "IW-APPEND",
        (
            "append",
            "line = json.dumps(...).translate(_LINE_BREAKS).encode() + b'\\n'",
            """
            OLD
            if path.is_file():
                path.with_suffix(".new").write_bytes(path.read_bytes())
                path.with_suffix(".new").replace(path)
            """,
        ),
        deterministic=False,
    ),
    Fault("a row is glued to a torn tail (upstream)", "IW-TORN", ("append", r'line = b"\n" + line', "pass")),
    Fault(
        "a torn tail is cut off",
        "IW-TORN",
        ("append", r'line = b"\n" + line', r'file.truncate(path.read_bytes().rfind(b"\n") + 1)'),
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
            "files.replace(...)",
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
    Fault("no lock", "IW-LOCK", ("files.locked", "portalocker.lock(...)", "pass"), deterministic=False),
    Fault(
        "a POSIX lock",
        "IW-LOCK",
        ("files.locked", "portalocker.lock(...)", "fcntl.lockf(lock, 2)"),
        deterministic=False,
    ),
    Fault(
        "a shared lock", "IW-LOCK", ("files.locked", "portalocker.LOCK_EX", "portalocker.LOCK_SH"), deterministic=False
    ),
    Fault(
        "gives up on the lock after 2 s",
        "IW-LOCK",
        (
            "files.locked",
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
        ("files.locked", "portalocker.lock(...)", "OLD; global held; held = lock"),
        ("_write", "files.replace(...)", '__import__("portalocker").unlock(files.held); OLD'),
        deterministic=False,
    ),
    Fault(
        "the lock file is removed",
        "IW-UNLOCK",
        ("files.locked", "portalocker.unlock(lock)", "os.unlink(lock.name)"),
        deterministic=False,
    ),
    Fault(
        "a refusal keeps the lock",
        "IW-UNLOCK",
        (
            "files.locked",
            "yield",
            """
            try:
                yield
            except Exception:
                os.dup(lock.fileno())
                lock.close()
                raise
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "threads share one descriptor",
        "IW-RACE",
        (
            "files.locked",
            'io.FileIO(path, "a")',
            "contextlib.nullcontext(globals().setdefault(str(path), OLD))",
        ),
        deterministic=False,
    ),
    Fault(
        "the file before the row",
        "IW-ROW-FIRST",
        (
            "_write",
            "jsonl.append(biography, row); files.replace(...)",
            "files.replace(...); jsonl.append(biography, row)",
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
            "jsonl.append(...); files.replace(...)",
            """
            size = (home / BIOGRAPHY_FILENAME).stat().st_size if current and (home / BIOGRAPHY_FILENAME).exists() else 0
            jsonl.append(...)
            try:
                files.replace(...)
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
        ("files.replace", "path.with_name(...)", "Path(tempfile.gettempdir(), os.urandom(8).hex())"),
        ("files.replace", "temporary.replace(path)", "shutil.move(temporary, path)"),
        deterministic=False,
    ),
    Fault(
        "written in place",
        "IW-ATOMIC",
        ("files.replace", "temporary.replace(path)", "path.write_bytes(content)"),
        deterministic=False,
    ),
    Fault(
        "deleted before it is written",
        "IW-ATOMIC",
        ("files.replace", "...", "path.unlink(missing_ok=True); ..."),
        deterministic=False,
    ),
    Fault(
        "a fixed temporary name",
        "IW-KILL",
        (
            "files.replace",
            "path.with_name(...)",
            'Path(f"{path}.tmp")',
        ),
        deterministic=False,
    ),
    Fault(
        "a marker outlives its writer",
        "IW-KILL",
        (
            "_locked",
            "yield home",
            """
            (home / ".busy").touch(exist_ok=False)
            try:
                yield home
            finally:
                (home / ".busy").unlink()
            """,
        ),
        deterministic=False,
    ),
    Fault(
        "a short write counts as whole",
        "IW-ROW-FIRST",
        ("append", "file.write(line) != len(line)", "not file.write(line)"),
    ),
    Fault(
        "the new file is always private (upstream)",
        "IW-KEEP-ACCESS",
        ("files._create", "shutil.copystat(like, path)", "pass"),
    ),
    Fault(
        "the mode is kept through the umask",
        "IW-KEEP-ACCESS",
        ("files._create", "0o600", "model.st_mode"),
        ("files._create", "shutil.copystat(like, path)", "pass"),
    ),
    Fault("a first file is always private (upstream)", "IW-NEW-FILES", ("files._create", "0o666", "0o600")),
    Fault("an older biography stays readable", "IW-PRIVATE", ("_write", "files.keep_private(...)", "pass")),
    # A failing machine
    Fault(
        "a row that was cut short passes for written",
        "IW-FAULT",
        ("jsonl.append", "file.write(line) != len(line)", "not file.write(line)"),
    ),
    Fault("the row is not synced", "IW-POWER", ("jsonl.append", "os.fsync(file.fileno())", "pass")),
    Fault("the file is renamed before it is synced", "IW-POWER", ("files.replace", "os.fsync(file.fileno())", "pass")),
    Fault("the directory is not synced", "IW-POWER", ("files.replace", "sync(path.parent)", "pass")),
    Fault(
        "highest rev cached by size and time",
        "IW-FRESH",
        Beside("_write", "_SEEN = {}"),
        (
            "_write",
            "highest_rev(home)",
            "_SEEN.setdefault((home, *(os.stat(p)[6:9:2] for p in home.glob('*.jsonl'))), OLD)",
        ),
    ),
    Fault(
        "default pass remembered",
        "IW-FRESH",
        Beside("record_default_identity", "_BORN = {}"),
        (
            "record_default_identity",
            "read_identity(home)",
            "_BORN.get(home) or _BORN.setdefault(home, None) or _BORN.update({home: OLD}) or _BORN[home]",
        ),
    ),
    Fault(
        "a slot lost at each refused hook",
        "IW-FRESH",
        Beside("_write", "_OPEN = collections.Counter()"),
        ("_write", "check(record)", "_OPEN[home] += 1\nif _OPEN[home] <= 100: OLD\n_OPEN[home] -= 1"),
    ),
    Fault(
        "biography rotated at 10 MiB",
        "IW-SCALE",
        (
            "_write",
            "jsonl.append(biography, row)",
            "if biography.stat().st_size > 10 * 2**20: biography.replace(f'{biography}.1')\nOLD",
        ),
    ),
    Fault(
        "highest rev from the last 10,000 rows",
        "IW-SCALE",
        ("highest_rev", "jsonl.newest_first(...)", "itertools.islice(OLD, 10_000)"),
    ),
    Fault(
        "old temporary files swept",
        "IW-SCALE",
        (
            "_write",
            "return record",
            "for old in home.glob('*.tmp'):\n    if old.stat().st_mtime < time.time() - 3600: old.unlink()\nOLD",
        ),
    ),
    Fault(
        "cause put in normal form",
        "IW-WRITE",
        ("_note", "return trim(text)", "return unicodedata.normalize('NFC', trim(text))"),
    ),
    Fault(
        "hook tried again after an I/O error", "IW-CHECK", ("_write", "check(record)", "try: OLD\nexcept OSError: OLD")
    ),
    Fault(
        "old lock file broken",
        "IW-LOCK",
        (
            "_locked",
            "files.provide(...)",
            "OLD\nif (lock := home / IDENTITY_LOCK_FILENAME).stat().st_mtime < time.time() - 3600: lock.unlink()",
        ),
    ),
    Fault(
        "lock given up after 10 s",
        "IW-LOCK",
        (
            "files.locked",
            "portalocker.lock(lock, ...)",
            """
            for _ in range(1000):
                with suppress(portalocker.LockException):
                    portalocker.lock(lock, portalocker.LOCK_EX | portalocker.LOCK_NB)
                    break
                time.sleep(0.01)
            """,
        ),
        thorough=True,
    ),
    Fault(
        "one draft for all homes",
        "IW-RACE",
        Beside("_write", "_DRAFT = {}"),
        ("_write", "jsonl.append(biography, row)", "_DRAFT['record'] = record; OLD; record = _DRAFT['record']"),
        deterministic=False,
    ),
]

VARIANTS = [
    Variant(
        "highest rev cached by the biography's bytes",
        Beside("_write", "_SEEN = {}"),
        (
            "_write",
            "rev = ...",
            """
            with files.open_if_there(home / BIOGRAPHY_FILENAME) or io.BytesIO() as file:
                digest = hashlib.sha256(file.read()).digest()
            if digest not in _SEEN:
                _SEEN[digest] = highest_rev(home)
            rev = 1 + max(current.rev if current else 0, _SEEN[digest])
            """,
        ),
    ),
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
            "files.locked",
            "portalocker.lock(lock, ...)",
            """
            while True:
                with suppress(portalocker.LockException):
                    portalocker.lock(lock, ... | portalocker.LOCK_NB)
                    break
                time.sleep(0.005)
            """,
        ),
        ("_write", "files.replace(...)", "time.sleep(0.003); OLD"),
    ),
]
