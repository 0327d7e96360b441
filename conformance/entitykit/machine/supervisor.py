"""The process that starts an adapter, and sees, holds or fails its calls under one directory.

It is not a thread of the runner, since each of the adapter's calls would then wait for the runner's interpreter lock.
Its arguments are the case's directory, pipes for the runner's commands and for its replies, and the adapter's command.
"""

import errno
import os
import pickle
import resource
import select
import signal
import socket
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NoReturn

from entitykit.machine import seccomp, syscalls
from entitykit.machine.calls import CHANGES, FAILS, FileCall, Orders, Place, Report
from entitykit.machine.kernel import PIDFD_OPEN, syscall
from entitykit.machine.seccomp import Listener, Stopped
from entitykit.machine.snapshots import Camera, NoSnapshot, Tree
from entitykit.machine.syscalls import Decoded

_PR_SET_CHILD_SUBREAPER = 36
_MAX_FAILURES = 200
"""Even a lasting fault ends, for the sake of a program that tries again until it succeeds."""


class Watch:
    """Carries out one set of orders."""

    def __init__(self, listener: Listener, orders: Orders, camera: Camera) -> None:
        self.held: list[Stopped] = []
        self._listener, self._orders, self._camera = listener, orders, camera
        self._hold = orders.hold
        self._calls: list[FileCall] = []
        self._counts: Counter[str] = Counter()
        self._failures = 0
        self._unopened: set[str] = set()
        self._created: set[str] = set()
        self._size_limit: tuple[int, tuple[int, int]] | None = None
        self._trouble = ""

    def handle(self, stopped: Stopped) -> None:
        try:
            decoded = Decoded(stopped)
            self._end_short_write(stopped, decoded)
            call = self._describe(decoded)
        except OSError:
            call = None
        if call is None:
            self._listener.answer(stopped)
        elif self.held or call.place == self._hold:
            self.held.append(stopped)
            self._calls += [call._replace(staged="held")] if len(self.held) == 1 else []
        else:
            self._perform(stopped, decoded, call)

    def release(self) -> None:
        held, self.held, self._hold = self.held, [], None
        for stopped in held:
            self.handle(stopped)

    def report(self) -> Report:
        self.release()
        self._lift_size_limit()
        return Report(self._calls, self._snapshot(), self._trouble)

    def _describe(self, decoded: Decoded) -> FileCall | None:
        """None for a call that is not to be watched."""
        top = self._orders.directory
        inside = [path for path in decoded.paths or [top] if path == top or path.startswith(f"{top}/")]
        if not inside or inside[0].rpartition("/")[2] in self._orders.unwatched or not (kind := decoded.kind()):
            return None
        if kind in ("create", "mkdir", "link", "rename") and not os.path.lexists(inside[-1]):
            self._created.add(inside[-1])
        elif kind == "remove" and inside[0] in self._created:
            kind = "tidy"
        path, target = [*(path[len(top) + 1 :] or "." for path in inside), ""][:2]
        synced = decoded.synced() if self._orders.snapshots else None
        return FileCall(Place(kind, self._counts[kind]), decoded.syscall.name, path, target, synced=synced)

    def _perform(self, stopped: Stopped, decoded: Decoded, call: FileCall) -> None:
        if call.place.kind in CHANGES:
            call = call._replace(before=self._snapshot())
        fault, error = self._orders.fault, None
        with suppress(OSError):
            if fault and fault.short and call.place == fault.place:
                call = call._replace(staged="short") if self._shorten(stopped, decoded) else call
            elif fault and (call.place == fault.place or self._fault_goes_on(decoded, call)):
                call, error = call._replace(staged=errno.errorcode[fault.errno], synced=None), fault.errno
                if call.place.kind in ("open", "create") and not decoded.opens_to_read():
                    self._unopened.add(call.path)
        if error is None and _is_needless_sync(stopped, self._orders.directory):
            error = 0
        if self._listener.answer(stopped, error):
            self._calls.append(call)
            self._counts[call.place.kind] += 1
            self._failures += bool(call.staged)

    def _fault_goes_on(self, decoded: Decoded, call: FileCall) -> bool:
        fault = self._orders.fault
        if not fault or not 0 < self._failures < _MAX_FAILURES:
            return False
        # SQLite takes a file that it can open only for reading for a read-only one, and rightly keeps it so.
        if call.path in self._unopened and decoded.opens_to_read():
            return True
        return fault.lasting and call.place.kind in ({"write"} if fault.short else FAILS[fault.errno])

    def _shorten(self, stopped: Stopped, decoded: Decoded) -> bool:
        """A limit on the size of files makes the kernel itself cut the write short."""
        if (middle := decoded.middle()) is None:
            return False
        usual = resource.prlimit(stopped.thread, resource.RLIMIT_FSIZE)
        resource.prlimit(stopped.thread, resource.RLIMIT_FSIZE, (middle, usual[1]))
        self._size_limit = stopped.thread, usual
        return True

    def _end_short_write(self, stopped: Stopped, decoded: Decoded) -> None:
        """The limit goes once its write is over, and before it could touch another."""
        if self._size_limit:
            writes_a_file = decoded.syscall.kind in ("write", "resize") and decoded.paths[0].startswith("/")
            if writes_a_file or stopped.thread == self._size_limit[0]:
                self._lift_size_limit()

    def _lift_size_limit(self) -> None:
        if self._size_limit:
            with suppress(ProcessLookupError):
                resource.prlimit(self._size_limit[0], resource.RLIMIT_FSIZE, self._size_limit[1])
        self._size_limit = None

    def _snapshot(self) -> Tree | None:
        try:
            return self._camera.snapshot() if self._orders.snapshots and not self._trouble else None
        except (NoSnapshot, OSError) as error:
            self._trouble = str(error)
            return None


