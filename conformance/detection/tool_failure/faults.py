from ..patches import Fault, Variant

EXECUTOR, LEDGER, MCP = "tool_failure/executor.py", "tool_failure/ledger.py", "tool_failure/mcp.py"
OBSERVATION, TURN = "tool_failure/observation.py", "tool_failure/turn.py"
VALUES, VERDICT = "tool_failure/values.py", "tool_failure/verdict.py"

_BATCH = "[self._row(call) for call in tool_calls]"
_RUN = "self._judge(to_json(tool(**arguments)))"
_REASON = 'report.get("error") or report.get("message") or ""'
_HAS_ERROR = 'bool(report.get("error"))'
_STARTS = "text.startswith((_PREFIX, *_MARKS))"
_BODY = "json.dumps(output, ensure_ascii=False, indent=2)"
_ARGS = "json.dumps(arguments, ensure_ascii=False, sort_keys=True)"
_HAS_OBJECT = 'isinstance(row["output"], (dict, list))'
_EXECUTE = "executor.execute(tool_calls=calls)"
_JAVASCRIPT_WHITESPACE = r'WHITESPACE.translate(dict.fromkeys(b"\x1c\x1d\x1e\x1f\x85")) + "\ufeff"'


def _with_ordered_keys(key):
    """Edits that add `reorder` to the observation's module: every object's members, sorted by `key` of `name`."""
    hook = f"lambda pairs: dict(sorted(pairs, key=lambda pair: (lambda name: {key})(pair[0])))"
    helper = f"reorder = lambda value: json.loads(json.dumps(value), object_pairs_hook={hook})\n"
    return OBSERVATION, "_LEAST_KEPT = 200\n", f"_LEAST_KEPT = 200\n{helper}"


def _stored(change):
    """An edit that stores `change` of each `row` in the ledger."""
    return LEDGER, _EXECUTE, f'{{"mode": "executed", "results": [{change} for row in {_EXECUTE}["results"]]}}'


