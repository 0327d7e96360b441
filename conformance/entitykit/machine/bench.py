"""The processes and directories of one check."""

import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import psutil

from entitykit.cases.trial import Call, Failure, Inconclusive, Peer, Trial
from entitykit.machine.calls import Orders, Report
from entitykit.wire.messages import AdapterFault, AdapterTimeout, Outcome
from entitykit.wire.target import python_adapter

_LASTING_SECONDS = 2
"""After this long a lasting fault ends, for the sake of a program that waits for that."""


class Unchecked(Inconclusive):
    def __init__(self, reason: str) -> None:
        super().__init__(reason, lacks="supervision")


class NoFiles(Unchecked):
    def __init__(self) -> None:
        super().__init__("the implementation keeps nothing under the case's directory, so its disk cannot be watched")


def family(peer: Peer) -> list[psutil.Process]:
    """The process that the runner started, and all below it."""
    process = psutil.Process(peer.connection.pid)
    return [process, *process.children(recursive=True)]


def raw_outcome(peer: Peer, call: Call) -> Outcome:
    """A crash is an outcome like any other here."""
    peer.connection.send(*call)
    return peer.connection.receive()


@contextmanager
def undisturbed() -> Iterator[None]:
    """What goes wrong with no fault staged is for other cases to explain."""
    try:
        yield
    except Failure as failure:
        raise Unchecked(f"the workload goes wrong even on a sound machine: {failure}") from None


class Subject:
    """An adapter process under a supervisor."""

    def __init__(self, trial: Trial, cleanup: ExitStack) -> None:
        if sys.platform != "linux" or os.uname().machine not in ("x86_64", "aarch64"):
            raise Unchecked("supervision needs Linux on x86-64 or ARM64")
        (their_commands, commands), (replies, their_replies) = os.pipe(), os.pipe()
        self._commands = cleanup.enter_context(os.fdopen(commands, "wb", 0))
        self._replies = cleanup.enter_context(os.fdopen(replies, "rb"))
        pipes = (f"/proc/{os.getpid()}/fd/{end}" for end in (their_commands, their_replies))
        launcher = python_adapter("entitykit.machine.supervisor", str(trial.home.path), *pipes)
        try:
            self.peer = trial.process(launcher=launcher)
        except AdapterTimeout:
            reason = "the adapter did not start in time under supervision; raise --timeout"
            raise Inconclusive(reason, lacks="time") from None
        except AdapterFault as fault:
            reason = fault.stderr.rpartition("\n")[2] or str(fault)
            raise Unchecked(f"the adapter does not start under supervision on this system ({reason})") from None
        finally:
            os.close(their_commands)
            os.close(their_replies)

    def tell(self, command: Orders | str) -> None:
        with suppress(BrokenPipeError):
            self._commands.write(pickle.dumps(command))

    def report(self) -> Report:
        """What was seen since the last orders, which end with this."""
        return self._query("report") or Report([])

    def perform(self, call: Call, orders: Orders) -> tuple[Outcome, Report]:
        """To die of a staged fault is a crash like any other."""
        connection, report = self.peer.connection, None
        self.tell(orders)
        connection.send(*call)
        try:
            if orders.fault and orders.fault.lasting and not connection.has_reply(_LASTING_SECONDS):
                report = self.report()
            outcome = connection.receive()
        except AdapterFault as fault:
            if not orders.fault or isinstance(fault, AdapterTimeout):
                raise
            outcome = {"crash": fault.cause}
        return outcome, report or self.report()

    def reaches_hold(self, trial: Trial) -> bool:
        """Wait until a call is held, or the oldest request is answered."""
        trial.wait_until(lambda: self.peer.has_reply(0.0005) or self._query("holding"), "a reply")
        return bool(self._query("holding"))

    def kill(self) -> None:
        """The supervisor goes last and reaps the others, so that their ids are free: a lock file may name one."""
        with suppress(psutil.Error):
            for process in reversed(family(self.peer)[1:]):
                with suppress(psutil.Error):
                    process.kill()
        self._replies.read()
        self.peer.connection.kill()

    def _query(self, command: str) -> Any:
        self.tell(command)
        with suppress(EOFError, pickle.UnpicklingError):
            return pickle.load(self._replies)


class Bench(ExitStack):
    """Each process is started when it is first needed, and again when it has died."""

    def __init__(self, trial: Trial) -> None:
        super().__init__()
        self.trial = trial
        self._subject: Subject | None = None
        self._witness: Peer | None = None

    def __exit__(self, *details: Any) -> None:
        self.kill_subject()
        super().__exit__(*details)

    @property
    def subject(self) -> Subject:
        if not self._subject or self._subject.peer.connection.killed:
            self._subject = Subject(self.trial, self)
        return self._subject

    @property
    def witness(self) -> Peer:
        """A process that nobody disturbs."""
        if not self._witness or self._witness.connection.killed:
            self._witness = self.trial.process()
        return self._witness

    def kill_subject(self) -> None:
        if self._subject and not self._subject.peer.connection.killed:
            self._subject.kill()
