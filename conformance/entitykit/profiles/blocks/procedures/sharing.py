"""One process writes, and another reads."""

import time

from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.trial import Failure, Trial, expect
from entitykit.profiles.blocks.procedures.audit import INVARIANTS, audit
from entitykit.profiles.blocks.scope import TIER_1, TIER_2, Scope, version_in, write

_ROUNDS = 15


@procedure("blocks/two-processes", "Each process sees the other's writes at once", ["BL-SHARED"], added="1.0")
def two_processes(trial: Trial) -> None:
    """Two processes take turns on one scope. Each has read it before the other writes, so a cache would be stale."""
    one, other = trial.processes(2)
    scope = Scope.new(trial, TIER_1)

    def expect_everywhere(active: str, pending: list[str], statuses: list[str]) -> None:
        for peer in (one, other):
            expect(peer.call(*scope.active()), has({"content": active}), "a process gave the wrong active version")
            queue = [has({"content": content}) for content in pending]
            expect(peer.call(*scope.pending()), queue, "a process gave the wrong proposals")
            history = [has({"status": status}) for status in statuses]
            expect(peer.call(*scope.history()), history, "a process gave the wrong history")

    expect(other.call(*scope.active()), None, "a new scope had an active version")
    base = write(one, scope.seed())
    expect_everywhere("base", [], ["active"])
    proposal = write(other, scope.propose("a"))
    expect_everywhere("base", ["a"], ["proposed", "active"])
    write(one, scope.consent(proposal))
    expect(other.call(*scope.reject(proposal)), has({"version": None}), "a process missed the other's consent")
    write(other, scope.rollback(base))
    expect_everywhere("base", [], ["active", "superseded", "superseded"])


@procedure("blocks/reader-meanwhile", "A reader never sees half a write", ["BL-ATOMIC", *INVARIANTS], added="1.0")
def reader_meanwhile(trial: Trial) -> None:
    """One process reads a scope again and again, while another proposes, consents and rolls back."""
    writer, reader = trial.processes(2)
    for block_key in (TIER_1, TIER_2):
        scope = Scope.new(trial, block_key)
        base = write(writer, scope.seed())
        reader.call(*scope.active())  # Opening a store may write to it, and a write may lose to that.
        for number in range(_ROUNDS):
            change = scope.propose(f"v{number}")
            for call in (scope.consent(write(writer, change)) if block_key == TIER_1 else change, scope.rollback(base)):
                writer.send(*call)
                deadline = time.monotonic() + writer.connection.timeout
                while not writer.has_reply(0) and time.monotonic() < deadline:
                    if reader.call(*scope.active()) is None:
                        raise Failure(f"a reader found no active version while `{call[0]}` ran")
                version_in(writer.result())
        audit(reader.call(*scope.history()), [base], "after a series of writes")
