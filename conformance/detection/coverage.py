"""Which lines of the reference each case runs, so that a mutant meets only the cases that can catch it."""

import tempfile
from collections import defaultdict
from pathlib import Path

from entitykit.cases.model import Case
from entitykit.runner.judging import judge
from entitykit.runner.selection import Selection
from entitykit.wire.pool import Pool

from .patching import patched

# Runs in the adapter: logs each line of the reference once for each case, which the marker's size tells apart.
_TRACER = """\
import os, threading
log = os.open({log!r}, os.O_WRONLY | os.O_APPEND)
seen = set()
def trace(frame, event, argument):
    module = frame.f_globals.get("__name__", "")
    if not module.startswith("entitykit_ref."):
        return None
    case = os.stat({marker!r}).st_size
    def trace_lines(frame, event, argument):
        entry = (case, module, frame.f_lineno)
        if event == "line" and entry not in seen:
            seen.add(entry)
            os.write(log, f"{{module}} {{frame.f_lineno}}\\n".encode())
        return trace_lines
    return trace_lines
sys.settrace(trace)
threading.settrace(trace)
"""


def covering_cases(profiles: list[str]) -> tuple[list[Case], dict[tuple[str, str], list[Case]]]:
    """All the cases, and those that run each `(module, line)`. What runs at start-up counts for all."""
    covering: dict[tuple[str, str], list[Case]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as directory:
        log, marker = Path(directory, "log"), Path(directory, "marker")
        log.touch()
        tracer = _TRACER.format(log=str(log), marker=str(marker))
        with (
            marker.open("wb", buffering=0) as ticks,
            log.open() as entries,
            patched({}, prologue=tracer) as target,
            Pool(target, profiles, timeout=60) as pool,
        ):
            cases = Selection(profiles).choose(pool.greeting)
            at_start = {tuple(line.split()) for line in entries.readlines()}
            for case in cases:
                ticks.write(b".")
                result = judge(case, pool)
                if result.problem:
                    raise SystemExit(f"the reference itself does not pass {case.id}: {result.problem.summary}")
                for module, line in {tuple(line.split()) for line in entries.readlines()}:
                    covering[module, line].append(case)
    return cases, {**covering, **dict.fromkeys(at_start, cases)}
