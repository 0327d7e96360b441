"""One run of one case: its directory, its adapter processes, and what was said to them."""

import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from entitykit.cases.files import Home
from entitykit.cases.matching import Difference, differences, matches, of_type, render
from entitykit.contract import SPEC_VERSION
from entitykit.errors import CannotRun
from entitykit.wire.connection import Connection
from entitykit.wire.messages import AdapterTimeout, Outcome, outcome_of

if TYPE_CHECKING:
    from entitykit.wire.pool import Pool

T = TypeVar("T")
Call = tuple[str, dict[str, Any]]

_DIFFERENCES_KEPT = 6
_EVENTS_KEPT = 8
_ANSWERS_KEPT = 50


class Failure(Exception):
    """The implementation broke a requirement: `requirement`, or else the first that the case names."""

    def __init__(
        self,
        message: str,
        found: Iterable[Difference] = (),
        *,
        requirement: str | None = None,
        cause: str = "",
        missing_method: str = "",
    ) -> None:
        super().__init__(message)
        self.differences = list(islice(found, _DIFFERENCES_KEPT))
        self.requirement = requirement
        self.cause = cause
        """Set when failures of many requirements share this one cause."""
        self.missing_method = missing_method


class Inconclusive(Exception):
    """This machine cannot stage the case, so it is skipped. The message says why."""

    def __init__(self, message: str, lacks: str = "") -> None:
        super().__init__(message)
        self.lacks = lacks
        """The name under which `--require` insists on such cases."""


def expect(actual: Any, expected: Any, message: str, requirement: str | None = None) -> None:
    """Fail with `message`, which says what went wrong, unless `actual` matches."""
    if not matches(expected, actual):
        raise Failure(message, differences(expected, actual), requirement=requirement)


def unless_crash(outcome: Outcome, method: str) -> Outcome:
    if "crash" in outcome:
        message = f"`{method}` crashed: its error is none of the spec's refusals"
        raise Failure(message, cause=outcome["crash"], missing_method=outcome.get("missing", ""))
    return outcome


def result_of(outcome: Outcome, method: str) -> Any:
    if "error" in unless_crash(outcome, method):
        raise Failure(f"`{method}` was refused", [Difference(method, "a result", render(outcome))])
    return outcome["result"]


class Peer:
    """One adapter process, as a case sees it. A crash always fails the case."""

    def __init__(self, connection: Connection, events: deque[tuple[str, Any]]) -> None:
        self.connection = connection
        self._events = events
        self._awaited: deque[str] = deque()
        self.answers: deque[tuple[str, Outcome]] = deque(maxlen=_ANSWERS_KEPT)
        """The latest, each with its method."""

    def send(self, method: str, params: dict[str, Any]) -> None:
        """Start a call without waiting for it."""
        self._events.append((method, params))
        self._awaited.append(method)
        self.connection.send(method, params)

    def has_reply(self, within: float = 0) -> bool:
        return self.connection.has_reply(within)

    def outcome(self) -> Outcome:
        """`{"result": ...}` or `{"error": ...}` for the oldest call in flight."""
        return self._receive(self._awaited.popleft())

    def result(self) -> Any:
        """The result of the oldest call in flight; a refusal fails the case."""
        method = self._awaited[0]
        return result_of(self.outcome(), method)

    def ask(self, method: str, params: dict[str, Any]) -> Outcome:
        self.send(method, params)
        return self.outcome()

    def poll(self, method: str, params: dict[str, Any]) -> Outcome:
        """Like `ask`, but left out of a failure's report, where it would crowd out the calls that matter."""
        self.connection.send(method, params)
        return self._receive(method)

    def _receive(self, method: str) -> Outcome:
        outcome = unless_crash(self.connection.receive(), method)
        self.answers.append((method, outcome))
        return outcome

    def call(self, method: str, params: dict[str, Any]) -> Any:
        self.send(method, params)
        return self.result()

    def threads(self, lanes: Sequence[Sequence[Call]]) -> list[list[Outcome]]:
        """Run each lane of calls on its own thread of this process, all released together."""
        requests = [[{"method": method, "params": params} for method, params in lane] for lane in lanes]
        replies = self.call("threads", {"lanes": requests})
        shape = [[of_type("object")] * len(lane) for lane in lanes]
        expect(replies, shape, "`threads` did not answer each call of each lane")
        return [
            [unless_crash(outcome_of(reply, call[0]), call[0]) for reply, call in zip(*pair, strict=True)]
            for pair in zip(replies, lanes, strict=True)
        ]

    def kill(self) -> list[Outcome]:
        """SIGKILL the process. Returns the outcomes that it had sent and the case had not read."""
        self.connection.kill()
        self._events.append(("SIGKILL", None))
        replies = self.connection.replies_left()
        return [unless_crash(*pair) for pair in zip(replies, self._awaited, strict=False)]