class Supervisor:
    def __init__(self, listener: Listener, home: str, commands: BinaryIO, replies: BinaryIO) -> None:
        self._home = home
        self._listener, self._commands, self._replies = listener, commands, replies
        self._camera = Camera(Path())
        self._watch: Watch | None = None

    def serve(self, adapter: int) -> None:
        """Until the adapter ends. Commands come first, so orders bind every request that was sent after them."""
        commands, calls, ended = self._commands.fileno(), self._listener.descriptor, syscall(PIDFD_OPEN, adapter, 0)
        poller = select.poll()
        for descriptor in (commands, calls, ended):
            poller.register(descriptor, select.POLLIN)
        while True:
            ready = dict(poller.poll())
            if commands in ready:
                self._obey(pickle.load(self._commands))
            elif ended in ready or not ready[calls] & select.POLLIN:
                return self._obey("report")
            elif stopped := self._listener.receive():
                if self._watch:
                    self._watch.handle(stopped)
                else:
                    self._listener.answer(stopped, 0 if _is_needless_sync(stopped, self._home) else None)

    def _obey(self, command: Orders | str) -> None:
        if isinstance(command, Orders):
            if self._camera.directory != Path(command.directory):
                self._camera.close()
                self._camera = Camera(Path(command.directory))
            self._watch = Watch(self._listener, command, self._camera)
        elif command == "release" and self._watch:
            self._watch.release()
        elif command == "holding":
            self._reply(bool(self._watch and self._watch.held))
        elif command == "report":
            self._reply(self._watch.report() if self._watch else Report([]))
            self._watch = None

    def _reply(self, value: object) -> None:
        pickle.dump(value, self._replies)
        self._replies.flush()


def _is_needless_sync(stopped: Stopped, directory: str) -> bool:
    """No case needs its files on a real disk, and waiting for one would take most of its time."""
    if syscalls.BY_NUMBER[stopped.number].kind != "sync":
        return False
    with suppress(OSError):
        return any(f"{path}/".startswith(f"{directory}/") for path in Decoded(stopped).paths)
    return False


def _become_adapter(command: list[str], channel: socket.socket) -> NoReturn:
    try:
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the adapter would inherit that.
            signal.signal(number, signal.SIG_DFL)
        socket.send_fds(channel, [b"."], [seccomp.install(syscalls.BY_NUMBER, syscalls.UNSEEN)])
        os.execvp(command[0], command)
    except OSError as error:
        print(error.strerror, file=sys.stderr, flush=True)
    os._exit(1)


def main() -> None:
    home, commands, replies, *command = sys.argv[1:]
    ours, theirs = socket.socketpair()
    seccomp.prctl(_PR_SET_CHILD_SUBREAPER, 1)  # Some systems let only an ancestor look into a process.
    if not (adapter := os.fork()):
        _become_adapter(command, theirs)
    theirs.close()
    for protocol_pipe in (0, 1):
        os.dup2(2, protocol_pipe)
    try:
        pipes = Path(commands).open("rb", 0), Path(replies).open("wb")  # noqa: SIM115 (open until the process ends)
        for listener in socket.recv_fds(ours, 1, 1)[1]:
            Supervisor(Listener(listener), home, *pipes).serve(adapter)
    except (EOFError, BrokenPipeError, FileNotFoundError):
        os.killpg(0, signal.SIGKILL)  # The runner is gone.
    status = os.waitstatus_to_exitcode(os.waitpid(adapter, 0)[1])
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    os._exit(status if status >= 0 else 128 - status)