_ROWS = [
    Fault("rows sorted by id", "TF-ROWS", (EXECUTOR, _BATCH, f'sorted({_BATCH}, key=lambda row: row["call_id"])')),
    Fault(
        "rows keyed by id", "TF-ROWS", (EXECUTOR, _BATCH, f'list({{row["call_id"]: row for row in {_BATCH}}}.values())')
    ),
    Fault(
        "the batch ends at a failure",
        "TF-ROWS",
        (EXECUTOR, _BATCH, f'(rows := {_BATCH})[: next((i + 1 for i, row in enumerate(rows) if row["error"]), None)]'),
    ),
    Fault(
        "rows in order of completion",
        "TF-ROWS",
        (
            EXECUTOR,
            _BATCH,
            "[done.result() for done in futures.as_completed([futures.ThreadPoolExecutor().submit(self._row, call) for call in tool_calls])]",
        ),
        (EXECUTOR, "from functools", "from concurrent import futures\nfrom functools"),
        deterministic=False,
    ),
    Fault(
        "a failed row loses its runtime id",
        "TF-ROWS",
        (EXECUTOR, 'call.get("runtime_call_id")', 'None if error else call.get("runtime_call_id")'),
    ),
    Fault(
        "a failed call is retried",
        "TF-ONCE",
        (EXECUTOR, f"return {_RUN}", f"return first if (first := {_RUN}).error is None else {_RUN}"),
    ),
    Fault("arguments dropped", "TF-ONCE", (EXECUTOR, "tool(**arguments)", "tool()")),
    Fault("text output trimmed", "TF-SUCCESS", (VERDICT, "or Verdict(value)", "or Verdict(trim(value))")),
    Fault("falsy output is null", "TF-SUCCESS", (EXECUTOR, '"output": output,', '"output": output or None,')),
    Fault(
        "a falsy flag fails",
        "TF-SUCCESS",
        (VERDICT, 'report.get("success") is False', 'not report.get("success", True)'),
    ),
    Fault("zero equals false", "TF-SUCCESS", (VERDICT, 'report.get("ok") is False', 'report.get("ok") == False')),
    Fault("an error key fails, whatever it holds", "TF-SUCCESS", (VERDICT, _HAS_ERROR, '"error" in report')),
    Fault(
        "empty containers are truthy, as in JavaScript",
        "TF-SUCCESS",
        (VERDICT, _HAS_ERROR, 'report.get("error") not in (None, False, "")'),
    ),
    Fault("hint matched by its start", "TF-SUCCESS", (VERDICT, '.lower() == "error"', '.lower().startswith("error")')),
    Fault("prefix in any case", "TF-SUCCESS", (VERDICT, _STARTS, f'{_STARTS} or text.lower().startswith("error:")')),
    Fault("prefix anywhere", "TF-SUCCESS", (VERDICT, _STARTS, f"{_STARTS} or _PREFIX in text")),
    Fault(
        "any warning sign is a mark", "TF-SUCCESS", (VERDICT, r"\N{ALARM CLOCK}", r"\N{ALARM CLOCK}\N{WARNING SIGN}")
    ),
    Fault(
        "text after the object is ignored",
        "TF-SUCCESS",
        (VALUES, "_STRICT.decode(text)", "_STRICT.raw_decode(text)[0]"),
    ),
    Fault("control characters in JSON strings", "TF-SUCCESS", (VALUES, "JSONDecoder(", "JSONDecoder(strict=False, ")),
    Fault("deep nesting is not caught", "TF-SUCCESS", (VALUES, "(ValueError, RecursionError)", "ValueError")),
    Fault("a record becomes text", "TF-NATIVE", (VALUES, "return asdict(value)", "return str(value)")),
    Fault("no conversion to JSON", "TF-NATIVE", (EXECUTOR, "to_json(tool(**arguments))", "tool(**arguments)")),
    Fault("ok is not read", "TF-OBJECT", (VERDICT, 'or report.get("ok") is False', "")),
    Fault("hint in exact case", "TF-OBJECT", (VERDICT, "trim(hint).lower()", "trim(hint)")),
    Fault("hint untrimmed", "TF-OBJECT", (VERDICT, "trim(hint).lower()", "hint.lower()")),
    Fault(
        "success outweighs the rest",
        "TF-OBJECT",
        (VERDICT, "if not _is_failure(report):", 'if report.get("success") is True or not _is_failure(report):'),
    ),
    Fault("only declared failures count", "TF-OBJECT", (VERDICT, f"or {_HAS_ERROR}", "")),
    Fault(
        "a failed object is dropped",
        "TF-OBJECT",
        (
            VERDICT,
            "Verdict(value, _error_of_object(value))",
            "Verdict(None if _is_failure(value) else value, _error_of_object(value))",
        ),
    ),
    Fault(
        "the error is taken out of the object",
        "TF-OBJECT",
        (VERDICT, _REASON, _REASON.replace('get("error")', 'pop("error", None)')),
    ),
    Fault(
        "message before error", "TF-REASON", (VERDICT, _REASON, 'report.get("message") or report.get("error") or ""')
    ),
    Fault(
        "an empty error hides the message",
        "TF-REASON",
        (VERDICT, _REASON, 'report.get("error", report.get("message")) or ""'),
    ),
    Fault("reason untrimmed", "TF-REASON", (VERDICT, "trim(reason) or", "reason or")),
    Fault(
        "trimmed as JavaScript does",
        "TF-REASON",
        ("text.py", "text.strip(WHITESPACE)", f"text.strip({_JAVASCRIPT_WHITESPACE})"),
    ),
    Fault(
        "an error object crashes (upstream)",
        "TF-ODD-ERROR",
        (VERDICT, _HAS_ERROR, '(report.get("error") or None) not in {None, ""}'),
    ),
    Fault(
        "reason in Python's spelling (upstream)",
        "TF-ODD-ERROR",
        (VERDICT, 'json.dumps(reason, ensure_ascii=False, separators=(",", ":"))', "str(reason)"),
    ),
    Fault("a message is a failure (upstream)", "TF-MESSAGE", (VERDICT, _HAS_ERROR, f"bool({_REASON})")),
    Fault("JSON text is never judged", "TF-JSON-VERDICT", (VERDICT, "parse_object(text)", "None")),
    Fault(
        "JSON text is parsed untrimmed",
        "TF-JSON-VERDICT",
        (VERDICT, "_failure_in(trim(value))", '_failure_in(value if "{" in value[:30] else trim(value))'),
    ),
    Fault(
        "JSON text loses its object (upstream 0.17)",
        "TF-JSON-OUTPUT",
        (VERDICT, "Verdict(report, error)", "Verdict(None, error)"),
    ),
    Fault("failed JSON text stays text", "TF-JSON-OUTPUT", (VERDICT, "Verdict(report, error)", "Verdict(text, error)")),
    Fault(
        "a flagged MCP result loses its object (upstream)",
        "TF-JSON-OUTPUT",
        (MCP, "Verdict(report, ", "Verdict(None, "),
    ),
    Fault(
        "MCP text is not judged (upstream)",
        "TF-JSON-OUTPUT",
        (MCP, "judge_value(text or result)", "Verdict(text) if parse_object(text) else judge_value(text)"),
    ),
    Fault(
        "JSON text is parsed on success too",
        "TF-JSON-SUCCESS",
        (VERDICT, "or Verdict(value)", "or Verdict(parse_object(value) or value)"),
    ),
    Fault("NaN is parsed (upstream)", "TF-JSON-STRICT", (VALUES, ", parse_constant=_finite", "")),
    Fault("a huge number becomes infinity", "TF-JSON-STRICT", (VALUES, "parse_float=_finite, ", "")),
    Fault(
        "a plain error keeps its text",
        "TF-TEXT",
        (VERDICT, "Verdict(error=trim(rest) or text)", "Verdict(text, trim(rest) or text)"),
    ),
    Fault(
        "the rest is parsed",
        "TF-TEXT",
        (VERDICT, "Verdict(error=trim(rest) or text)", "Verdict(parse_object(rest), trim(rest) or text)"),
    ),
    Fault("prefix removed everywhere", "TF-TEXT", (VERDICT, ".removeprefix(_PREFIX)", '.replace(_PREFIX, "")')),
    Fault("prefix stripped as a set of letters", "TF-TEXT", (VERDICT, ".removeprefix(_PREFIX)", ".lstrip(_PREFIX)")),
    Fault("first line only", "TF-TEXT", (VERDICT, "trim(rest) or text", r'trim(rest).split("\n")[0] or text')),
    Fault("a bare prefix has an empty error", "TF-TEXT", (VERDICT, "trim(rest) or text", "trim(rest)")),
    Fault("the mark outside the BMP is missed", "TF-MARK", (VERDICT, r"\N{NO ENTRY SIGN}", "")),
    Fault("one mark removed", "TF-MARK", (VERDICT, "text.lstrip(_MARKS)", "text[text[0] in _MARKS :]")),
    Fault("variation selector removed", "TF-MARK", (VERDICT, "text.lstrip(_MARKS)", r'text.lstrip(_MARKS + "\ufe0f")')),
    Fault("an exception ends the batch", "TF-RAISE", (EXECUTOR, "(Exception, SystemExit)", "OSError")),
    Fault("the exception's type is named", "TF-RAISE", (EXECUTOR, "str(error) or", "repr(error) or")),
    Fault(
        "an empty exception has no error",
        "TF-RAISE",
        (EXECUTOR, 'str(error) or "Tool execution failed"', "str(error) or None"),
    ),
    Fault("a thrown error is cut", "TF-RAISE", (EXECUTOR, "str(error) or", "str(error)[:2000] or")),
    Fault(
        "an encoded reason is cut", "TF-ODD-ERROR", (VERDICT, 'separators=(",", ":"))', 'separators=(",", ":"))[:2000]')
    ),
    Fault("an MCP error is cut", "TF-MCP", (MCP, "error=text or", "error=text[:2000] or")),
    Fault("an MCP result is cut", "TF-MCP", (MCP, "judge_value(text or", "judge_value(text[:20000] or")),
    Fault("an unknown tool raises", "TF-UNKNOWN", (EXECUTOR, "if name not in self._tools:", "if False:")),
    Fault("names in any case", "TF-UNKNOWN", (EXECUTOR, "self._verdict(name,", "self._verdict(name.lower(),")),
    Fault(
        "timeout in milliseconds", "TF-TIMEOUT", (EXECUTOR, "min(seconds,", "min(seconds / 1000,"), deterministic=False
    ),
    Fault(
        "a negative timeout fires at once",
        "TF-TIMEOUT",
        (EXECUTOR, "if self._timeout_s > 0", "if self._timeout_s"),
        deterministic=False,
    ),
    Fault(
        "a late tool is waited for",
        "TF-TIMEOUT",
        (
            EXECUTOR,
            "    return verdicts[0] if verdicts else",
            "    in_time = bool(verdicts)\n    waited.append(waited or thread.join())\n    return verdicts[0] if in_time else",
        ),
        (EXECUTOR, "Tool = Callable", "waited = []\nTool = Callable"),
        deterministic=False,
    ),
    Fault("the MCP flag is ignored", "TF-MCP", (MCP, 'not result.get("isError")', "True")),
    Fault("only the first MCP item is read", "TF-MCP", (MCP, 'result["content"]', 'result["content"][:1]')),
]