class Trial:
    def __init__(self, pool: "Pool", profile: str, *, thorough: bool = False, spec_version: str = SPEC_VERSION) -> None:
        self.capabilities = frozenset(pool.greeting.profiles[profile])
        self.events: deque[tuple[str, Any]] = deque(maxlen=_EVENTS_KEPT)
        """The latest calls and writes, for the failure's report."""
        self.keep = False
        """Set this to leave the directory behind."""
        self.thorough = thorough
        """The user asked for larger sizes, more repeats and longer waits."""
        self.spec_version = spec_version
        self.environment = pool.environment
        """That of the adapters."""
        self._pool, self._profile = pool, profile
        self._peers: list[Peer] = []
        self._directories: list[Path] = []
        self._subdirectories: list[Path] = []

    def __enter__(self) -> "Trial":
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.answered.update([method for method, _ in self.answers])
        given = self._subdirectories or self._directories
        self._pool.visit.done_with(given, [peer.connection for peer in self._peers], keep=self.keep)
        for peer in self._peers:
            self._pool.give_back(peer.connection)
        for directory in self._directories:
            self._pool.workspace.release(directory, keep=self.keep)

    @cached_property
    def home(self) -> Home:
        """An empty directory, made on first use."""
        return Home(self.another_directory())

    def subdirectory(self) -> Path:
        """A new one in the home, for a case that gives the implementation many, and never the home itself."""
        self._subdirectories.append(Path(tempfile.mkdtemp(prefix="entitykit-", dir=self.home.path)))
        return self._subdirectories[-1]

    def another_directory(self) -> Path:
        self._directories.append(self._pool.workspace.new_directory())
        return self._directories[-1]

    @property
    def directory(self) -> Path | None:
        """The home's path, if the case has used it."""
        return self.home.path if "home" in vars(self) else None

    @cached_property
    def adapter(self) -> Peer:
        return self.process()

    @property
    def stderr(self) -> str:
        return next(filter(None, (peer.connection.stderr for peer in self._peers)), "")

    @property
    def answers(self) -> list[tuple[str, Outcome]]:
        return [answer for peer in self._peers for answer in peer.answers]

    def ask(self, method: str, params: dict[str, Any]) -> Outcome:
        return self.adapter.ask(method, params)

    def process(self, *, fresh: bool = False, launcher: Sequence[str] = ()) -> Peer:
        """One more adapter process. A `fresh` one has served no case before.

        With a `launcher`, the words that go before the adapter's command, it is fresh and serves no later case.
        """
        peer = Peer(self._pool.borrow(fresh=fresh, launcher=launcher), self.events)
        self._peers.append(peer)
        return peer

    def processes(self, count: int) -> list[Peer]:
        return together([self.process] * count)

    def shared(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """`work(trial, *arguments)`, done once in a run, in a trial of its own, for all the cases that ask for it."""
        guard, done = self._pool.shared.setdefault((work, arguments), (threading.Lock(), []))
        with guard:
            if not done:
                with Trial(self._pool, self._profile, thorough=self.thorough) as own:
                    done.append(work(own, *arguments))
        result: T = done[0]
        return result

    def wait_until(self, condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + self._pool.timeout
        while not condition():
            if time.monotonic() > deadline or self._pool.closed:
                raise AdapterTimeout(f"timeout: waited {self._pool.timeout:g} s for {what}")
            time.sleep(0.002)


def together(tasks: Sequence[Callable[[], T]]) -> list[T]:
    """Run the tasks on threads of the runner, released at once. The first exception is raised again."""
    results: dict[int, T] = {}
    errors: list[Exception] = []
    start = threading.Barrier(len(tasks))

    def run(index: int) -> None:
        start.wait()
        try:
            results[index] = tasks[index]()
        except Exception as error:
            errors.append(error)

    threads = [threading.Thread(target=run, args=(index,), daemon=True) for index in range(len(tasks))]
    try:
        for thread in threads:
            thread.start()
    except RuntimeError as error:
        raise CannotRun(f"trouble with this machine, so there is no verdict: {error}") from None
    for thread in threads:
        thread.join()
    if errors:
        raise errors[0]
    return [results[index] for index in range(len(tasks))]
