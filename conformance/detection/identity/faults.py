from ..patches import Fault, Variant

BIOGRAPHY, CUE, DEFAULT = "identity/biography.py", "identity/cue.py", "identity/default.py"
FINGERPRINT, PRELUDE, READING = "identity/fingerprint.py", "identity/prelude.py", "identity/reading.py"
RECORD, REFS, SLEEP = "identity/record.py", "identity/refs.py", "identity/sleep.py"

_UTF16_LENGTH = 'len(value.encode("utf-16-le", "surrogatepass")) // 2'
_SKIPPED_ERRORS = "(msgspec.DecodeError, UnicodeDecodeError, RecursionError)"

FAULTS = [
    Fault("colour truncated", "ID-DEFAULT-COLOR", (DEFAULT, "channel * 255 + 0.5", "channel * 255")),
    Fault("hue bytes swapped", "ID-DEFAULT-COLOR", (DEFAULT, "seed[1] * 256 + seed[2]", "seed[2] * 256 + seed[1]")),
    Fault("style from the hex digest", "ID-DEFAULT-STYLE", (DEFAULT, "[seed[0] %", "[int(seed.hex()[0], 16) %")),
    Fault("id lower-cased", "ID-DEFAULT-SEED", (DEFAULT, "entity_id.encode()", "entity_id.lower().encode()")),
    Fault("home suffix cut", "ID-DEFAULT-SEED", (DEFAULT, "entity_id.encode()", 'entity_id.split("@")[0].encode()')),
    Fault("empty id hashed", "ID-DEFAULT-ID", (DEFAULT, " or not entity_id or", " or")),
    Fault(
        "id trimmed (upstream)",
        "ID-DEFAULT-PADDED",
        (DEFAULT, "entity_id != trim(entity_id)", "not (entity_id := trim(entity_id))"),
    ),
    Fault("empty gateway voice is none", "ID-DEFAULT-VOICE", (DEFAULT, "if voice is None:", "if not voice:")),
    Fault(
        "record cached",
        "ID-READ",
        (READING, "def read_identity(", '@__import__("functools").cache\ndef read_identity('),
    ),
    Fault(
        "falls back to a temporary file",
        "ID-READ-NONE",
        (READING, "    try:\n        try:", '    path = next(path.parent.glob("*.tmp"), path)\n    try:\n        try:'),
    ),
    Fault(
        "reading creates the home",
        "ID-READ-NONE",
        (READING, "    try:\n        try:", "    path.parent.mkdir(exist_ok=True)\n    try:\n        try:"),
    ),
    Fault(
        "reading makes the lock file",
        "ID-READ-PURE",
        (
            READING,
            "    return stored_record(data, path)",
            '    path.with_name(".identity.lock").touch()\n    return stored_record(data, path)',
        ),
    ),
    Fault("dangling link is no identity (upstream)", "ID-FILE", (READING, "path.lstat()", "path.stat()")),
    Fault(
        "broken JSON is no identity",
        "ID-JSON",
        (
            READING,
            "    except (OSError,",
            "    except json.JSONDecodeError:\n        return None\n    except (OSError,",
        ),
    ),
    Fault(
        "bad UTF-8 replaced", "ID-JSON", (READING, "_content(path).decode()", '_content(path).decode(errors="replace")')
    ),
    Fault(
        "byte order mark dropped",
        "ID-JSON",
        (
            READING,
            'raise ValueError("it starts with a byte order mark; save it as UTF-8 without one")',
            "return content[3:]",
        ),
    ),
    Fault(
        "deep nesting escapes (upstream)",
        "ID-JSON",
        (READING, "ValueError, RecursionError)", "ValueError)"),
        # The pure parser, which overflows on every version of Python.
        (
            READING,
            "=_refuse_constant)",
            "=_refuse_constant)\n_DECODER.scan_once = json.scanner.py_make_scanner(_DECODER)",
        ),
    ),
    Fault("size limit off by one", "ID-SIZE", (READING, "len(content) > IDENTITY", "len(content) >= IDENTITY")),
    Fault("size in characters", "ID-SIZE", (READING, "len(content) > IDENTITY", "len(content.decode()) > IDENTITY")),
    Fault(
        "keys match in any case",
        "ID-KEYS",
        (RECORD, "if key not in required and", "if key.lower() not in required and"),
    ),
    Fault(
        "__proto__ swallowed",
        "ID-KEYS",
        (READING, "        members[key] = value", '        members.update({key: value} if key != "__proto__" else {})'),
    ),
    Fault(
        "absent voice is null",
        "ID-KEYS",
        (
            RECORD,
            "        _check_version(data.get(",
            '        data = {"voice": None, **data}\n        _check_version(data.get(',
        ),
    ),
    Fault("last repeated key wins (upstream)", "ID-DUPLICATE", (READING, "object_pairs_hook=_unique_keys, ", "")),
    Fault("newer version read", "ID-VERSION", (RECORD, "version == IDENTITY_SCHEMA", "version >= IDENTITY_SCHEMA")),
    Fault("true is an integer", "ID-REV", ("text.py", " and not isinstance(value, bool)", "")),
    Fault(
        "2.0 is an integer",
        "ID-REV",
        (READING, "JSONDecoder(", "JSONDecoder(parse_float=lambda t: int(f) if (f := float(t)).is_integer() else f, "),
    ),
    Fault("no limit on revs (upstream)", "ID-REV-LIMIT", (RECORD, "1 <= value <= MAX_INTEGER", "1 <= value")),
    Fault(
        "$ lets a line feed through",
        "ID-AVATAR",
        (RECORD, "pattern.fullmatch(data[key])", 're.match(pattern.pattern + "$", data[key])'),
    ),
    Fault("\\d takes any digit", "ID-AVATAR", (RECORD, "#[0-9a-f]{6}", r"#[\da-f]{6}")),
    Fault("length in UTF-16 units", "ID-VOICE-TEXT", (RECORD, "1 <= len(value)", f"1 <= {_UTF16_LENGTH}")),
    Fault("length in bytes", "ID-VOICE-TEXT", (RECORD, "1 <= len(value)", '1 <= len(value.encode(errors="replace"))')),
    Fault("outer spaces allowed", "ID-VOICE-TEXT", (RECORD, ' and value == value.strip(" ")', "")),
    Fault(
        "printable means no controls",
        "ID-PRINTABLE",
        ("text.py", "not _UNPRINTABLE.search(text)", r'not re.search("[\x00-\x1f\x7f-\x9f]", text)'),
    ),
    Fault(
        "the interpreter's tables (upstream)",
        "ID-UNASSIGNED",
        ("text.py", "not _UNPRINTABLE.search(text)", "text.isprintable()"),
    ),
    Fault("speed 0 counts as absent", "ID-SPEED", (RECORD, "if voice.speed is not None:", "if voice.speed:")),
    Fault("speed 4 refused", "ID-SPEED", (RECORD, "voice.speed <= 4", "voice.speed < 4")),
    Fault("a huge speed overflows (upstream)", "ID-SPEED", (RECORD, "0 < voice.speed", "0 < float(voice.speed)")),
    Fault(
        "30 February rolls over",
        "ID-SET-AT",
        ("times.py", "    try:\n", '    text = text.replace("-02-30", "-03-02")\n    try:\n'),
    ),
    Fault("any offset is UTC", "ID-SET-AT", (RECORD, "time and not time.utcoffset()", "time")),
    Fault("several colons in set_by", "ID-SET-BY", (RECORD, "[^ :]+:[^ :]+", "[^ :]+:[^ ]+")),
    Fault("null voice on any default", "ID-NULL-VOICE", (RECORD, "set_by == avatar.source ==", "set_by ==")),
    Fault(
        "the field is dropped",
        "ID-FIELD",
        (READING, '{where} cannot be read: {error}") from error', '{where} cannot be read") from None'),
    ),
    Fault("the integer parser decides", "ID-REF-PARSE", (REFS, "#([1-9][0-9]*)", "#(.+)")),
    Fault("one colon in a subject", "ID-REF-PARSE", (REFS, "[^ #:]+:[^ #]+", "[^ #:]+:[^ #:]+")),
    Fault("a made ref's rev is unchecked", "ID-REF-FORMAT", (REFS, "if not is_rev(self.rev):", "if False:")),
    Fault(
        "stamping replaces _runtime",
        "ID-REF-STAMP",
        (REFS, "runtime[IDENTITY_REF_KEY] = ref.to_dict()", 'run_vars["_runtime"] = {IDENTITY_REF_KEY: ref.to_dict()}'),
    ),
    Fault(
        "a null ref is no ref",
        "ID-REF-READ",
        (REFS, "IDENTITY_REF_KEY not in runtime", "not runtime.get(IDENTITY_REF_KEY)"),
    ),
    Fault("spaces in the canonical text", "ID-FINGERPRINT", (FINGERPRINT, 'separators=(",", ":"), ', "")),
    Fault("non-ASCII escaped", "ID-FINGERPRINT-ESCAPES", (FINGERPRINT, ", ensure_ascii=False", "")),
    Fault(
        "HTML escaped, as Go does",
        "ID-FINGERPRINT-ESCAPES",
        (FINGERPRINT, "canonical.encode()", r'canonical.replace("<", "\\u003c").encode()'),
    ),
    Fault(
        "slash escaped, as Swift does",
        "ID-FINGERPRINT-ESCAPES",
        (FINGERPRINT, "canonical.encode()", r'canonical.replace("/", "\\/").encode()'),
    ),
    Fault(
        "JavaScript's trim",
        "ID-MANIFEST",
        ("text.py", "text.strip(WHITESPACE)", r'text.strip(re.sub("[\x1c-\x1f\x85]", "", WHITESPACE) + "\ufeff")'),
    ),
    Fault(
        "the first row of a rev is read",
        "ID-AT-REV",
        (BIOGRAPHY, "for row in identity_rows(home_dir):", "for row in reversed(list(identity_rows(home_dir))):"),
    ),
    Fault(
        "only the tail is searched",
        "ID-AT-REV",
        ("jsonl.py", "            end = start\n", "            end, cut_line = 0, cut_line if not start else b''\n"),
    ),
    Fault("a burnt rev is answered", "ID-AT-REV-UNKNOWN", (BIOGRAPHY, "if own_row and landed:", "if own_row:")),
    Fault(
        "any older rev has landed",
        "ID-AT-REV-UNKNOWN",
        (BIOGRAPHY, "None, False", "None, bool(current and rev < current.rev)"),
    ),
    Fault(
        "a bad row raises the writer's error",
        "ID-AT-REV-UNREADABLE",
        (
            BIOGRAPHY,
            "return stored_record(own_row.to,",
            "return DigitalIdentity.from_dict(own_row.to) or stored_record(own_row.to,",
        ),
    ),
    Fault(
        "lines split at U+2028 (upstream)",
        "ID-LINES",
        ("jsonl.py", '+ cut_line).split(b"\\n")', '+ cut_line).replace("\\u2028".encode(), b"\\n").split(b"\\n")'),
    ),
    Fault(
        "bad UTF-8 stops the reader (upstream)",
        "ID-LINES",
        (
            "jsonl.py",
            "            try:\n                yield",
            "            line.decode()\n            try:\n                yield",
        ),
    ),
    Fault(
        "a phase row passes for an identity row",
        "ID-LINES",
        (BIOGRAPHY, "row.marker == IDENTITY_CHANGED_MARKER and ", ""),
    ),
    Fault(
        "a byte order mark hides a row (upstream)",
        "ID-ODD-ROWS",
        ("jsonl.py", "cut_line.removeprefix(codecs.BOM_UTF8)", "cut_line"),
    ),
    Fault(
        "a deep line crashes (upstream)",
        "ID-ODD-ROWS",
        ("jsonl.py", _SKIPPED_ERRORS, "(msgspec.DecodeError, UnicodeDecodeError)"),
        (
            "jsonl.py",
            "yield decoder.decode(line)",
            "line[:2] == b'[[' and json.loads(line); yield decoder.decode(line)",
        ),
    ),
    Fault(
        "identity rows count as transitions",
        "ID-SLEEP",
        (SLEEP, "if not row.marker", 'if row.marker != "phase_changed"'),
    ),
    Fault(
        "a line that is no object crashes (upstream)",
        "ID-SLEEP-DAMAGE",
        (SLEEP, "Decoder(_StateRow)", "Decoder(_StateRow | list | int | str | None)"),
    ),
    Fault(
        "a colour change goes untold",
        "ID-CUE",
        (
            CUE,
            "(before.avatar.style, before.avatar.color) != (after.avatar.style, after.avatar.color)",
            "before.avatar.style != after.avatar.style",
        ),
    ),
    Fault("only the voice's name is compared", "ID-CUE", (CUE, 'replace(voice, source="")', "voice.voice")),
    Fault(
        "$& is a replacement pattern",
        "ID-CUE",
        (CUE, "voice = after.voice.voice if", 'voice = after.voice.voice.replace("$&", "<voice>") if'),
    ),
    Fault("source counts as a change (upstream)", "ID-CUE-SOURCE", (CUE, 'replace(voice, source="")', "voice")),
    Fault("the newest row is told", "ID-CUE-ROW", (CUE, " if row.rev == current.rev", "")),
    Fault("equal is told", "ID-CUE-SINCE", (CUE, "at <= last_summon", "at < last_summon")),
    Fault("times compared as text", "ID-CUE-SINCE", (CUE, "at <= last_summon", "row.at <= since")),
    Fault("milliseconds only", "ID-CUE-SINCE", ("times.py", "fraction[:6]", "fraction[:3]")),
    Fault("an empty since is none", "ID-CUE-TIMES", (CUE, "if since is not None and", "if since and")),
    Fault(
        "since must be UTC (upstream)",
        "ID-CUE-OFFSET",
        (CUE, "and last_summon is None:", "and (last_summon is None or last_summon.utcoffset()):"),
    ),
    Fault(
        "local dates",
        "ID-CUE-WHEN",
        (CUE, "_when(at.date(), today)", "_when(at.astimezone().date(), now.astimezone().date())"),
    ),
    Fault("now keeps its offset", "ID-CUE-WHEN", (CUE, "in_utc(now).date()", "now.date()")),
    Fault("the day is padded", "ID-CUE-WHEN", (CUE, "{day.day}", "{day.day:02}")),
    Fault(
        "the name is tested for operator",
        "ID-CUE-BY",
        (CUE, 'if set_by == "operator"', 'if set_by.endswith("operator")'),
    ),
    Fault(
        "the core keeps the caller's order",
        "ID-PRELUDE-PLACE",
        (PRELUDE, "for name in _CORE if", "for name in core if"),
    ),
    Fault(
        "the cue is free",
        "ID-PRELUDE-BUDGET",
        (PRELUDE, "remainder -= _cost(sections[name])", 'remainder -= _cost(sections[name]) * (name != "identity")'),
    ),
    Fault(
        "cost in bytes",
        "ID-PRELUDE-BUDGET",
        (PRELUDE, "_cost_of_length(len(text))", "_cost_of_length(len(text.encode()))"),
    ),
    Fault("an exact budget is refused", "ID-PRELUDE-CORE", (PRELUDE, "if remainder < 0:", "if remainder <= 0:")),
    Fault(
        "an unreadable file stops the summon",
        "ID-PRELUDE-UNREADABLE",
        (PRELUDE, "except (IdentityUnreadable, ", "except ("),
    ),
    Fault(
        "a null from the door loses",
        "ID-VISIT-SINCE",
        (PRELUDE, 'visit.get("identity_since", identity_since)', '(visit.get("identity_since") or identity_since)'),
    ),
]

VARIANTS = [
    Variant(
        "other key order, wider times, its own warnings",
        (
            RECORD,
            '{"style": self.style, "color": self.color, "source": self.source}',
            "dict(reversed(vars(self).items()))",
        ),
        ("times.py", r"\d\d-\d\dT", r"\d\d-\d\d[T ]"),
        (PRELUDE, "#FALLBACK {name}: {len(kept)} of {len(lines)} lines fit the budget", "#FALLBACK"),
        (PRELUDE, "identity cue unavailable: {error}", "#FALLBACK identity cue unavailable"),
    ),
]
