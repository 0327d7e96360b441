"""All the processes of one run: starts them, lends them out, and leaves none behind."""

import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil

from entitykit.errors import CannotRun
from entitykit.wire.connection import Connection
from entitykit.wire.greeting import Greeting, greet
from entitykit.wire.messages import AdapterFault
from entitykit.wire.target import DEFAULT_TIMEOUT, Target

# Far from UTC, so that code which uses local time gives itself away.
_TIME_ZONE = "Pacific/Kiritimati"
_GRACE = 1.0
_FIRST_START = 5.0
"""Starting takes longer than answering, so a shorter reply timeout does not bind the greeting."""


class Pool:
    """Enter it to start the first process and read its greeting."""

    greeting: Greeting

    def __init__(self, target: Target, profiles: Sequence[str], timeout: float = DEFAULT_TIMEOUT) -> None:
        self.target = target
        self.timeout = timeout
        self._profiles = profiles
        # Descendants inherit this variable, so that even detached ones can be told from other processes.
        self._mark = f"ENTITYKIT_RUN_{os.urandom(8).hex()}"
        self._environment = {**os.environ, **target.environment, "TZ": _TIME_ZONE, self._mark: "1"}
        self._guard = threading.Lock()
        self._idle: list[Connection] = []
        self._lent: set[Connection] = set()
        self._closed = False

    def __enter__(self) -> "Pool":
        try:
            connection, self.greeting = self._start(max(self.timeout, _FIRST_START))
        except AdapterFault as fault:
            self.close()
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

    def give_back(self, connection: Connection) -> None:
        with self._guard:
            self._lent.discard(connection)
            if connection.reusable and not self._closed:
                self._idle.append(connection)
                return
        self._end(connection)

    def close(self) -> None:
        with self._guard:
            self._closed = True
            idle, lent, self._idle = self._idle, list(self._lent), []
        family = self._descendants({connection.pid for connection in idle + lent})
        for connection in lent:
            connection.kill()
        for connection in idle:
            connection.end_input()
        deadline = time.monotonic() + _GRACE
        for connection in idle:
            connection.close(max(0, deadline - time.monotonic()))
        _kill(family)
        _kill(self._marked())

    def _start(self, patience: float, launcher: Sequence[str] = ()) -> tuple[Connection, Greeting]:
        with self._guard:
            if self._closed:
                raise AdapterFault("the run has ended")
            try:
                connection = Connection([*launcher, *self.target.command], self._environment, patience)
            except OSError as error:
                reason = "no such command" if isinstance(error, FileNotFoundError) else error.strerror
                raise AdapterFault(f"cannot start `{self.target.command[0]}`", str(reason)) from None
            self._lent.add(connection)
        try:
            greeting = greet(connection, self._profiles)
        except AdapterFault:
            connection.kill()
            self.give_back(connection)
            raise
        connection.timeout = self.timeout
        return connection, greeting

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


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
