from ..patches import Beside, Fault, Variant

FAULTS = [
    # Rows
    Fault(
        "rows sorted by id",
        "TF-ROWS",
        ("MappingToolExecutor.execute", '"results": ...', '"results": sorted(..., key=lambda row: row["call_id"])'),
    ),
    Fault(
        "rows keyed by id",
        "TF-ROWS",
        (
            "MappingToolExecutor.execute",
            '"results": ...',
            '"results": list({row["call_id"]: row for row in ...}.values())',
        ),
    ),
    Fault(
        "the batch ends at a failure",
        "TF-ROWS",
        (
            "MappingToolExecutor.execute",
            '"results": ...',
            '"results": (rows := ...)[:next((i + 1 for i, row in enumerate(rows) if row["error"]), None)]',
        ),
    ),
    Fault(
        "rows in order of completion",
        "TF-ROWS",
        (
            "MappingToolExecutor.execute",
            "[self._row(call) for call in tool_calls]",
            "[done.result() for done in futures.as_completed([futures.ThreadPoolExecutor().submit(self._row, call) for call in tool_calls])]",
        ),
        Beside("Tool", "from concurrent import futures"),
        deterministic=False,
    ),
    Fault(
        "a failed row loses its runtime id",
        "TF-ROWS",
        ("MappingToolExecutor._row", 'call.get("runtime_call_id")', "None if error else OLD"),
    ),
    Fault(
        "a failed call is retried",
        "TF-ONCE",
        ("MappingToolExecutor._attempt", "self._judge(...)", "first if (first := OLD).error is None else OLD"),
    ),
    Fault("arguments dropped", "TF-ONCE", ("MappingToolExecutor._attempt", "**arguments", "")),
    Fault("text output trimmed", "TF-SUCCESS", ("judge_value", "... or Verdict(value)", "... or Verdict(trim(value))")),
    Fault(
        "falsy output is null",
        "TF-SUCCESS",
        ("MappingToolExecutor._row", '"output": output', '"output": output or None'),
    ),
    Fault(
        "a falsy flag fails",
        "TF-SUCCESS",
        ("_is_failure", 'report.get("success") is False', 'not report.get("success", True)'),
    ),
    Fault("zero equals false", "TF-SUCCESS", ("_is_failure", 'report.get("ok") is False', 'report.get("ok") == False')),
    Fault(
        "an error key fails, whatever it holds",
        "TF-SUCCESS",
        ("_is_failure", 'bool(report.get("error"))', '"error" in report'),
    ),
    Fault(
        "empty containers are truthy, as in JavaScript",
        "TF-SUCCESS",
        ("_is_failure", 'bool(report.get("error"))', 'report.get("error") not in (None, False, "")'),
    ),
    Fault(
        "hint matched by its start",
        "TF-SUCCESS",
        ("_is_failure", 'trim(hint).lower() == "error"', 'trim(hint).lower().startswith("error")'),
    ),
    Fault(
        "prefix in any case",
        "TF-SUCCESS",
        ("_failure_in", "text.startswith((_PREFIX, *_MARKS))", 'OLD or text.lower().startswith("error:")'),
    ),
    Fault(
        "prefix anywhere",
        "TF-SUCCESS",
        ("_failure_in", "text.startswith((_PREFIX, *_MARKS))", "OLD or _PREFIX in text"),
    ),
    Fault("any warning sign is a mark", "TF-SUCCESS", ("_MARKS", "...", '"\u274c\U0001f6ab\u23f0\u26a0"')),
    Fault(
        "text after the object is ignored",
        "TF-SUCCESS",
        ("_parse_object", "_STRICT.decode(text)", "_STRICT.raw_decode(text)[0]"),
    ),
    Fault(
        "control characters in JSON strings",
        "TF-SUCCESS",
        ("_STRICT", "parse_float=_finite", "strict=False, parse_float=_finite"),
    ),
    Fault("deep nesting is not caught", "TF-SUCCESS", ("_parse_object", "(ValueError, RecursionError)", "ValueError")),
    Fault("a record becomes text", "TF-NATIVE", ("_plain", "is_dataclass(type(value))", "False")),
    Fault(
        "no conversion to JSON",
        "TF-NATIVE",
        ("MappingToolExecutor._attempt", "to_json(tool(**arguments))", "tool(**arguments)"),
        crashes="the result is not JSON",
    ),
    Fault("ok is not read", "TF-OBJECT", ("_is_failure", 'report.get("ok") is False', "")),
    Fault("hint in exact case", "TF-OBJECT", ("_is_failure", "trim(hint).lower()", "trim(hint)")),
    Fault("hint untrimmed", "TF-OBJECT", ("_is_failure", "trim(hint)", "hint")),
    Fault(
        "success outweighs the rest",
        "TF-OBJECT",
        ("_error_of_object", "not _is_failure(report)", 'report.get("success") is True or OLD'),
    ),
    Fault("only declared failures count", "TF-OBJECT", ("_is_failure", 'bool(report.get("error"))', "")),
    Fault(
        "a failed object is dropped",
        "TF-OBJECT",
        ("judge_value", "Verdict(value, ...)", "Verdict(None if _is_failure(value) else value, ...)"),
    ),
    Fault(
        "the error is taken out of the object",
        "TF-OBJECT",
        ("_error_of_object", 'report.get("error")', 'report.pop("error", None)'),
    ),
    Fault(
        "message before error",
        "TF-REASON",
        ("_error_of_object", 'report.get("error") or ... or ""', '... or report.get("error") or ""'),
    ),
    Fault(
        "an empty error hides the message",
        "TF-REASON",
        ("_error_of_object", 'report.get("error") or ... or ""', 'report.get("error", ...) or ""'),
    ),
    Fault("reason untrimmed", "TF-REASON", ("_error_of_object", "trim(reason)", "reason")),
    Fault(
        "trimmed as JavaScript does",
        "TF-REASON",
        ("trim", "WHITESPACE", r'WHITESPACE.translate(dict.fromkeys(b"\x1c\x1d\x1e\x1f\x85")) + "\ufeff"'),
    ),
    Fault(
        "an error object crashes (upstream)",
        "TF-ODD-ERROR",
        ("_is_failure", 'bool(report.get("error"))', '(report.get("error") or None) not in {None, ""}'),
    ),
    Fault(
        "reason in Python's spelling (upstream)", "TF-ODD-ERROR", ("_error_of_object", "json.dumps(...)", "str(reason)")
    ),
    Fault(
        "a message is a failure (upstream)",
        "TF-MESSAGE",
        ("_is_failure", 'report.get("error")', 'OLD or report.get("message") or ""'),
    ),
    Fault(
        "JSON text is parsed untrimmed",
        "TF-JSON-VERDICT",
        ("judge_value", "trim(value)", 'value if "{" in value[:30] else OLD'),
    ),
    Fault("failed JSON text stays text", "TF-JSON-OUTPUT", ("_failure_in", "report, error", "text, error")),
    Fault(
        "MCP text is not judged (upstream)",
        "TF-JSON-OUTPUT",
        (
            "judge_mcp_result",
            "judge_value(text or result)",
            "Verdict(text) if _parse_object(text) else judge_value(text)",
        ),
    ),
    Fault(
        "JSON text is parsed on success too",
        "TF-JSON-SUCCESS",
        ("judge_value", "... or Verdict(value)", "... or Verdict(_parse_object(value) or value)"),
    ),
    Fault(
        "NaN is parsed (upstream)",
        "TF-JSON-STRICT",
        ("_STRICT", "parse_constant=_finite", ""),
        crashes="the result is not JSON",
    ),
    Fault(
        "a plain error keeps its text",
        "TF-TEXT",
        ("_failure_in", "error=trim(rest) or text", "text, trim(rest) or text"),
    ),
    Fault(
        "the rest is parsed",
        "TF-TEXT",
        ("_failure_in", "error=trim(rest) or text", "_parse_object(rest), trim(rest) or text"),
    ),
    Fault(
        "prefix removed everywhere",
        "TF-TEXT",
        ("_failure_in", "trim(...).removeprefix(_PREFIX)", 'trim(...).replace(_PREFIX, "")'),
    ),
    Fault(
        "prefix stripped as a set of letters", "TF-TEXT", ("_failure_in", "trim(...).removeprefix", "trim(...).lstrip")
    ),
    Fault("first line only", "TF-TEXT", ("_failure_in", "trim(rest)", r'trim(rest).split("\n")[0]')),
    Fault("a bare prefix has an empty error", "TF-TEXT", ("_failure_in", "trim(rest) or text", "trim(rest)")),
    Fault("the mark outside the BMP is missed", "TF-MARK", ("_MARKS", "...", '"\u274c\u23f0"')),
    Fault("one mark removed", "TF-MARK", ("_failure_in", "text.lstrip(_MARKS)", "text[text[0] in _MARKS:]")),
    Fault(
        "variation selector removed",
        "TF-MARK",
        ("_failure_in", "text.lstrip(_MARKS)", 'text.lstrip(_MARKS + "\ufe0f")'),
    ),
    Fault(
        "an exception ends the batch",
        "TF-RAISE",
        ("MappingToolExecutor._attempt", "BaseException", "OSError"),
        crashes="RuntimeError",
    ),
    Fault("the exception's type is named", "TF-RAISE", ("MappingToolExecutor._attempt", "str(error)", "repr(error)")),
    Fault(
        "an empty exception has no error",
        "TF-RAISE",
        ("MappingToolExecutor._attempt", '"Tool execution failed"', "None"),
    ),
    Fault("a thrown error is cut", "TF-RAISE", ("MappingToolExecutor._attempt", "str(error)", "str(error)[:2000]")),
    Fault("an encoded reason is cut", "TF-ODD-ERROR", ("_error_of_object", "json.dumps(...)", "OLD[:2000]")),
    Fault("an MCP error is cut", "TF-MCP", ("judge_mcp_result", "text, _UNEXPLAINED", "text[:2000], _UNEXPLAINED")),
    Fault("an MCP result is cut", "TF-MCP", ("judge_mcp_result", "text, result", "text[:20000], result")),
    Fault(
        "an unknown tool raises",
        "TF-UNKNOWN",
        ("MappingToolExecutor._verdict", "name not in self._tools", "False"),
        crashes="KeyError",
    ),
    Fault("names in any case", "TF-UNKNOWN", ("MappingToolExecutor._row", "name, ...", "name.lower(), ...")),
    Fault(
        "timeout in milliseconds",
        "TF-TIMEOUT",
        ("_within", "seconds, TIMEOUT_MAX", "seconds / 1000, TIMEOUT_MAX"),
        deterministic=False,
    ),
    Fault(
        "a negative timeout fires at once",
        "TF-TIMEOUT",
        ("MappingToolExecutor._verdict", "self._timeout_s > 0", "self._timeout_s"),
        deterministic=False,
    ),
    Fault(
        "a late tool is waited for",
        "TF-TIMEOUT",
        (
            "_within",
            "return verdicts[0] if verdicts else ...",
            """
            in_time = bool(verdicts)
            waited.append(waited or thread.join())
            return verdicts[0] if in_time else ...
            """,
        ),
        Beside("Tool", "waited = []"),
        deterministic=False,
    ),
    Fault("the MCP flag is ignored", "TF-MCP", ("judge_mcp_result", 'result.get("isError") is not True', "True")),
    Fault("only the first MCP item is read", "TF-MCP", ("judge_mcp_result", 'result["content"]', "OLD[:1]")),
    # Observations
    Fault(
        "failures are not observed",
        "TF-TURN",
        (
            "append_agent_turn",
            'message["content"] and message_id not in present',
            'message["metadata"].get("success", True) and OLD',
        ),
    ),
    Fault(
        "observations come first in the context",
        "TF-TURN",
        (
            "append_agent_turn",
            "messages.append(message)",
            'messages.insert(0 if "tool_name" in message["metadata"] else len(messages), message)',
        ),
    ),
    Fault("a blank task is added", "TF-TURN", ("append_agent_turn", "trim(turn.task)", "turn.task")),
    Fault(
        "the context is always included", "TF-NO-CONTEXT", ("append_agent_turn", "not turn.include_context", "False")
    ),
    Fault(
        "observations have the role tool",
        "TF-METADATA",
        ("_observations", "content, **about", 'content, "tool", **about'),
    ),
    Fault("positions from 1", "TF-METADATA", ("_observations", "enumerate(shown)", "enumerate(shown, 1)")),
    Fault("missing ids are null", "TF-METADATA", ("_message", "value is not None", "")),
    Fault("false is left out of the metadata", "TF-METADATA", ("_message", "value is not None", "value")),
    Fault("ids name the parent run", "TF-METADATA", ("_message", "_source(turn)", "turn.run_id")),
    Fault("repeats are added", "TF-REPEAT", ("append_agent_turn", "... and message_id not in present", "...")),
    Fault("ids are collected only once", "TF-REPEAT", ("append_agent_turn", "present.add(message_id)", "pass")),
    Fault("an error makes a failure", "TF-CONTENT", ("render_observation", 'row["success"]', 'not row["error"]')),
    Fault("a blank name stays", "TF-CONTENT", ("_tool_name", "...", 'return trim(row["name"] or "tool")')),
    Fault(
        "content trimmed",
        "TF-CONTENT",
        (
            "render_observation",
            "return ...",
            "return f\"[{_tool_name(row)}]: {('' if row['success'] else 'Error: ')}{details}\".rstrip()",
        ),
    ),
    Fault("text is quoted", "TF-BODY", ("_body", "trim(output)", "json.dumps(output)")),
    Fault("null is spelt out", "TF-BODY", ("_body", 'return ""', "return json.dumps(output)")),
    Fault(
        "body escapes HTML, as in Go",
        "TF-BODY-JSON",
        ("_body", "json.dumps(...)", r'json.dumps(...).replace("<", "\\u003c")'),
    ),
    Fault(
        "an empty object has no body", "TF-BODY-JSON", ("_body", "output or isinstance(output, (dict, list))", "output")
    ),
    Fault("body keys sorted", "TF-KEY-ORDER", ("_body", "indent=2", "indent=2, sort_keys=True")),
    Fault(
        "integer keys first, as in JavaScript",
        "TF-INDEX-KEYS",
        Beside(
            "render_observation",
            "reorder = lambda value: json.loads(json.dumps(value), object_pairs_hook=lambda pairs: dict(sorted(pairs, key=lambda pair: (lambda name: int(name) if name.isdigit() else 2 ** 32)(pair[0]))))",
        ),
        ("_body", "output, ensure_ascii=False", "reorder(output), ensure_ascii=False"),
    ),
    Fault("the error line alone (upstream 0.17)", "TF-EXPLAIN", ("_details", "isinstance(...)", "False")),
    Fault("arrays are not explained", "TF-EXPLAIN", ("_details", "(dict, list)", "dict")),
    Fault("empty objects are not explained", "TF-EXPLAIN", ("_details", "isinstance(...)", 'row["output"] and OLD')),
    Fault(
        "the object without its error line",
        "TF-EXPLAIN",
        ("_details", "f\"{error}\\n{_body(row['output'])}\"", "f\"{_body(row['output'])}\""),
    ),
    Fault(
        "a failure escapes the limit",
        "TF-EXPLAIN",
        (
            "render_observation",
            "max_chars and ...",
            'max_chars and (row["success"] or not isinstance(row["output"], (dict, list))) and ...',
        ),
    ),
    Fault("text is explained too", "TF-ERROR-LINE", ("_details", "isinstance(...)", "True")),
    Fault("no error, no details", "TF-ERROR-LINE", ("_details", 'error or _body(row["output"])', "error")),
    Fault(
        "arguments sorted at the top only",
        "TF-ARGS",
        (
            "render_observation",
            "arguments, ensure_ascii=False, sort_keys=True",
            "dict(sorted(arguments.items())), ensure_ascii=False",
        ),
    ),
    Fault(
        "arguments sorted by UTF-16 unit",
        "TF-ARGS",
        Beside(
            "render_observation",
            'reorder = lambda value: json.loads(json.dumps(value), object_pairs_hook=lambda pairs: dict(sorted(pairs, key=lambda pair: (lambda name: name.encode("utf-16-be"))(pair[0]))))',
        ),
        (
            "render_observation",
            "arguments, ensure_ascii=False, sort_keys=True",
            "reorder(arguments), ensure_ascii=False",
        ),
    ),
    Fault(
        "arguments compact, as in JavaScript",
        "TF-ARGS",
        ("render_observation", "sort_keys=True", 'OLD, separators=",:"'),
    ),
    Fault(
        "empty arguments shown", "TF-ARGS", ("render_observation", "if arguments: ...", "if arguments is not None: ...")
    ),
    Fault(
        "arguments matched by position",
        "TF-ARGS",
        ("_observations", "arguments.get(call_id)", "[*arguments.values(), *[None] * len(shown)][position]"),
    ),
    Fault("an empty id matches", "TF-ARGS", ("_observations", 'call.get("call_id")', '"call_id" in call')),
    Fault(
        "a default limit",
        "TF-LIMIT-VALUE",
        (
            "_observations",
            'limits.get("agent_observation_max_chars")',
            'limits.get("agent_observation_max_chars", 2000)',
        ),
    ),
    Fault(
        "true is a limit of 1",
        "TF-LIMIT-VALUE",
        ("_limit", "number > 0 and (not isinstance(setting, bool))", "number > 0"),
    ),
    Fault("a negative limit counts", "TF-LIMIT-VALUE", ("_limit", "number > 0", "number")),
    Fault(
        "limit rounded",
        "TF-LIMIT-VALUE",
        ("_limit", "int(setting)", "round(setting) if isinstance(setting, float) else OLD"),
    ),
    Fault(
        "limit read like parseInt",
        "TF-LIMIT-VALUE",
        (
            "_limit",
            "int(setting)",
            "int(setting[:1] if isinstance(setting, str) and (not setting.isdigit()) else setting)",
        ),
    ),
    Fault("text is no limit", "TF-LIMIT-VALUE", ("_limit", "int(setting)", "int(setting + 0)")),
    Fault("the limit is a maximum", "TF-CUT", ("_cut", "room if room >= _LEAST_KEPT else max_chars", "max(room, 0)")),
    Fault("the marker always comes on top", "TF-CUT", ("_cut", "details[:kept]", "details[:max_chars]")),
    Fault(
        "no commas in the length",
        "TF-CUT",
        (
            "_cut",
            "marker = ...",
            r'marker = f"\n#TRUNCATION: tool observation cut at {max_chars} of {len(details)} chars by _limits.agent_observation_max_chars; full result in sub_run_id={sub_run_id}"',
        ),
    ),
    Fault(
        "commas in the limit",
        "TF-CUT",
        (
            "_cut",
            "marker = ...",
            r'marker = f"\n#TRUNCATION: tool observation cut at {max_chars:,} of {len(details):,} chars by _limits.agent_observation_max_chars; full result in sub_run_id={sub_run_id}"',
        ),
    ),
    Fault("whitespace stays at the cut", "TF-CUT", ("_cut", "details[:kept].rstrip(WHITESPACE)", "details[:kept]")),
    Fault(
        "length in UTF-16 units",
        "TF-CODE-POINTS",
        ("render_observation", "len(details)", 'len(details.encode("utf-16-le")) // 2'),
    ),
    Fault(
        "cut in bytes", "TF-CODE-POINTS", ("_cut", "details[:kept]", 'details.encode()[:kept].decode(errors="ignore")')
    ),
    Fault("marker measured in bytes", "TF-CODE-POINTS", ("_cut", "len(marker)", "len(marker.encode())")),
    Fault(
        "the last rows are kept",
        "TF-COUNT",
        ("_observations", "turn.results[:max_rows]", "turn.results[-(max_rows or 0):]"),
    ),
    Fault("rows are omitted in silence", "TF-COUNT", ("_observations", "len(turn.results) - len(shown)", "0 and OLD")),
    Fault(
        "the summary counts all rows",
        "TF-COUNT",
        (
            "_observations",
            "summary = ...",
            'summary = f"[tools]: #TRUNCATION: {len(turn.results)} additional tool result(s) omitted by _limits.max_tool_observations={max_rows}; see sub_run_id={_source(turn)}"',
        ),
    ),
    Fault("the error line is cut", "TF-ERROR-LINE", ("_details", 'trim(row["error"] or "")', "OLD[:2000]")),
    Fault("the arguments are cut", "TF-ARGS", ("render_observation", "json.dumps(...)", "OLD[:2000]")),
    Fault("a JSON body is cut", "TF-BODY-JSON", ("_body", "json.dumps(...)", "OLD[:20000]")),
    Fault("the task is cut", "TF-TURN", ("append_agent_turn", "trim(turn.task)", "OLD[:4000]")),
    # The ledger
    Fault(
        "a failed tool fails the step",
        "TF-STEP",
        (
            "run_tool_calls",
            "ledger.append(completed)",
            """
            if not all((row["success"] for row in completed["result"]["results"])):
                completed["status"] = "failed"
            OLD
            """,
        ),
    ),
    Fault(
        "the tool's error is the step's",
        "TF-STEP",
        (
            "run_tool_calls",
            "ledger.append(completed)",
            'completed["error"] = completed["result"]["results"][0]["error"]; OLD',
        ),
    ),
    Fault(
        "no started record",
        "TF-STEP",
        (
            "run_tool_calls",
            "step = ...; ledger.append(...)",
            'step = ...; {**step, "status": "started", "result": None, "error": None}',
        ),
    ),
    Fault("rows have no runtime id", "TF-CALL-IDS", ("run_tool_calls", "tool_calls=calls", "tool_calls=tool_calls")),
    Fault(
        "a given runtime id is replaced", "TF-CALL-IDS", ("run_tool_calls", 'call.get("runtime_call_id") or ...', "...")
    ),
    Fault("the runtime id is the model's id", "TF-CALL-IDS", ("run_tool_calls", "uuid4().hex", 'call["call_id"]')),
    Fault(
        "failed outputs are not stored",
        "TF-RECORDED",
        (
            "run_tool_calls",
            "executor.execute(tool_calls=calls)",
            '{"mode": "executed", "results": [row if row["success"] else {**row, "output": None} for row in OLD["results"]]}',
        ),
    ),
    Fault(
        "secrets are redacted",
        "TF-RECORDED",
        (
            "run_tool_calls",
            "executor.execute(tool_calls=calls)",
            '{"mode": "executed", "results": [json.loads(json.dumps(row).replace("sk-example", "***")) for row in OLD["results"]]}',
        ),
    ),
    Fault(
        "large failures are cut",
        "TF-RECORDED",
        (
            "run_tool_calls",
            "executor.execute(tool_calls=calls)",
            '{"mode": "executed", "results": [row if len(str(row)) < 4096 else {**row, "output": str(row["output"])[:4096]} for row in OLD["results"]]}',
        ),
    ),
    Fault(
        "the bundle leaves out failures",
        "TF-RECORDED",
        ("export_run_history_bundle", 'record["run_id"] == run_id', "\"'success': False\" not in str(record)"),
    ),
    Fault("separators are not trimmed", "TF-SEPARATORS", ("trim", "WHITESPACE", 'WHITESPACE.replace("\\x1c", "")')),
    Fault(
        "any truthy isError is the flag",
        "TF-MCP-FLAG",
        ("judge_mcp_result", 'result.get("isError") is not True', 'not result.get("isError")'),
    ),
    Fault(
        "an empty runtime id is kept",
        "TF-CALL-IDS",
        ("MappingToolExecutor._row", 'call.get("runtime_call_id") or None', 'call.get("runtime_call_id")'),
    ),
    Fault(
        "a call's unknown keys are dropped",
        "TF-CALL-KEYS",
        (
            "run_tool_calls",
            "to_json(calls)",
            '[{key: call[key] for key in ("name", "arguments", "call_id", "runtime_call_id") if key in call} for call in OLD]',
        ),
    ),
    Fault("an empty batch is recorded as null", "TF-EMPTY-STEP", ("run_tool_calls", "to_json(calls)", "OLD or None")),
    # Errors, and what they leave.
    Fault(
        "a tool's own timeout is taken for the executor's",
        "TF-RAISE",
        (
            "MappingToolExecutor._attempt",
            'str(error) or "Tool execution failed"',
            '"Tool execution timed out" if isinstance(error, TimeoutError) else OLD',
        ),
    ),
    Fault(
        "a tool that exits ends the run",
        "TF-ABORT",
        ("MappingToolExecutor._attempt", "BaseException", "Exception"),
        crashes="SystemExit",
    ),
    Fault(
        "a lost connection is retried",
        "TF-ONCE",
        (
            "MappingToolExecutor._attempt",
            "return self._judge(to_json(tool(**arguments)))",
            "try: OLD\nexcept ConnectionError: OLD",
        ),
    ),
    Fault(
        "a call that timed out is retried",
        "TF-ONCE",
        (
            "MappingToolExecutor._verdict",
            "_within(self._timeout_s, attempt)",
            'OLD if "timed out after" in ((first := OLD).error or "") else first',
        ),
        deterministic=False,
    ),
    Fault(
        "a batch is given up after 20 failures",
        "TF-ROWS",
        ("MappingToolExecutor.__init__", "self._judge = judge", "OLD; self._failures = 0"),
        (
            "MappingToolExecutor._row",
            "output, error = ...",
            """
            output, error = Verdict(error="skipped") if self._failures >= 20 else self._verdict(name, call.get("arguments") or {})
            self._failures += error is not None
            """,
        ),
    ),
    Fault(
        "abandoned tools fill a pool of 32",
        "TF-TIMEOUT",
        Beside("_within", "_POOL = threading.Semaphore(32)"),
        ("_within", "verdicts.append(attempt())", "(_POOL.acquire(), OLD, _POOL.release())"),
        deterministic=False,
    ),
    Fault(
        "one timer for the whole batch",
        "TF-TIMEOUT",
        ("MappingToolExecutor.__init__", "self._judge = judge", "OLD; self._end = time.monotonic() + self._timeout_s"),
        (
            "MappingToolExecutor._verdict",
            "_within(self._timeout_s, attempt)",
            'OLD if time.monotonic() < self._end else Verdict(error=f"Tool execution timed out after {self._timeout_s}s")',
        ),
        deterministic=False,
    ),
    Fault(
        "a timer overflows at 2^31 ms",
        "TF-TIMEOUT",
        ("_within", "min(seconds, TIMEOUT_MAX)", "seconds if seconds < 2**31 / 1000 else 0.001"),
        deterministic=False,
    ),
    Fault(
        "no timeout means 30 s",
        "TF-SUCCESS",
        ("MappingToolExecutor.__init__", "timeout_s or 0", "timeout_s or 30"),
        deterministic=False,
        thorough=True,
    ),
    # Scale, lookalikes, caches and aliasing.
    Fault(
        "repeats are looked for in the last 500 messages",
        "TF-REPEAT",
        ("append_agent_turn", "for message in messages", "for message in messages[-500:]"),
    ),
    Fault(
        "a batch stops at 1,000 calls",
        "TF-SUCCESS",
        ("MappingToolExecutor.execute", "for call in tool_calls", "for call in tool_calls[:1000]"),
    ),
    Fault(
        "an output stops at 1 MiB",
        "TF-SUCCESS",
        ("judge_value", "... or Verdict(value)", "... or Verdict(value[: 2**20])"),
    ),
    Fault(
        "an output stops at 16 MiB",
        "TF-SUCCESS",
        ("judge_value", "... or Verdict(value)", "... or Verdict(value[: 2**24])"),
        thorough=True,
    ),
    Fault("a body is normalised", "TF-BODY", ("_body", "trim(output)", 'unicodedata.normalize("NFC", OLD)')),
    Fault("CRLF in an error becomes LF", "TF-TEXT", ("_failure_in", "trim(rest)", 'OLD.replace("\\r\\n", "\\n")')),
    Fault("U+2007 is not trimmed", "TF-OBJECT", ("trim", "WHITESPACE", 'WHITESPACE.replace("\\u2007", "")')),
    Fault(
        "arguments are matched whatever the id's case",
        "TF-ARGS",
        (
            "_observations",
            "arguments.get(call_id)",
            "{key.lower(): value for key, value in arguments.items()}.get(call_id.lower())",
        ),
    ),
    Fault(
        "an observation is cached by its id and its size",
        "TF-BODY",
        Beside("render_observation", "_SHOWN = {}"),
        ("render_observation", "_details(row)", '_SHOWN.setdefault((row["call_id"], len(str(row))), OLD)'),
    ),
    Fault(
        "plain JSON is not copied", "TF-SUCCESS", ("to_json", "...", "if isinstance(value, list): return value\n...")
    ),
    Fault(
        "the ledger holds the arguments that the tool gets",
        "TF-RECORDED",
        ("run_tool_calls", "to_json(calls)", "calls"),
    ),
    Fault("showing a row uses its output up", "TF-BODY", ("_observations", "about = ...", 'OLD; row["output"] = None')),
]

