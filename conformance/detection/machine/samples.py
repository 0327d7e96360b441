"""Each sample, and what the cases of `spec/machine.md` must say of it."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from entitykit.reports.model import CaseResult
from entitykit.runner.check import Check
from entitykit.runner.selection import Selection
from entitykit.wire import target

HERE = Path(__file__).parent

_CHECKS = ("failing-disk", "recovery", "kill-at-each-call", "power-loss", "interleaved", "first-opens", "leaks")
_WRITER = tuple(f"identity-write/{check}" for check in _CHECKS if check != "first-opens")
_STORE = tuple(f"run-store/{check}*" for check in _CHECKS)


def _both(check: str, *, ledger: bool = False) -> tuple[str, ...]:
    return f"identity-write/{check}", f"run-store/{check}", *[f"run-store/{check}-ledger"] * ledger


_IN_EACH_LANGUAGE = {
    "swallowed-write": _both("failing-disk", ledger=True),
    "short-write": _both("failing-disk", ledger=True),
    "read-as-absent": _both("failing-disk", ledger=True),
    "exists": _both("failing-disk", ledger=True),
    "glued": ("identity-write/failing-disk", "run-store/failing-disk-ledger"),
    "stuck-lock": _both("failing-disk"),
    "poisoned": _both("recovery", ledger=True),
    "in-place": _both("kill-at-each-call"),
    "no-file-sync": _both("power-loss"),
    "no-directory-sync": _both("power-loss"),
    "no-append-sync": ("identity-write/power-loss", "run-store/power-loss-ledger"),
    "ignored-sync": _both("power-loss", ledger=True),
    "race": _both("interleaved"),
    "first-open": ("run-store/first-opens", "run-store/first-opens-ledger"),
    "leak": _both("leaks"),
}
_IN_SQLITE = {
    "sqlite-wal-normal": ("run-store/power-loss", "run-store/power-loss-ledger"),
    "sqlite-delete-off": ("run-store/power-loss", "run-store/power-loss-ledger"),
    "sqlite-memory-full": ("run-store/kill-at-each-call",),
    "sqlite-wal-full-swallowed": ("run-store/failing-disk", "run-store/failing-disk-ledger"),
    "sqlite-wal-full-two-commits": ("run-store/kill-at-each-call", "run-store/interleaved"),
    "sqlite-wal-full-first-open": ("run-store/first-opens", "run-store/first-opens-ledger"),
    "sqlite-wal-full-thread-leak": ("run-store/leaks", "run-store/leaks-ledger"),
}


class Sample(NamedTuple):
    language: str
    habit: str
    cases: tuple[str, ...]
    faulty: bool
    """Each of its cases must fail. Otherwise each must pass."""

    @property
    def name(self) -> str:
        return f"{self.language}/{self.habit}"

    def misjudged(self, command: list[str]) -> list[CaseResult]:
        timeout = 3 if self.habit == "stuck-lock" else target.DEFAULT_TIMEOUT
        check = Check(target.command([*command, self.habit]), Selection(globs=self.cases), strict=True, timeout=timeout)
        return [case for case in check.run().cases if case.status != ("failed" if self.faulty else "passed")]


def samples() -> Iterator[Sample]:
    for language in ("python", "node", "go"):
        yield Sample(language, "sound", _WRITER + _STORE, False)
        yield from (Sample(language, habit, cases, True) for habit, cases in _IN_EACH_LANGUAGE.items())
    yield from (Sample("python", habit, cases, True) for habit, cases in _IN_SQLITE.items())
    yield from (Sample("python", habit, _STORE, False) for habit in ("sqlite-wal-full", "sqlite-delete-full", "paths"))
    yield from (Sample("python", habit, _WRITER + _STORE, False) for habit in ("o-dsync", "mmap", "dies"))
    yield Sample("go", "signals", _WRITER + _STORE, False)
    yield Sample("shell", "sound", _WRITER, False)


def command(language: str, build: Path) -> list[str]:
    """What starts a language's adapter, but for its habit. Go's is built in `build`."""
    python = [sys.executable, "-S", str(HERE / "adapter.py")]
    if language == "go" and not (build / "adapter").exists():
        subprocess.run(["go", "build", "-o", build / "adapter", HERE / "adapter.go"], check=True)
    return {
        "python": python,
        "shell": ["sh", "-c", '"$@"; exit', "sh", *python],
        "node": ["node", str(HERE / "adapter.mjs")],
        "go": [str(build / "adapter")],
    }[language]
