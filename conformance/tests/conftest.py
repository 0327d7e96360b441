import time

from harness.support import FINDINGS

_STARTED = time.time()


def pytest_terminal_summary(terminalreporter):
    """After `pytest -m upstream`: the table of `docs/detection.md`."""
    rows = [path.read_text() for path in sorted(FINDINGS.glob("*")) if path.stat().st_mtime >= _STARTED]
    if rows:
        terminalreporter.section("what the kit finds in real releases")
        heading = [
            "| Release | Passed | Missed | Skipped | MUSTs missed | SHOULDs missed |",
            "|---|--:|--:|--:|---|---|",
        ]
        terminalreporter.line("\n".join([*heading, *rows]))
