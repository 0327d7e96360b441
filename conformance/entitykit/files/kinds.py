"""The kinds of file that the commands write, and how each is known."""

from entitykit.files.writing import Kind

_PAGE = rb"<!doctype html>.{0,400}default-src 'none'; style-src 'unsafe-inline'"

JSON_REPORT = Kind("a JSON report", rb'\{.*"cases_digest"\s*:')
JUNIT = Kind("a JUnit file", rb"(<\?xml[^>]*>)?\s*<testsuite")
REPORT_PAGE = Kind("the page of a report", _PAGE + rb'.*<form id="filter"')
SUMMARY = Kind("a job summary of entitykit", rb"## `[^\n]*\s+`entitykit ")
COMPARISON = Kind("a comparison of two reports", rb"## `[^\n]* \xe2\x86\x92 `")
BADGE = Kind("a badge of entitykit", rb'<svg[^>]* aria-label="entitykit ')
INSPECTION = Kind("the JSON of an inspection", rb'\{(?=.*"home"\s*:)(?=.*"track_record"\s*:)')
INSPECTION_PAGE = Kind("the page of an inspection", _PAGE + rb'(?!.*<form id="filter")')
AUDIT = Kind("the JSON of an audit", rb'\{\s*"format"\s*:\s*\d+,\s*"store"\s*:')
AUDIT_PAGE = Kind("the page of an audit", _PAGE + rb".*: entitykit audit-store</title>")
BACKFILL = Kind("the rows of a backfill", rb'\{"run_id": [^\n]*"session_kind": [^\n]*"workspace_root": ')
BASELINE = Kind("a baseline", rb'\{.*"known_failures"\s*:', lasting=True)
FINDING = Kind("a finding of the fuzzer", rb'\{.*"id"\s*:\s*"fuzz-', lasting=True)
