from ..patches import Beside, Fault, Text, Variant

FAULTS = [
    Fault("colour truncated", "ID-DEFAULT-COLOR", ("default_identity", "channel * 255 + 0.5", "channel * 255")),
    Fault(
        "hue bytes swapped",
        "ID-DEFAULT-COLOR",
        ("default_identity", "seed[1] * 256 + seed[2]", "seed[2] * 256 + seed[1]"),
    ),
    Fault("style from the hex digest", "ID-DEFAULT-STYLE", ("default_identity", "seed[0]", "int(seed.hex()[0], 16)")),
    Fault("id lower-cased", "ID-DEFAULT-SEED", ("default_identity", "entity_id.encode", "entity_id.lower().encode")),
    Fault(
        "home suffix cut", "ID-DEFAULT-SEED", ("default_identity", "entity_id.encode", 'entity_id.split("@")[0].encode')
    ),
    Fault("empty id hashed", "ID-DEFAULT-ID", ("default_identity", "not entity_id", "")),
    Fault(
        "id trimmed (upstream)",
        "ID-DEFAULT-PADDED",
        ("default_identity", "entity_id != trim(entity_id)", "not (entity_id := trim(entity_id))"),
    ),
    Fault("empty gateway voice is none", "ID-DEFAULT-VOICE", ("_default_voice", "voice is None", "not voice")),
    Fault(
        "record cached",
        "ID-READ",
        (
            "read_identity",
            "def read_identity(): ...",
            """
            @functools.cache
            def read_identity(): ...
            """,
        ),
    ),
    Fault(
        "falls back to a temporary file",
        "ID-READ-NONE",
        (
            "read_identity",
            "path = Path(home_dir, IDENTITY_FILENAME)",
            'OLD; path = next(path.parent.glob("*.tmp"), path)',
        ),
    ),
    Fault(
        "reading creates the home",
        "ID-READ-NONE",
        ("read_identity", "path = Path(home_dir, IDENTITY_FILENAME)", "OLD; path.parent.mkdir(exist_ok=True)"),
    ),
    Fault(
        "reading makes the lock file",
        "ID-READ-PURE",
        ("read_identity", "return stored_record(data, path)", 'path.with_name(".identity.lock").touch(); OLD'),
    ),
    Fault("dangling link is no identity (upstream)", "ID-FILE", ("open_if_there", "path.lstat", "path.stat")),
    Fault(
        "broken JSON is no identity",
        "ID-JSON",
        (
            "read_identity",
            """
            try: ...
            except ... as error: ...
            """,
            """
            try: ...
            except json.JSONDecodeError:
                return None
            except ... as error: ...
            """,
        ),
    ),
    Fault(
        "bad UTF-8 replaced",
        "ID-JSON",
        ("_parse", "content.decode()", 'content.decode(errors="replace")'),
    ),
    Fault(
        "byte order mark dropped",
        "ID-JSON",
        ("_parse", "content.decode()", "content.decode('utf-8-sig')"),
        (
            "_parse",
            "content.startswith(...)",
            "False",
        ),
    ),
    Fault(
        "deep nesting escapes (upstream)",
        "ID-JSON",
        ("read_identity", "RecursionError", ""),
        Beside(
            "_DECODER",
            """
            def _with_pure_parser(decoder):
                decoder.scan_once = json.scanner.py_make_scanner(decoder)
                return decoder
            """,
        ),
        ("_DECODER", "...", "_with_pure_parser(OLD)"),
        crashes="RecursionError",
    ),
    Fault("size in characters", "ID-SIZE", ("_parse", "len(content)", "len(content.decode())")),
    Fault("keys match in any case", "ID-KEYS", ("_check_keys", "key not in required", "key.lower() not in required")),
    Fault(
        "__proto__ swallowed",
        "ID-KEYS",
        ("_unique_keys", "members[key] = value", 'members.update({key: value} if key != "__proto__" else {})'),
    ),
    Fault(
        "absent voice is null",
        "ID-KEYS",
        ("DigitalIdentity.from_dict", "_check_version(...)", 'data = {"voice": None, **data}; OLD'),
    ),
    Fault("last repeated key wins (upstream)", "ID-DUPLICATE", ("_DECODER", "object_pairs_hook=_unique_keys", "")),
    Fault("newer version read", "ID-VERSION", ("_check_version", "version == ...", "version >= ...")),
    Fault("true is an integer", "ID-REV", ("is_integer", "...", "return isinstance(value, int)")),
    Fault(
        "2.0 is an integer",
        "ID-REV",
        (
            "_DECODER",
            "object_pairs_hook=_unique_keys",
            "parse_float=lambda t: int(f) if (f := float(t)).is_integer() else f, object_pairs_hook=_unique_keys",
        ),
    ),
    Fault("no limit on revs (upstream)", "ID-REV-LIMIT", ("is_rev", "1 <= value <= MAX_INTEGER", "1 <= value")),
    Fault(
        "$ lets a line feed through",
        "ID-AVATAR",
        ("_avatar", "pattern.fullmatch(data[key])", 're.match(pattern.pattern + "$", data[key])'),
    ),
    Fault("\\d takes any digit", "ID-AVATAR", ("_COLOR", '"#[0-9a-f]{6}"', r'"#[\\da-f]{6}"')),
    Fault(
        "length in UTF-16 units",
        "ID-VOICE-TEXT",
        ("_check_text", "len(value)", 'len(value.encode("utf-16-le", "surrogatepass")) // 2'),
    ),
    Fault("length in bytes", "ID-VOICE-TEXT", ("_check_text", "len(value)", 'len(value.encode(errors="replace"))')),
    Fault("outer spaces allowed", "ID-VOICE-TEXT", ("_check_text", 'value == value.strip(" ")', "")),
    Fault(
        "printable means no controls",
        "ID-PRINTABLE",
        ("is_printable", "_UNPRINTABLE.search(text)", r're.search("[\x00-\x1f\x7f-\x9f]", text)'),
    ),
    Fault("the interpreter's tables (upstream)", "ID-UNASSIGNED", ("is_printable", "...", "return text.isprintable()")),
    Fault("speed 0 counts as absent", "ID-SPEED", ("voice_from_dict", "voice.speed is not None", "voice.speed")),
    Fault(
        "a huge speed overflows (upstream)",
        "ID-SPEED",
        ("voice_from_dict", "voice.speed, 4", "float(voice.speed), 4"),
        crashes="OverflowError",
    ),
    Fault(
        "30 February rolls over",
        "ID-SET-AT",
        (
            "parse_time",
            """
            try: ...
            except ValueError:
                return None
            """,
            'text = text.replace("-02-30", "-03-02"); OLD',
        ),
    ),
    Fault("any offset is UTC", "ID-SET-AT", ("DigitalIdentity.from_dict", "time and (not time.utcoffset())", "time")),
    Fault("several colons in set_by", "ID-SET-BY", Text("_AUTHOR", "]+:[^ :]+", "]+:[^ ]+")),
    Fault(
        "null voice on any default",
        "ID-NULL-VOICE",
        ("DigitalIdentity.from_dict", 'set_by == avatar.source == "default"', 'set_by == "default"'),
    ),
    Fault(
        "the field is dropped",
        "ID-FIELD",
        ("stored_record", "raise ... from error", 'raise IdentityUnreadable(f"{where} cannot be read") from None'),
    ),
    Fault("the integer parser decides", "ID-REF-PARSE", ("_REF", "...", 're.compile("([^#]*)#(.+)")')),
    Fault("one colon in a subject", "ID-REF-PARSE", ("_SUBJECT", "...", 're.compile("[^ #:]+:[^ #:]+")')),
    Fault(
        "a made ref's rev is unchecked", "ID-REF-FORMAT", ("IdentityRef.__post_init__", "not is_rev(self.rev)", "False")
    ),
    Fault(
        "stamping replaces _runtime",
        "ID-REF-STAMP",
        (
            "stamp_run_identity_ref",
            "runtime[IDENTITY_REF_KEY] = ref.to_dict()",
            'run_vars["_runtime"] = {IDENTITY_REF_KEY: ref.to_dict()}',
        ),
    ),
    Fault(
        "a null ref is no ref",
        "ID-REF-READ",
        ("read_run_identity_ref", "IDENTITY_REF_KEY not in runtime", "not runtime.get(IDENTITY_REF_KEY)"),
    ),
    Fault("spaces in the canonical text", "ID-FINGERPRINT", ("identity_fingerprint", 'separators=(",", ":")', "")),
    Fault(
        "HTML escaped, as Go does",
        "ID-FINGERPRINT-ESCAPES",
        ("identity_fingerprint", "canonical.encode", r'canonical.replace("<", "\\u003c").encode'),
    ),
    Fault(
        "slash escaped, as Swift does",
        "ID-FINGERPRINT-ESCAPES",
        ("identity_fingerprint", "canonical.encode", r'canonical.replace("/", "\\/").encode'),
    ),
    Fault(
        "JavaScript's trim",
        "ID-MANIFEST",
        ("trim", "WHITESPACE", r're.sub("[\x1c-\x1f\x85]", "", WHITESPACE) + "\ufeff"'),
    ),
    Fault(
        "the first row of a rev is read",
        "ID-AT-REV",
        ("identity_at_rev", "identity_rows(home_dir)", "reversed(list(OLD))"),
    ),
    Fault(
        "only the tail is searched",
        "ID-AT-REV",
        ("_blocks_from_end", "end = start", 'end, cut_line = (0, cut_line if not start else b"")'),
    ),
    Fault("a burnt rev is answered", "ID-AT-REV-UNKNOWN", ("identity_at_rev", "own_row and landed", "own_row")),
    Fault(
        "any older rev has landed",
        "ID-AT-REV-UNKNOWN",
        ("identity_at_rev", "None, False", "None, bool(current and rev < current.rev)"),
    ),
    Fault(
        "a bad row raises the writer's error",
        "ID-AT-REV-UNREADABLE",
        ("identity_at_rev", "stored_record(...)", "DigitalIdentity.from_dict(own_row.to) or OLD"),
    ),
    Fault(
        "lines split at U+2028 (upstream)",
        "ID-LINES",
        ("_blocks_from_end", "... + cut_line", r'(... + cut_line).replace("\u2028".encode(), b"\n")'),
    ),
    Fault(
        "bad UTF-8 stops the reader (upstream)",
        "ID-LINES",
        (
            "newest_first",
            "for line in reversed(lines): ...",
            """
            for line in reversed(lines):
                line.decode()
                ...
            """,
        ),
        crashes="UnicodeDecodeError",
    ),
    Fault("a phase row passes for an identity row", "ID-LINES", ("_is_identity_row", "...", "return is_rev(row.rev)")),
    Fault(
        "a byte order mark hides a row (upstream)",
        "ID-ODD-ROWS",
        ("_blocks_from_end", "cut_line.removeprefix(codecs.BOM_UTF8)", "cut_line"),
    ),
    Fault(
        "a deep line crashes (upstream)",
        "ID-ODD-ROWS",
        ("newest_first", "RecursionError", ""),
        ("newest_first", "yield decoder.decode(line)", 'line[:2] == b"[[" and json.loads(line); OLD'),
        crashes="RecursionError",
    ),
    Fault(
        "identity rows count as transitions",
        "ID-SLEEP",
        ("life_sleep_stats", "not row.marker", 'row.marker != "phase_changed"'),
    ),
    Fault(
        "a line that is no object crashes (upstream)",
        "ID-SLEEP-DAMAGE",
        ("life_sleep_stats", "_STATE_ROWS", "msgspec.json.Decoder()"),
        ("life_sleep_stats", "rows = ...", "OLD; rows = [msgspec.convert(row, _StateRow) for row in rows]"),
        crashes="ValidationError",
    ),
    Fault(
        "a colour change goes untold",
        "ID-CUE",
        ("_change", "(..., before.avatar.color) != (..., after.avatar.color)", "... != ..."),
    ),
    Fault("only the voice's name is compared", "ID-CUE", ("_sound", 'replace(voice, source="")', "voice.voice")),
    Fault(
        "$& is a replacement pattern",
        "ID-CUE",
        ("_change", "after.voice.voice", 'after.voice.voice.replace("$&", "<voice>")'),
    ),
    Fault("source counts as a change (upstream)", "ID-CUE-SOURCE", ("_sound", 'replace(voice, source="")', "voice")),
    Fault("the newest row is told", "ID-CUE-ROW", ("identity_change_cue", "row.rev == current.rev", "")),
    Fault("times compared as text", "ID-CUE-SINCE", ("identity_change_cue", "at <= last_summon", "row.at <= since")),
    Fault("milliseconds only", "ID-CUE-SINCE", ("parse_time", "fraction[:6]", "fraction[:3]")),
    Fault("an empty since is none", "ID-CUE-TIMES", ("identity_change_cue", "since is not None", "since")),
    Fault(
        "since must be UTC (upstream)",
        "ID-CUE-OFFSET",
        ("identity_change_cue", "last_summon is None", "OLD or last_summon.utcoffset()"),
    ),
    Fault(
        "local dates",
        "ID-CUE-WHEN",
        ("identity_change_cue", "at.date(), today", "at.astimezone().date(), now.astimezone().date()"),
    ),
    Fault("now keeps its offset", "ID-CUE-WHEN", ("identity_change_cue", "in_utc(now)", "now")),
    Fault(
        "the day is padded",
        "ID-CUE-WHEN",
        (
            "_when",
            'f"on {day.day} {_MONTHS.split()[day.month - 1]}{year}"',
            'f"on {day.day:02} {_MONTHS.split()[day.month - 1]}{year}"',
        ),
    ),
    Fault(
        "the name is tested for operator", "ID-CUE-BY", ("_by", 'set_by == "operator"', 'set_by.endswith("operator")')
    ),
    Fault("the core keeps the caller's order", "ID-PRELUDE-PLACE", ("compose_prelude", "_CORE", "core")),
    Fault(
        "the cue is free",
        "ID-PRELUDE-BUDGET",
        ("compose_prelude", "_cost(len(sections[name]))", 'OLD * (name != "identity")'),
    ),
    Fault("cost in bytes", "ID-PRELUDE-BUDGET", ("compose_prelude", "len(text)", "len(text.encode())")),
    Fault("an exact budget is refused", "ID-PRELUDE-CORE", ("compose_prelude", "remainder < 0", "remainder <= 0")),
    Fault(
        "an unreadable file stops the summon", "ID-PRELUDE-UNREADABLE", ("compose_prelude", "IdentityUnreadable", "")
    ),
    Fault(
        "a null from the door loses",
        "ID-VISIT-SINCE",
        ("visit_identity_since", "visit.get(...)", 'visit.get("identity_since") or identity_since'),
    ),
    Fault(
        "any error in opening is no rows",
        "ID-READ-ERROR",
        ("_blocks_from_end", "open_if_there(path)", "path.is_file() and OLD"),
    ),
    # A failing machine
    Fault(
        "a file that cannot be looked at is not there",
        "ID-FAULT",
        ("open_if_there", "path.lstat()", "os.path.lexists(path) or os.stat('')"),
    ),
    Fault(
        "each read leaves a descriptor open",
        "ID-LEAK",
        ("open_if_there", "...", "os.open(os.devnull, os.O_RDONLY); ..."),
    ),
    Fault(
        "record cached by size and time",
        "ID-FRESH",
        Beside("read_identity", "_SEEN = {}"),
        ("read_identity", "_parse(...)", "_SEEN.setdefault((path, path.stat().st_size, path.stat().st_mtime_ns), OLD)"),
    ),
    Fault(
        "old revs remembered",
        "ID-FRESH",
        Beside("identity_at_rev", "_SEEN = {}"),
        ("identity_at_rev", "stored_record(...)", "_SEEN.setdefault((Path(home_dir), rev), OLD)"),
    ),
    Fault(
        "a slot lost at each refusal",
        "ID-FRESH",
        Beside("read_identity", "_FAILED = []"),
        ("read_identity", "raise IdentityUnreadable(...) from error", "_FAILED.append(path); OLD"),
        ("read_identity", "path = Path(home_dir, IDENTITY_FILENAME)", "OLD\nif _FAILED.count(path) > 64: return None"),
    ),
    Fault(
        "only the last 10,000 rows",
        "ID-SCALE",
        ("identity_rows", "jsonl.newest_first(...)", "itertools.islice(OLD, 10_000)"),
    ),
    Fault(
        "search stops at a lower rev",
        "ID-SCALE",
        ("identity_at_rev", "if row.rev == rev: ...", "OLD\nif row.rev < rev - 100: break"),
    ),
    Fault(
        "lines over a megabyte skipped",
        "ID-SCALE",
        ("jsonl.newest_first", "reversed(lines)", "(line for line in OLD if len(line) < 2**20)"),
    ),
    Fault(
        "voices compared in normal form",
        "ID-CUE",
        (
            "_sound",
            'replace(voice, source="")',
            'replace(voice, source="", voice=unicodedata.normalize("NFC", voice.voice))',
        ),
    ),
    Fault(
        "refs cached without their types",
        "ID-REF-FORMAT",
        ("refs.identity_ref", "def identity_ref(): ...", "@functools.lru_cache(4)\ndef identity_ref(): ..."),
    ),
    Fault(
        "gateway voice changed in place",
        "ID-OWN-OBJECTS",
        ("_default_voice", "return voice_from_dict(...)", 'voice["source"] = "default"; OLD'),
    ),
    Fault(
        "one empty map for every refusal",
        "ID-OWN-OBJECTS",
        Beside("compose_prelude", "_NONE = {}"),
        ("compose_prelude", '"sections": {}', '"sections": _NONE'),
    ),
]

VARIANTS = [
    Variant(
        "records cached by their bytes",
        ("reading._parse", "def _parse(): ...", "@functools.lru_cache\ndef _parse(): ..."),
    ),
    Variant("the biography read in small chunks", ("jsonl._BLOCK", "...", "1000")),
    Variant(
        "other key order, wider times, its own warnings",
        ("AvatarChoice.to_dict", "...", "return dict(reversed(vars(self).items()))"),
        Text("_TIME", r"d\d-\d\dT", r"d\d-\d\d[T ]"),
        ("compose_prelude", 'f"#FALLBACK {name}: {len(kept)} of {len(lines)} lines fit the budget"', 'f"#FALLBACK"'),
        ("compose_prelude", 'f"identity cue unavailable: {error}"', 'f"#FALLBACK identity cue unavailable"'),
    ),
]