_OBSERVATIONS = [
    Fault(
        "failures are not observed",
        "TF-TURN",
        (TURN, 'if message["content"] and', 'if message["metadata"].get("success", True) and message["content"] and'),
    ),
    Fault(
        "observations come first in the context",
        "TF-TURN",
        (
            TURN,
            "messages.append(message)",
            'messages.insert(0 if "tool_name" in message["metadata"] else len(messages), message)',
        ),
    ),
    Fault("a blank task is added", "TF-TURN", (TURN, "trim(turn.task)", "turn.task")),
    Fault("the context is always included", "TF-NO-CONTEXT", (TURN, "if not turn.include_context:", "if False:")),
    Fault("observations have the role tool", "TF-METADATA", (TURN, "content, **about)", 'content, "tool", **about)')),
    Fault("positions from 1", "TF-METADATA", (TURN, "enumerate(shown)", "enumerate(shown, 1)")),
    Fault("missing ids are null", "TF-METADATA", (TURN, " if value is not None}", "}")),
    Fault("false is left out of the metadata", "TF-METADATA", (TURN, "if value is not None}", "if value}")),
    Fault("ids name the parent run", "TF-METADATA", (TURN, "agent:{_source(turn)}", "agent:{turn.run_id}")),
    Fault("repeats are added", "TF-REPEAT", (TURN, " and message_id not in present", "")),
    Fault("ids are collected only once", "TF-REPEAT", (TURN, "present.add(message_id)", "pass")),
    Fault(
        "an error makes a failure",
        "TF-CONTENT",
        (OBSERVATION, "'' if row['success'] else", "'' if not row['error'] else"),
    ),
    Fault(
        "a blank name stays", "TF-CONTENT", (OBSERVATION, 'trim(row["name"]) or "tool"', 'trim(row["name"] or "tool")')
    ),
    Fault("content trimmed", "TF-CONTENT", (OBSERVATION, '{details}"\n\n', '{details}".rstrip()\n\n')),
    Fault("text is quoted", "TF-BODY", (OBSERVATION, "return trim(output)", "return json.dumps(output)")),
    Fault("null is spelt out", "TF-BODY", (OBSERVATION, 'return ""', "return json.dumps(output)")),
    Fault("body escapes non-ASCII", "TF-BODY-JSON", (OBSERVATION, _BODY, "json.dumps(output, indent=2)")),
    Fault("body escapes HTML, as in Go", "TF-BODY-JSON", (OBSERVATION, _BODY, _BODY + r'.replace("<", "\\u003c")')),
    Fault("body on one line", "TF-BODY-JSON", (OBSERVATION, ", indent=2", "")),
    Fault(
        "an empty object has no body",
        "TF-BODY-JSON",
        (OBSERVATION, "if output or isinstance(output, (dict, list)):", "if output:"),
    ),
    Fault("body keys sorted", "TF-KEY-ORDER", (OBSERVATION, "indent=2", "indent=2, sort_keys=True")),
    Fault(
        "integer keys first, as in JavaScript",
        "TF-INDEX-KEYS",
        _with_ordered_keys("int(name) if name.isdigit() else 2**32"),
        (OBSERVATION, "json.dumps(output,", "json.dumps(reorder(output),"),
    ),
    Fault("the error line alone (upstream 0.17)", "TF-EXPLAIN", (OBSERVATION, _HAS_OBJECT, "False")),
    Fault("arrays are not explained", "TF-EXPLAIN", (OBSERVATION, _HAS_OBJECT, 'isinstance(row["output"], dict)')),
    Fault(
        "empty objects are not explained", "TF-EXPLAIN", (OBSERVATION, _HAS_OBJECT, f'row["output"] and {_HAS_OBJECT}')
    ),
    Fault("the object without its error line", "TF-EXPLAIN", (OBSERVATION, r"{error}\n", "")),
    Fault(
        "a failure escapes the limit",
        "TF-EXPLAIN",
        (OBSERVATION, "if max_chars and", f'if max_chars and (row["success"] or not {_HAS_OBJECT}) and'),
    ),
    Fault("text is explained too", "TF-ERROR-LINE", (OBSERVATION, _HAS_OBJECT, "True")),
    Fault("no error, no details", "TF-ERROR-LINE", (OBSERVATION, 'error or _body(row["output"])', "error")),
    Fault("arguments unsorted", "TF-ARGS", (OBSERVATION, ", sort_keys=True", "")),
    Fault(
        "arguments sorted at the top only",
        "TF-ARGS",
        (OBSERVATION, _ARGS, "json.dumps(dict(sorted(arguments.items())), ensure_ascii=False)"),
    ),
    Fault(
        "arguments sorted by UTF-16 unit",
        "TF-ARGS",
        _with_ordered_keys('name.encode("utf-16-be")'),
        (OBSERVATION, _ARGS, "json.dumps(reorder(arguments), ensure_ascii=False)"),
    ),
    Fault(
        "arguments compact, as in JavaScript",
        "TF-ARGS",
        (OBSERVATION, "sort_keys=True", "sort_keys=True, separators=',:'"),
    ),
    Fault("empty arguments shown", "TF-ARGS", (OBSERVATION, "if arguments:", "if arguments is not None:")),
    Fault(
        "arguments matched by position",
        "TF-ARGS",
        (TURN, "arguments.get(call_id)", "[*arguments.values(), *[None] * len(shown)][position]"),
    ),
    Fault("an empty id matches", "TF-ARGS", (TURN, 'if call.get("call_id")', 'if "call_id" in call')),
    Fault(
        "a default limit",
        "TF-LIMIT-VALUE",
        (TURN, '"agent_observation_max_chars")', '"agent_observation_max_chars", 2000)'),
    ),
    Fault("true is a limit of 1", "TF-LIMIT-VALUE", (TURN, " and not isinstance(setting, bool)", "")),
    Fault("a negative limit counts", "TF-LIMIT-VALUE", (TURN, "number > 0", "number")),
    Fault(
        "limit rounded",
        "TF-LIMIT-VALUE",
        (TURN, "int(setting)", "round(setting) if isinstance(setting, float) else int(setting)"),
    ),
    Fault(
        "limit read like parseInt",
        "TF-LIMIT-VALUE",
        (TURN, "int(setting)", "int(setting[:1] if isinstance(setting, str) and not setting.isdigit() else setting)"),
    ),
    Fault("text is no limit", "TF-LIMIT-VALUE", (TURN, "int(setting)", "int(setting + 0)")),
    Fault("cut at the limit itself", "TF-CUT", (OBSERVATION, "len(details) > max_chars", "len(details) >= max_chars")),
    Fault(
        "the limit is a maximum", "TF-CUT", (OBSERVATION, "room if room >= _LEAST_KEPT else max_chars", "max(room, 0)")
    ),
    Fault("the marker always comes on top", "TF-CUT", (OBSERVATION, "details[:kept]", "details[:max_chars]")),
    Fault("exactly 200 is too little", "TF-CUT", (OBSERVATION, "room >= _LEAST_KEPT", "room > _LEAST_KEPT")),
    Fault("no commas in the length", "TF-CUT", (OBSERVATION, "{len(details):,}", "{len(details)}")),
    Fault("commas in the limit", "TF-CUT", (OBSERVATION, "at {max_chars}", "at {max_chars:,}")),
    Fault("whitespace stays at the cut", "TF-CUT", (OBSERVATION, ".rstrip(WHITESPACE)", "")),
    Fault(
        "length in UTF-16 units",
        "TF-CODE-POINTS",
        (OBSERVATION, "len(details) >", 'len(details.encode("utf-16-le")) // 2 >'),
    ),
    Fault(
        "cut in bytes",
        "TF-CODE-POINTS",
        (OBSERVATION, "details[:kept]", 'details.encode()[:kept].decode(errors="ignore")'),
    ),
    Fault("marker measured in bytes", "TF-CODE-POINTS", (OBSERVATION, "len(marker)", "len(marker.encode())")),
    Fault("the last rows are kept", "TF-COUNT", (TURN, "turn.results[:max_rows]", "turn.results[-(max_rows or 0) :]")),
    Fault("rows are omitted in silence", "TF-COUNT", (TURN, "if omitted :=", "if omitted := 0 and")),
    Fault("the summary counts all rows", "TF-COUNT", (TURN, "{omitted} additional", "{len(turn.results)} additional")),
    Fault(
        "the error line is cut",
        "TF-ERROR-LINE",
        (OBSERVATION, 'trim(row["error"] or "")', 'trim(row["error"] or "")[:2000]'),
    ),
    Fault("the arguments are cut", "TF-ARGS", (OBSERVATION, _ARGS, f"{_ARGS}[:2000]")),
    Fault("a JSON body is cut", "TF-BODY-JSON", (OBSERVATION, _BODY, f"{_BODY}[:20000]")),
    Fault("the task is cut", "TF-TURN", (TURN, "trim(turn.task)", "trim(turn.task)[:4000]")),
]

