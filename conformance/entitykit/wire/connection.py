"""One adapter process, with every read and write bounded in time and size."""

import os
import select
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, Any, cast

from entitykit.wire.messages import AdapterFault, AdapterTimeout, Outcome, read_reply, request_line

MAX_LINE_BYTES = 32 * 2**20
_CHUNK = 2**16
_STDERR_TAIL = 2000
_LIVENESS_PERIOD = 0.2


class Connection:
    """Requests may be sent ahead; replies come back in order. One thread at a time, but for `kill`."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str], timeout: float) -> None:
        self.timeout = timeout
        self.killed = False
        self.single_use = False
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, env=environment, start_new_session=True
        )
        self._stdin = cast(IO[bytes], self._process.stdin)
        self._stdout = cast(IO[bytes], self._process.stdout)
        os.set_blocking(self._stdin.fileno(), False)
        self._unsent = bytearray()
        self._partial = bytearray()
        self._lines: deque[bytes] = deque()
        self._awaited: deque[tuple[int, str]] = deque()
        self._last_number = 0
        self._stderr = b""
        self._stderr_reader = threading.Thread(target=self._read_stderr, daemon=True)
        self._stderr_reader.start()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def reusable(self) -> bool:
        return not (self.killed or self.single_use or self._awaited)

    @property
    def stderr(self) -> str:
        """The end of what the process has logged since `forget_stderr`."""
        return self._stderr.decode(errors="replace").strip()

    def forget_stderr(self) -> None:
        self._stderr = b""

    def send(self, method: str, params: Any) -> None:
        self._last_number += 1
        self._unsent += request_line(self._last_number, method, params)
        self._awaited.append((self._last_number, method))
        self._write()

    def receive(self) -> Outcome:
        """The outcome of the oldest unanswered request."""
        try:
            if not self._await_line(self.timeout):
                raise self._timeout()
            return read_reply(self._lines.popleft(), *self._awaited.popleft())
        except AdapterFault as fault:
            raise self._abandon(fault) from None

    def has_reply(self, within: float) -> bool:
        try:
            return self._await_line(within)
        except AdapterFault as fault:
            raise self._abandon(fault) from None

    def kill(self) -> None:
        """SIGKILL the process and its group."""
        if not self.killed:
            self.killed = True
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
        self._process.wait()

    def replies_left(self) -> list[Outcome]:
        """After `kill`: the outcomes that the process had sent whole."""
        while select.select([self._stdout], [], [], 0)[0] and self._read():
            pass
        return [read_reply(line, *asked) for line, asked in zip(self._lines, self._awaited, strict=False)]

    def end_input(self) -> None:
        self._stdin.close()

    def close(self, grace: float = 0) -> None:
        self.end_input()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(grace)
        self.kill()
        self._stdout.close()

    def _await_line(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not self._lines:
            poller = select.poll()
            poller.register(self._stdout, select.POLLIN)
            if self._unsent:
                poller.register(self._stdin, select.POLLOUT)
            remaining = deadline - time.monotonic()
            ready = dict(poller.poll(1000 * max(0, min(remaining, _LIVENESS_PERIOD))))
            self._write()
            if self._stdout.fileno() in ready:
                if not self._read():
                    raise self._death()
            elif self._process.poll() is not None and not poller.poll(0):
                raise self._death()  # A grandchild keeps the pipe open.
            if remaining <= 0:
                break
        return bool(self._lines)

    def _write(self) -> None:
        try:
            while self._unsent:
                del self._unsent[: os.write(self._stdin.fileno(), self._unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent.clear()  # The read side reports why.

    def _read(self) -> bool:
        chunk = self._stdout.read(_CHUNK)
        self._partial += chunk
        if b"\n" in chunk:
            *lines, self._partial = self._partial.split(b"\n")
            self._lines.extend(bytes(line) for line in lines if line.strip())
        elif len(self._partial) > MAX_LINE_BYTES:
            raise AdapterFault(
                f"the adapter wrote a line longer than the limit of {MAX_LINE_BYTES >> 20} MiB",
                fix="End each reply with a line feed.",
            )
        return bool(chunk)

    def _read_stderr(self) -> None:
        with cast(IO[bytes], self._process.stderr) as stream:
            while chunk := stream.read(_CHUNK):
                self._stderr = (self._stderr + chunk)[-_STDERR_TAIL:]

    def _timeout(self) -> AdapterTimeout:
        cause = f"timeout: no reply to `{self._awaited[0][1]}` within {self.timeout:g} s"
        if self._partial:
            arrived = f"{len(self._partial):,} bytes arrived, but no line feed"
            return AdapterTimeout(cause, arrived, "End each reply with a line feed, then flush stdout.")
        return AdapterTimeout(
            cause,
            fix="Look for a hang, or a reply left in a buffer: flush stdout. If it is only slow, raise --timeout.",
        )

    def _death(self) -> AdapterFault:
        try:
            status = self._process.wait(1)
            how = f"exited with status {status}" if status >= 0 else f"died of signal {-status}"
        except subprocess.TimeoutExpired:
            how = "closed its stdout"
        return AdapterFault(
            f"the adapter {how} before it answered `{self._awaited[0][1]}`",
            fix="Keep one process reading requests until stdin closes, and answer an exception with an error reply.",
        )

    def _abandon(self, fault: AdapterFault) -> AdapterFault:
        self.kill()
        self._stderr_reader.join(0.2)
        fault.stderr = self.stderr
        return fault