VARIANTS = [
    Variant(
        "more keys, calls side by side, its own ids",
        ("MappingToolExecutor._row", '"error": error', '"error": error, "duration_ms": 1'),
        (
            "MappingToolExecutor.execute",
            '"results": [self._row(call) for call in tool_calls]',
            '"results": list(ThreadPoolExecutor().map(self._row, tool_calls)), "parallel": True',
        ),
        Beside("Tool", "from concurrent.futures import ThreadPoolExecutor"),
        ("_message", '"kind": kind', '"kind": kind, "version": 2'),
        ("_message", '"role": role', '"role": role, "timestamp": 0'),
        ("run_tool_calls", 'f"rtcall_{uuid4().hex}"', 'f"{uuid4()}"'),
        ("run_tool_calls", '"run_id": run_id', '"run_id": run_id, "attempt": 1'),
    ),
    Variant(
        "the other choice wherever there is one",
        ("_body", "output or isinstance(output, (dict, list))", "output is not None"),
        ("_details", "return error or ...", 'return error if row["error"] else ...'),
        (
            "_failure_in",
            "report = _parse_object(text)",
            """
            if text.endswith(": NaN}"):
                return Verdict(error="not JSON")
            OLD
            """,
        ),
        (
            "judge_mcp_result",
            "judge_value(text or result)",
            "verdict if (verdict := judge_value(text)).error else Verdict(_parse_object(text) or text)",
        ),
        ("judge_mcp_result", "judge_value(...).error", '"MCP tool call reported error"'),
        ("judge_mcp_result", "_UNEXPLAINED", '"MCP tool call reported error"'),
        ("_observations", "sub_run_id=_source(turn)", "sub_run_id=turn.sub_run_id"),
        ("_limit", "int(setting)", "int(None if isinstance(setting, str) and (not setting.isdigit()) else setting)"),
    ),
    Variant(
        "a right cache and right timers: bodies by their whole text, and a long wait made of short ones",
        Beside("_body", "_trimmed = functools.lru_cache(8)(trim)"),
        ("_body", "trim(output)", "_trimmed(output)"),
        (
            "_within",
            "thread.join(min(seconds, TIMEOUT_MAX))",
            """
            end = time.monotonic() + seconds
            while thread.is_alive() and (left := end - time.monotonic()) > 0:
                thread.join(min(left, 1))
            """,
        ),
    ),
]
