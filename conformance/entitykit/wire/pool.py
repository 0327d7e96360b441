"""All the processes of one run: starts them, lends them out, and leaves none behind."""

import errno
import os
import threading
import time
from collections import deque
from collections.abc import Hashable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from entitykit.errors import CannotRun, own_trouble
from entitykit.wire.connection import Connection
from entitykit.wire.greeting import Greeting, greet
from entitykit.wire.messages import AdapterFault
from entitykit.wire.target import DEFAULT_TIMEOUT, Target
from entitykit.wire.visit import Visit
from entitykit.wire.workspace import Workspace

_SHORTAGES = (errno.EAGAIN, errno.EMFILE, errno.ENFILE, errno.ENOMEM)
_GRACE = 1.0
_SLOW_START, _MAX_SPARES = 0.4, 16
_MARGIN = 1.5  # On a busy machine the runner queues too, and spares would only make it busier.
_FIRST_START = 5.0
"""Starting takes longer than answering, so a shorter reply timeout does not bind the greeting."""


class OneAtATime(Exception):
    """A second process was asked of a pool that may have only one."""


class Pool:
    """Enter it to start the first process and read its greeting."""

    greeting: Greeting
    workspace: Workspace
    environment: dict[str, str]
    """That of the adapters."""

    def __init__(
        self, target: Target, profiles: Sequence[str], timeout: float = DEFAULT_TIMEOUT, *, one_at_a_time: bool = False
    ) -> None:
        self._one_at_a_time = one_at_a_time
        self.target = target
        self.timeout = timeout
        self._profiles = profiles
        # Descendants inherit this variable, so that even detached ones can be told from other processes.
        self._mark = f"ENTITYKIT_RUN_{os.urandom(8).hex()}"
        self.answered: set[str] = set()
        """The methods that gave a result or a refusal in some case."""
        self._guard = threading.Lock()
        self._idle: list[Connection] = []
        self._spares: deque[Connection] = deque()
        self._spares_wanted = 0
        self._start_wait = 0.0
        self._lent: set[Connection] = set()
        self.closed = False
        self.shared: dict[Hashable, tuple[threading.Lock, list[Any]]] = {}
        """What `Trial.shared` has worked out, or is working out."""
        self.visit = Visit()

    def __enter__(self) -> "Pool":
        self.workspace = Workspace()
        try:
            self.environment = {
                **os.environ,
                **self.target.environment,
                **self.workspace.environment(),
                self._mark: "1",
            }
            started = time.monotonic()
            connection, self.greeting = self._start(max(self.timeout, _FIRST_START))
            self._start_wait = time.monotonic() - started - _busy_seconds(connection.pid) * _MARGIN
            if self.target.visit:  # Not for one that was refused, whose data may be real.
                unmarked = {name: value for name, value in self.environment.items() if name != self._mark}
                self.visit = self.target.visit(unmarked, self.timeout)
        except AdapterFault as fault:
            self.close()
            self.workspace.require_health()
            lines = [f"no greeting from {self.target.label}: {fault}", fault.fix]
            lines += [f"Its stderr ends:\n{fault.stderr}"] if fault.stderr else []
            raise CannotRun("\n".join(filter(None, lines))) from None
        except BaseException:
            self.close()
            raise
        self.give_back(connection)
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def borrow(self, *, fresh: bool = False, launcher: Sequence[str] = ()) -> Connection:
        with self._guard:
            if self._idle and not fresh and not launcher:
                connection = self._idle.pop()
                self._lent.add(connection)
                connection.forget_stderr()
                connection.timeout = self.timeout
                return connection
        # Several may start at once on a busy machine, so a short reply timeout does not bind them.
        connection = self._start(max(self.timeout, DEFAULT_TIMEOUT), launcher)[0]
        connection.single_use = bool(launcher)
        return connection

    def start_ahead(self, most: int) -> None:
        """Keep up to so many processes started and ungreeted, if starting one is mostly waiting."""
        if self._start_wait > _SLOW_START and not self._one_at_a_time:
            with self._guard:
                self._spares_wanted = min(most, _MAX_SPARES)
                self._restock()

    def give_back(self, connection: Connection) -> None:
        with self._guard:
            self._lent.discard(connection)
            if connection.reusable and not self.closed:
                self._idle.append(connection)
                return
        self._end(connection)

    def close(self) -> None:
        with self._guard:
            self.closed = True
            idle, lent, self._idle = self._idle, [*self._lent, *self._spares], []
        family = self._descendants({connection.pid for connection in idle + lent})
        for connection in lent:
            connection.kill()
        while self._spares:
            self._spares.pop().close()
        for connection in idle:
            connection.end_input()
        deadline = time.monotonic() + _GRACE
        for connection in idle:
            connection.close(max(0, deadline - time.monotonic()))
        _kill(family)
        _kill(self._marked())
        self.visit.end(self.workspace.in_use)
        self.workspace.close()

    def _start(self, patience: float, launcher: Sequence[str] = ()) -> tuple[Connection, Greeting]:
        with self._guard:
            if self.closed:
                raise CannotRun("the run has ended")
            if self._one_at_a_time:
                self._make_way()
            connection = self._spares.popleft() if self._spares and not launcher else self._spawn(launcher)
            connection.timeout = patience
            self._lent.add(connection)
            self._restock()
        try:
            greeting = greet(connection, self._profiles)
        except AdapterFault:
            connection.kill()
            self.give_back(connection)
            raise
        connection.timeout = self.timeout
        return connection, greeting

    def _spawn(self, launcher: Sequence[str] = ()) -> Connection:
        try:
            return Connection([*launcher, *self.target.command], self.environment, self.timeout)
        except OSError as error:
            if error.errno in _SHORTAGES:
                raise own_trouble(error) from None
            reason = "no such command" if isinstance(error, FileNotFoundError) else error.strerror
            raise AdapterFault(f"cannot start `{self.target.command[0]}`", str(reason)) from None

    def _restock(self) -> None:
        while len(self._spares) < self._spares_wanted:
            self._spares.append(self._spawn())

    def _make_way(self) -> None:
        if any(not connection.killed for connection in self._lent):
            raise OneAtATime
        while self._idle:
            self._end(self._idle.pop())

    def _end(self, connection: Connection) -> None:
        family = [] if connection.killed else self._descendants({connection.pid})
        connection.close()
        _kill(family)

    @staticmethod
    def _descendants(adapters: set[int]) -> list[psutil.Process]:
        family = []
        for pid in adapters:
            with suppress(psutil.Error):
                adapter = psutil.Process(pid)
                if adapter.ppid() == os.getpid():
                    family += adapter.children(recursive=True)
        return family

    def _marked(self) -> list[psutil.Process]:
        marked = []
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                if self._mark in (process := psutil.Process(pid)).environ():
                    marked.append(process)
        return marked


def _busy_seconds(pid: int) -> float:
    """How long a process and its children have run, or on Linux queued for a processor."""
    seconds = 0.0
    with suppress(psutil.Error, OSError):
        for each in (psutil.Process(pid), *psutil.Process(pid).children(recursive=True)):
            seconds += sum(each.cpu_times()[:4])
            with suppress(FileNotFoundError):
                seconds += int(Path(f"/proc/{each.pid}/schedstat").read_text().split()[1]) / 1e9
    return seconds


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