_LEDGER = [
    Fault(
        "a failed tool fails the step",
        "TF-STEP",
        (
            LEDGER,
            "    ledger.append(completed)",
            '    if not all(row["success"] for row in completed["result"]["results"]):\n        completed["status"] = "failed"\n    ledger.append(completed)',
        ),
    ),
    Fault(
        "the tool's error is the step's",
        "TF-STEP",
        (
            LEDGER,
            "    ledger.append(completed)",
            '    completed["error"] = completed["result"]["results"][0]["error"]\n    ledger.append(completed)',
        ),
    ),
    Fault(
        "no started record",
        "TF-STEP",
        (LEDGER, 'ledger.append({**step, "status": "started"', '({**step, "status": "started"'),
    ),
    Fault("rows have no runtime id", "TF-CALL-IDS", (LEDGER, "tool_calls=calls", "tool_calls=tool_calls")),
    Fault("a given runtime id is replaced", "TF-CALL-IDS", (LEDGER, 'call.get("runtime_call_id") or ', "")),
    Fault("the runtime id is the model's id", "TF-CALL-IDS", (LEDGER, "{uuid4().hex}", "{call['call_id']}")),
    Fault(
        "failed outputs are not stored", "TF-RECORDED", _stored('row if row["success"] else {**row, "output": None}')
    ),
    Fault(
        "secrets are redacted",
        "TF-RECORDED",
        _stored('__import__("json").loads(__import__("json").dumps(row).replace("sk-example", "***"))'),
    ),
    Fault(
        "large failures are cut",
        "TF-RECORDED",
        _stored('row if len(str(row)) < 4096 else {**row, "output": str(row["output"])[:4096]}'),
    ),
    Fault(
        "the bundle leaves out failures",
        "TF-RECORDED",
        (LEDGER, 'if record["run_id"] == run_id', """if "'success': False" not in str(record)"""),
    ),
]

FAULTS = [*_ROWS, *_OBSERVATIONS, *_LEDGER]

VARIANTS = [
    Variant(
        "more keys, calls side by side, its own ids",
        (EXECUTOR, '"error": error,', '"error": error, "duration_ms": 1,'),
        (EXECUTOR, _BATCH, 'list(ThreadPoolExecutor().map(self._row, tool_calls)), "parallel": True'),
        (EXECUTOR, "from functools", "from concurrent.futures import ThreadPoolExecutor\nfrom functools"),
        (TURN, '"kind": kind,', '"kind": kind, "version": 2,'),
        (TURN, '"role": role,', '"role": role, "timestamp": 0,'),
        (LEDGER, "rtcall_{uuid4().hex}", "{uuid4()}"),
        (LEDGER, '{"run_id": run_id, ', '{"run_id": run_id, "attempt": 1, '),
    ),
    Variant(
        "the other choice wherever there is one",
        (OBSERVATION, "if output or isinstance(output, (dict, list)):", "if output is not None:"),
        (OBSERVATION, 'error or _body(row["output"])', 'error if row["error"] else _body(row["output"])'),
        (
            VERDICT,
            "    report = parse_object(text)",
            '    if text.endswith(": NaN}"):\n        return Verdict(error="not JSON")\n    report = parse_object(text)',
        ),
        (
            MCP,
            "return judge_value(text or result)",
            "return verdict if (verdict := judge_value(text)).error else Verdict(parse_object(text) or text)",
        ),
        (MCP, 'judge_value({**report, "success": False}).error', '"MCP tool call reported error"'),
        (MCP, "text or UNEXPLAINED", 'text or "MCP tool call reported error"'),
        (TURN, "sub_run_id=_source(turn))", "sub_run_id=turn.sub_run_id)"),
        (TURN, "int(setting)", "int(None if isinstance(setting, str) and not setting.isdigit() else setting)"),
    ),
]
